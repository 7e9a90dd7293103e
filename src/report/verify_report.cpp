#include "report/verify_report.h"

#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

Table finding_table(const char* heading, const std::vector<std::string>& findings, Tone tone) {
  Table table("<", {heading});
  for (const std::string& text : findings) table.add({{text, tone}});
  return table;
}

Table comparison_table(const runtime::VerifyResult& result) {
  Table table("<<><", {"Sizes", "Output", "Off by", "Result"});
  for (const runtime::VerifiedRun& run : result.runs) {
    if (!run.failure.empty()) {
      table.add({run.sizes, "", "", {"the second model fails: " + run.failure, Tone::kBad}});
    }
    for (const runtime::Comparison& output : run.outputs) {
      const Cell outcome = !output.agrees    ? Cell(output.detail, Tone::kBad)
                           : output.by_value ? Cell("same", Tone::kGood)
                                             : Cell("not compared by value", Tone::kNotice);
      const bool has_distance = output.largest_difference > 0 || (output.agrees && output.by_value);
      table.add({&output == run.outputs.data() ? run.sizes : "", output.name,
                 has_distance ? strformat("{:.2g}", output.largest_difference) : "", outcome});
    }
  }
  return table;
}

Table divergence_table(const std::optional<runtime::Divergence>& divergence) {
  Table table("<<");
  if (!divergence) return table;
  const std::string& name = divergence->value.name;
  table.add({{"First to diverge", Tone::kHeading}, name});
  if (divergence->first_name != name) table.add({"Called in the first", divergence->first_name});
  table.add({"In the first model", divergence->first_node});
  table.add({"In the second model", divergence->second_node});
  if (!divergence->constant.empty()) table.add({"Constant that differs", divergence->constant});
  table.add({"How", divergence->value.detail});
  return table;
}

Json text_list_json(const std::vector<std::string>& texts) {
  return Json::array(texts, [](const std::string& text) { return text; });
}

Json comparison_json(const runtime::Comparison& comparison) {
  return Json::object({{"name", comparison.name},
                       {"agrees", comparison.agrees},
                       {"by_value", comparison.by_value},
                       {"largest_difference", comparison.largest_difference},
                       {"detail", text_or_null(comparison.detail)}});
}

Json verified_run_json(const runtime::VerifiedRun& run) {
  return Json::object({{"sizes", run.sizes},
                       {"outputs", Json::array(run.outputs, comparison_json)},
                       {"failure", text_or_null(run.failure)}});
}

Json divergence_json(const std::optional<runtime::Divergence>& divergence) {
  if (!divergence) return {};
  return Json::object({{"value", comparison_json(divergence->value)},
                       {"first_name", divergence->first_name},
                       {"first_node", divergence->first_node},
                       {"second_node", divergence->second_node},
                       {"constant", text_or_null(divergence->constant)}});
}

Json culprit_json(const std::optional<runtime::Culprit>& culprit) {
  if (!culprit) return {};
  return Json::object({{"name", culprit->name},
                       {"rewrite", culprit->rewrite},
                       {"node", text_or_null(culprit->node)}});
}

}  // namespace

Cell verdict_of(const runtime::VerifyResult& result) {
  if (!result.is_same) return {"The models differ.", Tone::kBad};
  if (!result.has_compared_values()) {
    return {"NO VALUES WERE COMPARED. No difference was found in the rest.", Tone::kNotice};
  }
  if (result.not_compared.empty()) return {"The models agree.", Tone::kGood};
  return {"The models agree in what could be compared.", Tone::kGood};
}

std::vector<Table> to_tables(const runtime::VerifyResult& result) {
  Table verdict("<");
  verdict.add({verdict_of(result)});
  return {finding_table("The interfaces differ", result.interface_differences, Tone::kBad),
          finding_table("Notes", result.notes, Tone::kPlain),
          comparison_table(result),
          finding_table("Not compared", result.not_compared, Tone::kNotice),
          divergence_table(result.divergence),
          verdict};
}

Json to_json(const runtime::VerifyResult& result) {
  return Json::object({{"same", result.is_same},
                       {"compared_values", result.has_compared_values()},
                       {"interface_differences", text_list_json(result.interface_differences)},
                       {"notes", text_list_json(result.notes)},
                       {"runs", Json::array(result.runs, verified_run_json)},
                       {"not_compared", text_list_json(result.not_compared)},
                       {"divergence", divergence_json(result.divergence)}});
}

std::vector<Table> to_tables(const VerifyReport& report) { return to_tables(report.result); }

Json to_json(const VerifyReport& report) {
  return Json::object({{"first", to_json(report.first)},
                       {"second", to_json(report.second)},
                       {"verification", to_json(report.result)}});
}

std::vector<Table> to_tables(const WrongOptimizationReport& report) {
  std::vector<Table> tables = to_tables(report.result.verification);
  const std::optional<runtime::Culprit>& culprit = report.result.culprit;
  if (!culprit) return tables;
  Table& table = tables.emplace_back("<<");
  table.add({{culprit->rewrite ? "Caused by the rule" : "Caused by the pass", Tone::kHeading},
             culprit->name});
  if (culprit->rewrite) {
    table.add({"In rewrite", format_count(*culprit->rewrite)});
    table.add({"At", culprit->node});
  }
  return tables;
}

Json to_json(const WrongOptimizationReport& report) {
  return Json::object({{"input", to_json(report.input)},
                       {"output", Json()},
                       {"verification", to_json(report.result.verification)},
                       {"culprit", culprit_json(report.result.culprit)}});
}

}  // namespace onnxkit::report
