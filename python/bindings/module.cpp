#include "define.h"
#include "onnxkit/support/version.h"

NB_MODULE(_native, module) {
  using namespace onnxkit::python;
  nb::set_leak_warnings(false);  // The types and their methods are meant to last to the end.
  init_wrappers();
  module.def("register",
             [](nb::handle name, nb::handle object) { register_object(as_text(name), object); });
  module.def("live_object_count", onnxkit::live_object_count);
  module.def("version", [] { return to_python(onnxkit::version()); });

  for (const auto bind :
       {bind_errors,  bind_buffers,      bind_types,          bind_tensor,      bind_attr,
        bind_value,   bind_node,         bind_graph,          bind_iterator,    bind_model,
        bind_clone,   bind_devices,      bind_passes,         bind_io,          bind_sizes,
        bind_schemas, bind_shape_rules,  bind_shapes,         bind_check,       bind_diff,
        bind_arrays,  bind_dlpack,       bind_session,        bind_binding,     bind_verify,
        bind_fixed,   bind_fixed_engine, bind_fixed_handlers, bind_fixed_layer, bind_precision,
        bind_html,    bind_edit_model,   bind_surgery}) {
    bind(module);
  }
}
