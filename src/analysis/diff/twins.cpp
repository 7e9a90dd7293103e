// The first pair in a region is a free choice, and it binds the rest. So each choice is followed to
// its end, sources first and then readers, before the next is made.

#include <algorithm>

#include "analysis/diff/matching.h"

namespace onnxkit::diffing {
namespace {

// How many twins are tried for one whose other inputs fit too.
constexpr size_t kMostTried = 32;

class TwinSearch {
 public:
  TwinSearch(Pairing& pairing, const BothHashes& own)
      : pairing_(pairing),
        classes_(hash_upstream(pairing, hash_downstream(pairing, hash_upstream(pairing, own)))),
        followed_(pairing.pairs().size()) {
    const Outline& b = pairing.b();
    for (Id id = b.size(); id-- > 0;) {
      if (!pairing.is_single(kB, id) || b[id].is_part()) continue;
      twins_[key(kB, id, kNone, 0)].push_back(id);
      for (uint32_t slot = 0; slot < b[id].edges.size(); ++slot) {
        const Id source = b[id].edges[slot].source;
        if (pairing.is_single(kB, source)) twins_[key(kB, id, source, slot)].push_back(id);
      }
    }
    for (Id id = 0; id < pairing.a().size(); ++id) {
      if (pairing.is_single(kA, id)) starts_.push_back({id, key(kA, id, kNone, 0)});
    }
  }

  // Returns whether it entered a subgraph, where another search may find more.
  bool run() {
    for (const Wanted& start : starts_) {
      for (wanted_ = {start}; !wanted_.empty();) {
        const Wanted next = wanted_.back();
        wanted_.pop_back();
        if (pairing_.is_single(kA, next.id) && pairing_.link(next.id, choose(next))) follow();
      }
    }
    return has_entered_graph_;
  }

 private:
  struct Wanted {
    Id id;
    uint64_t key;
  };

  // `source` is the vertex of B that the twin must read at `slot`; kNone for a free choice.
  uint64_t key(Side side, Id id, Id source, uint32_t slot) const {
    const Id owner = pairing_.shared_id(side, pairing_.outline(side)[id].owner);
    return mix(mix(mix(classes_[side][id], source), slot), source == kNone ? owner : 0);
  }

  bool fits(Id x, Id y) const {
    return pairing_.can_link(x, y) &&
           std::ranges::equal(pairing_.a()[x].edges, pairing_.b()[y].edges, [&](Edge p, Edge q) {
             return pairing_.agree(p, q) ||
                    (pairing_.is_single(kA, p.source) && pairing_.is_single(kB, q.source));
           });
  }

  Id choose(const Wanted& wanted) {
    const auto entry = twins_.find(wanted.key);
    if (entry == twins_.end()) return kNone;
    std::vector<Id>& twins = entry->second;
    while (!twins.empty() && !pairing_.is_single(kB, twins.back())) twins.pop_back();
    for (size_t i = 1; i <= std::min(twins.size(), kMostTried); ++i) {
      if (fits(wanted.id, twins[twins.size() - i])) return twins[twins.size() - i];
    }
    return kNone;
  }

  void follow() {
    for (; followed_ < pairing_.pairs().size(); ++followed_) {
      const auto [x, y] = pairing_.pairs()[followed_];
      const Vertex& first = pairing_.a()[x];
      const Vertex& second = pairing_.b()[y];
      has_entered_graph_ |= first.kind == Kind::kGraph;
      for (size_t i = 0; i < first.input_count; ++i) {
        const Id p = first.input(i).source;
        const Id q = second.input(i).source;
        if (pairing_.can_link(p, q) && classes_[kA][p] == classes_[kB][q]) pairing_.link(p, q);
      }
      for (const auto [reader, slot] : first.readers) {
        if (pairing_.is_single(kA, reader)) wanted_.push_back({reader, key(kA, reader, y, slot)});
      }
    }
  }

  Pairing& pairing_;
  BothHashes classes_;
  size_t followed_;
  HashMap<uint64_t, std::vector<Id>> twins_;  // Of B, with the earliest last.
  std::vector<Wanted> starts_;
  std::vector<Wanted> wanted_;
  bool has_entered_graph_ = false;
};

}  // namespace

void pair_twins(Pairing& pairing, const BothHashes& own) {
  bool may_find_more = true;
  while (may_find_more && !pairing.is_exhausted()) may_find_more = TwinSearch(pairing, own).run();
}

}  // namespace onnxkit::diffing
