#include "fixed/handlers/movement/movement.h"

#include <algorithm>
#include <cmath>

#include "onnxkit/tensor/elements.h"

namespace onnxkit::fixed::movement {

Handler handler_of(OpId op, void (*lower)(Layer&)) {
  return {.op = op, .plan = ScalePlan::kCommon, .lower = lower, .takes_integers = true};
}

std::vector<Ref<Attr>> all_attrs(const Layer& layer) {
  const auto attrs = layer.call().attrs();
  return {attrs.begin(), attrs.end()};
}

Term list_argument(Layer& layer, std::string_view name, size_t index) {
  const auto* list = layer.call().ints_attr(name);
  return list ? layer.list(*list) : layer.input(index);
}

Term filler(Layer& layer, double value) {
  if (!layer.is_real(0)) {
    return layer.constant(from_doubles(layer.call().dtype(0), {}, {std::trunc(value)}));
  }
  if (value == 0) return 0;
  return layer.parameter("value", Tensor::from_values<double>({}, {value}), layer.power());
}

Term sizes_of(Builder& builder, const Term& x, const Dims& shape, size_t first, size_t end) {
  Range range = first < end ? builder.size_range(shape[first]) : Range::of(0);
  for (size_t axis = first; axis < end; ++axis)
    range = hull(range, builder.size_range(shape[axis]));
  std::vector<Ref<Attr>> attrs;
  if (first > 0) attrs.push_back(Attr::of_int("start", static_cast<int64_t>(first)));
  if (end < shape.size()) attrs.push_back(Attr::of_int("end", static_cast<int64_t>(end)));
  return builder.as_index(builder.emit("Shape", {x}, attrs, range));
}

Term all_sizes_of(Builder& builder, const Term& x) {
  return builder.as_index(builder.emit("Shape", {x}, {}, builder.size_range({})));
}

Term reshaped(Builder& builder, const Term& x, const Term& sizes) {
  return builder.move("Reshape", {x, sizes}, {Attr::of_int("allowzero", 1)});
}

Term positions_below(Builder& builder, const Term& count) {
  const Range range{0, std::max<Wide>((count.range() - Range::of(1)).upper, 0)};
  return builder.as_index(builder.emit("Range", {0, count, 1}, {}, range));
}

}  // namespace onnxkit::fixed::movement
