// The exact engine, and arrays to and from fixed point.

#include "define.h"
#include "feeds.h"
#include "fixed.h"
#include "native_call.h"
#include "onnxkit/fixed/engine.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

fixed::Scheme as_valid_scheme(nb::handle scheme) {
  const fixed::Scheme result = as_scheme(scheme);
  result.validate();
  return result;
}

Feeds as_tensor_feeds(nb::handle inputs) {
  Feeds feeds;
  for_each_feed(inputs, [&](const std::string& name, nb::handle value) {
    feeds[name] = as_array(value, {.name = name});
  });
  return feeds;
}

// Each is copied, since it may share memory with an input or with the engine's constants, and
// Python can write to it.
nb::dict copies_by_name(std::vector<NamedDatum> arrays) {
  nb::dict result;
  for (NamedDatum& each : arrays) {
    result[to_python(each.name)] = array_to_python(std::exchange(each.datum, {}).array.clone());
  }
  return result;
}

nb::dict run_engine(const fixed::Engine& engine, nb::handle inputs, bool as_witness) {
  const Feeds feeds = as_tensor_feeds(inputs);
  std::vector<NamedDatum> results;
  {
    const NativeCall call;
    const BlockingCall blocking;
    results = as_witness ? engine.witness(feeds) : engine.run(feeds);
  }
  return copies_by_name(std::move(results));
}

fixed::Engine open_engine(nb::handle wrapper, nb::handle threads) {
  const fixed::EngineOptions options{as_count(threads)};
  const HeldModel model(wrapper);
  const NativeCall call(false);
  return fixed::Engine(model.get(), options);
}

nb::dict convert_feeds(const fixed::Description& description, nb::handle inputs) {
  nb::dict result;
  for (const auto& [name, datum] : fixed::to_fixed(as_tensor_feeds(inputs), description)) {
    result[to_python(name)] = datum_to_python(datum);
  }
  return result;
}

// From an onnxkit.fixed.Description, without the outputs.
fixed::Description as_input_description(nb::handle description) {
  const auto as_port = [](nb::handle port) {
    const nb::object limit = port.attr("mask_limit");
    return fixed::RealPort{as_text(port.attr("name")), as_dtype(port.attr("dtype")),
                           limit.is_none() ? std::nullopt : std::optional(as_integer(limit))};
  };
  return {as_valid_scheme(description.attr("scheme")),
          as_flag(description.attr("float_io")),
          as_vector(as_tuple(description.attr("inputs")), as_port),
          {}};
}

}  // namespace

void bind_fixed_engine(nb::module_& module) {
  nb::class_<fixed::Engine>(module, "Engine", nb::is_final())
      .def("description",
           [](const fixed::Engine& self) { return description_to_python(self.description()); })
      .def("run", run_engine);
  module.def("open_engine", open_engine);
  module.def("feeds_to_fixed", [](nb::handle inputs, nb::handle description) {
    return convert_feeds(as_input_description(description), inputs);
  });
  module.def("to_fixed", [](nb::handle reals, nb::handle scheme) {
    return array_to_python(
        fixed::to_fixed(as_array(reals, {.name = "reals"}), as_valid_scheme(scheme)));
  });
  module.def("to_real", [](nb::handle integers, nb::handle scheme, nb::handle number) {
    const int power = as_power(as_count(number));
    return array_to_python(
        fixed::to_real(as_array(integers, {.name = "integers"}), as_valid_scheme(scheme), power));
  });
}

}  // namespace onnxkit::python
