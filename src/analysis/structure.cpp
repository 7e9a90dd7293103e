// The walk binds names as a reader of the saved file would, and compares what each name leads to
// with the edge in memory.

#include "onnxkit/analysis/structure.h"

#include <algorithm>

#include "analysis/call_graph.h"
#include "analysis/check/rules.h"
#include "ir/scopes.h"
#include "onnxkit/ir/traversal.h"
#include "support/hash_map.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

namespace rule = checking::rule;
using checking::make_problem;
using NameSet = HashSet<std::string_view>;

// What is known of a graph that no node holds.
struct Root {
  const Graph& graph;
  std::string where;
  // The main graph or a function's body: whose opset imports apply.
  const Graph& importer;
  bool is_in_function = false;
  // For a training graph or a default attribute, the names that it may read from elsewhere.
  const NameSet* outside_names = nullptr;
};

void add_defined_names(const Graph& graph, NameSet& names) {
  for (const Value* value : graph.inputs()) names.insert(value->name());
  for (const Value* value : graph.initializers()) names.insert(value->name());
  for (const Node* node = graph.first_node(); node; node = node->next()) {
    for (const Value* value : node->outputs()) names.insert(value->name());
  }
}

class RootCheck {
 public:
  RootCheck(const Model& model, const Root& root, std::vector<Problem>& problems)
      : model_(model), root_(root), problems_(problems) {
    for (const OpsetImport& entry : root.importer.opset_imports()) {
      imported_.insert(canonical_domain(entry.domain));
    }
    if (model.ir_version < 3) imported_.insert("");  // Imports came with version 3.
    bindings_.reserve(root.graph.node_count() + root.graph.initializer_count());
  }

  void run() {
    check_graph({&root_.graph, nullptr, nullptr});
    if (const Node* node = has_early_read_ ? find_cycle(root_.graph) : nullptr) {
      report(rule::kCycle,
             strformat("there is a cycle: {} depends on its own result", describe(*node)), node);
    }
  }

 private:
  struct Scope {
    const Graph* graph;
    const Node* holder;
    const Attr* attr;
  };

  void report(const checking::Rule& broken, std::string message, const Node* node = nullptr) {
    std::string where = root_.where;
    for (const Scope& scope : scopes_) {
      if (!scope.holder) continue;
      where += strformat(" > {} > {}", describe(*scope.holder), escape(scope.attr->name()));
    }
    problems_.push_back(make_problem(broken, std::move(where), std::move(message), node));
  }

  bool is_function_body() const {
    return root_.is_in_function && scopes_.back().graph == &root_.importer;
  }

  bool is_open(const Graph* graph) const {
    return std::ranges::any_of(scopes_, [&](const Scope& scope) { return scope.graph == graph; });
  }

  void check_graph(const Scope& scope) {
    check_nesting(scopes_.size(), "graphs");
    scopes_.push_back(scope);
    const size_t outer_count = undo_.size();
    const Graph& graph = *scope.graph;

    for (size_t i = 0; i < graph.inputs().size(); ++i) {
      const Value& value = *graph.inputs()[i];
      if (value.name().empty()) {
        report(rule::kUnnamedValue, strformat("input {} has no name", i));
      } else {
        define(value);
      }
    }
    for (const Value* value : graph.initializers()) {
      if (!value->is_graph_input()) define(*value);
      check_initializer(*value);
    }
    NameSet node_names;
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      if (!node->name().empty() && !node_names.insert(node->name()).second) {
        report(rule::kNodeName, strformat("two nodes are named {}", quote(node->name())), node);
      }
      check_node(*node);
    }
    check_outputs(graph);

