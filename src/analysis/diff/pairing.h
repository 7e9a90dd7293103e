#pragma once

#include <array>
#include <vector>

#include "analysis/diff/outline.h"

namespace onnxkit::diffing {

enum Side : uint8_t { kA, kB };
inline constexpr std::array kSides{kA, kB};

struct Pair {
  Id a;
  Id b;
};

/// Which vertex of A is which of B. It is one to one, and partners have the same kind and owners
/// that are partners. So any pairing that leaves nothing over, with equal labels, weights and
/// edges, proves the models equal, however it was found.
class Pairing {
 public:
  /// Starts with the models, their graphs and functions, and the inputs and outputs of those.
  Pairing(const Outline& a, const Outline& b);

  const Outline& outline(Side side) const noexcept { return *outlines_[side]; }
  const Outline& a() const noexcept { return outline(kA); }
  const Outline& b() const noexcept { return outline(kB); }

  Id partner(Side side, Id id) const noexcept { return partners_[side][id]; }
  /// False for kNone.
  bool is_single(Side side, Id id) const noexcept {
    return id != kNone && partner(side, id) == kNone;
  }
  /// The number in A of a vertex that has a partner, which is thus the same for both; else kNone.
  Id shared_id(Side side, Id id) const noexcept;
  /// In the order in which they were made.
  const std::vector<Pair>& pairs() const noexcept { return pairs_; }
  /// Whether one side has nothing left.
  bool is_exhausted() const noexcept;

  bool can_link(Id x, Id y) const noexcept;
  /// Links their parts too. Does nothing unless can_link().
  bool link(Id x, Id y);

  /// Whether an edge of A and one of B come from the same output of partners, or are both omitted.
  bool agree(Edge x, Edge y) const noexcept;
  /// Whether they disagree in a way that no added or removed vertex accounts for.
  bool is_rewired(Edge x, Edge y) const;
  /// About how many differences a report of it would list.
  size_t cost() const;

 private:
  void join(Id x, Id y);
  void join_parts(Id x, Id y);
  void join_renamed_ports(const std::vector<Id>& x, const std::vector<Id>& y);
  std::vector<Edge> origins(Side side, Edge edge) const;

  std::array<const Outline*, 2> outlines_;
  std::array<std::vector<Id>, 2> partners_;
  std::vector<Pair> pairs_;
};

}  // namespace onnxkit::diffing
