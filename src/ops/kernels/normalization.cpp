// Operators that scale each row of their input by its statistics.

#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

struct RowStatistics {
  std::vector<double> means;
  std::vector<double> inverse_deviations;
};

// Gives each run of `length` numbers a mean square of 1, after taking out its mean if asked to.
RowStatistics standardize(Context& context, std::vector<double>& values, size_t length,
                          bool centers) {
  require_defined(length > 0 && !values.empty(), "its input is empty");
  context.reserve(values.size() / length, 2 * sizeof(double));
  const double epsilon = context.float_attr("epsilon");
  RowStatistics statistics;
  for (size_t first = 0; first < values.size(); first += length) {
    const std::span<double> row = std::span(values).subspan(first, length);
    double mean = 0;
    for (const double value : row) mean += centers ? value : 0;
    mean /= static_cast<double>(length);
    double squares = 0;
    for (const double value : row) squares += (value - mean) * (value - mean);
    const double variance = squares / static_cast<double>(length) + epsilon;
    require_defined(variance > 0, kDividesByZero);
    const double factor = 1 / std::sqrt(variance);
    for (double& value : row) value = (value - mean) * factor;
    statistics.means.push_back(mean);
    statistics.inverse_deviations.push_back(factor);
  }
  return statistics;
}

// Input `index`, with an element for each of the first input's.
std::vector<double> spread(Context& context, size_t index) {
  return numbers_of<double>(context,
                            context.broadcast(context.array(index), context.tensor(0).dims()));
}

template <bool kCenters>
void normalize_last_axes(Context& context) {
  const Array& x = context.array(0);
  const AxisSplit split(x.dims, normalize_axis(context.int_attr("axis"), x.rank()));
  std::vector<double> values = finite_numbers_of(context, x);
  const RowStatistics statistics = standardize(context, values, split.size * split.inner, kCenters);
  std::ranges::transform(values, spread(context, 1), values.begin(), kTimes);
  if (context.has_input(2))
    std::ranges::transform(values, spread(context, 2), values.begin(), kPlus);
  set_numbers(context, values);
  if (context.has_output(1)) set_numbers(context, statistics.means, 1);
  if (context.has_output(2)) set_numbers(context, statistics.inverse_deviations, 2);
}

AxisSplit split_at_channels(const Context& context) {
  require(context.tensor(0).dims().size() >= 2, kMisfit);
  return {context.tensor(0).dims(), 1};
}

std::vector<double> channel_numbers(Context& context, size_t index, size_t count) {
  require(context.tensor(index).element_count() == count, kMisfit);
  return finite_numbers_of(context, context.array(index));
}

// The scale and the bias have `count` elements, each for a run of `length` numbers.
void set_scaled_channels(Context& context, std::vector<double>& values, size_t count,
                         size_t length) {
  const std::vector<double> scale = channel_numbers(context, 1, count);
  const std::vector<double> bias = channel_numbers(context, 2, count);
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t channel = i / length % count;
    values[i] = values[i] * scale[channel] + bias[channel];
  }
  set_numbers(context, values);
}

void batch_normalization(Context& context) {
  require_defined(context.output_count() == 1, "it is in training mode");
  require_defined(context.int_attr("spatial", 1) != 0, "its statistics are not by channel");
  const AxisSplit split = split_at_channels(context);
  const std::vector<double> means = channel_numbers(context, 3, split.size);
  std::vector<double> deviations = channel_numbers(context, 4, split.size);
  const double epsilon = context.float_attr("epsilon");
  for (double& each : deviations) {
    require_defined(each + epsilon > 0, kDividesByZero);
    each = std::sqrt(each + epsilon);
  }
  std::vector<double> values = finite_numbers_of(context, context.array(0));
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t channel = i / split.inner % split.size;
    values[i] = (values[i] - means[channel]) / deviations[channel];
  }
  set_scaled_channels(context, values, split.size, split.inner);
}

void instance_normalization(Context& context) {
  const AxisSplit split = split_at_channels(context);
  std::vector<double> values = finite_numbers_of(context, context.array(0));
  standardize(context, values, split.inner, true);
  set_scaled_channels(context, values, split.size, split.inner);
}

void group_normalization(Context& context) {
  const AxisSplit split = split_at_channels(context);
  const auto groups = static_cast<size_t>(context.int_attr("num_groups"));
  require(groups > 0 && split.size % groups == 0, kMisfit);
  std::vector<double> values = finite_numbers_of(context, context.array(0));
  standardize(context, values, split.size / groups * split.inner, true);
  const size_t count = context.opset() < 21 ? groups : split.size;
  set_scaled_channels(context, values, count, split.size / count * split.inner);
}

void lp_normalization(Context& context) {
  const Array& x = context.array(0);
  const AxisSplit split(x.dims, normalize_axis(context.int_attr("axis"), x.rank()));
  const int64_t power = context.int_attr("p");
  require(power == 1 || power == 2, "its p is neither 1 nor 2");
  std::vector<double> values = finite_numbers_of(context, x);
  for (size_t line = 0; line < split.outer * split.inner; ++line) {
    double* first = &values[line / split.inner * split.size * split.inner + line % split.inner];
    double norm = 0;
    for (size_t i = 0; i < split.size; ++i) {
      const double value = first[i * split.inner];
      norm += power == 1 ? std::fabs(value) : value * value;
    }
    if (norm == 0) continue;
    if (power == 2) norm = std::sqrt(norm);
    for (size_t i = 0; i < split.size; ++i) first[i * split.inner] /= norm;
  }
  set_numbers(context, values);
}

}  // namespace

void add_normalization_kernels(Table& table) {
  table.add("BatchNormalization", batch_normalization);
  table.add("GroupNormalization", group_normalization);
  table.add("InstanceNormalization", instance_normalization);
  table.add("LayerNormalization", normalize_last_axes<true>);
  table.add("LpNormalization", lp_normalization);
  table.add("RMSNormalization", normalize_last_axes<false>);
}

}  // namespace onnxkit::kernels