    for (; undo_.size() > outer_count; undo_.pop_back()) {
      const auto [name, hidden] = undo_.back();
      if (hidden) {
        bindings_[name] = hidden;
      } else {
        bindings_.erase(name);
      }
    }
    scopes_.pop_back();
  }

  void define(const Value& value) {
    const auto [entry, is_new] = bindings_.try_emplace(value.name(), &value);
    const Value* hidden = is_new ? nullptr : std::exchange(entry->second, &value);
    if (scopes_.size() > 1) undo_.emplace_back(value.name(), hidden);
    if (!hidden) return;
    if (defining_graph(*hidden) == scopes_.back().graph) {
      report(rule::kNameClash, strformat("{} is defined twice", describe(value)), value.producer());
    } else if (value.producer()) {  // Inputs and initializers may hide an outer name.
      report(rule::kNameClash,
             strformat("{} is defined already by an enclosing graph", describe(value)),
             value.producer());
    }
  }

  void check_initializer(const Value& value) {
    const std::string_view name = value.name();
    const Tensor* tensor = value.const_value();
    if (is_function_body()) {
      report(rule::kUnsavableInitializer,
             strformat("a function cannot have initializers, and {} is one", quote(name)));
    } else if (!tensor) {
      report(rule::kUnsavableInitializer, strformat("initializer {} has no data", quote(name)));
    } else if (!declaration_fits(value, *tensor)) {
      report(rule::kInitializerType,
             strformat("initializer {} is declared as {} but holds {}", quote(name),
                       escape(to_string(value.type(), value.shape())), describe(*tensor)));
    } else if (model_.ir_version < 4 && !value.is_graph_input() && !tensor->sparse()) {
      report(rule::kInitializerNotInput,
             strformat("initializer {} is not an input, which IR version {} requires", quote(name),
                       model_.ir_version));
    }
  }

  void check_node(const Node& node) {
    if (node.op().type().empty()) {
      report(rule::kEmptyNode, strformat("{} has no operator type", describe(node)), &node);
    }
    if (imported_.insert(canonical_domain(node.op().domain())).second) {
      report(rule::kOpsetImport,
             strformat("{} needs an opset import for domain {}", describe(node),
                       quote(node.op().domain())),
             &node);
    }
    for (const Value* value : node.inputs()) {
      if (value) check_read(node, *value);
    }
    check_attrs(node);
    for (const Value* value : node.outputs()) {
      if (!value->name().empty()) {
        define(*value);
      } else if (is_read(*value)) {
        report(rule::kUnnamedValue, strformat("{} is in use but has no name", describe(*value)),
               &node);
      }
    }
  }

  void check_read(const Node& reader, const Value& value) {
    const auto entry = bindings_.find(value.name());
    const Value* bound = entry == bindings_.end() ? nullptr : entry->second;
    if (bound == &value) return;

    const auto report_read = [&](const checking::Rule& broken, std::string_view fault) {
      report(broken, strformat("{} reads {}, {}", describe(reader), describe(value), fault),
             &reader);
    };
    const Graph* home = defining_graph(value);
    if (!home) {
      if (value.producer()) {
        report_read(rule::kOutOfScope, "whose producer is in no graph");
      } else if (!root_.outside_names || !root_.outside_names->contains(value.name())) {
        report_read(bound ? rule::kNameClash : rule::kUndefinedValue, "which nothing defines");
      }
    } else if (!is_open(home)) {
      // A training graph that was built in memory may read the main graph directly.
      if (root_.outside_names && home == &root_.importer && !bound) return;
      report_read(rule::kOutOfScope,
                  strformat("which belongs to {} and is out of scope", describe(*home)));
    } else if (value.name().empty() || (bound && defining_graph(*bound) == home)) {
      return;  // Reported where it is defined.
    } else if (bound) {
      has_early_read_ = true;
      report_read(rule::kNameClash, strformat("but here that name means a value of {}",
                                              describe(*defining_graph(*bound))));
    } else {
      has_early_read_ = true;
      report_read(rule::kUnsorted, "which is defined only later");
    }
  }

  void check_attrs(const Node& node) {
    constexpr size_t kFew = 16;
    const auto attrs = node.attrs();
    std::optional<NameSet> names;
    if (attrs.size() > kFew) names.emplace();
    for (size_t i = 0; i < attrs.size(); ++i) {
      const Attr& attr = *attrs[i];
      const auto is_namesake = [&](const Attr* other) { return other->name() == attr.name(); };
      if (names ? !names->insert(attr.name()).second
                : std::ranges::any_of(attrs.first(i), is_namesake)) {
        report(rule::kRepeatedAttribute,
               strformat("{} has two attributes named {}", describe(node), quote(attr.name())),
               &node);
      }
      if (attr.is_reference() && !root_.is_in_function) {
        report(rule::kAttributeReference,
               strformat("attribute {} of {} refers to {}, but is not in a function",
                         quote(attr.name()), describe(node), quote(attr.reference_target())),
               &node);
      }
      for (const Graph* inner : attr.graphs()) check_graph({inner, &node, &attr});
    }
  }

  // Whether nothing defines the value, in memory or in a saved copy.
  bool is_dangling(const Value& value) const {
    return !value.producer() && !defining_graph(value) && !bindings_.contains(value.name());
  }

  void check_outputs(const Graph& graph) {
    HashSet<const Value*> seen;
    for (const Value* value : graph.outputs()) {
      const Graph* home = defining_graph(*value);
      if (home == &graph) {
        if (is_function_body() && !seen.insert(value).second) {
          report(rule::kOutputList, strformat("{} is listed twice as an output", describe(*value)));
        }
      } else if (scopes_.size() > 1 && (home ? is_open(home) : bindings_.contains(value->name()))) {
        report(rule::kOutputList,
               strformat("output {} comes from an enclosing graph, so it needs an Identity node",
                         quote(value->name())));
      } else if (!root_.outside_names || !root_.outside_names->contains(value->name())) {
        report(is_dangling(*value) ? rule::kUndefinedValue : rule::kOutOfScope,
               strformat("output {} is not defined here", quote(value->name())));
      }
    }
  }

  const Model& model_;
  const Root& root_;
  std::vector<Problem>& problems_;
  NameSet imported_;  // With the domains that were reported as missing.
  std::vector<Scope> scopes_;
  HashMap<std::string_view, const Value*> bindings_;
  std::vector<std::pair<std::string_view, const Value*>> undo_;
  bool has_early_read_ = false;
};

