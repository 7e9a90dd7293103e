// The whole of a call of a Binding is here, since a line of Python costs as much as a tiny model.

#include "onnxkit/runtime/binding.h"

#include "define.h"
#include "feeds.h"
#include "gil.h"

namespace onnxkit::python {
namespace {

runtime::BindingOptions as_binding_options(nb::handle state, nb::handle outputs,
                                           nb::handle max_shapes, bool outputs_on_cpu) {
  using Mode = runtime::StateLink::Mode;
  runtime::BindingOptions options;
  for (const nb::handle link : as_tuple(state)) {
    options.state.push_back({as_text(nb::object(link[0])), as_text(nb::object(link[1])),
                             as_flag(nb::object(link[2])) ? Mode::kShare : Mode::kCarry});
  }
  options.outputs = as_vector(as_tuple(outputs), as_text);
  options.max_shapes = as_count(max_shapes);
  if (outputs_on_cpu) options.output_place = Place();
  return options;
}

// Refuses a second caller: another thread, or a finalizer. The GIL guards the flag.
class ExclusiveUse {
 public:
  explicit ExclusiveUse(bool& is_busy) : is_busy_(is_busy) {
    if (std::exchange(is_busy_, true))
      throw std::runtime_error("this Binding is in use; give each thread one of its own");
  }
  ~ExclusiveUse() { is_busy_ = false; }
  ExclusiveUse(const ExclusiveUse&) = delete;
  ExclusiveUse& operator=(const ExclusiveUse&) = delete;

 private:
  bool& is_busy_;
};

class GuardedBinding {
 public:
  GuardedBinding(const OpenSession& open, const runtime::BindingOptions& options)
      : binding_(open.session, options),
        stream_(open.stream),
        inputs_(open.session.inputs().size()) {
    for (const runtime::StateLink& link : options.state) {
      inputs_[open.session.input_index(link.input)].state = link.mode;
    }
  }

  nb::object output_names() const { return to_tuple(binding_.output_names()); }

  void bind(nb::handle name, nb::handle value) {
    const ExclusiveUse use(is_busy_);
    bind_one(as_text(name), value);
  }

  void unbind(nb::handle name) {
    const ExclusiveUse use(is_busy_);
    const std::string text = as_text(name);
    binding_.unbind(text);
    inputs_[binding_.session().input_index(text)].copied.reset();
  }

  nb::list run(nb::handle inputs, bool reuse_outputs, bool use_graph, bool synchronize) {
    const ExclusiveUse use(is_busy_);
    for (Input& input : inputs_) input.is_fresh = false;
    if (!inputs.is_none()) {
      for_each_feed(inputs,
                    [&](const std::string& name, nb::handle value) { bind_one(name, value); });
    }
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!inputs_[i].copied.is_valid() || inputs_[i].is_fresh) continue;
      bind_one(binding_.session().inputs()[i].name, nb::object(inputs_[i].copied));
    }
    const runtime::Results results = [&] {
      const WithoutGil unlocked;
      return binding_.run(runtime::RunOptions{reuse_outputs, use_graph, synchronize});
    }();
    nb::list outputs;
    for (size_t i = 0; i < results.size(); ++i) outputs.append(datum_to_python(results[i]));
    return outputs;
  }

  void synchronize() {
    const ExclusiveUse use(is_busy_);
    const WithoutGil unlocked;
    binding_.synchronize();
  }

  nb::object to_device(nb::handle array) {
    return to_device_array(copy(array, binding_.session().place()));
  }
  nb::object to_numpy(nb::handle array) { return array_to_python(copy(array, Place())); }

  nb::object statistics() {
    const ExclusiveUse use(is_busy_);
    const runtime::BindingStatistics counts = binding_.statistics();
    return nb::make_tuple(counts.runs, counts.cached_shapes, counts.misses, counts.allocations,
                          counts.runtime_allocations, counts.graph_runs);
  }

 private:
  struct Input {
    std::optional<runtime::StateLink::Mode> state;
    // The caller's value, if what is bound is a copy. Each run converts it again.
    nb::object copied;
    bool is_fresh = false;
  };

  void bind_one(const std::string& name, nb::handle value) {
    const runtime::Session& session = binding_.session();
    const size_t index = session.input_index(name);
    Input& input = inputs_[index];
    const bool is_shared = input.state == runtime::StateLink::Mode::kShare;
    const Datum datum =
        as_datum(value, session.inputs()[index].type.get(), {name, is_shared, stream_});
    binding_.bind(index, datum);
    // Strings and containers have no width, and narrower types are packed.
    const bool is_copy = bit_width(datum.array.dtype()) < 8;
    input.copied = is_copy && !input.state && !value.is_none() ? nb::borrow(value) : nb::object();
    input.is_fresh = true;
  }

  Array copy(nb::handle array, Place place) {
    const ExclusiveUse use(is_busy_);
    const Array source = as_array(array, {.name = "array", .stream = stream_});
    const WithoutGil unlocked;
    return binding_.copy_to(source, place);
  }

  runtime::Binding binding_;
  uintptr_t stream_;
  std::vector<Input> inputs_;
  bool is_busy_ = false;
};

}  // namespace

void bind_binding(nb::module_& module) {
  nb::class_<GuardedBinding>(module, "Binding")
      .def("__init__",
           [](GuardedBinding* self, const OpenSession& session, nb::handle state,
              nb::handle outputs, nb::handle max_shapes, bool outputs_on_cpu) {
             new (self) GuardedBinding(
                 session, as_binding_options(state, outputs, max_shapes, outputs_on_cpu));
           })
      .def_prop_ro("output_names", &GuardedBinding::output_names,
                   "The names of what run() returns, in order.")
      .def("bind", &GuardedBinding::bind, nb::arg("name"), nb::arg("value").none(),
           "Have each run read an input from this value. For state, set where it starts from.")
      .def("unbind", &GuardedBinding::unbind, nb::arg("name"),
           "Let go of an input. One that has a default has that again.")
      .def("run", &GuardedBinding::run, nb::arg("inputs") = nb::none(), nb::kw_only(),
           nb::arg("reuse_outputs") = false, nb::arg("use_graph") = true,
           nb::arg("synchronize") = true,
           "Bind `inputs`, run the model, and return a list of its outputs.\n\n"
           "`reuse_outputs` writes over earlier results even if they are still held. Without\n"
           "`use_graph` no CUDA graph is captured or replayed, and without `synchronize` a run on\n"
           "CUDA may return before its work is done.")
      .def("synchronize", &GuardedBinding::synchronize, "Wait for the runs that did not.")
      .def("to_device", &GuardedBinding::to_device, nb::arg("array"),
           "A copy where the session computes.")
      .def("to_numpy", &GuardedBinding::to_numpy, nb::arg("array"), "A copy on the CPU.")
      .def("_statistics", &GuardedBinding::statistics);
}

}  // namespace onnxkit::python
