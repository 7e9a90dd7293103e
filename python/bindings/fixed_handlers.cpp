// Handlers that are written in Python.

#include "define.h"
#include "fixed.h"
#include "gil.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

using fixed::Layer;

// `handler` is an onnxkit.fixed.Handler, or the operator that one is registered for.
void run_handler(nb::handle handler, Layer& layer) {
  const std::shared_ptr<Layer> lease(&layer, [](Layer* /*borrowed*/) {});
  const nb::object run = registered(Registered::kHandlerBridge).attr("run");
  const nb::tuple arguments = nb::make_tuple(handler, LayerCall{lease});
  PyObject* result = ParkOnUnwind().call(run, arguments);
  try {
    checked(result);
  } catch (const nb::python_error& error) {
    if (!error.matches(own_error("UnsupportedError")) && !error.matches(own_error("ShapeError"))) {
      throw;
    }
    throw fixed::Unsupported(escape(as_text(nb::str(error.value()))));
  }
}

fixed::Handler handler_without_body(nb::handle handler) {
  const bool is_common = as_text(handler.attr("plan")) == "common";
  return {OpId(as_text(handler.attr("domain")), as_text(handler.attr("op_type"))),
          is_common ? fixed::ScalePlan::kCommon : fixed::ScalePlan::kUnit,
          {},
          as_flag(handler.attr("takes_integers"))};
}

// The registry outlives the interpreter, so it holds no Python object.
void register_python_handler(nb::handle description) {
  fixed::Handler handler = handler_without_body(description);
  handler.lower = [op = handler.op](Layer& layer) {
    const WithGil gil;
    run_handler(nb::make_tuple(to_python(canonical_domain(op.domain())), to_python(op.type())),
                layer);
  };
  fixed::register_handler(std::move(handler));
}

}  // namespace

fixed::Handler borrow_handler(nb::handle handler) {
  fixed::Handler result = handler_without_body(handler);
  result.lower = [handler](Layer& layer) {
    const WithGil gil;
    run_handler(handler, layer);
  };
  return result;
}

void bind_fixed_handlers(nb::module_& module) {
  module.def("register_handler", register_python_handler);
  module.def("unregister_handler", [](nb::handle domain, nb::handle op_type) {
    return fixed::unregister_handler({as_text(domain), as_text(op_type)});
  });
  module.def("supported_operators", [] {
    return to_tuple(fixed::supported_operators(), [](OpId op) { return to_python(to_string(op)); });
  });
}

}  // namespace onnxkit::python
