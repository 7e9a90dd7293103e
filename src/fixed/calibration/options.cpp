#include "fixed/calibration/options.h"

#include <algorithm>
#include <cmath>

#include "fixed/calibration/data.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

void check_positive(std::string_view what, std::optional<double> number) {
  if (!number || (std::isfinite(*number) && *number > 0)) return;
  throw ArgumentError(strformat("{} must be a finite number above 0, not {}", what, *number));
}

void check_interval(const std::string& what, const Interval& range) {
  if (range.lower <= range.upper) return;
  throw ArgumentError(strformat("{} must be two numbers in rising order, not {} and {}", what,
                                range.lower, range.upper));
}

void check_accuracy_options(const Graph& graph, const QuantizeOptions& options) {
  Scheme scheme = options.scheme;
  if (options.auto_exponent) scheme.exponent = 1;
  scheme.validate();
  check_positive("the largest error", options.max_error);
  if (options.auto_exponent && !options.max_error) {
    throw ArgumentError("an automatic exponent needs a largest error to meet");
  }
  if (!options.max_error) return;
  if (options.calibration.empty()) {
    throw ArgumentError("a largest error needs calibration data to be measured on");
  }
  const auto may_be_real = [](const Value* output) {
    return output->dtype() == DataType::kUndefined || is_floating_point(output->dtype());
  };
  if (std::ranges::none_of(graph.outputs(), may_be_real)) {
    throw ArgumentError("a largest error is for outputs that are floats, and the model has none");
  }
}

void check_saturation_options(const QuantizeOptions& options) {
  if (!std::isfinite(options.headroom) || options.headroom < 1) {
    throw ArgumentError(
        strformat("the headroom must be a finite number from 1 up, not {}", options.headroom));
  }
  check_positive("the cap", options.cap);
  if (options.cap && !options.saturate) throw ArgumentError("a cap is only used to saturate");
  if (options.saturate && !options.cap && options.calibration.empty()) {
    throw ArgumentError("to saturate, give calibration data or a cap");
  }
}

void check_input_ranges(const Graph& graph, const QuantizeOptions& options) {
  if (options.input_range) check_interval("the range of the inputs", *options.input_range);
  std::vector<std::string_view> names;
  for (const Value* input : graph.inputs()) names.push_back(input->name());
  for (const auto& [name, range] : options.input_ranges) {
    if (std::ranges::count(names, name) == 0) {
      throw ArgumentError(unknown_name_message("input", name, names));
    }
    check_interval("the range of input " + quote(name), range);
  }
}

void check_max_sizes(const Graph& graph, const QuantizeOptions& options) {
  std::vector<std::string_view> names;
  for (const Value* input : graph.inputs()) {
    if (!input->shape()) continue;
    for (const Dim& dim : input->shape()->dims()) {
      if (dim.is_name() && !dim.is_unknown()) names.push_back(dim.name());
    }
  }
  for (const auto& [name, size] : options.max_sizes) {
    if (std::ranges::count(names, name) == 0) {
      throw ArgumentError(unknown_name_message("dimension", name, names));
    }
    if (size < 0) {
      throw ArgumentError(
          strformat("the largest size of {} must be 0 or more, not {}", quote(name), size));
    }
  }
}

}  // namespace

void check_options(const Model& model, const QuantizeOptions& options) {
  check_accuracy_options(model.graph(), options);
  check_saturation_options(options);
  check_input_ranges(model.graph(), options);
  check_max_sizes(model.graph(), options);
  for (const Handler& handler : options.handlers) {
    if (!handler.lower) throw ArgumentError("a handler has no function to lower a node with");
  }
  check_calibration(model, options.calibration);
}

}  // namespace onnxkit::fixed
