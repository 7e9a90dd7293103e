#pragma once

#include <cstdint>
#include <span>

#include "onnxkit/analysis/shapes.h"

namespace onnxkit {

/// Counts what inference does again, in calls of functions and in trials of loops, against
/// limits::kMaxRepeatedInferences. An ordinary node counts as one. A node that takes much time, or
/// leaves much in memory, counts as several.
class Repetition {
 public:
  bool is_within_limit() const noexcept;

  void count_nodes(uint64_t count) noexcept;
  /// As `weight` nodes, and more for many edges.
  void count_visit(const Node& node, uint64_t weight) noexcept;
  void count_attrs(std::span<Attr* const> attrs);
  /// In the units of WorkLimit.
  void count_work(uint64_t work) noexcept;
  /// One that `is_new` is kept, and any other has only been compared.
  void count_fact(const Fact& fact, bool is_new) noexcept;
  void count_kept(const ShapeGap& gap) noexcept;
  void count_kept(const ShapeConflict& conflict) noexcept;

 private:
  uint64_t nodes_ = 0;
  uint64_t kept_bytes_ = 0;
};

}  // namespace onnxkit
