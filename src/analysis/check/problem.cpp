#include "onnxkit/analysis/problem.h"

#include <array>

#include "analysis/check/rules.h"
#include "support/strings.h"

namespace onnxkit {

std::string_view to_string(Severity severity) noexcept {
  return severity == Severity::kError ? "error" : "warning";
}

std::string_view to_string(ProblemCategory category) noexcept {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"model", "structure", "schema", "attribute", "tensor", "type", "shape", "external-data"});
  return kNames[static_cast<size_t>(category)];
}

std::string to_string(const Problem& problem) { return problem.where + ": " + problem.message; }

checking::Anchor checking::anchor_of(const Problem& problem) noexcept {
  for (const Rule* each : rule::kAll) {
    if (each->code == problem.rule) return each->anchor;
  }
  return Anchor::kUnsavable;
}

Problem checking::make_problem(const Rule& rule, std::string where, std::string message,
                               const Node* node) {
  Problem problem{std::move(where), std::move(message), rule.severity, rule.code, rule.category};
  if (node) {
    std::string_view name = node->name();
    for (const Value* output : node->outputs()) {
      if (name.empty()) name = output->name();
    }
    problem.op = escape(to_string(node->op()));
    problem.node = escape(name);
  }
  return problem;
}

}  // namespace onnxkit
