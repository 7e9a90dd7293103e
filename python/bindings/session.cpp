// ONNX Runtime's library, its sessions and the names of types.

#include "define.h"
#include "feeds.h"
#include "gil.h"
#include "native_call.h"
#include "onnxkit/runtime/types.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

std::map<std::string, std::string> as_text_map(nb::handle mapping) {
  std::map<std::string, std::string> entries;
  for_each_feed(mapping,
                [&](const std::string& key, nb::handle value) { entries[key] = as_text(value); });
  return entries;
}

int as_thread_count(nb::handle number) {
  const size_t count = as_count(number);
  if (!std::in_range<int>(count)) throw nb::value_error("that is too many threads");
  return static_cast<int>(count);
}

runtime::Session start_session(nb::handle source, const runtime::SessionOptions& options) {
  if (unwrap_as<Model>(source.ptr())) {
    const HeldModel model(source);
    const NativeCall call(false);
    return runtime::Session(model.get(), options);
  }
  const std::filesystem::path path = as_path(source);
  const NativeCall call;
  const BlockingCall blocking;
  return runtime::Session(path, options);
}

// Python gets copies, since the session's own objects are read without the GIL.
nb::object port_to_python(const runtime::Port& port) {
  return nb::make_tuple(to_python(port.name),
                        to_python(port.type ? port.type->clone() : Type::unknown()),
                        port.shape ? to_tuple(port.shape->dims()) : nb::none(), port.has_default);
}

nb::list run_session(const OpenSession& self, nb::handle output_names, nb::handle inputs) {
  const runtime::Session& session = self.session;
  const std::vector<std::string> names = as_vector(as_tuple(output_names), as_text);
  Feeds feeds;
  for_each_feed(inputs, [&](const std::string& name, nb::handle value) {
    const Type* type = session.inputs()[session.input_index(name)].type.get();
    feeds[name] = as_datum(value, type, {.name = name, .stream = self.stream});
  });
  std::vector<Datum> outputs;
  {
    const WithoutGil unlocked;
    outputs = session.run(feeds, names);
  }
  nb::list results;
  for (const Datum& output : outputs) results.append(datum_to_python(output));
  return results;
}

void bind_type_names(nb::module_& module) {
  module.def("ort_type_name",
             [](nb::handle type) { return to_python(runtime::ort_type_name(read<Type>(type))); });
  module.def("parse_ort_type_name", [](nb::handle name) {
    return to_python(runtime::parse_ort_type_name(as_text(name)));
  });
  module.def("torch_name",
             [](nb::handle dtype) { return to_python(runtime::torch_name(as_dtype(dtype))); });
  module.def("from_torch_name",
             [](nb::handle name) { return to_python(runtime::from_torch_name(as_text(name))); });
  module.def("dlpack_type", [](nb::handle dtype) {
    const auto type = runtime::dlpack_type(as_dtype(dtype));
    return type ? nb::object(nb::make_tuple(type->code, type->bits)) : nb::none();
  });
  module.def("from_dlpack_type", [](uint8_t code, uint8_t bits) {
    return to_python(runtime::from_dlpack_type({code, bits}));
  });
}

}  // namespace

runtime::SessionOptions as_session_options(nb::handle settings) {
  runtime::SessionOptions options;
  for (const nb::handle provider : as_tuple(settings.attr("providers"))) {
    options.providers.push_back(
        {as_text(nb::object(provider[0])), as_text_map(nb::object(provider[1]))});
  }
  options.intra_op_threads = as_thread_count(settings.attr("threads"));
  options.inter_op_threads = as_thread_count(settings.attr("inter_op_threads"));
  options.optimization =
      static_cast<runtime::GraphOptimization>(as_count(settings.attr("optimization")));
  options.config = as_text_map(settings.attr("config"));
  for (const nb::handle path : as_tuple(settings.attr("operator_libraries")))
    options.operator_libraries.emplace_back(as_path(path));
  options.cuda_stream = PyLong_AsVoidPtr(nb::getattr(settings, "cuda_stream").ptr());
  if (PyErr_Occurred()) nb::raise_python_error();
  options.cuda_graphs = as_flag(settings.attr("cuda_graphs"));
  for (const nb::handle path : as_tuple(settings.attr("trusted_dirs")))
    options.load.trusted_dirs.emplace_back(as_path(path));
  options.load.allow_hard_links = as_flag(settings.attr("allow_hard_links"));
  return options;
}

void bind_session(nb::module_& module) {
  bind_type_names(module);
  module.def("set_runtime_folder",
             [](nb::handle folder) { runtime::set_package_folder(as_path(folder)); });
  module.def("runtime_library", [] {
    const runtime::LibraryInfo& info = runtime::library();
    return nb::make_tuple(to_python(info.path.native()), to_python(info.version),
                          to_tuple(info.providers));
  });
  module.def("open_session", [](nb::handle source, nb::handle settings) {
    const runtime::SessionOptions options = as_session_options(settings);
    return OpenSession{start_session(source, options),
                       reinterpret_cast<uintptr_t>(options.cuda_stream)};
  });
  nb::class_<OpenSession>(module, "Session", nb::is_final())
      .def("inputs",
           [](const OpenSession& self) { return to_tuple(self.session.inputs(), port_to_python); })
      .def("outputs",
           [](const OpenSession& self) { return to_tuple(self.session.outputs(), port_to_python); })
      .def("providers", [](const OpenSession& self) { return to_tuple(self.session.providers()); })
      .def("device",
           [](const OpenSession& self) { return to_python(to_string(self.session.place())); })
      .def("run", run_session, nb::arg(), nb::arg().none());
}

}  // namespace onnxkit::python
