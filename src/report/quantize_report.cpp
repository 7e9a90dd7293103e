#include "report/quantize_report.h"

#include <algorithm>
#include <functional>
#include <set>

#include "fixed/export/layer_file.h"
#include "fixed/proof_gap.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

using fixed::LayerInfo;
using fixed::QuantizeResult;
using fixed::Verdict;

constexpr size_t kMostLayerRows = 50;
constexpr size_t kRowsForEachExtreme = 8;

size_t count_with(const Layers& layers, Verdict verdict) {
  return static_cast<size_t>(std::ranges::count(layers, verdict, &LayerInfo::verdict));
}

// `measure` gives an optional, and layers for which it gives nothing are passed over.
template <typename Measure>
void add_largest(std::set<const LayerInfo*>& chosen, Layers layers, const Measure& measure) {
  std::erase_if(layers, [&](const LayerInfo* layer) { return !std::invoke(measure, layer); });
  std::ranges::stable_sort(layers, std::greater(), measure);
  layers.resize(std::min(layers.size(), kRowsForEachExtreme));
  chosen.insert(layers.begin(), layers.end());
}

Cell bits_cell(std::optional<int> bits, int max_bits) {
  if (!bits) return {"no bound", Tone::kBad};
  return {std::to_string(*bits), *bits > max_bits ? Tone::kBad : Tone::kPlain};
}

Cell verdict_cell(Verdict verdict) {
  Tone tone = Tone::kBad;
  if (verdict == Verdict::kProven) tone = Tone::kGood;
  if (verdict == Verdict::kObserved) tone = Tone::kNotice;
  return {std::string(to_string(verdict)), tone};
}

std::string clamp_text(const LayerInfo& layer, const fixed::Scheme& scheme) {
  if (!layer.clamp) return "";
  const int power = layer.outputs.empty() ? 1 : std::max(layer.outputs.front().power, 1);
  return strformat("{:.5g}",
                   static_cast<double>(*layer.clamp) / static_cast<double>(scheme.scale(power)));
}

Table quantize_summary(const QuantizeReport& report, const Layers& layers, size_t shown) {
  const QuantizeResult& result = report.result;
  Table table("<<");
  const auto add = [&](const char* label, Cell text) {
    table.add({{label, Tone::kHeading}, std::move(text)});
  };
  if (shown < layers.size()) {
    add("Layers", strformat("{} of {} shown; --all lists each", shown, layers.size()));
  }
  add("Scheme", scheme_text(result.scheme));
  for (const std::string& text : assumption_texts(result)) add("Assumes", text);
  add("Overflow", proof_cell(result, layers));
  if (result.error) {
    add("Error", strformat("at most {:.2e} on the calibration data", *result.error));
  }
  add("Wrote", strformat("{} ({})", report.output.path.native(),
                         format_bytes(report.output.result.model_bytes)));
  if (!report.layers_path.empty()) add("Wrote", report.layers_path.native());
  return table;
}

Json range_json(const fixed::Range& range) {
  return Json::array({fixed::to_int64(range.lower), fixed::to_int64(range.upper)});
}

Json layer_json(const LayerInfo& layer) {
  const auto output_json = [](const fixed::Operand& output) {
    return Json::object(
        {{"name", output.name}, {"power", output.power}, {"range", range_json(output.range)}});
  };
  return Json::object({{"name", layer.name},
                       {"op", layer.op},
                       {"is_index", layer.is_index},
                       {"verdict", to_string(layer.verdict)},
                       {"bits", fixed::bits_of(layer.peak)},
                       {"peak", range_json(layer.peak)},
                       {"observed_bits", layer.observed_bits},
                       {"error", layer.error},
                       {"rescale", layer.rescale},
                       {"clamp", layer.clamp},
                       {"outputs", Json::array(layer.outputs, output_json)}});
}

Json assumptions_json(const QuantizeResult& result) {
  const auto input_json = [](const auto& entry) {
    return Json::object(
        {{"name", entry.first}, {"range", Json::array({entry.second.lower, entry.second.upper})}});
  };
  const auto limit_json = [](const auto& entry) {
    return Json::object({{"name", entry.first}, {"size", entry.second}});
  };
  return Json::object({{"input_ranges", Json::array(result.input_ranges, input_json)},
                       {"max_sizes", Json::array(result.max_sizes, limit_json)}});
}

}  // namespace

Layers real_layers(const QuantizeResult& result) {
  Layers layers;
  for (const LayerInfo& layer : result.layers) {
    if (!layer.is_index) layers.push_back(&layer);
  }
  return layers;
}

