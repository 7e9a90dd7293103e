// A change alters the upstream hash of all that follows it and the downstream hash of all that
// precedes it, but hardly any vertex loses both. So those hashes pair nearly everything around one
// change, and similarity pairs what lies between several.

#include "analysis/diff/matching.h"

#include <algorithm>
#include <optional>

namespace onnxkit::diffing {
namespace {

// Each round gets further only where the last one paired something new, such as a subgraph.
constexpr int kMostRounds = 4;

// What to trust first. Each is misled by some change, so the cheapest result is kept.
enum class Lead : uint8_t {
  // The way to the outputs, whatever the weights. Inputs are ordered, so in models of equal
  // structure this alone pairs all that an output depends on. An inserted layer can shift it.
  kPosition,
  // What a vertex computes. This sees through swapped operands.
  kUpstream,
  // The way to the outputs, with the weights along it.
  kDownstream,
  // The wiring alone, for models in which operators were replaced one for one.
  kWiring,
};

struct OwnHashes {
  BothHashes labels;
  BothHashes constants;
  BothHashes both;
  // Made when first needed, which for equal models is never.
  std::optional<BothSurroundings> around;
};

OwnHashes own_hashes(const Outline& a, const Outline& b) {
  OwnHashes own{{label_hashes(a), label_hashes(b)}, {constant_hashes(a), constant_hashes(b)}};
  own.both = own.labels;
  for (const Side side : kSides) {
    for (size_t i = 0; i < own.both[side].size(); ++i) {
      own.both[side][i] = mix(own.labels[side][i], own.constants[side][i]);
    }
  }
  return own;
}

void pair_unique(Pairing& pairing, const BothHashes& hashes) {
  const auto key = [&](Side side, Id id) { return hashes[side][id]; };
  for (const auto [x, y] : unique_singles(pairing, key)) pairing.link(x, y);
}

Pairing match_led_by(Lead lead, const Outline& a, const Outline& b, OwnHashes& own) {
  Pairing pairing(a, b);
  if (lead == Lead::kPosition) pair_unique(pairing, hash_downstream(pairing, own.labels));
  if (lead == Lead::kDownstream) pair_unique(pairing, hash_downstream(pairing, own.both));
  if (lead == Lead::kWiring) {
    pair_unique(pairing, hash_downstream(pairing, {Hashes(a.size()), Hashes(b.size())}));
  }
  for (int round = 0; round < kMostRounds && !pairing.is_exhausted(); ++round) {
    const size_t before = pairing.pairs().size();
    pair_twins(pairing, own.both);
    pair_unique(pairing, hash_upstream(pairing, own.both));
    pair_unique(pairing, hash_downstream(pairing, own.both));
    pair_twins(pairing, own.both);
    if (pairing.is_exhausted()) break;
    if (!own.around) own.around = {surroundings_in(a), surroundings_in(b)};
    pair_similar(pairing, own.constants, *own.around);
    pair_twins(pairing, own.labels);
    if (pairing.pairs().size() == before) break;
  }
  return pairing;
}

// No pairing costs less: a vertex is a difference unless the other side has one just like it.
size_t least_possible_cost(const Outline& a, const Outline& b) {
  const auto key = [](const Vertex& vertex) {
    return (uint64_t{vertex.label} << 32) | (vertex.tensor ? vertex.content : 0);
  };
  HashMap<uint64_t, uint32_t> spare;
  for (const Vertex& vertex : a.vertices) ++spare[key(vertex)];
  size_t alike = 0;
  for (const Vertex& vertex : b.vertices) {
    const auto found = spare.find(key(vertex));
    if (found == spare.end() || found->second == 0) continue;
    --found->second;
    ++alike;
  }
  return std::max(a.size(), b.size()) - alike;
}

}  // namespace

Pairing match(const Outline& a, const Outline& b) {
  OwnHashes own = own_hashes(a, b);
  Pairing best = match_led_by(Lead::kPosition, a, b, own);
  size_t least = best.cost();
  const size_t bound = least == 0 ? 0 : least_possible_cost(a, b);
  for (const Lead lead : {Lead::kUpstream, Lead::kDownstream, Lead::kWiring}) {
    if (least <= bound || (lead == Lead::kWiring && a.size() != b.size())) break;
    Pairing other = match_led_by(lead, a, b, own);
    if (const size_t cost = other.cost(); cost < least) {
      best = std::move(other);
      least = cost;
    }
  }
  return best;
}

}  // namespace onnxkit::diffing
