#include <algorithm>

#include "analysis/call_graph.h"
#include "fixed/export/layer_file.h"
#include "fixed/proof_gap.h"
#include "report/html/cards.h"
#include "report/html/layer_plots.h"
#include "report/html/pages.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report::html {
namespace {

using fixed::LayerInfo;
using fixed::QuantizeResult;

// Most layers have a function of their own, whose calls would crowd out the operators.
ModelStatistics statistics_without_calls(const Model& model) {
  ModelStatistics statistics = compute_statistics(model);
  const FunctionIndex functions(model);
  std::erase_if(statistics.operators,
                [&](const OperatorCount& each) { return functions.find(each.op).has_value(); });
  return statistics;
}

void add_proof_verdict(Page& page, const QuantizeResult& result) {
  const Cell verdict = proof_cell(result, real_layers(result));
  Html detail;
  const auto add = [&](const Html& line) { detail += markup("{}<br>", line); };
  if (const auto gap = fixed::find_proof_gap(result)) add(gap->warning());

  constexpr size_t kMostAssumptions = 20;
  const std::vector<std::string> assumptions = assumption_texts(result);
  for (size_t i = 0; i < std::min(assumptions.size(), kMostAssumptions); ++i) {
    add("Assumes " + assumptions[i]);
  }
  if (assumptions.size() > kMostAssumptions) {
    add(strformat("and {} more, which --json lists", assumptions.size() - kMostAssumptions));
  }
  page.add_verdict(
      verdict.tone,
      (result.is_proven() ? "Overflow is " : "Safety from overflow is ") + verdict.text, detail);
}

void add_layer_figures(Page& page, const QuantizeResult& result, LayerSpan layers) {
  size_t proven = 0;
  size_t clamped = 0;
  std::optional<int> widest_proven;
  std::optional<int> widest_observed;
  for (const LayerInfo* layer : layers) {
    widest_observed = std::max(widest_observed, layer->observed_bits);
    if (layer->clamp) ++clamped;
    if (layer->verdict != fixed::Verdict::kProven) continue;
    ++proven;
    widest_proven = std::max(widest_proven, fixed::bits_of(layer->peak));
  }
  const fixed::Scheme& scheme = result.scheme;
  page.add_figure("Layers proven", format_count(proven),
                  "of " + format_count(layers.size()) +
                      (clamped > 0 ? "; " + format_count(clamped) + " with a clamp" : ""));
  if (widest_proven) {
    page.add_figure("Widest proven layer", strformat("{} bits", *widest_proven),
                    strformat("the limit is {}", scheme.max_bits));
  }
  if (widest_observed) {
    page.add_figure("Widest observed", strformat("{} bits", *widest_observed),
                    "on the calibration data");
  }
  page.add_figure("Output error", result.error ? strformat("{:.2e}", *result.error) : "unknown",
                  result.error ? "on the calibration data" : "it was not measured");
  page.add_figure(
      "Scale",
      markup("{}<sup>{}</sup>", std::to_string(scheme.base), std::to_string(scheme.exponent)),
      markup("rounding {}", to_string(scheme.rounding)));
}

void add_layer_plots(Page& page, const QuantizeResult& result, LayerSpan layers) {
  const size_t step = layers_per_column(layers.size());
  const std::string grouping =
      step > 1 ? strformat(" Each column shows the worst of {} layers.", format_count(step)) : "";
  page.add_wide_card("Bits by layer", plot_bits(layers, result.scheme.max_bits),
                     "The widest value in each layer, accumulators included." + grouping);
  page.add_wide_card(
      "Error by layer", plot_errors(layers),
      "The largest difference from the float model that was observed on the calibration data. "
      "It is not a bound." +
          grouping);
}

void add_layer_listing(Page& page, const QuantizeResult& result,
                       const std::vector<const LayerInfo*>& layers) {
  constexpr size_t kMostLayers = 60;
  const auto shown = layers.size() <= kMostLayers ? layers : notable_layers(layers);
  Html note;
  if (shown.size() < layers.size()) {
    note = strformat(
        "{} of {} are shown: where the proof ends, the widest, the least accurate and the last. "
        "--json lists each.",
        shown.size(), format_count(layers.size()));
  }
  page.add_wide_card("Layers", render_tables({layers_table(shown, result.scheme)}, kMostLayers),
                     note);
}

}  // namespace

std::string to_page(const QuantizeReport& report, const Profile& original) {
  const QuantizeResult& result = report.result;
  const std::vector<const LayerInfo*> layers = real_layers(result);
  const ModelStatistics quantized = statistics_without_calls(*result.model);
  Page page("quantize", markup("{} → {}", report.input.path.native(), report.output.path.native()));
  add_proof_verdict(page, result);
  add_layer_figures(page, result, layers);
  page.add_change("Weights", original.statistics.parameters.bytes, quantized.parameters.bytes,
                  format_bytes);

  add_layer_plots(page, result, layers);
  const auto warning_row = [](const std::string& warning) -> Row { return {warning}; };
  page.add_wide_card("Warnings", Listing("<").add_each(result.warnings, warning_row).render());
  add_layer_listing(page, result, layers);
  add_operator_changes(page, original.statistics, quantized, "Float", "Fixed",
                       "The body of a function counts once, and its calls are left out.");
  add_bytes_and_arithmetic(page, original, "of the float model");
  return page.render();
}

}  // namespace onnxkit::report::html
