#include "onnxkit/ir/clone.h"

#include "define.h"
#include "onnxkit/support/error.h"

namespace onnxkit::python {
namespace {

// Pairs each wrapper in a graph with that of its copy, so that Python can copy what it keeps there.
class Twins {
 public:
  void add(const Graph& graph, const Graph& copy) {
    note(graph, copy);
    add_values(graph.inputs(), copy.inputs());
    add_values(graph.initializers(), copy.initializers());
    const Node* twin = copy.first_node();
    for (const Node* node = graph.first_node(); node; node = node->next(), twin = twin->next()) {
      note(*node, *twin);
      add_values(node->outputs(), twin->outputs());
      for (size_t i = 0; i < node->attrs().size(); ++i) {
        const auto inner = node->attrs()[i]->graphs();
        for (size_t j = 0; j < inner.size(); ++j) add(*inner[j], *twin->attrs()[i]->graphs()[j]);
      }
    }
  }

  template <typename T>
  nb::object with(const Ref<T>& copy) const {
    return nb::make_tuple(to_python(copy), pairs_);
  }

 private:
  void add_values(Span<Value*> values, Span<Value*> copies) {
    for (size_t i = 0; i < values.size(); ++i) note(*values[i], *copies[i]);
  }
  void note(const Object& object, const Object& copy) {
    if (detail::Ownership::wrapper(object))
      pairs_.append(nb::make_tuple(to_python(&object), to_python(&copy)));
  }

  PauseCollector pause_;
  nb::list pairs_;
};

}  // namespace

// Each clone comes with a list of twins.
void bind_clone(nb::module_& module) {
  // Values from outside the graph are shared if `share` is True, refused if False, copied if None.
  module.def(
      "clone_graph",
      [](nb::handle wrapper, nb::handle share) {
        const Graph& graph = share.is(Py_True) ? edit<Graph>(wrapper) : read<Graph>(wrapper);
        const OuterValues unshared = share.is_none() ? OuterValues::kCopy : OuterValues::kRefuse;
        Twins twins;
        const Ref<Graph> copy = clone(graph, share.is(Py_True) ? OuterValues::kShare : unshared);
        twins.add(graph, *copy);
        return twins.with(copy);
      },
      nb::arg(), nb::arg().none());
  module.def("share_model",
             [](nb::handle model) { return to_python(shallow_copy(read<Model>(model))); });
  module.def("clone_function", [](nb::handle wrapper) {
    const auto& function = read<Function>(wrapper);
    Twins twins;
    const Ref<Function> copy = clone(function);
    twins.add(function.body(), copy->body());
    return twins.with(copy);
  });
  module.def("clone_model", [](nb::handle wrapper) {
    free_dead_graphs();
    const auto& model = read<Model>(wrapper);
    Twins twins;
    const Ref<Model> copy = clone(model);
    twins.add(model.graph(), copy->graph());
    for (size_t i = 0; i < model.functions.size(); ++i)
      twins.add(model.functions[i]->body(), copy->functions[i]->body());
    return twins.with(copy);
  });
}

}  // namespace onnxkit::python
