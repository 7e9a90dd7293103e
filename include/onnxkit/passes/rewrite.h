#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "onnxkit/passes/pass.h"
#include "onnxkit/passes/rewriter.h"

namespace onnxkit {

/// In the order in which they are tried on a node.
std::span<const Rule> builtin_rules();

struct RewriteOptions {
  /// Rules of your own, which are tried before the built-in ones.
  std::vector<Rule> rules = {};
  /// Names of rules to leave out, and of rules to run that are no default.
  std::vector<std::string> skip = {};
  std::vector<std::string> enable = {};
  /// How many bytes new constants may add to the model. By default each may add 1 MB, and all
  /// together that or a quarter of the weights, whichever is more.
  std::optional<uint64_t> fold_limit = std::nullopt;
  /// Stops after this many rewrites. The model is whole and right after each.
  std::optional<size_t> max_rewrites = std::nullopt;
};

struct RuleStatistics {
  std::string name;
  size_t rewrites = 0;
};

/// A node that has only constant inputs, and stays. Both texts are escaped.
struct UnfoldedNode {
  std::string node;
  std::string reason;
};

struct RewriteReport {
  /// The rules that applied, in the order in which they are tried.
  std::vector<RuleStatistics> rules;
  size_t rewrites = 0;
  std::vector<UnfoldedNode> unfolded;
  /// Whether `max_rewrites`, or the limit on rules that never settle, ended the work.
  bool stopped_early = false;
  /// If so, the last rule that applied and the node that it applied to, escaped.
  std::string last_rule;
  std::string last_node;
};

/// Applies rules to the main graph and its subgraphs until none matches. Its limits and its report
/// span all its runs, so use one object for one model.
class RewritePass final : public Pass {
 public:
  /// Throws ArgumentError for a name that no rule has, and for one that two have.
  explicit RewritePass(const RewriteOptions& options = {});
  ~RewritePass() override;

  std::string name() const override { return "rewrite"; }
  RewriteReport report() const;

 protected:
  size_t apply(Model& model) override;

 private:
  struct Progress;
  std::unique_ptr<Progress> progress_;
};

}  // namespace onnxkit
