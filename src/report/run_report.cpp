#include "report/run_report.h"

#include <algorithm>
#include <array>

#include "report/datum_report.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

constexpr std::array<std::pair<std::string_view, double>, 5> kPercentiles = {
    {{"min", 0}, {"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}}};

// In the model's order.
template <typename Visit>
void for_each_fed_input(const RunSetting& setting, const Visit& visit) {
  for (const Value* input : setting.model.graph().inputs()) {
    const auto fed = setting.inputs.find(input->name());
    if (fed == setting.inputs.end()) continue;
    visit(fed->first, fed->second, std::ranges::count(setting.generated, fed->first) > 0);
  }
}

Table fed_inputs_table(const RunSetting& setting) {
  Table table("<<<<", {"Input", "Type", "Source", "Values"});
  for_each_fed_input(setting, [&](const std::string& name, const Datum& datum, bool is_generated) {
    table.add({name, describe(datum), is_generated ? Cell("made up", Tone::kNotice) : Cell("given"),
               summary_cell(datum)});
  });
  return table;
}

Json fed_inputs_json(const RunSetting& setting) {
  std::vector<Json> inputs;
  for_each_fed_input(setting, [&](const std::string& name, const Datum& datum, bool is_generated) {
    inputs.push_back(datum_json(name, datum, is_generated));
  });
  return Json::array(inputs);
}

Table runtime_table(const RunSetting& setting) {
  std::string text =
      setting.is_exact ? "the exact engine" : "ONNX Runtime " + runtime::library().version;
  for (const std::string& provider : setting.providers) text += ", " + provider;
  Table table("<<");
  table.add({"Runtime", text});
  return table;
}

Json runtime_json(const RunSetting& setting) {
  if (setting.is_exact) return {};
  return Json::object({{"version", runtime::library().version},
                       {"providers", Json::array(setting.providers, std::identity())}});
}

std::string latency_text(double seconds) {
  return seconds < 1e-3 ? strformat("{:.1f} us", seconds * 1e6) : format_seconds(seconds);
}

std::string ratio_text(const runtime::PairedRatio& ratio) {
  const std::string text = strformat("the second takes {:.3f} times as long", ratio.median);
  if (!ratio.lower || !ratio.upper) return text + " (too few runs for an interval)";
  const char* verdict = "no clear difference";
  if (*ratio.upper < 1) verdict = "it is faster";
  if (*ratio.lower > 1) verdict = "it is slower";
  return strformat("{} (95%: {:.3f} to {:.3f}): {}", text, *ratio.lower, *ratio.upper, verdict);
}

}  // namespace

std::vector<Table> to_tables(const RunReport& report) {
  Table outputs("<<<", {"Output", "Type", "Values"});
  for (const auto& [name, datum] : report.outputs) {
    outputs.add({name, describe(datum), summary_cell(datum)});
  }
  Table end = runtime_table(report.setting);
  end.add({"Time", latency_text(report.seconds)});
  if (!report.outputs_path.empty()) end.add({"Wrote", report.outputs_path.native()});
  if (!report.witness_path.empty()) end.add({"Wrote", report.witness_path.native()});
  return {fed_inputs_table(report.setting), outputs, end};
}

Json to_json(const RunReport& report) {
  const auto output_json = [](const NamedDatum& output) {
    return datum_json(output.name, output.datum, false);
  };
  return Json::object({{"input", to_json(report.input)},
                       {"engine", report.setting.is_exact ? "exact" : "onnxruntime"},
                       {"runtime", runtime_json(report.setting)},
                       {"inputs", fed_inputs_json(report.setting)},
                       {"outputs", Json::array(report.outputs, output_json)},
                       {"outputs_path", text_or_null(report.outputs_path.native())},
                       {"witness_path", text_or_null(report.witness_path.native())},
                       {"seconds", report.seconds}});
}

std::vector<Table> to_tables(const BenchReport& report) {
  std::vector<Cell> heading = {"Model", "Runs", "mean"};
  for (const auto& [name, percent] : kPercentiles) heading.emplace_back(name);
  Table times("<>>>>>>>", heading);
  for (size_t i = 0; i < report.files.size(); ++i) {
    const runtime::Timings& timings = report.timings[i];
    std::vector<Cell> row = {report.files[i].path.native(), format_count(timings.seconds.size()),
                             latency_text(timings.mean())};
    for (const auto& [name, percent] : kPercentiles) {
      row.emplace_back(latency_text(timings.percentile(percent)));
    }
    times.add(std::move(row));
  }
  Table end = runtime_table(report.setting);
  if (report.timings.size() == 2) {
    end.add({"Ratio", ratio_text(paired_ratio(report.timings[0], report.timings[1]))});
  }
  return {fed_inputs_table(report.setting), times, end};
}

Json to_json(const BenchReport& report) {
  std::vector<Json> models;
  for (size_t i = 0; i < report.files.size(); ++i) {
    const runtime::Timings& timings = report.timings[i];
    const auto at = [&](size_t index) {
      const auto& [name, percent] = kPercentiles.at(index);
      return std::pair(name, Json(timings.percentile(percent)));
    };
    models.push_back(Json::object({{"input", to_json(report.files[i])},
                                   {"runs", timings.seconds.size()},
                                   {"mean", timings.mean()},
                                   at(0),
                                   at(1),
                                   at(2),
                                   at(3),
                                   at(4)}));
  }
  Json ratio;
  if (report.timings.size() == 2) {
    const runtime::PairedRatio paired = paired_ratio(report.timings[0], report.timings[1]);
    ratio =
        Json::object({{"median", paired.median}, {"lower", paired.lower}, {"upper", paired.upper}});
  }
  return Json::object({{"runtime", runtime_json(report.setting)},
                       {"inputs", fed_inputs_json(report.setting)},
                       {"warmup", report.warmup},
                       {"models", Json::array(models)},
                       {"ratio", ratio}});
}

}  // namespace onnxkit::report
