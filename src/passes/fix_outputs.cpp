// If(then = () => (outer) {})   ->   If(then = () => (copy) { copy = Identity(outer) })
// body(v) => (v, r, r)          ->   body(v) => (a, r, b) { a = Identity(v); b = Identity(r) }
//
// The outputs of subgraphs and functions are bound by position, so their names are free to change.
// ONNX refuses an outer value as an output. ONNX Runtime refuses a function that returns its input,
// and leaves the result unwritten when an If returns a value twice or a Scan returns its input.
//
// The main graph needs no copies, and they would change its names.

#include "onnxkit/passes/common.h"
#include "passes/names.h"
#include "passes/rewiring.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

class OutputFixer {
 public:
  OutputFixer(const Model& model, const GraphTree& tree, const FixOutputsOptions& options)
      : model_(model), tree_(tree), options_(options), fresh_(tree) {}

  size_t run() {
    if (tree_.has_citations()) bind_outer_names(tree_.root());
    for (Graph* graph : tree_.graphs()) {
      if (graph != &model_.graph() || options_.rename_inputs) fix(*graph);
    }
    return copies_;
  }

 private:
  // An enclosing graph, and how many of its nodes come before the current subgraph.
  struct Scope {
    const Graph* graph;
    size_t position = 0;
    // With the number of nodes that it takes to define each. Filled when first needed.
    HashMap<std::string_view, std::pair<Value*, size_t>> values;
  };

  // A file's subgraph output that names an outer value is loaded as a value that nothing defines.
  void bind_outer_names(const Graph& graph) {
    check_nesting(scopes_.size(), "graphs");
    for (const Value* output : graph.outputs()) {
      if (output->producer() || defining_graph(*output) || output->name().empty()) continue;
      if (Value* outer = find_outer(output->name())) outer_values_[output] = outer;
    }
    scopes_.push_back({&graph});
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      for_each_subgraph(*node, [&](const Graph& inner) { bind_outer_names(inner); });
      ++scopes_.back().position;
    }
    scopes_.pop_back();
  }

  // The innermost that is defined already; in a graph that is not sorted, the innermost of all.
  Value* find_outer(std::string_view name) {
    Value* later = nullptr;
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (scope->values.empty()) list_values(*scope);
      const auto found = scope->values.find(name);
      if (found == scope->values.end()) continue;
      const auto [value, position] = found->second;
      if (position <= scope->position) return value;
      if (!later && position != scope->position + 1) later = value;
    }
    return later;
  }

  static void list_values(Scope& scope) {
    size_t position = 0;
    const auto add = [&](Value* value) {
      scope.values.try_emplace(value->name(), value, position);
    };
    for (Value* value : scope.graph->inputs()) add(value);
    for (Value* value : scope.graph->initializers()) add(value);
    for (const Node* node = scope.graph->first_node(); node; node = node->next()) {
      ++position;
      for (Value* value : node->outputs()) add(value);
    }
  }

  // The two cases without a node that ONNX Runtime gets right.
  bool needs_no_copy(const Graph& graph, size_t index) const {
    const Value* value = graph.outputs()[index];
    const Node* holder = graph.parent();
    if (!value->is_graph_input()) {
      return options_.rename_inputs || (holder && holder->op().is("If"));
    }
    // A Loop that passes its condition or a state on unchanged.
    return !options_.rename_inputs && holder && holder->op().is("Loop") &&
           index + 1 < graph.inputs().size() && graph.inputs()[index + 1] == value;
  }

  void fix(Graph& graph) {
    HashSet<const Value*> seen;
    std::vector<size_t> passed_through;
    for (size_t i = 0; i < graph.outputs().size(); ++i) {
      Value& value = *graph.outputs()[i];
      const Graph* home = defining_graph(value);
      if (const auto outer = outer_values_.find(&value); outer != outer_values_.end()) {
        copy(graph, i, *outer->second, value.name());
      } else if (!home) {
        continue;
      } else if (home != &graph) {
        copy(graph, i, value, value.name());
      } else if (!seen.insert(&value).second) {
        copy(graph, i, value, strformat("{}_alias_{}", value.name(), i));
      } else if (!value.producer() && !needs_no_copy(graph, i)) {
        passed_through.push_back(i);
      }
    }
    for (const size_t i : passed_through) {
      Value& value = *graph.outputs()[i];
      const std::string name(value.name());
      const bool swap_names = options_.rename_inputs && !tree_.is_cited(value);
      if (!copy(graph, i, value, swap_names ? name + "_orig" : name) || !swap_names) continue;
      Value& output = *graph.outputs()[i];
      value.set_name(output.name());
      output.set_name(name);
    }
  }

  bool copy(Graph& graph, size_t index, Value& source, std::string_view base_name) {
    const Value& output = *graph.outputs()[index];
    const Type* type = output.type() ? output.type() : source.type();
    // Without an import, a type that only some versions take is left alone.
    if (!identity_accepts(type, tree_.opset())) return false;
    import_standard_domain(tree_.root(), model_);

    const std::string name = fresh_.generate(base_name.empty() ? "v" : base_name);
    Value& result = *graph.add_node("Identity", {&source}).output();
    result.set_name(name);
    result.set_type(output.type());
    result.set_shape(output.shape());
    result.copy_annotations_from(output);
    graph.set_output(index, result);
    ++copies_;
    return true;
  }

  const Model& model_;
  const GraphTree& tree_;
  const FixOutputsOptions& options_;
  FreshNames fresh_;
  std::vector<Scope> scopes_;
  HashMap<const Value*, Value*> outer_values_;
  size_t copies_ = 0;
};

}  // namespace

size_t FixOutputsPass::apply(Model& model) {
  return edit_trees(model, Trees::kAll, [&](const GraphTree& tree) {
    return OutputFixer(model, tree, options_).run();
  });
}

}  // namespace onnxkit
