#include "define.h"
#include "edits.h"
#include "ir/access.h"
#include "onnxkit/ir/sort.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

void require_in(const Graph& graph, const Node& node) {
  if (node.graph() != &graph) {
    throw ArgumentError(strformat("{} is not in {}", describe(node), describe(graph)));
  }
}

void require_insertable(const Graph* graph, Span<Node*> nodes) {
  for (const Node* node : nodes) {
    if (node->graph() && node->graph() != graph) {
      throw ArgumentError(strformat("{} is in {}; remove it there first", describe(*node),
                                    describe(*node->graph())));
    }
  }
}

// At the end if there is no anchor.
void insert(Graph& graph, Node* anchor, bool before, Span<Node*> nodes) {
  require_insertable(&graph, nodes);
  if (anchor) require_in(graph, *anchor);
  AutoNames& names = AutoNames::of(graph);
  Node* previous = anchor && before ? anchor->previous() : anchor;
  for (Node* node : nodes) {
    names.admit(*node);
    if (!anchor) {
      graph.append(*node);
    } else if (previous) {
      graph.insert_after(*previous, *node);
    } else {
      graph.insert_before(*graph.first_node(), *node);
    }
    previous = node;
  }
}

void require_unread_outside(const Node& node, const HashSet<Node*>& doomed) {
  for (const Value* value : node.outputs()) {
    if (value->is_graph_output() && value->graph() == node.graph()) {
      throw ArgumentError(strformat("{} cannot be removed: {} is a graph output", describe(node),
                                    describe(*value)));
    }
    for (const Use use : value->uses()) {
      if (doomed.contains(use.node)) continue;
      throw ArgumentError(strformat("{} cannot be removed: {} reads {}", describe(node),
                                    describe(*use.node), describe(*value)));
    }
  }
}

void remove(Graph& graph, Span<Node*> nodes, bool safe) {
  const HashSet<Node*> doomed(nodes.begin(), nodes.end());
  for (const Node* node : doomed) {
    require_in(graph, *node);
    if (safe) require_unread_outside(*node, doomed);
  }
  AutoNames::of(graph);  // So that the names stay taken, should the nodes come back.
  for (Node* node : doomed) {
    for (size_t i = 0; safe && i < node->inputs().size(); ++i) node->set_input(i, nullptr);
    graph.remove(*node);
  }
}

void init(nb::handle self, const nb::tuple& inputs, const nb::tuple& outputs,
          const nb::tuple& initializers, const nb::tuple& nodes) {
  require_blank(self);
  const std::vector<Node*> members = edit_all<Node>(nodes);
  require_insertable(nullptr, members);
  const Ref<Graph> graph = Graph::create();
  try {
    graph->set_inputs(edit_all<Value>(inputs));
    graph->set_outputs(edit_all<Value>(outputs));
    for (Value* value : edit_all<Value>(initializers)) IrAccess::put_initializer(*graph, *value);
  } catch (...) {
    for (Value* value : graph->initializers()) graph->remove_initializer(*value);
    graph->set_inputs({});
    graph->set_outputs({});
    throw;
  }
  AutoNames& names = AutoNames::of(*graph);
  for (Value* value : graph->inputs()) names.admit(*value);
  insert(*graph, nullptr, false, members);
  adopt(self, *graph);
  AutoNames::publish();
}

Node* node_at(const Graph& graph, int64_t index) {
  const auto count = static_cast<int64_t>(graph.node_count());
  if (index < -count || index >= count)
    throw nb::index_error("the graph has no node at that index");
  if (index < 0) index += count;
  const bool from_start = index < count / 2;
  Node* node = from_start ? graph.first_node() : graph.last_node();
  for (int64_t steps = from_start ? index : count - 1 - index; steps > 0; --steps) {
    node = from_start ? node->next() : node->previous();
  }
  return node;
}

void define_nodes(WrapperType<Graph>& type) {
  type.query("num_nodes",
             "num_nodes($self)\n--\n\nThe number of nodes, not counting those of subgraphs.",
             [](Graph& self) { return self.node_count(); });
  type.method("_node_at", [](nb::handle self, nb::handle index) {
    return to_python(node_at(read<Graph>(self), as_integer(index)));
  });
  type.method("_find_node", [](nb::handle self, nb::handle name) {
    const std::string wanted = as_text(name);
    Node* node = read<Graph>(self).first_node();
    while (node && (!node->has_name() || node->name() != wanted)) node = node->next();
    return to_python(node);
  });
  type.method(
      "_insert", [](nb::handle self, nb::handle anchor, nb::handle before, nb::handle nodes) {
        const nb::tuple items = as_tuple(nodes);
        const bool is_before = as_flag(before);
        insert(edit<Graph>(self), edit_optional<Node>(anchor), is_before, edit_all<Node>(items));
        AutoNames::publish();
      });
  type.method("_remove", [](nb::handle self, nb::handle nodes, nb::handle safe) {
    const nb::tuple items = as_tuple(nodes);
    const bool is_safe = as_flag(safe);
    remove(edit<Graph>(self), edit_all<Node>(items), is_safe);
  });
  type.query("_subgraphs", nullptr, [](Graph& self) {
    HashSet<Graph*> graphs;
    for_each_graph(self, [&](Graph& each) {
      if (&each != &self) graphs.insert(&each);
    });
    return to_tuple(graphs);
  });
  type.method("_sort", [](nb::handle self) {
    auto& graph = edit<Graph>(self);
    sort_topologically(graph);
    // In onnx_ir each node joins its graph anew, which names whatever has no name.
    for_each_graph(graph, [](Graph& each) {
      AutoNames& names = AutoNames::of(each);
      for (Node* node = each.first_node(); node; node = node->next()) names.admit(*node);
    });
    AutoNames::publish();
  });
}

