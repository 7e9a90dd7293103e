// Candidates are the neighbours of pairs, and vertices with surroundings that no other has. Each is
// scored in constant time, however many edges it has.

#include <algorithm>
#include <queue>
#include <tuple>

#include "analysis/diff/matching.h"

namespace onnxkit::diffing {
namespace {

constexpr size_t kMostEdges = 8;    // That a score looks at, on each side of a vertex.
constexpr size_t kMostSkipped = 8;  // In looking past inserted vertices.

uint64_t operator_hash(const Vertex& vertex) {
  return vertex.node ? vertex.node->op().hash() : static_cast<uint64_t>(vertex.kind) + 1;
}

class SimilarSearch {
 public:
  SimilarSearch(Pairing& pairing, const BothHashes& constants, const BothSurroundings& around)
      : pairing_(pairing),
        a_(pairing.a()),
        b_(pairing.b()),
        constants_(constants),
        around_(around) {}

  void run() {
    offer_landmarks();
    settle();
    offer_leftovers();
    settle();
  }

 private:
  struct Candidate {
    int score;
    Id x;
    Id y;

    bool operator<(const Candidate& other) const {
      return std::tie(score, x, y) < std::tie(other.score, other.x, other.y);
    }
  };

  const Vertex& at(Side side, Id id) const { return pairing_.outline(side)[id]; }

  void settle() {
    while (true) {
      for (; followed_ < pairing_.pairs().size(); ++followed_) {
        offer_sources(pairing_.pairs()[followed_]);
        offer_readers(pairing_.pairs()[followed_]);
      }
      if (queue_.empty()) return;
      pairing_.link(queue_.top().x, queue_.top().y);
      queue_.pop();
    }
  }

  int agreeing_inputs(const Vertex& first, const Vertex& second) const {
    int count = 0;
    for (size_t i = 0; i < std::min<size_t>(first.input_count, kMostEdges); ++i) {
      count += first.input(i).source != kNone && pairing_.agree(first.input(i), second.input(i));
    }
    return count;
  }

  int agreeing_readers(const Vertex& first, Id y) const {
    int count = 0;
    for (size_t i = 0; i < std::min(first.readers.size(), kMostEdges); ++i) {
      const auto [reader, slot] = first.readers[i];
      const Id other = pairing_.partner(kA, reader);
      count += other != kNone && b_[other].input(slot).source == y;
    }
    return count;
  }

  void offer(Id x, Id y) {
    if (!pairing_.can_link(x, y)) return;
    const Vertex& first = a_[x];
    const Vertex& second = b_[y];
    int before = 2 * agreeing_inputs(first, second);
    int after = 2 * agreeing_readers(first, y);
    for (size_t i = 0; i < kRadii.size(); ++i) {
      before += around_[kA][x].before[i] == around_[kB][y].before[i];
      after += around_[kA][x].after[i] == around_[kB][y].after[i];
    }
    // One operator has become another only if it stands in the same place.
    const bool is_same_operator = operator_hash(first) == operator_hash(second);
    if (!is_same_operator && (before == 0 || after == 0)) return;
    const bool has_same_constants =
        constants_[kA][x] != 0 && constants_[kA][x] == constants_[kB][y];
    if (first.kind == Kind::kWeight && after < 2 && !has_same_constants) return;

    const int likeness = before + after + (is_same_operator ? 2 : 0) +
                         (first.label == second.label ? 2 : 0) + (has_same_constants ? 4 : 0);
    // Names only break ties.
    queue_.push({(2 * likeness) + (first.name() == second.name() ? 1 : 0), x, y});
  }

  // The single nodes nearest behind `id`.
  std::vector<Id> behind(Side side, Id id) const {
    std::vector<Id> found{id};
    for (size_t i = 0; i < found.size() && pairing_.is_single(side, id); ++i) {
      const Vertex& vertex = at(side, found[i]);
      for (size_t slot = 0; slot < std::min<size_t>(vertex.input_count, kMostEdges); ++slot) {
        const Id source = vertex.input(slot).source;
        if (found.size() <= kMostSkipped && pairing_.is_single(side, source))
          found.push_back(source);
      }
    }
    found.erase(found.begin());
    return found;
  }

  void offer_sources(Pair pair) {
    const Vertex& first = a_[pair.a];
    const Vertex& second = b_[pair.b];
    for (size_t i = 0; i < std::min(first.input_count, second.input_count); ++i) {
      const Id x = first.input(i).source;
      const Id y = second.input(i).source;
      if (!pairing_.is_single(kA, x) || !pairing_.is_single(kB, y)) continue;
      offer(x, y);
      const auto offer_alike = [&](Id p, Id q) {
        if (operator_hash(a_[p]) == operator_hash(b_[q])) offer(p, q);
      };
      for (const Id further : behind(kA, x)) offer_alike(further, y);
      for (const Id further : behind(kB, y)) offer_alike(x, further);
      // The operands may have changed places.
      if (first.input_count == 2) offer_alike_operand(x, second.input(1 - i).source);
    }
  }

  void offer_alike_operand(Id x, Id y) {
    if (y != kNone && a_[x].label == b_[y].label) offer(x, y);
  }

  // Readers that cannot be told apart are left for their own readers to pair.
  void offer_readers(Pair pair) {
    UniqueKeys keys;
    for (const Side side : kSides) {
      for (const auto [id, slot] : at(side, side == kA ? pair.a : pair.b).readers) {
        if (!pairing_.is_single(side, id)) continue;
        // From the vaguest description to the closest.
        uint64_t key = 0;
        for (const uint64_t trait :
             {uint64_t{slot}, operator_hash(at(side, id)), uint64_t{at(side, id).label},
              constants_[side][id], around_[side][id].after.back()}) {
          key = mix(key, trait);
          keys.add(side, id, key);
        }
      }
    }
    for (const auto [x, y] : keys.pairs()) offer(x, y);
  }

  template <typename Key>
  void offer_unique(const Key& key) {
    for (const auto [x, y] : unique_singles(pairing_, key)) offer(x, y);
  }

  void offer_landmarks() {
    offer_unique([&](Side side, Id id) {
      return constants_[side][id] == 0 ? 0 : mix(operator_hash(at(side, id)), constants_[side][id]);
    });
    for (size_t i = 1; i < kRadii.size(); ++i) {
      offer_unique([&](Side side, Id id) {
        return mix(mix(at(side, id).label, around_[side][id].before[i]),
                   around_[side][id].after[i]);
      });
    }
  }

  // What nothing reads has no place to be known by, so its name or its label has to do.
  void offer_leftovers() {
    offer_unique([&](Side side, Id id) {
      const Vertex& vertex = at(side, id);
      return vertex.readers.empty() ? hash_bytes(to_bytes(vertex.name()), operator_hash(vertex))
                                    : 0;
    });
    offer_unique([&](Side side, Id id) {
      return at(side, id).readers.empty() ? mix(0, at(side, id).label) : 0;
    });
  }

  Pairing& pairing_;
  const Outline& a_;
  const Outline& b_;
  const BothHashes& constants_;
  const BothSurroundings& around_;
  std::priority_queue<Candidate> queue_;
  size_t followed_ = 0;
};

}  // namespace

void pair_similar(Pairing& pairing, const BothHashes& constants, const BothSurroundings& around) {
  SimilarSearch(pairing, constants, around).run();
}

}  // namespace onnxkit::diffing
