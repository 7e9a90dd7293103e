#include "passes/surgery/cut.h"

#include <algorithm>

#include "ir/scopes.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "passes/surgery/value_names.h"
#include "support/strings.h"

namespace onnxkit::surgery {
namespace {

// Walks back from the outputs, breadth first, so that a path in a message is a shortest one.
class CutFinder {
 public:
  CutFinder(const Model& model, const ExtractOptions& options)
      : model_(model), graph_(model.graph()), has_own_inputs_(!options.inputs) {
    for_each_definition(graph_, [&](Value& value) { values_.try_emplace(value.name(), &value); });
    if (options.inputs) cut_.inputs = resolve(*options.inputs, "inputs");
    given_.insert(cut_.inputs.begin(), cut_.inputs.end());
    cut_.outputs.assign(graph_.outputs().begin(), graph_.outputs().end());
    if (options.outputs) cut_.outputs = resolve(*options.outputs, "outputs");
    if (cut_.outputs.empty()) throw ArgumentError("the part needs at least one output");
  }

  Cut find() && {
    for (const Value* output : cut_.outputs) need(output, nullptr);
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows.
    for (size_t i = 0; i < queue_.size(); ++i) visit(*queue_[i]);
    if (!missing_.empty()) throw ArgumentError(describe_missing());
    keep_annotations();

    for (Value* input : graph_.inputs()) {
      if (needed_by_.contains(input) && !given_.contains(input)) cut_.inputs.push_back(input);
    }
    for (Value* value : graph_.initializers()) {
      const bool is_default = value->is_graph_input() && model_.ir_version >= 4;
      if (given_.contains(value) ? is_default : needed_by_.contains(value)) {
        cut_.initializers.push_back(value);
      }
    }
    for (Node& node : graph_) {
      if (nodes_.contains(&node)) cut_.nodes.push_back(&node);
    }
    return std::move(cut_);
  }

 private:
  std::vector<Value*> resolve(const std::vector<std::string>& names, std::string_view role) const {
    std::vector<Value*> result;
    HashSet<const Value*> seen;
    for (const std::string& name : names) {
      if (!values_.contains(name)) refuse_inner_value(name);
      result.push_back(&require_value(values_, name, "value"));
      if (!seen.insert(result.back()).second) {
        throw ArgumentError(strformat("{} is among the {} twice", quote(name), role));
      }
    }
    return result;
  }

  void refuse_inner_value(std::string_view name) const {
    for_each_graph(model_.graph(), [&](const Graph& graph) {
      if (!graph.parent()) return;
      for_each_definition(graph, [&](const Value& value) {
        if (value.name() != name) return;
        throw ArgumentError(strformat("{} is inside {}, and only the main graph can be cut",
                                      describe(value), describe(*graph.parent())));
      });
    });
  }

  void need(const Value* value, const Value* reader) {
    if (value && needed_by_.try_emplace(value, reader).second) queue_.push_back(value);
  }

  void visit(const Value& value) {
    if (given_.contains(&value)) return;
    if (defining_graph(value) != &graph_) {
      throw ArgumentError(
          strformat("nothing defines {}, which is needed: {}", describe(value), path_from(value)));
    }
    const Node* node = value.producer();
    if (!node) {
      if (!value.is_initializer() && !has_own_inputs_) missing_.push_back(&value);
      return;
    }
    if (!nodes_.insert(node).second) return;
    refuse_gradient(*node);
    for (const Value* input : node->inputs()) need(input, &value);
    for_each_subgraph(*node, [&](Graph& subgraph) {
      for_each_graph(subgraph, [&](const Graph& inner) { need_outer_values(inner, value); });
    });
  }

  void need_outer_values(const Graph& inner, const Value& reader) {
    for (const Node& node : inner) {
      refuse_gradient(node);
      for (const Value* input : node.inputs()) {
        const Graph* home = input ? defining_graph(*input) : nullptr;
        if (!home || home == &graph_) need(input, &reader);
      }
    }
    for (const Value* output : inner.outputs()) {
      if (!defining_graph(*output)) need(find_value(values_, output->name()), &reader);
    }
    for (const QuantizationAnnotation& annotation : inner.quantization_annotations()) {
      keep_parameters(annotation);
    }
  }

  void keep_parameters(const QuantizationAnnotation& annotation) {
    for (const Metadata::Entry& parameter : annotation.parameter_tensor_names) {
      need(graph_.find_initializer(parameter.value), nullptr);
    }
  }

  bool is_kept(const Value* value) const {
    return value && (needed_by_.contains(value) || given_.contains(value) ||
                     nodes_.contains(value->producer()));
  }

  void keep_annotations() {
    const auto is_at_hand = [&](const Metadata::Entry& parameter) {
      const Value* value = find_value(values_, parameter.value);
      return !value || value->is_initializer() || is_kept(value);
    };
    for (const QuantizationAnnotation& annotation : graph_.quantization_annotations()) {
      if (is_kept(find_value(values_, annotation.tensor_name)) &&
          std::ranges::all_of(annotation.parameter_tensor_names, is_at_hand)) {
        keep_parameters(annotation);
        cut_.annotations.push_back(annotation);
      }
    }
  }

  // "'x' -> 'a' -> 'y'", without the middle of a long one.
  std::string path_from(const Value& start) const {
    constexpr size_t kShownAtEachEnd = 4;
    std::vector<const Value*> path;
    for (const Value* value = &start; value; value = needed_by_.at(value)) path.push_back(value);
    std::string text = quote(start.name());
    for (size_t i = 1; i < path.size(); ++i) {
      if (i < kShownAtEachEnd || i + kShownAtEachEnd >= path.size()) {
        text += " -> " + quote(path[i]->name());
      } else if (i == kShownAtEachEnd) {
        text += strformat(" -> ({} more)", path.size() - (2 * kShownAtEachEnd));
      }
    }
    return text;
  }

  std::string describe_missing() const {
    constexpr size_t kMostShown = 10;
    std::string text = "the cut is not closed; add to the inputs a value from each of these paths:";
    for (size_t i = 0; i < missing_.size() && i < kMostShown; ++i) {
      text +=
          strformat("\n  {} is missing: {}", quote(missing_[i]->name()), path_from(*missing_[i]));
    }
    if (missing_.size() > kMostShown) {
      text += strformat("\n  and {} more", missing_.size() - kMostShown);
    }
    return text;
  }

  const Model& model_;
  const Graph& graph_;
  bool has_own_inputs_;
  ValuesByName values_;
  HashSet<const Value*> given_;
  HashMap<const Value*, const Value*> needed_by_;  // Null for an output.
  HashSet<const Node*> nodes_;
  std::vector<const Value*> queue_;
  std::vector<const Value*> missing_;
  Cut cut_;
};

}  // namespace

Cut find_cut(const Model& model, const ExtractOptions& options) {
  return CutFinder(model, options).find();
}

}  // namespace onnxkit::surgery
