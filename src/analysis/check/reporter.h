#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/check/rules.h"
#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

namespace onnxkit::checking {

/// A graph or a node. It becomes text only if something is wrong there.
struct Site {
  Site(const Graph& place) noexcept : graph(&place) {}
  Site(const Node& place, std::span<const Node* const> callers = {}) noexcept
      : graph(place.graph()), node(&place), calls(callers) {}

  const Graph* graph;
  const Node* node = nullptr;
  /// The calls that lead to the node, outermost first.
  std::span<const Node* const> calls;
};

/// Collects problems, and works out the way to each.
class Reporter {
 public:
  Reporter(const Model& model, std::vector<Problem>& problems)
      : model_(model), problems_(problems) {}

  /// The result is valid until the next call.
  Problem& add(const Rule& rule, const Site& site, std::string message);
  Problem& add_to_model(const Rule& rule, std::string message);

  /// Says that a node does not fit its operator, so that inference has nothing to add about it.
  void mark_misfit(const Node& node) { misfits_.insert(&node); }
  bool is_misfit(const Node& node) const { return !misfits_.empty() && misfits_.contains(&node); }

  const Model& model() const noexcept { return model_; }

 private:
  void label_roots();
  std::string path_to(const Graph& graph);

  const Model& model_;
  std::vector<Problem>& problems_;
  HashMap<const Graph*, std::string> root_labels_;
  HashSet<const Node*> misfits_;
};

/// "1 input", "2 inputs".
std::string counted(size_t count, std::string_view noun);

}  // namespace onnxkit::checking
