#pragma once

#include <optional>
#include <vector>

#include "onnxkit/passes/rewrite.h"
#include "passes/rewrite/growth.h"
#include "support/hash_map.h"

namespace onnxkit::detail {

class RewriteState;

/// Tries rules on the nodes that the agenda gives, and keeps count over any number of runs.
class Driver {
 public:
  Driver(std::vector<Rule> rules, const RewriteOptions& options);

  /// Returns the number of changes.
  size_t run(Model& model);
  RewriteReport report() const;

 private:
  void rewrite_graph(RewriteState& state, Graph& graph);
  void drain(RewriteState& state);
  void visit(RewriteState& state, Node& node);
  bool try_rule(RewriteState& state, size_t index);
  const std::vector<size_t>& rules_for(OpId op);

  std::vector<Rule> rules_;
  HashMap<OpId, std::vector<size_t>> rules_by_op_;
  std::vector<std::string> enabled_;
  bool keeps_rounding_ = false;
  std::optional<uint64_t> fold_limit_;
  std::optional<Growth> growth_;
  size_t most_rewrites_;

  std::vector<size_t> counts_;
  RewriteReport report_;
};

}  // namespace onnxkit::detail
