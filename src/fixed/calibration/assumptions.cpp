#include "fixed/calibration/assumptions.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fixed/lowering/masks.h"
#include "fixed/scaling.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

std::vector<const Array*> arrays_for(const Value& input, const std::vector<Feeds>& runs) {
  std::vector<const Array*> arrays;
  for (const Feeds& run : runs) {
    const auto found = run.find(input.name());
    if (found != run.end()) arrays.push_back(&found->second.array);
  }
  return arrays;
}

// Nothing if there are no numbers.
std::optional<Interval> range_of_data(const Value& input, const std::vector<Feeds>& runs,
                                      std::optional<int64_t> mask_limit = std::nullopt) {
  if (!is_floating_point(input.dtype()) && !is_integer(input.dtype())) return std::nullopt;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Interval range{kInfinity, -kInfinity};
  for (const Array* array : arrays_for(input, runs)) {
    for (const double value : to_doubles(*array->to_tensor())) {
      if (std::isnan(value)) {
        throw ArgumentError(
            strformat("the calibration data for input {} holds a NaN", quote(input.name())));
      }
      const double taken = with_mask_limit(value, mask_limit);
      range = {std::min(range.lower, taken), std::max(range.upper, taken)};
    }
  }
  if (range.lower > range.upper) return std::nullopt;
  if (is_integer(input.dtype())) {
    constexpr double kFirstRounded = 0x1p53;
    if (range.lower <= -kFirstRounded) range.lower = std::nextafter(range.lower, -kInfinity);
    if (range.upper >= kFirstRounded) range.upper = std::nextafter(range.upper, kInfinity);
  }
  return range;
}

std::optional<Interval> stated_range(const Value& input, const QuantizeOptions& options) {
  const auto found = options.input_ranges.find(std::string(input.name()));
  if (found != options.input_ranges.end()) return found->second;
  return is_floating_point(input.dtype()) ? options.input_range : std::nullopt;
}

// A float32 that is written as 0.1 lies above the double 0.1, which is not worth a warning.
bool covers(const Interval& stated, const Interval& seen, DataType dtype) {
  const auto rounded = [&](double end) {
    return is_floating_point(dtype) ? element_to_double(dtype, double_to_element(dtype, end)) : end;
  };
  return seen.lower >= rounded(stated.lower) && seen.upper <= rounded(stated.upper);
}

// A caller who leaves an input out gets its default, which the proof so has to cover.
Interval with_default(Interval range, const Value& input) {
  if (!input.is_initializer()) return range;
  for (const double value : to_doubles(*input.const_value())) {
    range = {std::min(range.lower, value), std::max(range.upper, value)};
  }
  return range;
}

std::optional<Interval> range_to_assume(const Value& input, const QuantizeOptions& options,
                                        const MaskPaths& masks) {
  const std::optional<Interval> seen = range_of_data(input, options.calibration);
  const std::optional<Interval> stated = stated_range(input, options);
  if (!stated) {
    if (!seen) return std::nullopt;
    return with_default({std::min(seen->lower, 0.0), std::max(seen->upper, 0.0)}, input);
  }
  const bool may_be_mask = is_floating_point(input.dtype()) && masks.may_be_infinite(input);
  if (!may_be_mask && (std::isinf(stated->lower) || std::isinf(stated->upper))) {
    throw ArgumentError(
        strformat("the range of input {} must be finite, since it is no attention mask",
                  quote(input.name())));
  }
  return with_default(*stated, input);
}

std::map<std::string, int64_t> largest_sizes(const Graph& graph, const std::vector<Feeds>& runs) {
  std::map<std::string, int64_t> sizes;
  for (const Value* input : graph.inputs()) {
    if (!input->shape()) continue;
    for (const Array* array : arrays_for(*input, runs)) {
      for (size_t axis = 0; axis < input->shape()->rank(); ++axis) {
        const Dim& dim = input->shape()->dim(axis);
        if (!dim.is_name() || dim.is_unknown()) continue;
        int64_t& size = sizes[std::string(dim.name())];
        size = std::max(size, array->dims()[axis]);
      }
    }
  }
  return sizes;
}

bool have_same_bounds(const LayerInfo& a, const LayerInfo& b) {
  if (a.is_index || b.is_index) return a.is_index == b.is_index;
  const auto same_range = [](const Operand& x, const Operand& y) {
    return x.power == 0 || x.range == y.range;
  };
  return a.peak == b.peak && a.clamp == b.clamp &&
         std::ranges::equal(a.outputs, b.outputs, same_range);
}

}  // namespace

Assumptions gather_assumptions(const Model& prepared, const QuantizeOptions& options) {
  const MaskPaths masks(prepared.graph());
  Assumptions assumptions{.max_sizes = options.max_sizes};
  for (const Value* input : prepared.graph().inputs()) {
    const std::optional<Interval> range = range_to_assume(*input, options, masks);
    if (range) assumptions.input_ranges.emplace(input->name(), *range);
  }
  assumptions.max_sizes.merge(largest_sizes(prepared.graph(), options.calibration));
  return assumptions;
}

std::vector<std::string> find_broken_assumptions(const Model& prepared,
                                                 const QuantizeOptions& options,
                                                 const QuantizeResult& result) {
  std::vector<std::string> warnings;
  const std::vector<RealPort> reals = read_description(*result.model)->inputs;
  for (const Value* input : prepared.graph().inputs()) {
    const auto assumed = result.input_ranges.find(std::string(input->name()));
    if (assumed == result.input_ranges.end()) continue;
    const auto port = std::ranges::find(reals, input->name(), &RealPort::name);
    const auto seen = range_of_data(*input, options.calibration,
                                    port == reals.end() ? std::nullopt : port->mask_limit);
    if (!seen || covers(assumed->second, *seen, input->dtype())) continue;
    warnings.push_back(strformat(
        "the calibration data for input {} runs from {:g} to {:g}, outside the range of {:g} to "
        "{:g} that the proofs assume",
        quote(input->name()), seen->lower, seen->upper, assumed->second.lower,
        assumed->second.upper));
  }
  for (const auto& [name, seen] : largest_sizes(prepared.graph(), options.calibration)) {
    const auto assumed = options.max_sizes.find(name);
    if (assumed == options.max_sizes.end() || seen <= assumed->second) continue;
    warnings.push_back(strformat(
        "the size {} reaches {} in the calibration data, past the {} that the proofs assume",
        quote(name), seen, assumed->second));
  }
  return warnings;
}

void drop_idle_assumptions(const Model& prepared, const QuantizeOptions& options,
                           LoweringOptions lowering, QuantizeResult& result) {
  const auto drop_if_idle = [&](auto& assumed, auto& reported, const std::string& name) {
    if (!reported.contains(name)) return;
    auto entry = assumed.extract(name);
    if (std::ranges::equal(lower(prepared, lowering).layers, result.layers, have_same_bounds)) {
      reported.erase(name);
    } else {
      assumed.insert(std::move(entry));
    }
  };
  for (const auto& [name, size] : largest_sizes(prepared.graph(), options.calibration)) {
    if (!options.max_sizes.contains(name)) drop_if_idle(lowering.max_sizes, result.max_sizes, name);
  }
  for (const Value* input : prepared.graph().inputs()) {
    if (!is_integer(input->dtype()) || stated_range(*input, options)) continue;
    drop_if_idle(lowering.input_ranges, result.input_ranges, std::string(input->name()));
  }
}

}  // namespace onnxkit::fixed
