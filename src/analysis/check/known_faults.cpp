#include "analysis/check/known_faults.h"

#include "analysis/check/rules.h"

namespace onnxkit::checking {

KnownFaults::KnownFaults(const std::vector<Problem>& before) {
  for (const Problem& problem : before) {
    rules_.insert(problem.rule);
    rules_by_operator_.emplace(problem.rule, problem.op);
    if (problem.severity == Severity::kError && !problem.op.empty()) {
      faulty_operators_.insert(problem.op);
    }
    had_broken_edges_ |= problem.rule == rule::kUnsorted.code ||
                         problem.rule == rule::kOutputList.code ||
                         anchor_of(problem) == Anchor::kUnsavable;
  }
}

bool KnownFaults::excuses(const Problem& problem) const {
  const Anchor anchor = anchor_of(problem);
  if (anchor == Anchor::kUnsavable) return false;
  if (anchor == Anchor::kNothing ? rules_.contains(problem.rule)
                                 : rules_by_operator_.contains({problem.rule, problem.op})) {
    return true;
  }
  // One fault can hide another from inference, until a pass repairs it or inlines its node.
  const bool is_inferred =
      problem.category == ProblemCategory::kType || problem.category == ProblemCategory::kShape;
  const bool may_come_from_call =
      problem.category == ProblemCategory::kAttribute || problem.rule == rule::kOmittedInput.code;
  return (is_inferred && had_broken_edges_) ||
         ((is_inferred || may_come_from_call) && faulty_operators_.contains(problem.op));
}

}  // namespace onnxkit::checking
