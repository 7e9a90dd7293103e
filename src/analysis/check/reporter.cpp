#include "analysis/check/reporter.h"

#include <algorithm>

#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit::checking {

Problem& Reporter::add(const Rule& rule, const Site& site, std::string message) {
  if (root_labels_.empty()) label_roots();
  std::string where;
  for (const Node* call : site.calls) {
    where += strformat("{} > {} > ", path_to(*call->graph()), describe(*call));
  }
  where += path_to(*site.graph);
  return problems_.emplace_back(
      make_problem(rule, std::move(where), std::move(message), site.node));
}

Problem& Reporter::add_to_model(const Rule& rule, std::string message) {
  return problems_.emplace_back(make_problem(rule, "model", std::move(message)));
}

void Reporter::label_roots() {
  root_labels_.emplace(&model_.graph(), describe(model_.graph()));
  for (const Ref<Function>& function : model_.functions) {
    const std::string label = "function " + quote(to_string(function->id()));
    root_labels_.emplace(&function->body(), label);
    for (const Ref<Attr>& attr : function->attrs()) {
      for (const Graph* graph : attr->graphs()) {
        root_labels_.emplace(graph, strformat("{} > {}", label, escape(attr->name())));
      }
    }
  }
  for (size_t i = 0; i < model_.training_info.size(); ++i) {
    const TrainingInfo& step = model_.training_info[i];
    root_labels_.emplace(step.initialization.get(),
                         strformat("training step {} > initialization", i));
    root_labels_.emplace(step.algorithm.get(), strformat("training step {} > algorithm", i));
  }
}

std::string Reporter::path_to(const Graph& graph) {
  std::string steps;
  const Graph* current = &graph;
  for (size_t depth = 0;; ++depth) {
    check_nesting(depth, "graphs");
    if (const auto root = root_labels_.find(current); root != root_labels_.end()) {
      return root->second + steps;
    }
    const Node* holder = current->parent();
    if (!holder || !holder->graph()) return describe(*current) + steps;
    std::string_view attr_name;
    for (const Attr* attr : holder->attrs()) {
      if (std::ranges::count(attr->graphs(), current) > 0) attr_name = attr->name();
    }
    steps.insert(0, strformat(" > {} > {}", describe(*holder), escape(attr_name)));
    current = holder->graph();
  }
}

std::string counted(size_t count, std::string_view noun) {
  return strformat("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace onnxkit::checking
