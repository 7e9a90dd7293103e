#include "onnxkit/ir/edit.h"

#include <algorithm>

#include "onnxkit/support/error.h"
#include "support/hash_map.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

using NodeSet = HashSet<Node*>;

NodeSet members_of(const Graph& graph, Span<Node*> nodes) {
  for (const Node* node : nodes) {
    if (!node || node->graph() != &graph) {
      throw ArgumentError(
          strformat("{} is not in {}", node ? describe(*node) : "a null node", describe(graph)));
    }
  }
  return {nodes.begin(), nodes.end()};
}

// Whether the node is one of the set, or lies in a subgraph of one.
bool is_within(Node* node, const NodeSet& nodes) {
  for (size_t depth = 0; node; ++depth) {
    check_nesting(depth, "graphs");
    if (nodes.contains(node)) return true;
    node = node->graph() ? node->graph()->parent() : nullptr;
  }
  return false;
}

[[noreturn]] void refuse_erasure(const Value& value, const Node* reader) {
  throw ArgumentError(strformat(
      "{} cannot be erased: {} is {}", describe(*value.producer()), describe(value),
      reader ? "read by " + describe(*reader) : "an output of " + describe(*value.graph())));
}

void require_used_only_within(const Value& value, const NodeSet& nodes) {
  if (value.is_graph_output()) refuse_erasure(value, nullptr);
  for (const Use use : value.uses()) {
    if (!is_within(use.node, nodes)) refuse_erasure(value, use.node);
  }
}

void erase_checked(Graph& graph, const NodeSet& nodes) {
  for (const Node* node : nodes) {
    for (const Value* value : node->outputs()) {
      while (value->has_uses()) {
        const Use use = *value->uses().begin();
        use.node->set_input(use.index, nullptr);
      }
    }
  }
  for (Node* node : nodes) graph.erase(*node);
}

void require_renamable(Span<Value*> values, Span<std::string_view> names) {
  if (values.size() != names.size()) {
    throw ArgumentError(strformat("{} values cannot take {} names", values.size(), names.size()));
  }
  HashMap<const Value*, std::string_view> wanted;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) throw ArgumentError("a null value cannot be renamed");
    if (wanted.try_emplace(values[i], names[i]).first->second != names[i]) {
      throw ArgumentError(strformat("{} cannot take two names", describe(*values[i])));
    }
  }
  HashSet<std::pair<const Graph*, std::string_view>> claimed;
  for (const auto& [value, name] : wanted) {
    if (!value->is_initializer()) continue;
    const Value* holder = value->graph()->find_initializer(name);
    const bool taken =
        (holder && !wanted.contains(holder)) || !claimed.emplace(value->graph(), name).second;
    if (name.empty() || taken) {
      throw ArgumentError(strformat("initializer {} cannot be renamed to {}: {}",
                                    quote(value->name()), quote(name),
                                    taken ? "that name is taken" : "it needs a name"));
    }
  }
}

struct Renaming {
  std::vector<Value*> values;
  std::vector<std::string_view> names;
};

Renaming inherited_names(const Replacement& replacement) {
  // A new value that stands for several old ones takes the last name.
  HashMap<Value*, std::string_view> names;
  for (size_t i = 0; i < replacement.old_values.size(); ++i) {
    const Value& old_value = *replacement.old_values[i];
    if (!old_value.name().empty()) names[replacement.new_values[i]] = old_value.name();
  }
  Renaming renaming;
  for (const auto& [value, name] : names) {
    renaming.values.push_back(value);
    renaming.names.push_back(name);
  }
  return renaming;
}

void require_pairs(const Replacement& replacement) {
  if (replacement.old_values.size() != replacement.new_values.size()) {
    throw ArgumentError(strformat("{} values cannot be replaced by {}",
                                  replacement.old_values.size(), replacement.new_values.size()));
  }
  HashMap<const Value*, const Graph*> listed_by;
  for (size_t i = 0; i < replacement.old_values.size(); ++i) {
    const Value* old_value = replacement.old_values[i];
    const Value* new_value = replacement.new_values[i];
    if (!old_value || !new_value) throw ArgumentError("a replacement cannot list a null value");
    if (!old_value->is_graph_output()) continue;
    const bool listed =
        new_value->is_graph_input() || new_value->is_graph_output() || new_value->is_initializer();
    const Graph* owner =
        listed_by.try_emplace(new_value, (listed ? new_value : old_value)->graph()).first->second;
    if (owner != old_value->graph()) {
      throw ArgumentError(strformat("{} belongs to {}, so it cannot be an output of {}",
                                    describe(*new_value), describe(*owner),
                                    describe(*old_value->graph())));
    }
  }
}

