#pragma once

#include <optional>
#include <vector>

#include "onnxkit/passes/rewriter.h"

// Constants that hold a number for each channel, and what is computed from them.

namespace onnxkit::fusion {

/// Larger constants are weights, which are not read.
inline constexpr int64_t kMostParameters = 1 << 17;

/// x * scale + shift, each with a number for every channel.
struct Affine {
  Value* x = nullptr;
  std::vector<double> scale;
  std::vector<double> shift;

  bool scales() const;
  bool shifts() const;
};

/// The numbers that a constant gives the axes [first, last) of `x` when it is broadcast with it.
/// Nothing if it varies along another axis or would change the shape.
std::optional<std::vector<double>> along_axes(const Value* constant, const Value* x, size_t first,
                                              size_t last, const Rewriter& rewriter);

/// Of a Mul, Div, Add or Sub with a constant, the other operand. Else null.
Value* variable_operand(const Node& node, const Rewriter& rewriter);
/// What such a node does to it, if its channels are the axes [first, last).
std::optional<Affine> affine_of(const Node& node, size_t first, size_t last,
                                const Rewriter& rewriter);

/// The elements of a constant that has `count` of them. All are 0 for a null value.
std::optional<std::vector<double>> parameters_of(const Value* value, size_t count,
                                                 const Rewriter& rewriter);

/// Null unless each number is finite in that type.
Value* add_parameters(DataType dtype, Span<int64_t> dims, const std::vector<double>& numbers,
                      std::string_view name_hint, Rewriter& rewriter);
/// numbers * scale, and numbers * scale + shift. The channels repeat over longer `numbers`.
std::vector<double> scaled(std::vector<double> numbers, const Affine& affine);
std::vector<double> mapped(std::vector<double> numbers, const Affine& affine);

/// weights * factors, which have the shape `dims`. Null if the weights are not constant, if a copy
/// costs too much, or if the products may leave the range of their type.
Value* scaled_weights(Value* weights, Span<int64_t> dims, const std::vector<double>& factors,
                      Rewriter& rewriter);

}  // namespace onnxkit::fusion
