#include <limits>
#include <numeric>

#include "ops/arguments.h"
#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

using RowFunction = double (*)(std::span<const double>);

// The input with its reduced axes last, so that each element of the result comes from one row.
Array reduced_rows(Context& context) {
  const Array& data = context.array(0);
  const auto reduced = reduced_axes(context);
  require_defined(reduced.has_value(), "its axes are not known");
  Sizes order(data.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](int64_t axis) { return !(*reduced)[axis]; });
  return context.transpose(data, order);
}

template <typename T>
void reduce_with(Context& context, T (*reduce_row)(std::span<const T>)) {
  const std::vector<T> values = numbers_of<T>(context, reduced_rows(context));
  const Sizes dims = context.output_dims();
  context.reserve(element_count(dims), sizeof(T));
  std::vector<T> results(element_count(dims));
  const size_t length = values.size() / results.size();
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = reduce_row(std::span(values).subspan(i * length, length));
  }
  context.set_output(array_of(context, context.dtype(0), dims, results));
}

template <auto kTerm, typename T>
T sum_of(std::span<const T> row) {
  T sum = 0;
  for (const T value : row) sum = kPlus(sum, kTerm(value));
  return sum;
}

constexpr auto kItself = [](auto x) { return x; };
constexpr auto kSquare = [](auto x) { return kTimes(x, x); };

double row_product(std::span<const double> row) {
  return std::accumulate(row.begin(), row.end(), 1.0, kTimes);
}

double row_mean(std::span<const double> row) {
  require_defined(!row.empty(), "it is the mean of nothing");
  return sum_of<kItself>(row) / static_cast<double>(row.size());
}

double row_length(std::span<const double> row) { return std::sqrt(sum_of<kSquare>(row)); }
double row_log_sum(std::span<const double> row) { return std::log(sum_of<kItself>(row)); }

double row_log_sum_exp(std::span<const double> row) {
  double largest = std::accumulate(row.begin(), row.end(), -HUGE_VAL, kLarger);
  if (!std::isfinite(largest)) largest = 0;
  double sum = 0;
  for (const double value : row) sum += std::exp(value - largest);
  return largest + std::log(sum);
}

// Runtimes reduce integers by wrapping, by saturating or in doubles. They agree while everything
// on the way fits both the type and a double, and then doubles are exact too.
void require_small_integers(Context& context, RowFunction largest_on_the_way) {
  const Array rows = reduced_rows(context);
  std::vector<double> values = numbers_of<double>(context, rows);
  for (double& value : values) value = std::fabs(value);
  const size_t length = values.size() / element_count(context.output_dims());
  const int digits = bit_width(rows.dtype) - (is_signed(rows.dtype) ? 1 : 0);
  const double end = std::ldexp(1.0, std::min(digits, std::numeric_limits<double>::digits));
  for (size_t first = 0; first < values.size(); first += length) {
    require_defined(largest_on_the_way(std::span(values).subspan(first, length)) < end,
                    "runtimes differ on reducing integers that are this large");
  }
}

template <RowFunction kRow, RowFunction kLargestOnTheWay = kRow>
void reduce(Context& context) {
  if (is_integer(context.dtype(0))) require_small_integers(context, kLargestOnTheWay);
  reduce_with<double>(context, kRow);
}

template <RowFunction kRow>
void reduce_reals(Context& context) {
  require_defined(is_floating_point(context.dtype(0)), "runtimes differ on how it rounds integers");
  reduce_with<double>(context, kRow);
}

template <bool kIsMax, typename T>
T row_extreme(std::span<const T> row) {
  T best = row.front();
  for (const T value : row) best = kIsMax ? kLarger(best, value) : kSmaller(best, value);
  require_defined(!std::isnan(best), kUnorderedNan);
  return best;
}

template <bool kIsMax>
void reduce_extreme(Context& context) {
  const DataType dtype = context.dtype(0);
  if (context.tensor(0).element_count() > 0) {
    return visit_wide_type(dtype,
                           [&]<typename T>(T) { reduce_with<T>(context, row_extreme<kIsMax, T>); });
  }
  const double far = kIsMax ? -HUGE_VAL : HUGE_VAL;
  const uint64_t bits =
      dtype == DataType::kBool ? uint64_t{!kIsMax} : double_to_element(dtype, far);
  Array value = context.allocate(dtype, {});
  std::ranges::copy(std::as_bytes(std::span(&bits, 1)).first(value.width), value.place(0));
  context.set_output(context.broadcast(value, context.output_dims()));
}

}  // namespace

void add_reduction_kernels(Table& table) {
  table.add("ReduceL1", reduce<sum_of<kMagnitude, double>>);
  table.add("ReduceL2", reduce<row_length, sum_of<kSquare, double>>);
  table.add("ReduceLogSum", reduce_reals<row_log_sum>);
  table.add("ReduceLogSumExp", reduce_reals<row_log_sum_exp>);
  table.add("ReduceMax", reduce_extreme<true>);
  table.add("ReduceMean", reduce<row_mean, sum_of<kItself, double>>);
  table.add("ReduceMin", reduce_extreme<false>);
  table.add("ReduceProd", reduce<row_product>);
  table.add("ReduceSum", reduce<sum_of<kItself, double>>);
  table.add("ReduceSumSquare", reduce<sum_of<kSquare, double>>);
}

}  // namespace onnxkit::kernels
