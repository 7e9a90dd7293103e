#include "passes/precision/minimum_cut.h"

#include <algorithm>
#include <cstdint>

namespace onnxkit::precision {

size_t MinimumCut::add_vertex() {
  leaving_.emplace_back();
  return leaving_.size() - 1;
}

void MinimumCut::connect(size_t from, size_t to, size_t capacity) {
  leaving_[from].push_back(edges_.size());
  edges_.push_back({to, capacity});
  leaving_[to].push_back(edges_.size());
  edges_.push_back({from, 0});
}

// All flow between the vertices of a net goes through one edge of capacity 1.
void MinimumCut::add_net(std::vector<size_t> vertices) {
  constexpr size_t kUnlimited = SIZE_MAX / 2;
  std::ranges::sort(vertices);
  vertices.erase(std::ranges::unique(vertices).begin(), vertices.end());
  if (vertices.size() < 2 || vertices[1] == kSink) return;  // Never cut, or always.
  const size_t entry = add_vertex();
  const size_t exit = add_vertex();
  connect(entry, exit, 1);
  for (const size_t vertex : vertices) {
    connect(vertex, entry, kUnlimited);
    connect(exit, vertex, kUnlimited);
  }
}

// Sends one unit along a shortest path that starts with this edge.
bool MinimumCut::augment(size_t first_edge, std::vector<bool>& seen) {
  struct Step {
    size_t edge;
    size_t previous;
  };
  std::vector<Step> steps;
  const auto take = [&](size_t edge, size_t previous) {
    const size_t to = edges_[edge].to;
    if (edges_[edge].capacity == 0 || seen[to]) return;
    seen[to] = to != kSink;
    steps.push_back({edge, previous});
  };
  take(first_edge, SIZE_MAX);
  for (size_t next = 0; next < steps.size(); ++next) {
    const size_t vertex = edges_[steps[next].edge].to;
    if (vertex != kSink) {
      for (const size_t edge : leaving_[vertex]) take(edge, next);
      continue;
    }
    for (size_t step = next; step != SIZE_MAX; step = steps[step].previous) {
      --edges_[steps[step].edge].capacity;
      ++edges_[steps[step].edge ^ 1U].capacity;
    }
    // What this search only passed by is of use to the next.
    for (const Step& step : steps) seen[edges_[step.edge].to] = false;
    return true;
  }
  return false;
}

std::vector<bool> MinimumCut::solve() {
  // What a failed search saw cannot reach the sink, and later paths avoid it, so it never will.
  std::vector<bool> seen(leaving_.size());
  seen[kSource] = true;
  for (const size_t edge : leaving_[kSource]) {
    while (augment(edge, seen)) {
    }
  }
  return seen;
}

}  // namespace onnxkit::precision
