#include "check.h"

#include "define.h"
#include "foreign_tensor.h"
#include "native_call.h"
#include "onnxkit/analysis/check.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

nb::object check_model(nb::handle wrapper, nb::handle types_and_shapes, nb::handle external_data) {
  const CheckOptions options{.types_and_shapes = as_flag(types_and_shapes),
                             .external_data = as_flag(external_data)};
  const HeldModel model(wrapper);
  const NativeCall call(false);
  const UnreadableTensorScope scope;
  return to_tuple(check(model.get(), options), problem_to_python);
}

}  // namespace

nb::object problem_to_python(const Problem& problem) {
  return nb::make_tuple(to_python(problem.where), to_python(problem.message),
                        to_python(to_string(problem.severity)), to_python(problem.rule),
                        to_python(to_string(problem.category)), text_or_none(problem.op),
                        text_or_none(problem.node));
}

void bind_check(nb::module_& module) { module.def("check", check_model); }

}  // namespace onnxkit::python
