#include <string>

#include "report/check_report.h"
#include "report/reports.h"
#include "report/units.h"
#include "report/verify_report.h"
#include "support/hash_map.h"

namespace onnxkit::report {
namespace {

using Formatter = std::string (*)(uint64_t);

void add_change(Table& table, std::string label, uint64_t before, uint64_t after,
                Formatter format = format_count) {
  Cell change = "";
  if (after < before) change = {'-' + format(before - after), Tone::kGood};
  if (after > before) change = {'+' + format(after - before), Tone::kNotice};
  table.add({std::move(label), format(before), format(after), change});
}

Table operator_table(const OptimizeReport& report) {
  HashMap<OpId, std::pair<size_t, size_t>> counts;
  for (const auto& [op, count] : report.before.operators) counts[op].first = count;
  for (const auto& [op, count] : report.after.operators) counts[op].second = count;
  Table table("<>>>", {"Operator", "Before", "After", "Change"});
  for (const auto& [op, count] : counts)
    add_change(table, to_string(op), count.first, count.second);
  return table;
}

Table pass_table(const OptimizeReport& report) {
  Table table("<>>>", {"Pass", "Runs", "Changes", "Time"});
  for (const PassStatistics& pass : report.result.passes) {
    table.add({pass.name, format_count(pass.runs), format_count(pass.changes),
               format_seconds(pass.seconds)});
  }
  return table;
}

Table rule_table(const RewriteReport& report) {
  Table table("<>", {"Rule", "Rewrites"});
  for (const RuleStatistics& rule : report.rules)
    table.add({rule.name, format_count(rule.rewrites)});
  return table;
}

// One row for each reason. The nodes' names are escaped already.
Table unfolded_table(const RewriteReport& report) {
  constexpr size_t kMostRows = 10;
  HashMap<std::string_view, std::pair<std::string_view, size_t>> groups;
  for (const UnfoldedNode& left : report.unfolded) {
    ++groups.try_emplace(left.reason, left.node, 0).first->second.second;
  }
  Table table("<<", {"Constant, but left", "Because"});
  size_t rows = 0;
  for (const auto& [reason, nodes] : groups) {
    if (++rows > kMostRows) {
      table.add({"and more, which --json lists"});
      break;
    }
    const std::string more =
        nodes.second > 1 ? " and " + format_count(nodes.second - 1) + " more" : "";
    table.add({std::string(nodes.first) + more, reason});
  }
  return table;
}

Table early_stop_table(const RewriteReport& report) {
  Table table("<<<", {"Stopped after rewrite", "Rule", "At"});
  if (report.stopped_early) {
    table.add({format_count(report.rewrites), report.last_rule, report.last_node});
  }
  return table;
}

Json rewrite_json(const RewriteReport& report) {
  const auto rule_json = [](const RuleStatistics& rule) {
    return Json::object({{"name", rule.name}, {"rewrites", rule.rewrites}});
  };
  const auto unfolded_json = [](const UnfoldedNode& left) {
    return Json::object({{"node", left.node}, {"reason", left.reason}});
  };
  const Json last = Json::object({{"rule", report.last_rule}, {"node", report.last_node}});
  return Json::object({{"rewrites", report.rewrites},
                       {"rules", Json::array(report.rules, rule_json)},
                       {"unfolded", Json::array(report.unfolded, unfolded_json)},
                       {"stopped_early", report.stopped_early},
                       {"last", report.last_rule.empty() ? Json() : last}});
}

Table total_table(const OptimizeReport& report) {
  const ModelStatistics& before = report.before;
  const ModelStatistics& after = report.after;
  const SaveResult& saved = report.output.result;
  Table table("<>>>", {"Total", "Before", "After", "Change"});
  add_change(table, "Nodes", before.node_count, after.node_count);
  add_change(table, "Initializers", before.initializer_count, after.initializer_count);
  if (before.function_count > 0 || after.function_count > 0) {
    add_change(table, "Functions", before.function_count, after.function_count);
  }
  add_change(table, "Parameters", before.parameters.elements, after.parameters.elements);
  add_change(table, "Model file", report.input.bytes, saved.model_bytes, format_bytes);
  if (before.parameters.external_bytes > 0 || saved.data_bytes > 0) {
    add_change(table, "External data", before.parameters.external_bytes, saved.data_bytes,
               format_bytes);
  }
  return table;
}

Json pass_statistics_json(const PassStatistics& pass) {
  return Json::object({{"name", pass.name},
                       {"runs", pass.runs},
                       {"changes", pass.changes},
                       {"seconds", pass.seconds}});
}

// Passes and rules are listed alike.
template <typename Info>
Table list_table(const char* heading, std::span<const Info> items) {
  Table table("<<<", {heading, "Default", "What it does"});
  for (const Info& item : items)
    table.add({item.name, item.is_default ? "yes" : "no", item.summary});
  return table;
}

template <typename Info>
Json list_json(std::string_view key, std::span<const Info> items) {
  const auto item_json = [](const Info& item) {
    return Json::object(
        {{"name", item.name}, {"summary", item.summary}, {"default", item.is_default}});
  };
  return Json::object({{key, Json::array(items, item_json)}});
}

}  // namespace

// The totals come last, where they are still on the screen.
std::vector<Table> to_tables(const OptimizeReport& report) {
  const RewriteReport& rewrite = report.result.rewrite;
  std::vector<Table> tables = {pass_table(report),        rule_table(rewrite),
                               unfolded_table(rewrite),   operator_table(report),
                               early_stop_table(rewrite), total_table(report)};
  if (!report.verification) return tables;
  for (Table& table : to_tables(*report.verification)) tables.push_back(std::move(table));
  return tables;
}

Json to_json(const OptimizeReport& report) {
  return Json::object(
      {{"input", to_json(report.input)},
       {"output", to_json(report.output)},
       {"changed", report.result.changed},
       {"warnings", Json::array(report.result.warnings, problem_json)},
       {"passes", Json::array(report.result.passes, pass_statistics_json)},
       {"rewrite", rewrite_json(report.result.rewrite)},
       {"before", to_json(report.before)},
       {"after", to_json(report.after)},
       {"verification", report.verification ? to_json(*report.verification) : Json()}});
}

std::vector<Table> to_tables(const PassListReport& report) {
  return {list_table("Pass", report.passes)};
}

Json to_json(const PassListReport& report) { return list_json("passes", report.passes); }

std::vector<Table> to_tables(const RuleListReport& report) {
  return {list_table("Rule", report.rules)};
}

Json to_json(const RuleListReport& report) { return list_json("rules", report.rules); }

}  // namespace onnxkit::report
