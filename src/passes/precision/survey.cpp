#include "passes/precision/survey.h"

#include "onnxkit/analysis/shapes.h"
#include "ops/arguments.h"
#include "support/nesting.h"

namespace onnxkit::precision {

class Surveyor {
 public:
  Surveyor(const Model& model, Survey& survey) : model_(model), facts_(model), survey_(survey) {}

  void visit(const Graph& graph, size_t depth) {
    check_nesting(depth, "graphs");
    for (Value* value : graph.inputs()) {
      if (!value->is_initializer()) note(*value, nullptr, false);
    }
    for (Value* value : graph.initializers()) {
      const bool is_fed = value->is_graph_input() && (depth > 0 || model_.ir_version >= 4);
      note(*value, value->const_value(), !is_fed);
    }
    for (Node& node : graph) {
      for_each_subgraph(node, [&](const Graph& inner) { visit(inner, depth + 1); });
      const bool is_constant = survey_.tree.is_op(node, "Constant") && node.attrs().size() == 1;
      for (Value* value : node.outputs()) {
        if (is_omitted_output(*value)) continue;
        note(*value, is_constant ? tensor_of_constant(*node.attrs().front()) : nullptr, true);
      }
      if (is_long_reduction(node)) survey_.long_reductions.insert(&node);
      survey_.nodes.push_back(&node);
    }
  }

 private:
  void note(Value& value, const Ref<Tensor>& tensor, bool is_fixed) {
    const Fact& fact = facts_[value];
    ValueNote& note = survey_.notes_[&value];
    note.dtype = tensor ? tensor->dtype() : fact.dtype;
    note.is_container = !tensor && fact.container;
    if (!survey_.is_candidate(&value)) return;
    note.tensor = tensor;
    note.is_constant = tensor && is_fixed;
    survey_.values.push_back(&value);
  }

  bool is_long_reduction(const Node& node) const {
    // bfloat16 counts exactly up to here, and float16 holds this many terms of 255 each.
    constexpr int64_t kMostTerms = 256;
    const OpId op = node.op();
    if (!op.is("ReduceSum") && !op.is("ReduceMean") && !op.is("ReduceL1") &&
        !op.is("ReduceLogSum") && !op.is("ReduceLogSumExp")) {
      return false;
    }
    if (!node.input(0) || !node.output()) return false;
    const auto& before = facts_[*node.input(0)].shape;
    const auto& after = facts_[*node.output()].shape;
    if (!before || !after) return true;
    Dims reduced = *before;
    for (const Expr& size : *after) {
      if (const auto kept = std::ranges::find(reduced, size); kept != reduced.end()) {
        reduced.erase(kept);
      }
    }
    const auto sizes = Fact::tensor(DataType::kFloat, reduced).static_shape();
    if (!sizes) return true;
    double terms = 1;
    for (const int64_t size : *sizes) terms *= static_cast<double>(size);
    return terms > kMostTerms;
  }

  const Model& model_;
  ShapeAnalysis facts_;
  Survey& survey_;
};

Survey::Survey(const Model& model, const GraphTree& graphs, DataType target_type)
    : tree(graphs), target(target_type) {
  Surveyor(model, *this).visit(model.graph(), 0);
}

const ValueNote& Survey::operator[](const Value& value) const {
  static const ValueNote kNothing;
  const auto found = notes_.find(&value);
  return found == notes_.end() ? kNothing : found->second;
}

bool Survey::is_candidate(const Value* value) const {
  if (!value) return false;
  const ValueNote& note = (*this)[*value];
  return !note.is_container && is_source(note.dtype, target);
}

}  // namespace onnxkit::precision