void require_replaceable(const Graph& graph, const Replacement& replacement,
                         const NodeSet& old_nodes, const NodeSet& new_nodes) {
  members_of(graph, {replacement.insertion_point});
  require_pairs(replacement);
  for (Node* node : new_nodes) {
    if (!node || (node->graph() && node->graph() != &graph) || old_nodes.contains(node)) {
      throw ArgumentError("a new node cannot be null, in another graph, or among the old nodes");
    }
  }
  for (const Value* value : replacement.new_values) {
    if (old_nodes.contains(value->producer())) {
      throw ArgumentError(
          strformat("{} comes from an old node, so it cannot be a new value", describe(*value)));
    }
  }
  const HashSet<const Value*> replaced(replacement.old_values.begin(),
                                       replacement.old_values.end());
  for (const Node* node : old_nodes) {
    for (const Value* value : node->outputs()) {
      if (!replaced.contains(value)) require_used_only_within(*value, old_nodes);
      for (const Use use : value->uses()) {
        if (is_within(use.node, new_nodes)) refuse_erasure(*value, use.node);
      }
    }
  }
}

void take_over(Value& old_value, Value& new_value, const NodeSet& new_nodes) {
  if (&old_value == &new_value) return;
  if (old_value.type()) new_value.set_type(old_value.type());
  if (old_value.shape()) new_value.set_shape(old_value.shape());
  if (old_value.const_value()) new_value.set_const_value(old_value.const_value());

  Graph* owner = old_value.graph();
  for (size_t i = 0; old_value.is_graph_output(); ++i) {
    if (owner->outputs()[i] == &old_value) owner->set_output(i, new_value);
  }
  for (const Use use : std::vector<Use>(old_value.uses().begin(), UseRange::end())) {
    if (!is_within(use.node, new_nodes)) use.node->set_input(use.index, &new_value);
  }
}

}  // namespace

void replace_nodes_and_values(Graph& graph, const Replacement& replacement) {
  const NodeSet old_nodes = members_of(graph, replacement.old_nodes);
  const NodeSet new_nodes(replacement.new_nodes.begin(), replacement.new_nodes.end());
  require_replaceable(graph, replacement, old_nodes, new_nodes);

  // The one step that can still be refused comes first.
  const Renaming renaming = inherited_names(replacement);
  rename_values(renaming.values, renaming.names);

  for (size_t i = 0; i < replacement.old_values.size(); ++i) {
    take_over(*replacement.old_values[i], *replacement.new_values[i], new_nodes);
  }
  Node* position = replacement.insertion_point;
  for (Node* node : new_nodes) {
    graph.insert_after(*position, *node);
    position = node;
  }
  erase_checked(graph, old_nodes);
}

void erase_nodes(Graph& graph, Span<Node*> nodes) {
  const NodeSet doomed = members_of(graph, nodes);
  for (const Node* node : doomed) {
    for (const Value* value : node->outputs()) require_used_only_within(*value, doomed);
  }
  erase_checked(graph, doomed);
}

void rename_values(Span<Value*> values, Span<std::string_view> names) {
  require_renamable(values, names);
  const std::vector<std::string> targets(names.begin(), names.end());  // They may be the old names.

  // By way of names that no model has, so that neither initializers nor the annotations that cite
  // values by name ever confuse two of them.
  for (size_t i = 0; values.size() > 1 && i < values.size(); ++i) {
    values[i]->set_name(strformat("{}renaming {}", '\0', static_cast<const void*>(values[i])));
  }
  for (size_t i = 0; i < values.size(); ++i) values[i]->set_name(targets[i]);
}

}  // namespace onnxkit
