#include "passes/rewrite/zero_sizes.h"

#include "analysis/inference/engine.h"
#include "symbolic/work_limit.h"

namespace onnxkit::detail {
namespace {

// Each may walk the whole model.
constexpr size_t kMostTrials = 12;

}  // namespace

ZeroSizes::ZeroSizes(const Model& model) : model_(model) {
  for (const Value* input : model.graph().inputs()) {
    if (!input->shape()) continue;
    for (const Dim& dim : input->shape()->dims()) {
      if (!dim.is_static() && !dim.is_unknown()) verdicts_.emplace(dim.name(), Verdict::kOpen);
    }
  }
}

bool ZeroSizes::rules_out(std::string_view name) {
  const auto found = verdicts_.find(std::string(name));
  if (found == verdicts_.end()) return false;
  Verdict& verdict = found->second;
  if (verdict != Verdict::kOpen || ++trials_ > kMostTrials) return verdict == Verdict::kFails;

  const WorkApart apart;
  InferenceEngine engine(model_, false);
  SizeKnowledge& sizes = engine.sizes();
  sizes.require_equal(sizes.named_size(name), 0, "");
  for (const auto& [other, known] : verdicts_) {
    if (known == Verdict::kFails) sizes.note_at_least(sizes.named_size(other), 1);
  }
  engine.start();
  const Node* node = model_.graph().first_node();
  while (node && engine.infer(*node)) node = node->next();
  verdict = node ? Verdict::kFails : Verdict::kMayRun;
  return verdict == Verdict::kFails;
}

}  // namespace onnxkit::detail
