#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "passes/rules/building.h"

// What the arithmetic rules ask of an operand.

namespace onnxkit::arithmetic {

/// A constant with more elements is taken for weights, and is not read.
inline constexpr uint64_t kMostReadElements = 1 << 16;

/// The types in which arithmetic is reordered. Those of 16 bits overflow too soon.
inline bool is_wide_float(DataType dtype) {
  return dtype == DataType::kFloat || dtype == DataType::kDouble;
}

/// Whether a factor is so near to 1 that applying it earlier or later overflows no sane value.
bool is_moderate(double factor);

/// The elements of a small constant.
std::optional<std::vector<double>> small_numbers(const Value* value, const Rewriter& rewriter);

/// The one number that every element is, also where the shape is computed.
std::optional<double> fill_value(const Value* value, Rewriter& rewriter);

/// Numbers that the type holds, or that round to it.
Value* add_numbers(DataType dtype, Span<int64_t> dims, Span<double> numbers, Rewriter& rewriter);

/// x + c, x - c, c - x, x * c or x / c.
struct ConstantStep {
  Value* x;
  Value* constant;
  /// Whether the constant is subtracted or divided by.
  bool is_inverse;
  /// Whether it is c - x.
  bool negates_x;
};

/// Nothing for a step that has to stay as it is written: the half of a Gelu, which runtimes match,
/// and floating-point arithmetic on sizes, where another rounding could give another shape.
std::optional<ConstantStep> factor_step(const Node* node, Rewriter& rewriter);
std::optional<ConstantStep> term_step(const Node* node, Rewriter& rewriter);

/// Whether it is x / Sqrt(y), as at the end of an expanded normalization.
bool is_normalized(const Value* value, const Rewriter& rewriter);

}  // namespace onnxkit::arithmetic
