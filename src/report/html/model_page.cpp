#include "onnxkit/report/html.h"
#include "report/html/cards.h"
#include "report/html/numbers.h"
#include "report/html/pages.h"
#include "report/interface_report.h"
#include "report/units.h"

namespace onnxkit::report::html {
namespace {

void add_model_figures(Page& page, const ModelReport& report, const Profile& profile) {
  const ModelStatistics& statistics = profile.statistics;
  const TensorTotals& parameters = statistics.parameters;
  page.add_figure("Nodes", format_count(statistics.node_count),
                  "operators: " + format_count(statistics.operators.size()));
  page.add_figure("Parameters", format_large(parameters.elements),
                  "tensors: " + format_count(parameters.tensors));
  page.add_figure("Weights", format_bytes(parameters.bytes),
                  parameters.external_bytes > 0
                      ? format_bytes(parameters.external_bytes) + " in data files"
                      : "");
  page.add_figure("Multiply-accumulates", profile.macs ? format_large(*profile.macs) : "unknown",
                  arithmetic_caveat(profile));
  const auto& costs = report.costs;
  if (!costs || !costs->peak_node) return;
  if (const auto peak = costs->peak_bytes.number()) {
    page.add_figure("Peak activations", format_bytes(static_cast<uint64_t>(*peak)),
                    costs->unsized_activations > 0
                        ? "without " + format_count(costs->unsized_activations) + " of unknown size"
                        : "");
  }
}

std::string model_page(const ModelReport& report, std::string_view title) {
  const Profile profile = profile_of(report.model, report.statistics.largest_tensors.size());
  Page page("info", title);
  add_model_figures(page, report, profile);

  std::vector<Amount> operators;
  operators.reserve(profile.statistics.operators.size());
  for (const auto& [op, count] : profile.statistics.operators) {
    operators.push_back({to_string(op), count});
  }
  page.add_card("Operators", ranking("Operator", "Nodes", operators, profile.statistics.node_count,
                                     format_count));
  add_bytes_and_arithmetic(page, profile);
  page.add_card("Model", render_tables({overview_table(report), metadata_table(report.model)}));
  page.add_card("Interface",
                render_tables({input_table(report.model), output_table(report.model)}));
  return page.render();
}

}  // namespace

std::string to_page(const ModelReport& report) {
  return model_page(report, report.input.path.native());
}

}  // namespace onnxkit::report::html

namespace onnxkit {

std::string html_report(const Model& model, std::string_view title) {
  report::ModelReport summary{{}, model, compute_statistics(model)};
  try {
    summary.costs = compute_costs(model);
  } catch (const Error&) {
    summary.costs.reset();  // The page calls them unknown.
  }
  return report::html::model_page(summary, title.empty() ? model.graph().name() : title);
}

}  // namespace onnxkit
