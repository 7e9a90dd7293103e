#include "fixed/handlers/elementwise/integers.h"

namespace onnxkit::fixed {

Term emit_in_type(Builder& builder, OpId op, Span<Term> inputs, const Range& exact,
                  Span<Ref<Attr>> attrs) {
  return builder.emit(op, inputs, attrs, exact, inputs[0].dtype());
}

Term cast_integer(Builder& builder, const Term& x, DataType dtype) {
  if (x.dtype() == dtype) return x;
  return builder.emit("Cast", {x}, {Attr::of_int("to", static_cast<int64_t>(dtype))}, x.range(),
                      dtype);
}

Term wide_input(Layer& layer, size_t index) {
  const Term x = layer.input(index);
  if (x.dtype() == DataType::kUint64) throw Unsupported("uint64 values do not fit in int64");
  return cast_integer(layer, x, DataType::kInt64);
}

void set_from_wide(Layer& layer, const Term& term) {
  const DataType dtype = layer.output_fact().dtype;
  layer.set_output(is_floating_point(dtype) ? term : cast_integer(layer, term, dtype));
}

}  // namespace onnxkit::fixed