void check_function(const Model& model, const Function& function, const std::string& where,
                    std::vector<Problem>& problems) {
  const Graph& body = function.body();
  if (function.id().type().empty()) {
    problems.push_back(make_problem(rule::kFunctionDefinition, where, "it has no name"));
  }
  RootCheck(model, {body, where, body, true}, problems).run();

  NameSet attr_names;
  NameSet body_names;
  for (const Ref<Attr>& attr : function.attrs()) {
    if (!attr_names.insert(attr->name()).second) {
      problems.push_back(
          make_problem(rule::kFunctionDefinition, where,
                       strformat("attribute {} is declared twice", quote(attr->name()))));
    }
    for (const Graph* graph : attr->graphs()) {
      // A default graph is read in the scope of whichever node refers to it.
      if (body_names.empty()) {
        for_each_graph(function.body(), [&](Graph& part) { add_defined_names(part, body_names); });
      }
      const std::string inner = strformat("{} > {}", where, escape(attr->name()));
      RootCheck(model, {*graph, inner, body, true, &body_names}, problems).run();
    }
  }
}

void check_training(const Model& model, std::vector<Problem>& problems) {
  if (model.training_info.empty()) return;
  NameSet names;
  add_defined_names(model.graph(), names);
  for (size_t i = 0; i < model.training_info.size(); ++i) {
    const TrainingInfo& step = model.training_info[i];
    const auto check = [&](const Ref<Graph>& graph, std::string_view role) {
      if (!graph) return;
      const std::string where = strformat("training step {} > {}", i, role);
      RootCheck(model, {*graph, where, model.graph(), false, &names}, problems).run();
    };
    check(step.initialization, "initialization");
    check(step.algorithm, "algorithm");
  }
}

}  // namespace

std::vector<Problem> check_structure(const Model& model) {
  std::vector<Problem> problems;
  RootCheck(model, {model.graph(), describe(model.graph()), model.graph()}, problems).run();

  const FunctionIndex index(model);
  for (size_t i = 0; i < model.functions.size(); ++i) {
    const Function& function = *model.functions[i];
    const std::string where = "function " + quote(to_string(function.id()));
    if (index.find(function.id()) != i) {
      problems.push_back(make_problem(rule::kFunctionDefinition, where, "it is defined twice"));
    }
    check_function(model, function, where, problems);
  }
  if (std::string recursion = CallGraph(model, index).describe_recursion(); !recursion.empty()) {
    problems.push_back(make_problem(rule::kRecursion, "functions", std::move(recursion)));
  }
  check_training(model, problems);
  return problems;
}

}  // namespace onnxkit
