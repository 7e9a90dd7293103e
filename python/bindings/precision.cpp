// Converting a model to another floating-point type.

#include "onnxkit/passes/precision.h"

#include "define.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

nb::object kept_nodes_to_python(const KeptNodes& nodes) {
  return nb::make_tuple(to_python(nodes.op), to_python(nodes.reason), nodes.count);
}

nb::object out_of_range_to_python(const OutOfRangeTensor& tensor) {
  return nb::make_tuple(to_python(tensor.name), tensor.overflow, tensor.underflow,
                        tensor.is_converted);
}

nb::object convert_model_dtype(nb::handle wrapper, nb::handle dtype, nb::handle convert_io,
                               nb::handle keep) {
  const DataType target = as_dtype(dtype);
  const PrecisionOptions options = {.convert_io = as_flag(convert_io),
                                    .keep_float32 = as_vector(as_tuple(keep), as_text)};
  PrecisionResult result;
  with_model(wrapper, true, [&](Model& model) { result = convert_dtype(model, target, options); });
  return nb::make_tuple(result.converted_nodes, result.converted_tensors, result.casts_added,
                        result.casts_removed, to_tuple(result.kept, kept_nodes_to_python),
                        to_tuple(result.out_of_range, out_of_range_to_python),
                        to_tuple(result.warnings));
}

}  // namespace

void bind_precision(nb::module_& module) { module.def("convert_dtype", convert_model_dtype); }

}  // namespace onnxkit::python
