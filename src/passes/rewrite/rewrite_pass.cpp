#include <algorithm>

#include "onnxkit/passes/rewrite.h"
#include "passes/rewrite/driver.h"
#include "passes/rules/rules.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

std::vector<Rule> chosen_rules(const RewriteOptions& options) {
  std::vector<Rule> rules = options.rules;
  rules.insert(rules.end(), builtin_rules().begin(), builtin_rules().end());
  std::vector<std::string_view> names;
  for (const Rule& rule : rules) {
    if (!rule.apply)
      throw ArgumentError(strformat("the rule {} has no function", quote(rule.name)));
    if (std::ranges::count(names, rule.name) > 0) {
      throw ArgumentError(strformat("two rules are named {}", quote(rule.name)));
    }
    names.push_back(rule.name);
  }
  for (const auto* list : {&options.skip, &options.enable}) {
    for (const std::string& name : *list) {
      if (std::ranges::count(names, name) > 0) continue;
      throw ArgumentError(unknown_name_message("rule", name, names));
    }
  }
  std::erase_if(rules, [&](const Rule& rule) {
    return std::ranges::count(options.skip, rule.name) > 0 ||
           (!rule.is_default && std::ranges::count(options.enable, rule.name) == 0);
  });
  return rules;
}

}  // namespace

std::span<const Rule> builtin_rules() {
  static const std::vector<Rule> kRules = [] {
    std::vector<Rule> rules;
    add_folding_rules(rules);
    add_control_flow_rules(rules);
    add_layout_rules(rules);
    add_size_rules(rules);
    add_fusion_rules(rules);
    add_arithmetic_rules(rules);
    return rules;
  }();
  return kRules;
}

struct RewritePass::Progress : detail::Driver {
  using Driver::Driver;
};

RewritePass::RewritePass(const RewriteOptions& options)
    : progress_(std::make_unique<Progress>(chosen_rules(options), options)) {}

RewritePass::~RewritePass() = default;

RewriteReport RewritePass::report() const { return progress_->report(); }

size_t RewritePass::apply(Model& model) { return progress_->run(model); }

}  // namespace onnxkit
