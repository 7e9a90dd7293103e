#include <string>

#include "report/check_report.h"
#include "report/reports.h"
#include "report/units.h"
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

Json pass_info_json(const PassInfo& pass) {
  return Json::object(
      {{"name", pass.name}, {"summary", pass.summary}, {"default", pass.is_default}});
}

}  // namespace

// The totals come last, where they are still on the screen.
std::vector<Table> to_tables(const OptimizeReport& report) {
  return {pass_table(report), operator_table(report), total_table(report)};
}

Json to_json(const OptimizeReport& report) {
  return Json::object({{"input", to_json(report.input)},
                       {"output", to_json(report.output)},
                       {"changed", report.result.changed},
                       {"warnings", Json::array(report.result.warnings, problem_json)},
                       {"passes", Json::array(report.result.passes, pass_statistics_json)},
                       {"before", to_json(report.before)},
                       {"after", to_json(report.after)}});
}

std::vector<Table> to_tables(const PassListReport& report) {
  Table table("<<<", {"Pass", "Default", "What it does"});
  for (const PassInfo& pass : report.passes) {
    table.add({pass.name, pass.is_default ? "yes" : "no", pass.summary});
  }
  return {table};
}

Json to_json(const PassListReport& report) {
  return Json::object({{"passes", Json::array(report.passes, pass_info_json)}});
}

}  // namespace onnxkit::report
