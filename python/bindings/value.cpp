#include "define.h"
#include "edits.h"
#include "foreign_tensor.h"
#include "support/hash_map.h"

namespace onnxkit::python {
namespace {

nb::object to_usage(Use use) {
  auto* type = reinterpret_cast<PyTypeObject*>(registered(Registered::kUsage).ptr());
  nb::object usage = checked(type->tp_alloc(type, 2));
#if PY_VERSION_HEX >= 0x030E0000
  reinterpret_cast<PyTupleObject*>(usage.ptr())->ob_hash = -1;
#endif
  PyTuple_SET_ITEM(usage.ptr(), 0, to_python(use.node).release().ptr());
  PyTuple_SET_ITEM(usage.ptr(), 1, to_python(use.index).release().ptr());
  return usage;
}

void rename(nb::handle self, nb::handle name) {
  const std::optional<std::string> text = as_optional_text(name);
  auto& value = edit<Value>(self);
  if (value.has_name() ? text == value.name() : !text) return;
  set_name_of(value, text);
  if (value.is_initializer()) {  // Its new key comes last, as in a dict.
    Graph& graph = *value.graph();
    graph.remove_initializer(value);
    graph.register_initializer(value);
  }
  if (const Ref<Tensor> tensor = value.const_value()) publish_names(*tensor);
}

void replace_all_uses(Value& value, Value& replacement, bool replace_graph_outputs) {
  std::vector<Use> uses(value.uses().begin(), UseRange::end());
  Graph* graph = value.graph();
  if (value.is_graph_output() && !replace_graph_outputs)
    value.replace_all_uses_with(replacement);  // Refuses.
  for (size_t i = 0; value.is_graph_output() && i < graph->outputs().size(); ++i) {
    if (graph->outputs()[i] == &value) graph->set_output(i, replacement);
  }
  for (const Use use : uses) replace_input(*use.node, use.index, &replacement);
}

// A type from a newer ONNX has no Python class to show it with.
Type* known_type(const Value& value) {
  return value.type() && value.type()->kind() != TypeKind::kUnknown ? value.type() : nullptr;
}

void define_description(WrapperType<Value>& type) {
  type.property(
      "name", "The name, or None. Setting it renames the constant too.",
      [](Value& self) { return name_of(self); },
      [](nb::handle self, nb::handle name) { rename(self, name); });
  type.property(
      "type", "The type, or None.", [](Value& self) { return known_type(self); },
      [](nb::handle self, nb::handle other) {
        edit<Value>(self).set_type(edit_optional<Type>(other));
      });
  type.property(
      "shape", "The Shape, or None if even the rank is unknown.",
      [](Value& self) { return self.shape(); },
      [](nb::handle self, nb::handle shape) {
        edit<Value>(self).set_shape(edit_optional<Shape>(shape));
      });
  type.property(
      "dtype", "The element type, or None. Setting it changes the type in place.",
      [](Value& self) {
        const Type* inner = known_type(self);
        while (inner && inner->element()) inner = inner->element();
        const bool is_tensor = inner && (inner->kind() == TypeKind::kTensor ||
                                         inner->kind() == TypeKind::kSparseTensor);
        return is_tensor ? to_python(inner->dtype()) : nb::none();
      },
      [](nb::handle self, nb::handle dtype) {
        const DataType wanted = as_dtype(dtype);
        auto& value = edit<Value>(self);
        if (const Type* current = known_type(value)) {
          nb::setattr(to_python(current), "dtype", dtype);
        } else {
          value.set_type(Type::tensor(wanted));
        }
      });
  type.property(
      "const_value", "The tensor of an initializer, or None. Other values do not save theirs.",
      [](Value& self) { return self.const_value(); },
      [](nb::handle self, nb::handle object) {
        Ref<Tensor> tensor = object.is_none() ? nullptr : as_tensor(object);
        edit<Value>(self).set_const_value(std::move(tensor));
      });
}

void define_edges(WrapperType<Value>& type) {
  type.property("graph", "The graph that lists it, else its producer's graph, else None.",
                [](Value& self) { return self.graph(); });
  type.query("producer", "producer($self)\n--\n\nThe node that has it as an output, or None.",
             [](Value& self) { return self.producer(); });
  type.query("index", "index($self)\n--\n\nWhich output of its producer it is, or None.",
             [](Value& self) { return self.producer() ? to_python(self.index()) : nb::none(); });
  type.query("uses",
             "uses($self)\n--\n\nA (node, index) pair for each place that reads it, oldest first.",
             [](Value& self) { return to_tuple(self.uses(), to_usage); });
  type.query("consumers", "consumers($self)\n--\n\nThe nodes that read it, each once.",
             [](Value& self) {
               HashSet<Node*> nodes;
               for (const Use use : self.uses()) nodes.insert(use.node);
               return to_tuple(nodes);
             });
  type.query("is_graph_input", "is_graph_input($self)\n--\n\nWhether a graph lists it as an input.",
             [](Value& self) { return self.is_graph_input(); });
  type.query("is_graph_output",
             "is_graph_output($self)\n--\n\nWhether a graph lists it as an output.",
             [](Value& self) { return self.is_graph_output(); });
  type.query("is_initializer",
             "is_initializer($self)\n--\n\nWhether a graph lists it as an initializer.",
             [](Value& self) { return self.is_initializer(); });
  type.method("_replace_all_uses",
              [](nb::handle self, nb::handle replacement, nb::handle outputs_too) {
                const bool flag = as_flag(outputs_too);
                replace_all_uses(edit<Value>(self), edit<Value>(replacement), flag);
              });
}

}  // namespace

void bind_value(nb::module_& module) {
  WrapperType<Value> type(module, "onnxkit._native.Value");
  type.method("_init", [](nb::handle self, nb::handle name, nb::handle value_type, nb::handle shape,
                          nb::handle constant) {
    const Ref<Value> value = Value::create();
    set_name_of(*value, as_optional_text(name));
    value->set_type(edit_optional<Type>(value_type));
    value->set_shape(edit_optional<Shape>(shape));
    if (!constant.is_none()) value->set_const_value(as_tensor(constant));
    adopt(self, *value);
  });
  define_annotations(type);
  define_description(type);
  define_edges(type);
}

}  // namespace onnxkit::python