Layers notable_layers(const Layers& layers) {
  const auto proven = static_cast<size_t>(
      std::ranges::find_if(layers, [](auto* layer) { return layer->verdict != Verdict::kProven; }) -
      layers.begin());
  std::set<const LayerInfo*> chosen{layers.back()};
  for (size_t i = proven - std::min<size_t>(proven, 3); i <= proven && i < layers.size(); ++i) {
    chosen.insert(layers[i]);
  }
  add_largest(chosen, layers, [](const LayerInfo* layer) {
    return layer->verdict == Verdict::kProven ? fixed::bits_of(layer->peak) : std::nullopt;
  });
  add_largest(chosen, layers, &LayerInfo::observed_bits);
  add_largest(chosen, layers, &LayerInfo::error);
  return {chosen.begin(), chosen.end()};
}

Table layers_table(const Layers& layers, const fixed::Scheme& scheme) {
  const auto heading = [&](const char* text, auto member) {
    const auto has_it = [&](const LayerInfo* layer) { return (layer->*member).has_value(); };
    return std::ranges::any_of(layers, has_it) ? text : "";
  };
  Table table(
      "<<><>>>",
      {"Layer", "Operator", "Bits", "Verdict", heading("Observed bits", &LayerInfo::observed_bits),
       heading("Error", &LayerInfo::error), heading("Clamp", &LayerInfo::clamp)});
  for (const LayerInfo* layer : layers) {
    table.add({layer->name, layer->op, bits_cell(fixed::bits_of(layer->peak), scheme.max_bits),
               verdict_cell(layer->verdict),
               layer->observed_bits ? bits_cell(layer->observed_bits, scheme.max_bits) : "",
               layer->error ? strformat("{:.2e}", *layer->error) : "", clamp_text(*layer, scheme)});
  }
  return table;
}

Cell proof_cell(const QuantizeResult& result, const Layers& layers) {
  const size_t proven = count_with(layers, Verdict::kProven);
  if (proven < layers.size()) {
    return {
        strformat("NOT proven: {} layers proven, {} only observed, {} unknown", proven,
                  count_with(layers, Verdict::kObserved), count_with(layers, Verdict::kUnknown)),
        Tone::kBad};
  }
  int widest = 1;
  for (const LayerInfo* layer : layers) widest = std::max(widest, layer->peak.bits());
  const bool assumes = !result.input_ranges.empty() || !result.max_sizes.empty();
  return {strformat("proven impossible{}: no value needs more than {} bits",
                    assumes ? " under these assumptions" : "", widest),
          Tone::kGood};
}

std::vector<std::string> assumption_texts(const QuantizeResult& result) {
  std::vector<std::string> texts;
  texts.reserve(result.input_ranges.size() + result.max_sizes.size());
  for (const auto& [name, range] : result.input_ranges) {
    texts.push_back(strformat("{} <= {} <= {}", range.lower, name, range.upper));
  }
  for (const auto& [name, size] : result.max_sizes) {
    texts.push_back(strformat("dimension {} <= {}", name, size));
  }
  return texts;
}

std::string scheme_text(const fixed::Scheme& scheme) {
  return strformat("scale {}^{}, rounding {}, at most {} bits", scheme.base, scheme.exponent,
                   to_string(scheme.rounding), scheme.max_bits);
}

Json to_json(const fixed::Scheme& scheme) {
  return Json::object({{"base", scheme.base},
                       {"exponent", scheme.exponent},
                       {"scale", scheme.scale()},
                       {"rounding", to_string(scheme.rounding)},
                       {"max_bits", scheme.max_bits}});
}

std::vector<Table> to_tables(const QuantizeReport& report) {
  const Layers layers = real_layers(report.result);
  const Layers shown =
      report.lists_all || layers.size() <= kMostLayerRows ? layers : notable_layers(layers);
  return {layers_table(shown, report.result.scheme),
          quantize_summary(report, layers, shown.size())};
}

Json to_json(const QuantizeReport& report) {
  const QuantizeResult& result = report.result;
  Json gap;
  if (const auto found = fixed::find_proof_gap(result)) {
    gap = Json::object(
        {{"layer", found->layer->name}, {"cause", found->cause}, {"advice", found->advice}});
  }
  return Json::object({{"input", to_json(report.input)},
                       {"output", to_json(report.output)},
                       {"layers_path", text_or_null(report.layers_path.native())},
                       {"scheme", to_json(result.scheme)},
                       {"assumptions", assumptions_json(result)},
                       {"proven", result.is_proven()},
                       {"first_unproven", gap},
                       {"error", result.error},
                       {"warnings", Json::array(result.warnings, std::identity())},
                       {"layers", Json::array(result.layers, layer_json)}});
}

std::vector<Table> to_tables(const OperatorListReport& report) {
  Table table("<");
  for (const OpId op : report.operators) table.add({to_string(op)});
  return {table};
}

Json to_json(const OperatorListReport& report) {
  return Json::object(
      {{"operators", Json::array(report.operators, [](OpId op) { return to_string(op); })}});
}

}  // namespace onnxkit::report
