#include "onnxkit/runtime/verify.h"

#include <algorithm>

#include "onnxkit/ir/clone.h"
#include "onnxkit/tensor/compare.h"
#include "runtime/verify/baseline.h"
#include "runtime/verify/dataflow.h"
#include "runtime/verify/interfaces.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

using verifying::Baseline;
using verifying::InterfaceComparison;

VerifyResult with_interfaces(VerifyResult result, InterfaceComparison interfaces) {
  result.is_same = result.is_same && interfaces.differences.empty();
  result.interface_differences = std::move(interfaces.differences);
  result.notes.insert(result.notes.begin(), interfaces.notes.begin(), interfaces.notes.end());
  return result;
}

// A change to one element of a large weight can move the outputs less than rounding does.
void note_changed_weights(const Graph& first, const Graph& second, VerifyResult& result) {
  std::vector<std::string_view> names;
  for (const Value* weight : second.initializers()) {
    const Value* original = first.find_initializer(weight->name());
    if (!original || !original->const_value() || !weight->const_value()) continue;
    if (!same_content(*original->const_value(), *weight->const_value())) {
      names.push_back(weight->name());
    }
  }
  if (names.empty()) return;
  const std::string more = names.size() > 1 ? strformat(" and {} more", names.size() - 1) : "";
  result.notes.push_back(
      strformat("the content differs in initializer {}{}, with no effect that could be shown",
                quote(names.front()), more));
}

// The model with the interface that the options ask for.
Ref<Model> with_wanted_interface(const Model& model, const OptimizeOptions& options) {
  Ref<Model> copy = verifying::sorted_copy(model);
  pin_sizes(*copy, options.pins);
  for (const std::string& name : options.passes.value_or(std::vector<std::string>())) {
    if ((name == "add-initializers-to-inputs" || name == "remove-initializers-from-inputs") &&
        std::ranges::count(options.skip, name) == 0) {
      make_pass(name)->run(*copy);
    }
  }
  return copy;
}

class CulpritSearch {
 public:
  CulpritSearch(const Model& model, const OptimizeOptions& options, Baseline& baseline)
      : model_(model), options_(options), baseline_(baseline) {}

  std::optional<Culprit> run(const OptimizeResult& whole) {
    const size_t rewrites = whole.rewrite.rewrites;
    if (rewrites == 0 || is_wrong(stopping_after(0))) return find_pass(whole.passes);
    size_t right = 0;
    size_t wrong = rewrites;
    while (wrong - right > 1) {
      const size_t middle = right + (wrong - right) / 2;
      (is_wrong(stopping_after(middle)) ? wrong : right) = middle;
    }
    const RewriteReport report = optimize(*clone(model_), stopping_after(wrong)).rewrite;
    return Culprit{report.last_rule, wrong, report.last_node};
  }

 private:
  OptimizeOptions stopping_after(size_t rewrites) const {
    OptimizeOptions options = options_;
    options.rewrite.max_rewrites = rewrites;
    return options;
  }

  // Lets the passes in one by one, in the order that they first ran.
  std::optional<Culprit> find_pass(const std::vector<PassStatistics>& passes) {
    for (size_t last = 0; last < passes.size(); ++last) {
      if (passes[last].changes == 0) continue;
      OptimizeOptions options = stopping_after(0);
      for (size_t i = last + 1; i < passes.size(); ++i) options.skip.push_back(passes[i].name);
      if (is_wrong(options)) return Culprit{passes[last].name, std::nullopt, {}};
    }
    return std::nullopt;
  }

  bool is_wrong(const OptimizeOptions& options) {
    const Ref<Model> copy = clone(model_);
    try {
      optimize(*copy, options);
    } catch (const PassError&) {
      // Without the later passes a model may not be repaired yet, which is not the fault sought.
      return false;
    }
    return !verifying::compare_interfaces(baseline_.model(), *copy).differences.empty() ||
           baseline_.still_differs(*copy);
  }

  const Model& model_;
  const OptimizeOptions& options_;
  Baseline& baseline_;
};

}  // namespace

bool VerifyResult::has_compared_values() const noexcept {
  return std::ranges::any_of(runs, [](const VerifiedRun& run) {
    return std::ranges::any_of(run.outputs, &Comparison::by_value);
  });
}

VerifyResult verify(const Model& first, const Model& second, const VerifyOptions& options) {
  library();
  InterfaceComparison interfaces = verifying::compare_interfaces(first, second);
  Ref<Model> pinned = verifying::sorted_copy(first);
  pin_sizes(*pinned, options.generation.sizes);
  try {
    pin_sizes(*pinned, interfaces.pins);
  } catch (const ArgumentError& error) {
    if (!options.generation.sizes.empty()) throw;
    interfaces.differences.push_back(
        std::string("the first model cannot have the sizes of the second: ") + error.what());
  }
  VerifyOptions unpinned = options;
  unpinned.generation.sizes = {};
  try {
    VerifyResult result = Baseline(std::move(pinned), unpinned).compare_results(second);
    if (result.is_same) note_changed_weights(first.graph(), second.graph(), result);
    return with_interfaces(std::move(result), std::move(interfaces));
  } catch (const UnavailableError&) {
    throw;
  } catch (const RuntimeError& error) {
    // The answer is known even so.
    if (interfaces.differences.empty()) throw;
    VerifyResult result;
    result.not_compared.emplace_back(error.what());
    return with_interfaces(std::move(result), std::move(interfaces));
  }
}

VerifiedOptimization optimize_and_verify(const Model& model, const OptimizeOptions& options,
                                         const VerifyOptions& verification) {
  library();
  VerifiedOptimization result;
  result.model = clone(model);
  result.optimization = optimize(*result.model, options);

  Baseline baseline(with_wanted_interface(model, options), verification);
  result.verification =
      with_interfaces(baseline.compare_results(*result.model),
                      verifying::compare_interfaces(baseline.model(), *result.model));
  if (result.verification.is_same) return result;
  result.model = nullptr;
  result.culprit = CulpritSearch(model, options, baseline).run(result.optimization);
  return result;
}

}  // namespace onnxkit::runtime
