#include "report/run_report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "onnxkit/tensor/elements.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

constexpr uint64_t kShownElements = 4;
// A multiple of 8, so that a piece of packed elements starts at a byte.
constexpr uint64_t kSummarizedAtOnce = uint64_t{1} << 16;

constexpr std::array<std::pair<std::string_view, double>, 5> kPercentiles = {
    {{"min", 0}, {"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}}};

// Of the finite elements, where there are any.
struct ElementSummary {
  std::optional<double> least;
  std::optional<double> most;
  std::optional<double> mean;
  uint64_t not_finite = 0;
};

bool has_real_elements(const Datum& datum) {
  return datum.kind == Datum::Kind::kTensor && datum.array.dtype() != DataType::kString &&
         !is_complex(datum.array.dtype());
}

Ref<Tensor> piece_of(const Array& array, uint64_t first, uint64_t most) {
  const uint64_t count = std::min(most, array.element_count() - first);
  const Bytes bytes =
      array.bytes().subspan(byte_size(array.dtype(), first), byte_size(array.dtype(), count));
  return Tensor::from_buffer(array.dtype(), {static_cast<int64_t>(count)}, {bytes, array.owner()});
}

ElementSummary summarize_elements(const Datum& datum) {
  ElementSummary summary;
  if (!has_real_elements(datum)) return summary;
  const uint64_t count = datum.array.element_count();
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  long double sum = 0;
  for (uint64_t first = 0; first < count; first += kSummarizedAtOnce) {
    for (const double value : to_doubles(*piece_of(datum.array, first, kSummarizedAtOnce))) {
      if (!std::isfinite(value)) {
        ++summary.not_finite;
        continue;
      }
      least = std::min(least, value);
      most = std::max(most, value);
      sum += value;
    }
  }
  if (summary.not_finite == count) return summary;
  const auto mean = static_cast<double>(sum / static_cast<long double>(count - summary.not_finite));
  return {least, most, mean, summary.not_finite};
}

std::string number_text(double value, DataType dtype) {
  return is_floating_point(dtype) ? strformat("{:.5g}", value) : strformat("{:.0f}", value);
}

std::string first_elements(const Array& array) {
  std::vector<std::string> texts;
  const uint64_t count = std::min(array.element_count(), kShownElements);
  for (uint64_t i = 0; i < count; ++i) {
    if (array.dtype() == DataType::kString) {
      texts.push_back(quote(array.strings()[i]));
    } else if (array.dtype() == DataType::kInt64) {
      texts.push_back(std::to_string(array.values<int64_t>()[i]));
    } else if (array.dtype() == DataType::kUint64) {
      texts.push_back(std::to_string(array.values<uint64_t>()[i]));
    } else {
      texts.push_back(number_text(to_doubles(*piece_of(array, 0, count))[i], array.dtype()));
    }
  }
  std::string text;
  for (const std::string& item : texts) text += (text.empty() ? "" : ", ") + item;
  return count < array.element_count() ? text + ", ..." : text;
}

Cell summary_cell(const Datum& datum) {
  if (datum.kind == Datum::Kind::kMap) {
    return strformat("{} to {}", describe(datum.items.at(0)), describe(datum.items.at(1)));
  }
  if (!datum.items.empty()) return "the first is " + describe(datum.items.front());
  const Array& array = datum.array;
  if (datum.kind != Datum::Kind::kTensor || is_complex(array.dtype())) return "";
  const ElementSummary summary = summarize_elements(datum);
  if (!summary.mean || array.element_count() <= kShownElements) {
    return {first_elements(array), summary.not_finite > 0 ? Tone::kBad : Tone::kPlain};
  }
  const std::string text =
      strformat("{} to {}, mean {:.5g}", number_text(*summary.least, array.dtype()),
                number_text(*summary.most, array.dtype()), *summary.mean);
  if (summary.not_finite == 0) return text;
  return {strformat("{}; {} not finite", text, format_count(summary.not_finite)), Tone::kBad};
}

Json datum_json(std::string_view name, const Datum& datum, bool is_generated) {
  // In the order of Datum::Kind.
  constexpr std::array<std::string_view, 4> kKinds = {"none", "tensor", "sequence", "map"};
  const bool is_tensor = datum.kind == Datum::Kind::kTensor;
  const ElementSummary summary = summarize_elements(datum);
  Json length;
  if (datum.kind == Datum::Kind::kSequence) length = datum.items.size();
  if (datum.kind == Datum::Kind::kMap) length = datum.items.at(0).array.element_count();
  return Json::object(
      {{"name", name},
       {"kind", kKinds.at(static_cast<size_t>(datum.kind))},
       {"dtype", is_tensor ? Json(to_string(datum.array.dtype())) : Json()},
       {"shape", is_tensor ? Json::array(datum.array.dims(), std::identity()) : Json()},
       {"length", length},
       {"min", summary.least},
       {"max", summary.most},
       {"mean", summary.mean},
       {"not_finite", summary.not_finite},
       {"generated", is_generated}});
}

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
