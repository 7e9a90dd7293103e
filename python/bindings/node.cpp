#include "define.h"
#include "edits.h"
#include "support/hash_map.h"

namespace onnxkit::python {
namespace {

// The parts of an OpId last for ever, so each is converted once.
nb::object interned(std::string_view part) {
  static auto* const strings = new HashMap<const char*, PyObject*>;
  if (const auto found = strings->find(part.data()); found != strings->end())
    return nb::borrow(found->second);
  nb::object text = to_python(part);
  strings->emplace(part.data(), text.inc_ref().ptr());
  return text;
}

nb::object domain_of(OpId op) { return interned(op.in_standard_domain() ? "" : op.domain()); }

void init(nb::handle self, nb::handle op, nb::handle inputs, nb::handle attrs, nb::handle outputs) {
  const nb::tuple parts = as_tuple(op);
  const OpId id(canonical_domain(as_text(parts[0])), as_text(parts[1]), as_text(parts[2]));
  const nb::tuple input_items = as_tuple(inputs);
  const nb::tuple attr_items = as_tuple(attrs);
  const bool is_count = PyIndex_Check(outputs.ptr()) != 0;
  const size_t output_count = is_count ? as_count(outputs) : 0;
  const nb::tuple output_items = is_count ? nb::tuple() : as_tuple(outputs);
  require_blank(self);

  const std::vector<Value*> input_values = as_vector(input_items, edit_optional<Value>);
  const std::vector<Attr*> attributes = edit_all<Attr>(attr_items);
  const Ref<Node> node = is_count
                             ? Node::create(id, input_values, output_count)
                             : Node::create_with_outputs(
                                   id, input_values, as_vector(output_items, edit_optional<Value>));
  for (Attr* attr : attributes) node->set_attr(attr);
  adopt(self, *node);
}

void define_identity(WrapperType<Node>& type) {
  type.property(
      "name", "The name, or None. A node that was loaded without one has \"\".",
      [](Node& self) {
        return self.presence().was_decoded() ? to_python(self.name()) : name_of(self);
      },
      [](nb::handle self, nb::handle name) {
        auto& node = edit<Node>(self);
        set_name_of(node, as_optional_text(name));
        if (name.is_none()) node.set_residue({{}, node.unknown_fields()});
      });
  type.property(
      "domain", "The operator's domain. The standard one is \"\".",
      [](Node& self) { return domain_of(self.op()); },
      [](nb::handle self, nb::handle domain) {
        auto& node = edit<Node>(self);
        node.set_op({canonical_domain(as_text(domain)), node.op().type(), node.op().overload()});
      });
  type.property(
      "op_type", "The operator's name.", [](Node& self) { return interned(self.op().type()); },
      [](nb::handle self, nb::handle name) {
        auto& node = edit<Node>(self);
        node.set_op({node.op().domain(), as_text(name), node.op().overload()});
      });
  type.property(
      "overload", "Which of the functions of that name it calls.",
      [](Node& self) { return interned(self.op().overload()); },
      [](nb::handle self, nb::handle overload) {
        auto& node = edit<Node>(self);
        node.set_op({node.op().domain(), node.op().type(), as_text(overload)});
      });
  type.query("op_identifier",
             "op_identifier($self)\n--\n\nThe domain, the operator's name and the overload.",
             [](Node& self) {
               const OpId op = self.op();
               return nb::make_tuple(domain_of(op), interned(op.type()), interned(op.overload()));
             });
}

void define_edges(WrapperType<Node>& type) {
  type.property(
      "graph", "The graph that it is in, or None. Setting it moves the node.",
      [](Node& self) { return self.graph(); },
      [](nb::handle self, nb::handle graph) {
        auto& node = edit<Node>(self);
        Graph* target = edit_optional<Graph>(graph);
        if (node.graph() == target) return;
        if (node.graph()) node.graph()->remove(node);
        if (!target) return;
        AutoNames::of(*target).admit(node);
        target->append(node);
        AutoNames::publish();
      });
  type.property("inputs", "A tuple, with None for an omitted input. See replace_input_with().",
                [](Node& self) { return to_tuple(self.inputs()); });
  type.property("outputs", "A tuple. See resize_outputs().",
                [](Node& self) { return to_tuple(self.outputs()); });
  type.query("predecessors", "predecessors($self)\n--\n\nThe producers of its inputs, each once.",
             [](Node& self) {
               HashSet<Node*> nodes;
               for (const Value* value : self.inputs()) {
                 if (value && value->producer()) nodes.insert(value->producer());
               }
               return to_tuple(nodes);
             });
  type.query("successors", "successors($self)\n--\n\nThe readers of its outputs, each once.",
             [](Node& self) {
               HashSet<Node*> nodes;
               for (const Value* value : self.outputs()) {
                 for (const Use use : value->uses()) nodes.insert(use.node);
               }
               return to_tuple(nodes);
             });
  type.method("_replace_input", [](nb::handle self, nb::handle index, nb::handle value) {
    const size_t position = as_count(index);
    replace_input(edit<Node>(self), position, edit_optional<Value>(value));
  });
  type.method("_resize_inputs", [](nb::handle self, nb::handle count) {
    const size_t size = as_count(count);
    edit<Node>(self).resize_inputs(size);
  });
  type.method("_resize_outputs", [](nb::handle self, nb::handle count) {
    const size_t size = as_count(count);
    edit<Node>(self).resize_outputs(size);
  });
}

void define_attrs(WrapperType<Node>& type) {
  type.query("_attrs", nullptr, [](Node& self) { return to_tuple(self.attrs()); });
  type.query("_subgraphs", nullptr, [](Node& self) {
    std::vector<Graph*> graphs;
    for (const Attr* attr : self.attrs())
      graphs.insert(graphs.end(), attr->graphs().begin(), attr->graphs().end());
    return to_tuple(graphs);
  });
  type.method("_find_attr", [](nb::handle self, nb::handle name) {
    return to_python(read<Node>(self).find_attr(as_text(name)));
  });
  type.method("_set_attr", [](nb::handle self, nb::handle attr) {
    edit<Node>(self).set_attr(&edit<Attr>(attr));
  });
  type.method("_remove_attr", [](nb::handle self, nb::handle name) {
    return edit<Node>(self).remove_attr(as_text(name));
  });
}

}  // namespace

void bind_node(nb::module_& module) {
  WrapperType<Node> type(module, "onnxkit._native.Node");
  type.method("_init", [](nb::handle self, nb::handle op, nb::handle inputs, nb::handle attrs,
                          nb::handle outputs) { init(self, op, inputs, attrs, outputs); });
  define_annotations(type);
  define_identity(type);
  define_edges(type);
  define_attrs(type);
}

}  // namespace onnxkit::python
