#include "onnxkit/report/html.h"

#include "define.h"
#include "foreign_tensor.h"
#include "native_call.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

nb::object html_report_of(nb::handle wrapper, nb::handle title) {
  const std::string heading(as_text(title));
  const HeldModel model(wrapper);
  const NativeCall call(false);
  const UnreadableTensorScope scope;
  return to_python(html_report(model.get(), heading));
}

}  // namespace

void bind_html(nb::module_& module) { module.def("html_report", html_report_of); }

}  // namespace onnxkit::python
