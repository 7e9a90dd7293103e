#include "onnxkit/passes/optimize.h"

#include <algorithm>
#include <array>

#include "analysis/check/known_faults.h"
#include "onnxkit/analysis/check.h"
#include "onnxkit/passes/common.h"
#include "passes/statistics.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

constexpr size_t kMaxRounds = 32;
constexpr size_t kMaxQuotedProblems = 5;

// When optimize() runs a pass.
enum class Stage : uint8_t {
  // Once, at the start.
  kRepair,
  // Until nothing changes.
  kClean,
  // Once, after the cleaning has settled which weights there are, because it may read them all.
  kWeights,
  kOnRequest,
};

struct Registration {
  std::string_view name;
  Stage stage;
  std::shared_ptr<Pass> (*make)();
  std::string_view summary;
};

template <typename T>
std::shared_ptr<Pass> make() {
  return std::make_shared<T>();
}

// In the order that they run. Outputs are fixed before sorting, since an output that names an outer
// value has no edge to it until then.
// clang-format off
constexpr auto kPasses = std::to_array<Registration>({
  {"fix-outputs", Stage::kRepair, make<FixOutputsPass>, "Give each output of a subgraph or function a node of its own"},
  {"sort-topologically", Stage::kRepair, make<SortTopologicallyPass>, "Put each node after the nodes that it reads"},
  {"fix-names", Stage::kRepair, make<FixNamesPass>, "Make the names of values and nodes unique"},
  {"remove-unused-functions", Stage::kClean, make<RemoveUnusedFunctionsPass>, "Remove functions that nothing calls"},
  {"inline-functions", Stage::kClean, make<InlineFunctionsPass>, "Replace calls of the model's functions with their bodies"},
  {"lift-constants", Stage::kClean, make<LiftConstantsPass>, "Turn Constant nodes into initializers"},
  {"lift-subgraph-initializers", Stage::kClean, make<LiftSubgraphInitializersPass>, "Move initializers from subgraphs to the main graph"},
  {"eliminate-identities", Stage::kClean, make<EliminateIdentitiesPass>, "Remove Identity nodes"},
  {"deduplicate-initializers", Stage::kClean, make<DeduplicateInitializersPass>, "Merge equal initializers of up to 1024 elements"},
  {"eliminate-common-subexpressions", Stage::kClean, make<EliminateCommonSubexpressionsPass>, "Merge nodes that compute the same thing"},
  {"remove-unused-nodes", Stage::kClean, make<RemoveUnusedNodesPass>, "Remove nodes and optional outputs that nothing reads"},
  {"rewrite", Stage::kClean, make<RewritePass>, "Fold constants and shapes, simplify and fuse, by the rules of --list-rules"},
  {"remove-unused-initializers", Stage::kClean, make<RemoveUnusedInitializersPass>, "Remove initializers that nothing reads"},
  {"remove-unused-opsets", Stage::kClean, make<RemoveUnusedOpsetsPass>, "Remove opset imports that no node needs"},
  {"deduplicate-hashed-initializers", Stage::kWeights, make<DeduplicateHashedInitializersPass>, "Merge equal initializers of any size"},
  {"add-initializers-to-inputs", Stage::kOnRequest, make<AddInitializersToInputsPass>, "List initializers as inputs, so that callers can override them"},
  {"remove-initializers-from-inputs", Stage::kOnRequest, make<RemoveInitializersFromInputsPass>, "Take initializers out of the inputs, which makes them constants"},
  {"infer-shapes", Stage::kOnRequest, make<InferShapesPass>, "Infer the type and the shape of each value, and store them"},
  {"add-default-attributes", Stage::kOnRequest, make<AddDefaultAttributesPass>, "State the attributes that nodes leave to their defaults"},
  {"clear-metadata", Stage::kOnRequest, make<ClearMetadataPass>, "Clear doc strings, and all metadata but the model's own"},
});
// clang-format on

std::vector<std::string_view> pass_names() {
  std::vector<std::string_view> names(kPasses.size());
  std::ranges::transform(kPasses, names.begin(), &Registration::name);
  return names;
}

const Registration& find_pass(std::string_view name) {
  for (const Registration& pass : kPasses) {
    if (pass.name == name) return pass;
  }
  throw ArgumentError(unknown_name_message("pass", name, pass_names()));
}

