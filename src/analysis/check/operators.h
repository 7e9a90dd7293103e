#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/call_graph.h"
#include "analysis/check/reporter.h"
#include "ops/schema_fit.h"

namespace onnxkit::checking {

/// Checks nodes against the schemas of their operators, or the functions that they call.
class OperatorCheck {
 public:
  explicit OperatorCheck(Reporter& reporter);

  /// Says whose opset imports hold from here on: the main graph's, or those of a function's body.
  void enter(const Graph& importer);
  void check(const Node& node);

 private:
  using Versions = HashMap<std::string_view, int64_t>;

  // What is worked out once for each operator and importer.
  struct Operator {
    const Schema* schema = nullptr;
    const Function* function = nullptr;
    CountRange inputs;
    CountRange outputs;
    bool requires_attrs = false;
    // A rule that each of its nodes breaks, and the end of the message.
    const Rule* broken = nullptr;
    std::string fault;
  };

  Operator resolve(const Node& node);
  void resolve_unknown(const Node& node, int64_t opset, Operator& op);
  void check_same_version(const Node& node, int64_t opset, const Schema* schema);
  void check_counts(const Node& node, const Operator& op);
  void check_omissions(const Node& node, const Schema& schema);
  void check_attrs(const Node& node, const Operator& op);
  void report(const Rule& broken, const Node& node, std::string_view fault);
  std::string suggest(std::string_view name, const std::vector<std::string_view>& candidates);

  Reporter& reporter_;
  FunctionIndex functions_;
  // The model's imports, and for any other domain the first import of a function.
  Versions model_versions_;
  Versions versions_;
  HashMap<OpId, Operator> operators_;
  HashSet<OpId> unchecked_;
  std::vector<const Schema*> all_schemas_;
  size_t suggestions_left_ = 200;  // Each takes a search, which a huge broken model cannot afford.
};

}  // namespace onnxkit::checking
