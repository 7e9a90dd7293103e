// Operators that make sizes, positions or new elements.

#include <cmath>
#include <numeric>

#include "fixed/handlers/elementwise/integers.h"
#include "fixed/handlers/movement/movement.h"
#include "onnxkit/tensor/elements.h"
#include "ops/arguments.h"

namespace onnxkit::fixed::movement {
namespace {

Term as_scalar(Layer& layer, const Term& x, size_t index) {
  const Dims* shape = layer.call().shape(index);
  return shape && shape->empty() ? x : layer.move("Reshape", {x, layer.list({})});
}

void lower_shape(Layer& layer) {
  const Term x = layer.input(0);
  if (const Dims* shape = layer.call().shape(0)) {
    const auto [first, end] = shape_axes(layer.call(), shape->size());
    layer.set_output(sizes_of(layer, x, *shape, first, end));
    return;
  }
  layer.set_output(
      layer.as_index(layer.emit("Shape", {x}, all_attrs(layer), layer.size_range({}))));
}

void lower_size(Layer& layer) {
  const Dims* shape = layer.call().shape(0);
  const Range range = layer.size_range(shape ? product(*shape) : Expr());
  layer.set_output(layer.as_index(layer.emit("Size", {layer.input(0)}, {}, range)));
}

void lower_non_zero(Layer& layer) {
  const Dims* shape = layer.call().shape(0);
  if (shape && shape->empty()) throw Unsupported("runtimes differ on its result for a scalar");
  Range range = Range::of(0);
  for (const Expr& size : shape ? *shape : Dims(1)) {
    range.upper = std::max(range.upper, (layer.size_range(size) - Range::of(1)).upper);
  }
  layer.set_output(layer.as_index(layer.emit("NonZero", {layer.input(0)}, {}, range)));
}

void lower_constant_of_shape(Layer& layer) {
  const Tensor* stated = layer.call().tensor_attr("value");
  if (stated && stated->element_count() != 1) throw Unsupported("its value is not one element");
  const Ref<Tensor> scalar = stated ? Tensor::create(stated->dtype(), {}, stated->storage())
                                    : Tensor::from_values<float>({}, {0});
  const Term value = is_floating_point(scalar->dtype())
                         ? layer.parameter("value", scalar, layer.power())
                         : layer.constant(scalar);
  layer.set_output(layer.move("Expand", {value, layer.input(0)}));
}

void lower_eye_like(Layer& layer) {
  const Term x = layer.input(0);
  const Dims shape = layer.call().shape_of_rank(0, 2);
  const Term rows = positions_below(layer, layer.count(x, shape, {size_t{0}}));
  const Term columns = positions_below(layer, layer.count(x, shape, {size_t{1}}));
  const Term offsets = layer.sub(columns, layer.move("Unsqueeze", {rows, layer.list({1})}));
  const Term is_one = layer.equal(offsets, layer.call().int_attr("k"));
  const DataType dtype = layer.output_fact().dtype;
  layer.set_output(is_floating_point(dtype)
                       ? layer.as_data(layer.where(is_one, layer.scheme().scale(layer.power()), 0))
                       : cast_integer(layer, is_one, dtype));
}

// An input of any numeric type as int64, without its fraction.
Term whole_input(Layer& layer, size_t index) {
  if (!layer.is_real(index)) return cast_integer(layer, layer.input(index), DataType::kInt64);
  return layer.truncated_div(layer.input(index), layer.scheme().scale(layer.power()));
}

// ONNX Runtime has kernels for few of its combinations of types, so it is a look-up in the two
// values: values[index == position].
void lower_one_hot(Layer& layer) {
  const size_t rank = layer.input_shape(0).size() + 1;
  const size_t axis = normalize_axis(layer.call().int_attr("axis"), rank);
  const auto stated_depth = layer.output_shape()[axis].number();
  const Term depth =
      stated_depth ? Term(*stated_depth) : as_scalar(layer, whole_input(layer, 1), 1);
  const Term indices =
      layer.move("Unsqueeze", {whole_input(layer, 0), layer.list({static_cast<int64_t>(axis)})});
  const Term from_start = layer.add(indices, layer.where(layer.less(indices, 0), depth, 0));

  Term positions = positions_below(layer, depth);
  std::vector<int64_t> later_axes(rank - axis - 1);
  std::iota(later_axes.begin(), later_axes.end(), 1);
  if (!later_axes.empty()) positions = layer.move("Unsqueeze", {positions, layer.list(later_axes)});
  const Term choice = cast_integer(layer, layer.equal(from_start, positions), DataType::kInt64);
  layer.set_output(layer.move("Gather", {layer.input(2), choice}));
}

// Whether the step of a Range is a constant that S does not hold exactly.
bool has_fine_step(const Layer& layer) {
  const auto step = layer.call().reals(2);
  if (!step || step->size() != 1 || !std::isfinite(step->front())) return false;
  const int64_t scale = layer.scheme().scale();
  // A float is a whole number over a power of two, so only the twos in S can cancel that.
  const double scaled = step->front() * static_cast<double>(scale & -scale);
  return scaled != std::floor(scaled);
}

// start + i * step, for each i below ceil((limit - start) / step).
//
// ONNX Runtime's own Range counts in doubles. A fine step is taken at S², so that its error neither
// adds up nor changes the count.
void lower_real_range(Layer& layer) {
  const Term start = as_scalar(layer, layer.input(0), 0);
  const Term limit = as_scalar(layer, layer.input(1), 1);
  const bool is_fine = layer.power() == 1 && has_fine_step(layer);
  const Term step = as_scalar(layer, is_fine ? layer.input_at(2, 2) : layer.input(2), 2);
  if (layer.call().reals(2) && step.range() == Range::of(0)) {
    throw Unsupported("its step is 0 at this scale");
  }
  const int64_t scale = layer.scheme().scale();
  Term span = layer.sub(limit, start);
  if (is_fine) span = layer.mul(span, scale);

  const Term backward = layer.where(layer.less(step, 0), span, layer.neg(span));
  const Term stride = layer.maximum(layer.abs(step), 1);
  const Term count =
      layer.where(layer.equal(step, 0), 0, layer.neg(layer.floor_div(backward, stride)));
  Term offsets = layer.assume(layer.mul(positions_below(layer, count), step),
                              hull(span.range(), Range::of(0)));
  if (is_fine) offsets = layer.divide(offsets, scale);
  layer.set_output(layer.assume(layer.add(start, offsets), hull(start.range(), limit.range())));
}

void lower_range(Layer& layer) {
  if (layer.is_real(0)) return lower_real_range(layer);
  const std::vector<Term> inputs = layer.inputs();
  const Range range = hull(inputs.at(0).range(), inputs.at(1).range());
  layer.set_output(layer.emit("Range", inputs, {}, range, inputs[0].dtype()));
}

}  // namespace

void add_generators(std::vector<Handler>& handlers) {
  handlers.push_back(handler_of("Shape", lower_shape));
  handlers.push_back(handler_of("Size", lower_size));
  handlers.push_back(handler_of("NonZero", lower_non_zero));
  handlers.push_back(handler_of("ConstantOfShape", lower_constant_of_shape));
  handlers.push_back(handler_of("EyeLike", lower_eye_like));
  handlers.push_back(handler_of("OneHot", lower_one_hot));
  handlers.push_back(handler_of("Range", lower_range));
}

}  // namespace onnxkit::fixed::movement