// A name in `skip` may be that of a pass, of a rule, or of both.
RewriteOptions rewrite_options(const OptimizeOptions& options) {
  RewriteOptions result = options.rewrite;
  std::vector<std::string_view> names = pass_names();
  const size_t pass_count = names.size();
  for (const Rule& rule : builtin_rules()) names.push_back(rule.name);
  for (const Rule& rule : options.rewrite.rules) names.push_back(rule.name);
  for (const std::string& name : options.skip) {
    if (std::ranges::count(names, name) == 0) {
      throw ArgumentError(unknown_name_message("pass or rule", name, names));
    }
    if (std::ranges::count(std::span(names).subspan(pass_count), name) > 0) {
      result.skip.push_back(name);
    }
  }
  return result;
}

// The data files are left to saving, which has to open them anyway.
std::vector<Problem> check_graphs(const Model& model) {
  return check(model, {.external_data = false});
}

[[noreturn]] void refuse_result(const std::vector<Problem>& problems) {
  std::string message = "the model is not valid:";
  for (size_t i = 0; i < std::min(problems.size(), kMaxQuotedProblems); ++i) {
    message += "\n  " + to_string(problems[i]);
  }
  if (problems.size() > kMaxQuotedProblems) {
    message += strformat("\n  and {} more", problems.size() - kMaxQuotedProblems);
  }
  throw PassError(message);
}

// The errors that the input had already. Throws if there is any other.
std::vector<Problem> inherited_errors(std::vector<Problem> problems,
                                      const checking::KnownFaults& known) {
  std::vector<Problem> inherited;
  std::vector<Problem> refused;
  for (Problem& problem : problems) {
    if (problem.severity != Severity::kError) continue;
    (known.excuses(problem) ? inherited : refused).push_back(std::move(problem));
  }
  if (!refused.empty()) refuse_result(refused);
  return inherited;
}

}  // namespace

std::span<const PassInfo> builtin_passes() {
  static constexpr auto kInfos = [] {
    std::array<PassInfo, kPasses.size()> infos{};
    for (size_t i = 0; i < infos.size(); ++i) {
      infos[i] = {kPasses[i].name, kPasses[i].summary, kPasses[i].stage != Stage::kOnRequest};
    }
    return infos;
  }();
  return kInfos;
}

std::shared_ptr<Pass> make_pass(std::string_view name) { return find_pass(name).make(); }

OptimizeResult optimize(Model& model, const OptimizeOptions& options) {
  const auto rewrite = std::make_shared<RewritePass>(rewrite_options(options));
  if (options.passes) std::ranges::for_each(*options.passes, find_pass);

  std::vector<Problem> problems = check_graphs(model);
  const checking::KnownFaults known(problems);

  OptimizeResult result;
  result.changed = pin_sizes(model, options.pins) > 0;
  const auto run = [&](const std::vector<const Registration*>& chosen, size_t max_rounds) {
    std::vector<std::shared_ptr<Pass>> passes;
    for (const Registration* pass : chosen) {
      if (std::ranges::count(options.skip, pass->name) > 0) continue;
      passes.push_back(pass->name == rewrite->name() ? rewrite : pass->make());
    }
    PassManager manager(std::move(passes), max_rounds);
    const bool changed = manager.run(model) > 0;
    for (const PassStatistics& entry : manager.statistics()) add_statistics(result.passes, entry);
    result.changed |= changed;
    return changed;
  };
  const auto passes_of = [](Stage stage) {
    std::vector<const Registration*> chosen;
    for (const Registration& pass : kPasses) {
      if (pass.stage == stage) chosen.push_back(&pass);
    }
    return chosen;
  };

  if (options.passes) {
    std::vector<const Registration*> chosen;
    for (const std::string& name : *options.passes) chosen.push_back(&find_pass(name));
    run(chosen, kMaxRounds);
  } else {
    run(passes_of(Stage::kRepair), 1);
    run(passes_of(Stage::kClean), kMaxRounds);
    if (run(passes_of(Stage::kWeights), 1)) run(passes_of(Stage::kClean), kMaxRounds);
  }
  result.rewrite = rewrite->report();
  if (result.changed) problems = check_graphs(model);
  result.warnings = inherited_errors(std::move(problems), known);
  return result;
}

}  // namespace onnxkit
