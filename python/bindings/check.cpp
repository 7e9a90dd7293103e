#include "check.h"

#include "define.h"
#include "foreign_tensor.h"
#include "native_call.h"
#include "onnxkit/analysis/check.h"

namespace onnxkit::python {
namespace {

nb::object text_or_none(const std::string& text) {
  return text.empty() ? nb::none() : to_python(text);
}

nb::object check_model(nb::handle wrapper, nb::handle types_and_shapes, nb::handle external_data) {
  const CheckOptions options{.types_and_shapes = as_flag(types_and_shapes),
                             .external_data = as_flag(external_data)};
  auto& model = read<Model>(wrapper);
  const EditLock lock(model);
  refresh_adapters(model);
  const NativeCall call(false);
  const UnreadableTensorScope scope;
  return to_tuple(check(model, options), problem_to_python);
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
