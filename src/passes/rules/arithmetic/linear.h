#pragma once

#include <optional>
#include <vector>

#include "passes/rules/arithmetic/operands.h"

// What a linear operator's inputs must be scaled by for its output to be scaled.

namespace onnxkit::arithmetic {

/// One number, or one for each position along an axis.
struct AxisNumbers {
  std::vector<double> numbers;
  /// How many axes follow that axis; 0 for one number.
  size_t trailing = 0;

  bool is_scalar() const { return numbers.size() == 1; }
  AxisNumbers with_trailing(size_t count) const { return {numbers, is_scalar() ? 0 : count}; }
  AxisNumbers inverse() const;
  /// Whether a value has the axis in full, so that the numbers broadcast into it.
  bool fits(const Value* value, const Rewriter& rewriter) const;
  /// A constant of the type of `like`.
  Value* as_constant(const Value* like, Rewriter& rewriter) const;

  bool operator==(const AxisNumbers&) const = default;
};

struct InputScale {
  size_t index;
  AxisNumbers scale;
};

/// Inputs that are all scaled together.
using Way = std::vector<InputScale>;

/// The ways to scale a node's first output, best first; none if it is not linear.
std::vector<Way> ways_to_scale(const Node& node, const AxisNumbers& scale, Rewriter& rewriter);

/// The way to give each output of a Split its own factor, if there is one.
std::vector<Way> ways_to_scale_parts(const Node& split, Span<double> factors, Rewriter& rewriter);

}  // namespace onnxkit::arithmetic
