#include "passes/names.h"

#include <bit>

#include "support/nesting.h"

namespace onnxkit {
namespace {

using Renames = HashMap<std::string, const Value*>;

class NameRepair {
 public:
  // Without options, only clashes between graphs are repaired.
  NameRepair(const GraphTree& tree, const FixNamesOptions* options)
      : tree_(tree), options_(options), fresh_(tree) {
    in_scope_.reserve(tree.root().node_count() + tree.root().initializer_count());
  }

  size_t run() {
    visit(tree_.root());
    return count_;
  }

 private:
  void visit(Graph& graph) {
    check_nesting(cited_renames_.size(), "graphs");
    const size_t outer_count = inner_names_.size();
    cited_renames_.emplace_back();

    // Whatever comes first keeps its name.
    for (Value* value : graph.inputs()) define(*value);
    for (Value* value : graph.outputs()) {
      if (defining_graph(*value) == &graph) define(*value);
    }
    for (Value* value : graph.initializers()) define(*value);

    const bool in_order = options_ && options_->keep_later_names;
    std::vector<Graph*> subgraphs;
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      for (Value* value : node->outputs()) define(*value);
      for_each_subgraph(*node, [&](Graph& inner) {
        if (in_order) {
          visit(inner);
        } else {
          subgraphs.push_back(&inner);
        }
      });
    }
    for (Graph* inner : subgraphs) visit(*inner);
    if (count_ > 0 && tree_.has_citations()) follow_renames(graph);

    for (; inner_names_.size() > outer_count; inner_names_.pop_back()) {
      in_scope_.erase(inner_names_.back());
    }
    cited_renames_.pop_back();
  }

  bool is_in_root() const { return cited_renames_.size() == 1; }

  // Enters the name, or returns the value that has it already.
  const Value* claim(const Value& value) {
    const auto [entry, is_new] = in_scope_.try_emplace(value.name(), &value);
    if (is_new && !is_in_root()) inner_names_.push_back(value.name());
    return entry->second;
  }

  void define(Value& value) {
    if (value.name().empty()) {
      if (options_ && !is_omitted_output(value)) rename(value);
      return;
    }
    const Value* holder = claim(value);
    if (holder == &value) return;
    const bool in_one_graph = defining_graph(*holder) == defining_graph(value);
    if (in_one_graph && !options_) return;
    const bool is_interface =
        is_in_root() && !tree_.is_function() && (value.is_graph_input() || value.is_graph_output());
    if (is_interface && options_ && !options_->rename_interface) return;
    if (!in_one_graph && tree_.is_cited(value)) {
      cited_renames_.back().emplace(value.name(), &value);
    }
    rename(value);
  }

  void rename(Value& value) {
    std::string base(value.name().empty() ? "v" : value.name());
    if (options_ && options_->value_name) base = options_->value_name(value);
    value.set_name(fresh_.generate(base));
    claim(value);
    ++count_;
  }

  // Value::set_name() updates the annotations of the value's own graph, but not what cites it from
  // the graphs inside.
  void follow_renames(Graph& graph) const {
    const auto current = [&](std::string_view name) {
      std::string old(name);
      for (size_t depth = cited_renames_.size(); depth-- > 0;) {
        const auto found = cited_renames_[depth].find(old);
        if (found != cited_renames_[depth].end()) return std::string(found->second->name());
      }
      return old;
    };
    rename_annotated(graph.quantization_annotations(), current);
    for (Value* value : graph.outputs()) {
      if (!defining_graph(*value) && value->has_name()) value->set_name(current(value->name()));
    }
  }

  const GraphTree& tree_;
  const FixNamesOptions* options_;
  FreshNames fresh_;
  // The keys point into the values, which are not renamed once they are here.
  HashMap<std::string_view, const Value*> in_scope_;
  std::vector<std::string_view> inner_names_;
  // For each open graph, the cited values that it renamed, by their old names.
  std::vector<Renames> cited_renames_;
  size_t count_ = 0;
};

// True of most models, and then there is nothing to repair.
bool has_distinct_names(const GraphTree& tree) {
  NameCensus census(tree.root().node_count() + tree.root().initializer_count());
  bool are_named = true;
  const auto add = [&](const Value& value) {
    if (!value.name().empty()) {
      census.add(value.name());
    } else if (!is_omitted_output(value)) {
      are_named = false;
    }
  };
  for (const Graph* graph : tree.graphs()) {
    for (const Value* value : graph->inputs()) add(*value);
    for (const Value* value : graph->initializers()) {
      if (!value->is_graph_input()) add(*value);
    }
    for (const Node* node = graph->first_node(); node; node = node->next()) {
      for (const Value* value : node->outputs()) add(*value);
    }
  }
  return are_named && census.is_free_of_repeats();
}

}  // namespace

void separate_names(const GraphTree& tree) {
  if (tree.graphs().size() == 1) return;
  // A subgraph can declare the type of an outer value, whose name may now mean another.
  for (Graph* graph : tree.graphs().subspan(1)) graph->drop_unmatched_value_info();
  if (!has_distinct_names(tree)) NameRepair(tree, nullptr).run();
}

size_t fix_value_names(const GraphTree& tree, const FixNamesOptions& options) {
  const size_t count = has_distinct_names(tree) ? 0 : NameRepair(tree, &options).run();
  if (count > 0) {
    for (Graph* graph : tree.graphs().subspan(1)) graph->drop_unmatched_value_info();
  }
  return count;
}

void rename_annotated(std::vector<QuantizationAnnotation>& annotations,
                      const std::function<std::string(std::string_view)>& new_name) {
  for (QuantizationAnnotation& annotation : annotations) {
    annotation.tensor_name = new_name(annotation.tensor_name);
    Metadata parameters;
    for (const Metadata::Entry& entry : annotation.parameter_tensor_names) {
      parameters.append({entry.key, new_name(entry.value), entry.residue});
    }
    annotation.parameter_tensor_names = std::move(parameters);
  }
}

bool NameCensus::is_free_of_repeats() const {
  // The low bits of a hash choose the slot, which holds its high bits.
  std::vector<uint32_t> slots(std::bit_ceil(2 * hashes_.size()));
  const size_t mask = slots.size() - 1;
  for (const uint64_t hash : hashes_) {
    const uint32_t mark = static_cast<uint32_t>(hash >> 32U) | 1U;
    size_t slot = hash & mask;
    for (; slots[slot] != 0; slot = (slot + 1) & mask) {
      if (slots[slot] == mark) return false;
    }
    slots[slot] = mark;
  }
  return true;
}

std::string FreshNames::generate(std::string_view base) {
  if (!names_) tree_.reserve_names(names_.emplace());
  return names_->generate(base);
}

}  // namespace onnxkit
