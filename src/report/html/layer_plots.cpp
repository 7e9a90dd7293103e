#include "report/html/layer_plots.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "fixed/export/layer_file.h"
#include "report/html/numbers.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report::html {
namespace {

struct Column {
  Html name;
  bool is_proven = true;
  /// Nothing if one of its layers has no bound.
  std::optional<int> bound = 0;
  std::optional<int> observed = std::nullopt;
  std::optional<double> error = std::nullopt;
};

// An error that is not a number is the worst.
std::optional<double> worse_error(std::optional<double> a, std::optional<double> b) noexcept {
  return b && std::isnan(*b) ? b : std::max(a, b);
}

std::vector<Column> columns_of(LayerSpan layers) {
  const size_t step = layers_per_column(layers.size());
  std::vector<Column> columns;
  for (size_t first = 0; first < layers.size(); first += step) {
    const LayerSpan part = layers.subspan(first, std::min(step, layers.size() - first));
    Column column{part.size() == 1 ? markup("{} ({})", part.front()->name, part.front()->op)
                                   : markup("{} to {}", part.front()->name, part.back()->name)};
    for (const fixed::LayerInfo* layer : part) {
      const std::optional<int> bound = fixed::bits_of(layer->peak);
      column.is_proven &= layer->verdict == fixed::Verdict::kProven;
      column.bound = bound && column.bound ? std::max(bound, column.bound) : std::nullopt;
      column.observed = std::max(column.observed, layer->observed_bits);
      column.error = worse_error(column.error, layer->error);
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

// Positions are percentages, so the drawing takes any width and its text keeps its size. A value
// beyond the axis is drawn at its end.
class Plot {
 public:
  Plot(size_t column_count, double bottom, double top)
      : width_(static_cast<double>(column_count)), bottom_(bottom), top_(top) {}

  void add_tick(double value, const Html& label) {
    marks_ += markup("{}<text x='-8' y='{}' dy='4' text-anchor='end'>{}</text>\n", line(value, ""),
                     y(value), label);
  }

  void add_limit(double value) { marks_ += line(value, "limit"); }

  void add_column(const Html& tooltip, const Html& shapes) {
    marks_ += markup("<g><title>{}</title>{}</g>\n", tooltip, shapes);
    ++column_;
  }

  // These draw in the column that is added next.
  Html rectangle(double value, const char* style) const {
    return markup("<rect class='{}' x='{}' y='{}' width='{}' height='{}'/>", style, x(0.14),
                  y(value), length_of(0.72, width_), length_of(value - bottom_, top_ - bottom_));
  }
  Html dot(double value) const {
    return markup("<circle cx='{}' cy='{}' r='3'/>", x(0.5), y(value));
  }
  Html arrow() const {
    return markup("<text class='limit' x='{}' y='-2' text-anchor='middle'>↑</text>", x(0.5));
  }

  Html render(const Html& description, int height, size_t layer_count) const {
    return markup(
        "<div class='plot'><svg role='img' aria-label='{}' height='{}'>\n{}"
        "<text y='100%' dy='16'>layer 1</text>"
        "<text x='100%' y='100%' dy='16' text-anchor='end'>layer {}</text></svg></div>",
        description, std::to_string(height), marks_, format_count(layer_count));
  }

 private:
  std::string x(double offset) const { return length_of(column_ + offset, width_); }
  std::string y(double value) const { return length_of(top_ - value, top_ - bottom_); }
  Html line(double value, const char* style) const {
    return markup("<line class='{}' x2='100%' y1='{}' y2='{}'/>", style, y(value), y(value));
  }

  double width_;
  double bottom_;
  double top_;
  double column_ = 0;
  Html marks_;
};

Html bits_tooltip(const Column& column) {
  Html text = markup("{}: {}, {}", column.name,
                     column.bound ? strformat("bound of {} bits", *column.bound) : "no bound",
                     column.is_proven ? "proven" : "not proven");
  if (column.observed) text += strformat("; {} bits observed", *column.observed);
  return text;
}

Html bits_legend(const std::vector<Column>& columns, int max_bits, bool has_arrows) {
  Html keys;
  const auto add = [&](bool is_used, const char* style, const Html& meaning) {
    if (is_used) keys += markup("<span><i class='key {}'></i>{}</span>", style, meaning);
  };
  add(std::ranges::any_of(columns, &Column::is_proven), "", "Proven bound");
  add(!std::ranges::all_of(columns, &Column::is_proven), "unproven", "Bound, not proven to fit");
  add(std::ranges::any_of(columns, [](const Column& each) { return each.observed.has_value(); }),
      "dot", "Observed on the calibration data, which proves nothing");
  add(true, "limit", strformat("Limit of {} bits", max_bits));
  if (has_arrows) keys += markup("<span><b class='bad'>↑</b> Off the scale, or no bound</span>");
  return markup("<p class='legend'>{}</p>", keys);
}

}  // namespace

size_t layers_per_column(size_t layer_count) noexcept {
  constexpr size_t kMostColumns = 160;
  return std::max<size_t>(1, (layer_count + kMostColumns - 1) / kMostColumns);
}

Html plot_bits(LayerSpan layers, int max_bits) {
  if (layers.empty()) return {};
  const std::vector<Column> columns = columns_of(layers);
  const int step = max_bits > 32 ? 16 : 8;
  const int top = max_bits + step / 2;
  Plot plot(columns.size(), 0, top);
  for (int bits = 0; bits <= top; bits += step) plot.add_tick(bits, std::to_string(bits));
  bool has_arrows = false;
  for (const Column& column : columns) {
    Html shapes = plot.rectangle(column.bound.value_or(top), column.is_proven ? "" : "unproven");
    if (column.observed) shapes += plot.dot(*column.observed);
    if (!column.bound || *column.bound > top) {
      shapes += plot.arrow();
      has_arrows = true;
    }
    plot.add_column(bits_tooltip(column), shapes);
  }
  plot.add_limit(max_bits);
  return bits_legend(columns, max_bits, has_arrows) +=
         plot.render("Bits by layer", 200, layers.size());
}

Html plot_errors(LayerSpan layers) {
  const std::vector<Column> columns = columns_of(layers);
  std::vector<double> powers;
  for (const Column& column : columns) {
    const double power = std::log10(column.error.value_or(0));
    if (std::isfinite(power)) powers.push_back(power);
  }
  if (powers.empty()) return {};
  const int bottom = static_cast<int>(std::ceil(std::ranges::min(powers))) - 1;
  const int top = static_cast<int>(std::floor(std::ranges::max(powers))) + 1;
  Plot plot(columns.size(), bottom, top);
  for (int power = top; power >= bottom; power -= (top - bottom) / 6 + 1) {
    plot.add_tick(power, strformat("1e{}", power));
  }
  for (const Column& column : columns) {
    Html shapes;
    if (column.error) {
      shapes = std::isfinite(*column.error) ? plot.dot(std::log10(*column.error)) : plot.arrow();
    }
    plot.add_column(markup("{}: {}", column.name, strformat("{:.2e}", column.error.value_or(0))),
                    shapes);
  }
  return plot.render("Error by layer", 130, layers.size());
}

}  // namespace onnxkit::report::html
