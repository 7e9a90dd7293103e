// <a = {1, 2}, b = {1, 2}> f(a, b)   ->   <a = {1, 2}> f(a, a)
//
// Constants with the same type, dimensions and bytes cannot be told apart. An initializer that is
// an input is only a default, one that is an output is part of the interface, and one that is cited
// may be trained, so none of those is merged or merged into.
//
// The two passes differ only in their default size limit.

#include <cerrno>

#include <algorithm>

#include "onnxkit/passes/common.h"
#include "passes/graph_tree.h"
#include "support/parallel.h"
#include "tensor/duplicates.h"

namespace onnxkit {
namespace {

bool has_missing_file(const Tensor& tensor) {
  try {
    if (tensor.external()) tensor.storage()->for_random_access();
    return false;
  } catch (const IoError& error) {
    if (error.code() != ENOENT) throw;
    return true;
  }
}

bool is_quantized_weight_or_scales(const Value& value) {
  return value.const_value()->element_count() > 1 &&
         std::any_of(value.uses().begin(), UseRange::end(), [](Use use) {
           return use.index < 2 && use.node->op().type() == "DequantizeLinear";
         });
}

bool is_candidate(const Value& value, const GraphTree& tree,
                  const DeduplicateInitializersOptions& options) {
  const Tensor* tensor = value.const_value();
  return !value.is_graph_input() && !value.is_graph_output() && !tree.is_cited(value) && tensor &&
         tensor->element_count() <= options.max_elements && is_comparable(*tensor) &&
         (options.merge_quantization || !is_quantized_weight_or_scales(value)) &&
         !(options.skip_missing_files && has_missing_file(*tensor));
}

size_t deduplicate(const GraphTree& tree, const DeduplicateInitializersOptions& options) {
  std::vector<Value*> values;
  std::vector<const Tensor*> tensors;
  for (const Graph* graph : tree.graphs()) {
    for (Value* value : graph->initializers()) {
      if (!is_candidate(*value, tree, options)) continue;
      values.push_back(value);
      tensors.push_back(value->const_value());
    }
  }
  if (values.size() < 2) return 0;
  const std::vector<size_t> firsts = find_duplicates(tensors, available_threads());

  // What stays of each content in each graph. Enclosing graphs come first.
  HashMap<std::pair<const Graph*, size_t>, Value*> kept;
  const auto find_visible = [&](const Graph* graph, size_t content) -> Value* {
    while (true) {
      if (const auto found = kept.find({graph, content}); found != kept.end()) return found->second;
      if (graph == &tree.root() || !options.across_graphs || !tree.can_read_outside(*graph)) break;
      graph = graph->parent()->graph();
      if (!graph) break;
    }
    return nullptr;
  };

  size_t merged = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    Graph* graph = values[i]->graph();
    if (Value* original = firsts[i] == i ? nullptr : find_visible(graph, firsts[i])) {
      // A runtime may need it inline, as it does the target shape of a Reshape.
      if (original->const_value()->external() && !tensors[i]->external()) {
        Ref<Tensor> inline_copy = tensors[i]->clone();
        inline_copy->set_name(original->name());
        original->set_const_value(std::move(inline_copy));
      }
      values[i]->replace_all_uses_with(*original);
      graph->erase_initializer(*values[i]);
      ++merged;
    } else {
      kept.try_emplace({graph, firsts[i]}, values[i]);
    }
  }
  return merged;
}

size_t deduplicate(Model& model, const DeduplicateInitializersOptions& options) {
  return edit_trees(model, options.skip_functions ? Trees::kMainGraph : Trees::kAll,
                    [&](const GraphTree& tree) { return deduplicate(tree, options); });
}

}  // namespace

size_t DeduplicateInitializersPass::apply(Model& model) { return deduplicate(model, options_); }

size_t DeduplicateHashedInitializersPass::apply(Model& model) {
  return deduplicate(model, options_);
}

}  // namespace onnxkit
