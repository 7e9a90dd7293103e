#pragma once

#include <string_view>
#include <vector>

#include "onnxkit/fixed/handler.h"

// What the handlers of this folder share.

namespace onnxkit::fixed::movement {

// One for each file.
void add_layout(std::vector<Handler>& handlers);
void add_blocks(std::vector<Handler>& handlers);
void add_scatters(std::vector<Handler>& handlers);
void add_generators(std::vector<Handler>& handlers);
void add_resize(std::vector<Handler>& handlers);

/// It takes reals at the scale at which they arrive, and integers and bools too.
Handler handler_of(OpId op, void (*lower)(Layer&));

/// For an operator whose attributes have kept their meaning in every opset.
std::vector<Ref<Attr>> all_attrs(const Layer& layer);
/// A list of integers that is the attribute `name` in old opsets, and that input in new ones.
Term list_argument(Layer& layer, std::string_view name, size_t index);
/// A scalar like the elements of the first input, for a number in an attribute.
Term filler(Layer& layer, double value);

/// The sizes of `x` from axis `first` up to `end`. `shape` is that of `x`.
Term sizes_of(Builder& builder, const Term& x, const Dims& shape, size_t first, size_t end);
/// Those of all axes, for a rank that need not be known.
Term all_sizes_of(Builder& builder, const Term& x);
/// A 0 in `sizes` is a size, and copies none.
Term reshaped(Builder& builder, const Term& x, const Term& sizes);
/// 0, 1, 2 and so on, below the scalar `count`.
Term positions_below(Builder& builder, const Term& count);

}  // namespace onnxkit::fixed::movement
