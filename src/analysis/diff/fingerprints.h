#pragma once

#include <array>
#include <vector>

#include "analysis/diff/pairing.h"
#include "support/hash.h"

// Hashes that suggest which vertices to pair. Nothing is concluded from them.

namespace onnxkit::diffing {

/// One for each vertex.
using Hashes = std::vector<uint64_t>;
using BothHashes = std::array<Hashes, 2>;

/// Unlike hash_combine() alone, it keeps small numbers apart.
constexpr uint64_t mix(uint64_t hash, uint64_t value) noexcept {
  return hash_combine(hash_combine(hash, 0x2545F4914F6CDD1DULL), value);
}

/// Each vertex's label.
Hashes label_hashes(const Outline& outline);
/// What each vertex holds or takes from weights alone, however far away they are; else 0.
Hashes constant_hashes(const Outline& outline);

inline constexpr std::array kRadii{1, 2, 4, 8};

/// The labels before and after a vertex, up to each radius, without its own.
struct Surroundings {
  std::array<uint64_t, kRadii.size()> before;
  std::array<uint64_t, kRadii.size()> after;
};
using BothSurroundings = std::array<std::vector<Surroundings>, 2>;

/// One for each vertex.
std::vector<Surroundings> surroundings_in(const Outline& outline);

/// Each vertex's `own` hash with those of all that it depends on, or of all that depend on it. A
/// vertex with a partner stands for just that pair, which hides any difference beyond it.
BothHashes hash_upstream(const Pairing& pairing, const BothHashes& own);
BothHashes hash_downstream(const Pairing& pairing, const BothHashes& own);

/// Finds the keys that exactly one vertex of each side has.
class UniqueKeys {
 public:
  void add(Side side, Id id, uint64_t key);
  /// In the order in which their keys came.
  std::vector<Pair> pairs() const;

 private:
  struct Holders {
    std::array<Id, 2> last{};
    std::array<uint32_t, 2> count{};
  };

  HashMap<uint64_t, Holders> holders_;
};

/// The single vertices whose `key(side, id)` is unique in their graph. A key of 0 is left out.
template <typename Key>
std::vector<Pair> unique_singles(const Pairing& pairing, const Key& key) {
  UniqueKeys keys;
  for (const Side side : kSides) {
    const Outline& outline = pairing.outline(side);
    for (Id id = 0; id < outline.size(); ++id) {
      if (!pairing.is_single(side, id) || outline[id].is_part()) continue;
      if (const uint64_t hash = key(side, id)) {
        keys.add(side, id, mix(hash, pairing.shared_id(side, outline[id].owner)));
      }
    }
  }
  return keys.pairs();
}

}  // namespace onnxkit::diffing
