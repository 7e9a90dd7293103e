#include <algorithm>
#include <bit>
#include <map>

#include "onnxkit/ir/traversal.h"
#include "onnxkit/ops/schema.h"
#include "onnxkit/passes/common.h"
#include "onnxkit/passes/precision.h"
#include "onnxkit/support/error.h"
#include "ops/newer_opset.h"
#include "passes/names.h"
#include "passes/precision/retype.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit {
namespace precision {
namespace {

void require_convertible(const Model& model, DataType dtype) {
  if (!is_source(dtype, DataType::kUndefined)) {
    throw ArgumentError(
        strformat("the type must be float16, bfloat16 or float32, not {}", to_string(dtype)));
  }
  if constexpr (std::endian::native != std::endian::little) {
    throw ArgumentError("converting weights needs a little-endian machine");
  }
  const FunctionIndex functions(model);
  const GraphTree tree(model, functions, nullptr);
  if (dtype == DataType::kBfloat16 && tree.opset() < 13) {
    throw ArgumentError(
        strformat("bfloat16 needs opset 13 or later, and the model has opset {}", tree.opset()));
  }
  if (const std::string cause = describe_newer_opset(model.graph()); !cause.empty()) {
    throw ArgumentError(cause);
  }
  if (tree.opset() == 0 || tree.opset() > newest_opset()) {
    throw ArgumentError("the model imports no version of the standard operators that is known");
  }
  if (tree.has_shared_graphs()) {
    throw ArgumentError("several nodes hold one subgraph; give each a clone of its own");
  }
  const std::string recursion = CallGraph(model, functions).describe_recursion();
  if (!recursion.empty()) throw ArgumentError(recursion);
}

bool is_named(const Node& node, std::string_view name) {
  return !name.empty() &&
         (node.name() == name || node.op().type() == name || to_string(node.op()) == name);
}

// Throws for a name that is neither in the model nor an operator.
Reasons find_asked_for(const Model& model, const std::vector<std::string>& names) {
  Reasons asked;
  for (const std::string& name : names) {
    std::vector<std::string_view> known;
    bool is_found = false;
    for_each_node(model, [&](const Node& node) {
      if (!node.name().empty()) known.push_back(node.name());
      if (!is_named(node, name)) return;
      asked.try_emplace(&node, kAskedFor);
      is_found = true;
    });
    for (const Schema* schema : all_schemas()) known.push_back(schema->op.type());
    if (!is_found && std::ranges::find(known, name) == known.end()) {
      throw ArgumentError(unknown_name_message("operator or node", name, known));
    }
  }
  return asked;
}

// Each call may need other types, so a body cannot be converted in place.
void inline_functions(Model& model, const std::vector<std::string>& names, Reasons& asked) {
  if (model.functions.empty()) return;
  HashSet<OpId> held;
  for (const auto& entry : asked) held.insert(entry.first->op());
  // A copy may get another name. Pins keep what is erased from lending its address to a new node.
  std::vector<Ref<const Node>> pins;
  for (const auto& entry : asked) pins.emplace_back(entry.first);
  InlineFunctionsOptions options;
  options.criteria = [&](const Function& function) { return !held.contains(function.id()); };
  options.on_copy = [&](const Node& original, const Node& copy) {
    if (!asked.contains(&original)) return;
    asked.try_emplace(&copy, kAskedFor);
    pins.emplace_back(&copy);
  };
  InlineFunctionsPass(options).run(model);

  Reasons remaining;
  for_each_node(model.graph(), [&](const Node& node) {
    const auto names_node = [&](const std::string& name) { return is_named(node, name); };
    if (asked.contains(&node) || std::ranges::any_of(names, names_node)) {
      remaining.try_emplace(&node, kAskedFor);
    }
  });
  asked = std::move(remaining);
}

// Outer nodes come first, so a holder's reason reaches any depth.
void keep_subgraphs(const GraphTree& tree, Reasons& kept) {
  for (const Graph* graph : tree.graphs()) {
    const Node* holder = graph->parent();
    if (!holder || (!kept.contains(holder) && tree.can_read_outside(*graph))) continue;
    const std::string_view reason =
        kept.contains(holder) ? kept.at(holder) : "is inside an unknown operator";
    for (const Node& node : *graph) kept.try_emplace(&node, reason);
  }
}

std::vector<KeptNodes> count_kept(const Reasons& kept) {
  std::map<std::pair<std::string, std::string_view>, size_t> counts;
  for (const auto& [node, reason] : kept) ++counts[{to_string(node->op()), reason}];
  std::vector<KeptNodes> groups;
  groups.reserve(counts.size());
  for (const auto& [key, count] : counts) {
    groups.push_back({key.first, std::string(key.second), count});
  }
  std::ranges::stable_sort(groups, std::greater(), &KeptNodes::count);
  return groups;
}

void warn_of_defaults(const Survey& survey, const Plan& plan, PrecisionResult& result) {
  const auto count = std::ranges::count_if(survey.tree.root().inputs(), [&](const Value* input) {
    const ValueNote& note = survey[*input];
    return note.tensor && !note.is_constant && !plan.is_made_as_target(*input);
  });
  if (count == 0) return;
  result.warnings.push_back(
      strformat("initializers that are also inputs keep their type ({} of them); the pass "
                "remove-initializers-from-inputs makes them constants",
                count));
}

}  // namespace
}  // namespace precision

PrecisionResult convert_dtype(Model& model, DataType dtype, const PrecisionOptions& options) {
  precision::require_convertible(model, dtype);
  precision::Reasons kept = precision::find_asked_for(model, options.keep_float32);
  // A weight that cannot be read must fail before the first change.
  precision::FitCache fits(dtype);
  for_each_tensor(model, [&](Tensor& tensor) { fits.of(tensor); });
  SortTopologicallyPass().run(model);
  precision::inline_functions(model, options.keep_float32, kept);

  const FunctionIndex functions(model);
  const GraphTree tree(model, functions, nullptr);
  const precision::Survey survey(model, tree, dtype);
  precision::keep_subgraphs(tree, kept);
  const precision::Hazards hazards = precision::find_hazards(survey, fits);
  kept.insert(hazards.nodes.begin(), hazards.nodes.end());
  const precision::Plan plan(survey, std::move(kept), fits, options.convert_io);

  PrecisionResult result;
  result.kept = precision::count_kept(plan.kept());
  precision::warn_of_defaults(survey, plan, result);
  if (options.convert_io && dtype == DataType::kFloat16) {
    for (const Value* output : hazards.outputs) {
      result.warnings.push_back(strformat(
          "output {} may be out of float16's range, and is then infinite", quote(output->name())));
    }
  }
  precision::retype(model, survey, plan, fits, result);
  if (result.casts_added + result.casts_removed > 0) separate_names(tree);
  if (result.converted_nodes + result.converted_tensors + result.casts_added == 0) {
    result.warnings.push_back(strformat("nothing was converted to {}", to_string(dtype)));
  }
  return result;
}

}  // namespace onnxkit
