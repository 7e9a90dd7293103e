#pragma once

#include <optional>
#include <vector>

#include "runtime/inputs/plan.h"

namespace onnxkit::runtime::generation {

/// What the nodes that read an input need of its elements.
struct Demands {
  /// Of an index: the values that lie within every table that it selects from.
  std::optional<Bounds> indices;
  /// Of a length: the size of the axis that it describes.
  std::optional<int64_t> length;
  bool is_positive = false;
  /// Whether it is the shape that something is reshaped to.
  bool is_shape = false;
};

/// One for each of the plan's inputs, whose sizes must have been chosen.
std::vector<Demands> find_demands(const Plan& plan);

}  // namespace onnxkit::runtime::generation
