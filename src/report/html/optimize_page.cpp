#include <algorithm>
#include <functional>

#include "report/html/cards.h"
#include "report/html/pages.h"
#include "report/units.h"
#include "report/verify_report.h"

namespace onnxkit::report::html {
namespace {

// Passes and rules are described alike.
template <typename Info>
Html described(std::string_view name, std::span<const Info> builtin) {
  const auto found = std::ranges::find(builtin, name, &Info::name);
  if (found == builtin.end()) return name;
  return markup("{}<br><span class='note'>{}</span>", name, found->summary);
}

Html rule_listing(std::vector<RuleStatistics> rules) {
  std::ranges::stable_sort(rules, std::greater(), &RuleStatistics::rewrites);
  const auto row_of = [&](const RuleStatistics& rule) -> Row {
    return {described(rule.name, builtin_rules()), bar(rule.rewrites, rules.front().rewrites),
            format_count(rule.rewrites)};
  };
  return Listing("<=>", {"Rule", "", "Rewrites"}, rules.size()).add_each(rules, row_of).render();
}

Html idle_passes(const std::vector<PassStatistics>& passes) {
  Html names;
  for (const PassStatistics& pass : passes) {
    if (pass.changes == 0) names += (names.empty() ? "Changed nothing: " : ", ") + pass.name;
  }
  return names.empty() ? names : markup("<p class='note'>{}.</p>", names);
}

Html pass_listing(std::vector<PassStatistics> passes) {
  const Html idle = idle_passes(passes);
  std::erase_if(passes, [](const PassStatistics& pass) { return pass.changes == 0; });
  const auto row_of = [](const PassStatistics& pass) -> Row {
    return {described(pass.name, builtin_passes()), format_count(pass.runs),
            format_count(pass.changes)};
  };
  return Listing("<>>", {"Pass", "Runs", "Changes"}).add_each(passes, row_of).render() += idle;
}

Html unfolded_listing(const std::vector<UnfoldedNode>& nodes) {
  const auto row_of = [](const UnfoldedNode& left) -> Row { return {left.node, left.reason}; };
  return Listing("<<", {"Node", "Because"}).add_each(nodes, row_of).render();
}

Html fault_listing(const std::vector<Problem>& faults) {
  const auto row_of = [](const Problem& fault) -> Row { return {to_string(fault)}; };
  return Listing("<").add_each(faults, row_of).render();
}

void add_optimize_verdicts(Page& page, const OptimizeReport& report) {
  if (report.verification) {
    const Cell verdict = verdict_of(*report.verification);
    page.add_verdict(verdict.tone, verdict.text, "Both were run on the same inputs.");
  }
  if (const RewriteReport& rewrite = report.result.rewrite; rewrite.stopped_early) {
    page.add_verdict(Tone::kNotice, "Stopped after rewrite " + format_count(rewrite.rewrites),
                     rewrite.last_rule.empty()
                         ? Html()
                         : markup("The last was {}, at {}.", rewrite.last_rule, rewrite.last_node));
  }
  if (!report.result.warnings.empty()) {
    page.add_verdict(Tone::kNotice, "Faults of the input remain", "They are listed at the end.");
  }
}

}  // namespace

std::string to_page(const OptimizeReport& report, const Profile& before, const Profile& after) {
  const OptimizeResult& result = report.result;
  Page page("optimize", markup("{} → {}", report.input.path.native(), report.output.path.native()));
  add_optimize_verdicts(page, report);
  add_changes(page, before, after);
  page.add_figure("Rewrites", format_count(result.rewrite.rewrites),
                  "rules that applied: " + format_count(result.rewrite.rules.size()));

  add_operator_changes(page, before.statistics, after.statistics, "Before", "After");
  page.add_card("What each pass did", pass_listing(result.passes));
  page.add_card("What each rule did", rule_listing(result.rewrite.rules));
  page.end_columns();
  add_bytes_and_arithmetic(page, after, "of the result");
  page.add_wide_card("Constant, but not folded", unfolded_listing(result.rewrite.unfolded));
  if (report.verification) {
    page.add_wide_card("Verification", render_tables(to_tables(*report.verification)));
  }
  page.add_wide_card("Faults of the input that remain", fault_listing(result.warnings));
  return page.render();
}

}  // namespace onnxkit::report::html
