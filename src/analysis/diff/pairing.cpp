#include "analysis/diff/pairing.h"

#include <algorithm>

namespace onnxkit::diffing {
namespace {

// How far an edge is followed through added or removed vertices.
constexpr size_t kMostBypassed = 64;

std::vector<Id> parts_by_role(const Outline& outline, Id owner) {
  std::vector<Id> parts = outline[owner].parts;
  std::ranges::stable_sort(parts, {}, [&](Id part) { return outline[part].role; });
  return parts;
}

}  // namespace

Pairing::Pairing(const Outline& a, const Outline& b)
    : outlines_{&a, &b}, partners_{std::vector(a.size(), kNone), std::vector(b.size(), kNone)} {
  join(0, 0);
}

Id Pairing::shared_id(Side side, Id id) const noexcept {
  if (id == kNone || is_single(side, id)) return kNone;
  return side == kA ? id : partner(kB, id);
}

bool Pairing::is_exhausted() const noexcept {
  return pairs_.size() == std::min(a().size(), b().size());
}

bool Pairing::can_link(Id x, Id y) const noexcept {
  return is_single(kA, x) && is_single(kB, y) && a()[x].kind == b()[y].kind && !a()[x].is_part() &&
         !b()[y].is_part() && partner(kA, a()[x].owner) == b()[y].owner;
}

bool Pairing::link(Id x, Id y) {
  if (!can_link(x, y)) return false;
  join(x, y);
  return true;
}

// NOLINTBEGIN(misc-no-recursion): parts go as deep as graphs are nested.
void Pairing::join(Id x, Id y) {
  partners_[kA][x] = y;
  partners_[kB][y] = x;
  pairs_.push_back({x, y});
  if (!a()[x].parts.empty()) join_parts(x, y);
}

void Pairing::join_parts(Id x, Id y) {
  const std::vector<Id> others = parts_by_role(b(), y);
  auto other = others.begin();
  for (const Id part : parts_by_role(a(), x)) {
    const uint32_t role = a()[part].role;
    while (other != others.end() && b()[*other].role < role) ++other;
    if (other != others.end() && b()[*other].role == role) join(part, *other++);
  }
  join_renamed_ports(a()[x].parts, b()[y].parts);
}

// Inputs are counted from the start of the list and outputs from its end, so that a change to the
// one kind does not shift the other.
void Pairing::join_renamed_ports(const std::vector<Id>& x, const std::vector<Id>& y) {
  const auto offer = [&](Id first, Id second, Kind kind) {
    if (is_single(kA, first) && is_single(kB, second) && a()[first].is_named_port &&
        a()[first].kind == kind && b()[second].kind == kind) {
      join(first, second);
    }
  };
  for (size_t i = 0; i < std::min(x.size(), y.size()); ++i) {
    offer(x[i], y[i], Kind::kInput);
    offer(x[x.size() - 1 - i], y[y.size() - 1 - i], Kind::kOutput);
  }
}
// NOLINTEND(misc-no-recursion)

bool Pairing::agree(Edge x, Edge y) const noexcept {
  if (x.source == kNone || y.source == kNone) return x.source == y.source;
  return partner(kA, x.source) == y.source && x.port == y.port;
}

// The nearest outputs behind an edge that both models have, numbered as in A.
std::vector<Edge> Pairing::origins(Side side, Edge edge) const {
  std::vector<Edge> found;
  std::vector<Edge> queue{edge};
  for (size_t i = 0; i < queue.size(); ++i) {
    const Edge next = queue[i];
    if (is_single(side, next.source)) {
      for (const Edge further : outline(side)[next.source].edges) {
        if (queue.size() == kMostBypassed) break;
        queue.push_back(further);
      }
    } else if (next.source != kNone) {
      found.push_back({shared_id(side, next.source), next.port});
    }
  }
  return found;
}

bool Pairing::is_rewired(Edge x, Edge y) const {
  if (agree(x, y)) return false;
  if (x.source == kNone || y.source == kNone) return true;
  const Vertex& first = a()[x.source];
  const Vertex& second = b()[y.source];
  const bool is_removed = is_single(kA, x.source);
  const bool is_added = is_single(kB, y.source);
  // A part is not always listed, so it accounts for nothing.
  if ((is_removed && first.is_part()) || (is_added && second.is_part())) return true;
  if (is_removed == is_added) return !is_removed;
  if (first.content != 0 && first.content == second.content) return false;
  const std::vector<Edge> before = origins(kA, x);
  const std::vector<Edge> after = origins(kB, y);
  return std::ranges::find_first_of(before, after) == before.end();
}

size_t Pairing::cost() const {
  size_t cost = size_t{a().size()} + b().size() - (2 * pairs_.size());
  for (const auto [x, y] : pairs_) {
    const Vertex& first = a()[x];
    const Vertex& second = b()[y];
    bool differs = first.label != second.label || (first.tensor && first.content != second.content);
    for (size_t i = 0; !differs && i < std::max(first.input_count, second.input_count); ++i) {
      differs = is_rewired(first.input(i), second.input(i));
    }
    cost += differs ? 1 : 0;
  }
  return cost;
}

}  // namespace onnxkit::diffing
