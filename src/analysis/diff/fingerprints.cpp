#include "analysis/diff/fingerprints.h"

#include <algorithm>

namespace onnxkit::diffing {
namespace {

// What a vertex reads, and what reads it, given a hash of each neighbour.
uint64_t hash_sources(const Vertex& vertex, const Hashes& hashes) {
  uint64_t hash = 0;
  for (const Edge edge : vertex.edges) {
    hash = mix(mix(hash, edge.source == kNone ? 0 : hashes[edge.source]), edge.port);
  }
  return hash;
}

uint64_t hash_readers(const Outline& outline, const Vertex& vertex, const Hashes& hashes) {
  uint64_t sum = 0;  // Readers have no order.
  for (const auto [reader, slot] : vertex.readers) {
    sum += mix(mix(hashes[reader], slot), outline[reader].edges[slot].port);
  }
  return sum;
}

BothHashes hash_along(const Pairing& pairing, const BothHashes& own, bool is_upstream) {
  BothHashes result;
  for (const Side side : kSides) {
    const Outline& outline = pairing.outline(side);
    Hashes& hashes = result[side];
    hashes.resize(outline.size());
    for (Id id = 0; id < outline.size(); ++id) {
      if (!pairing.is_single(side, id)) hashes[id] = mix(kNone, pairing.shared_id(side, id));
    }
    for (Id step = 0; step < outline.size(); ++step) {
      const Id id = outline.order[is_upstream ? step : outline.size() - 1 - step];
      if (!pairing.is_single(side, id)) continue;
      hashes[id] = mix(own[side][id], is_upstream ? hash_sources(outline[id], hashes)
                                                  : hash_readers(outline, outline[id], hashes));
    }
  }
  return result;
}

}  // namespace

Hashes label_hashes(const Outline& outline) {
  Hashes hashes(outline.size());
  for (Id id = 0; id < outline.size(); ++id) hashes[id] = mix(0, outline[id].label);
  return hashes;
}

Hashes constant_hashes(const Outline& outline) {
  Hashes hashes(outline.size());
  std::vector<bool> is_constant(outline.size());
  for (const Id id : outline.order) {
    const Vertex& vertex = outline[id];
    if (vertex.content != 0) {
      hashes[id] = mix(1, vertex.content);
      is_constant[id] = true;
      continue;
    }
    bool reads_only_constants = vertex.kind == Kind::kNode;
    for (const Edge edge : vertex.edges) {
      if (edge.source == kNone) continue;
      if (is_constant[edge.source]) {
        hashes[id] = mix(hashes[id], hashes[edge.source]);
      } else {
        reads_only_constants = false;
      }
    }
    is_constant[id] = reads_only_constants;
    if (reads_only_constants) hashes[id] = mix(hashes[id], vertex.label);
  }
  return hashes;
}

std::vector<Surroundings> surroundings_in(const Outline& outline) {
  const Hashes labels = label_hashes(outline);
  std::vector<Surroundings> around(outline.size());
  Hashes up = labels;
  Hashes down = labels;
  Hashes further_up(outline.size());
  Hashes further_down(outline.size());
  for (int radius = 1; radius <= kRadii.back(); ++radius) {
    // Each radius overwrites the smaller ones that are not kept.
    const size_t slot = std::ranges::lower_bound(kRadii, radius) - kRadii.begin();
    for (Id id = 0; id < outline.size(); ++id) {
      around[id].before[slot] = hash_sources(outline[id], up);
      around[id].after[slot] = hash_readers(outline, outline[id], down);
      further_up[id] = mix(labels[id], around[id].before[slot]);
      further_down[id] = mix(labels[id], around[id].after[slot]);
    }
    up.swap(further_up);
    down.swap(further_down);
  }
  return around;
}

BothHashes hash_upstream(const Pairing& pairing, const BothHashes& own) {
  return hash_along(pairing, own, true);
}

BothHashes hash_downstream(const Pairing& pairing, const BothHashes& own) {
  return hash_along(pairing, own, false);
}

void UniqueKeys::add(Side side, Id id, uint64_t key) {
  Holders& holders = holders_[key];
  holders.last[side] = id;
  ++holders.count[side];
}

std::vector<Pair> UniqueKeys::pairs() const {
  std::vector<Pair> found;
  for (const auto& [key, holders] : holders_) {
    if (holders.count[kA] == 1 && holders.count[kB] == 1) {
      found.push_back({holders.last[kA], holders.last[kB]});
    }
  }
  return found;
}

}  // namespace onnxkit::diffing