std::span<Value* const> listed(const Graph& graph, nb::handle outputs) {
  return outputs.is(Py_True) ? graph.outputs() : graph.inputs();
}

// The first argument of each is True for the outputs and False for the inputs.
void define_interface(WrapperType<Graph>& type) {
  type.method("_listed", [](nb::handle self, nb::handle outputs) {
    return to_tuple(listed(read<Graph>(self), outputs));
  });
  type.method("_listed_count", [](nb::handle self, nb::handle outputs) {
    return listed(read<Graph>(self), outputs).size();
  });
  type.method("_listed_at", [](nb::handle self, nb::handle outputs, nb::handle index) {
    const int64_t position = as_integer(index);
    const auto values = listed(read<Graph>(self), outputs);
    if (position < -std::ssize(values) || position >= std::ssize(values))
      throw nb::index_error("list index out of range");
    return to_python(values[position < 0 ? position + std::ssize(values) : position]);
  });
  type.method("_set_listed", [](nb::handle self, nb::handle outputs, nb::handle values) {
    const nb::tuple items = as_tuple(values);
    (edit<Graph>(self).*
     (outputs.is(Py_True) ? &Graph::set_outputs : &Graph::set_inputs))(edit_all<Value>(items));
  });
  type.method("_append_listed", [](nb::handle self, nb::handle outputs, nb::handle value) {
    (edit<Graph>(self).*
     (outputs.is(Py_True) ? &Graph::append_output : &Graph::append_input))(edit<Value>(value));
  });
  type.method("_set_output", [](nb::handle self, nb::handle index, nb::handle value) {
    const size_t position = as_count(index);
    edit<Graph>(self).set_output(position, edit<Value>(value));
  });
}

void define_initializers(WrapperType<Graph>& type) {
  type.query("_initializers", nullptr, [](Graph& self) { return to_tuple(self.initializers()); });
  type.query("_initializer_names", nullptr, [](Graph& self) {
    return to_tuple(self.initializers(),
                    [](const Value* value) { return to_python(value->name()); });
  });
  type.query("_initializer_count", nullptr, [](Graph& self) { return self.initializer_count(); });
  type.method("_find_initializer", [](nb::handle self, nb::handle name) {
    return to_python(read<Graph>(self).find_initializer(as_text(name)));
  });
  type.method("_put_initializer", [](nb::handle self, nb::handle value) {
    IrAccess::put_initializer(edit<Graph>(self), edit<Value>(value));
  });
  type.method("_remove_initializer", [](nb::handle self, nb::handle value) {
    edit<Graph>(self).remove_initializer(edit<Value>(value));
  });
}

void define_opsets(WrapperType<Graph>& type) {
  type.query("_opsets", nullptr, [](Graph& self) {
    const PauseCollector pause;
    nb::dict versions;
    for (const OpsetImport& entry : self.opset_imports())
      versions[to_python(canonical_domain(entry.domain))] = entry.version;
    return nb::object(versions);
  });
  type.method("_set_opset", [](nb::handle self, nb::handle domain, nb::handle version) {
    const int64_t number = as_integer(version);
    edit<Graph>(self).set_opset_version(as_text(domain), number);
  });
  type.method("_remove_opset", [](nb::handle self, nb::handle domain) {
    const std::string unwanted = as_text(domain);
    std::erase_if(edit<Graph>(self).opset_imports(), [&](const OpsetImport& entry) {
      return canonical_domain(entry.domain) == canonical_domain(unwanted);
    });
  });
}

}  // namespace

void bind_graph(nb::module_& module) {
  WrapperType<Graph> type(module, "onnxkit._native.Graph");
  type.method("_init", [](nb::handle self, nb::handle inputs, nb::handle outputs,
                          nb::handle initializers, nb::handle nodes) {
    const std::array lists{as_tuple(inputs), as_tuple(outputs), as_tuple(initializers),
                           as_tuple(nodes)};
    init(self, lists[0], lists[1], lists[2], lists[3]);
  });
  type.property(
      "name", "The name, or None.", [](Graph& self) { return name_of(self); },
      [](nb::handle self, nb::handle name) {
        set_name_of(edit<Graph>(self), as_optional_text(name));
      });
  define_annotations(type);
  define_nodes(type);
  define_interface(type);
  define_initializers(type);
  define_opsets(type);
}

}  // namespace onnxkit::python
