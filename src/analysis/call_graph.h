#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

// Functions are cited by their position in Model::functions, so an edit to that list invalidates
// these.

namespace onnxkit {

/// Whether ONNX or ONNX Runtime define operators in this domain. ONNX Runtime runs its own operator
/// in place of a function of the same name.
inline bool is_runtime_domain(std::string_view domain) noexcept {
  return domain.empty() || domain.starts_with("ai.onnx") || domain.starts_with("com.microsoft") ||
         domain.starts_with("com.ms.");
}

/// Finds the function that a node calls, in constant time.
class FunctionIndex {
 public:
  explicit FunctionIndex(const Model& model);

  /// The first, if several have this id.
  std::optional<size_t> find(OpId op) const {
    if (positions_.empty()) return std::nullopt;
    const auto found = positions_.find(op);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }
  bool is_defined_twice(OpId op) const { return repeated_.contains(op); }

 private:
  HashMap<OpId, size_t> positions_;
  HashSet<OpId> repeated_;
};

/// Which functions call which, from their bodies, subgraphs and default attributes.
class CallGraph {
 public:
  CallGraph(const Model& model, const FunctionIndex& index);

  const std::vector<size_t>& callees(size_t function) const { return callees_[function]; }

  /// Each function after those that it calls. Those that lead to a recursion are left out.
  const std::vector<size_t>& callees_first() const { return order_; }

  /// Such as "function 'local.F' calls itself"; empty if there is no recursion.
  std::string describe_recursion() const;

  /// For each function, whether a call can reach it from the main graph, from a training graph, or
  /// from one of the functions in `also_from`.
  std::vector<bool> find_used(std::vector<size_t> also_from = {}) const;

 private:
  void add_calls(const Graph& graph, size_t depth, std::vector<size_t>& callees) const;

  const Model& model_;
  const FunctionIndex& index_;
  std::vector<std::vector<size_t>> callees_;
  std::vector<size_t> order_;
};

}  // namespace onnxkit
