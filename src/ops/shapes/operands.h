#pragma once

// What the rules of many operator families ask of their inputs and attributes.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ops/shape_rules.h"
#include "support/strings.h"

namespace onnxkit {

inline constexpr std::string_view kMicrosoftDomain = "com.microsoft";

/// The shape of an input whose rank must be in this range. Null if its rank is not known.
const Dims* ranked_shape(const OpCall& call, size_t index, size_t least, size_t most = SIZE_MAX);

/// Requires an input, if it is there, to have the `expected` shape, whose unknown dimensions match
/// any. Returns what the two together tell.
Dims match_shape(ShapeContext& context, size_t index, Dims expected, std::string_view what);

int64_t positive_attr(const OpCall& call, std::string_view name,
                      std::optional<int64_t> fallback = std::nullopt);

/// The numbers of an attribute that must be there, as sizes.
Dims sizes_attr(const OpCall& call, std::string_view name);

/// The one element of an input, which must be at least `least`. `name` is the input's.
Expr size_operand(ShapeContext& context, size_t index, std::string_view name, int64_t least = 0);

/// The elements of a list of sizes, of which there must be `count` if that is given. Nothing if not
/// even their number is known.
std::optional<Dims> sizes_operand(ShapeContext& context, size_t index, std::string_view name,
                                  std::optional<size_t> count = std::nullopt);

/// The attribute `axes` as distinct indices; every axis if it is absent.
std::vector<size_t> axes_attr_or_all(const OpCall& call, size_t rank);

/// The rule of an operator whose output has the shape of its first input.
void first_input_shape_rule(ShapeContext& context);

/// The rule of an operator whose output has the shape that these inputs broadcast to.
template <size_t... Inputs>
void broadcast_inputs_rule(ShapeContext& context) {
  Dims shape;
  for (const size_t index : {Inputs...}) {
    if (!context.shape(index)) return;
    shape = context.broadcast(shape, *context.shape(index));
  }
  context.output().shape = std::move(shape);
}

/// `Rule` for an operator without a schema, whose output has the element type of that input.
template <BuiltinShapeRule Rule, size_t Input = 0>
void typed_like_input(ShapeContext& context) {
  context.output().dtype = context.dtype(Input);
  Rule(context);
}

}  // namespace onnxkit
