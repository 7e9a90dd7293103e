// Operators that work on each line of elements along one axis.

#include <functional>
#include <numeric>

#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

// The numbers of the first input, a line after the other.
template <typename T>
struct Lines {
  Lines(Context& context, const AxisSplit& around) : split(around) {
    values =
        numbers_of<T>(context, swap_last_axes(context, context.array(0), split.size, split.inner));
  }

  size_t count() const { return split.outer * split.inner; }
  std::span<T> line(size_t index) {
    return std::span(values).subspan(index * split.size, split.size);
  }

  // From lines of any one length.
  template <typename U>
  void set_output(Context& context, const std::vector<U>& lines, size_t index = 0) const {
    const Array flat = array_of(context, context.output_dtype(index), {std::ssize(lines)}, lines);
    const Array result = swap_last_axes(context, flat, split.inner, lines.size() / count());
    context.set_output(Context::reshape(result, context.output_dims(index)), index);
  }

  Array swap_last_axes(Context& context, const Array& array, int64_t rows, int64_t columns) const {
    const Array planes =
        Context::reshape(array, {static_cast<int64_t>(split.outer), rows, columns});
    return rows == 1 || columns == 1 ? planes : context.transpose(planes, {0, 2, 1});
  }

  AxisSplit split;
  std::vector<T> values;
};

AxisSplit split_at(const Context& context, int64_t axis) {
  const Span<int64_t> dims = context.tensor(0).dims();
  require_defined(context.tensor(0).element_count() > 0, "its input is empty");
  return {dims, normalize_axis(axis, dims.size())};
}

void require_ordered(const auto& values) {
  for (const auto value : values) require_defined(!std::isnan(value), kUnorderedNan);
}

template <bool kIsMax>
void arg_extreme(Context& context) {
  const bool takes_last = context.int_attr("select_last_index", 0) != 0;
  visit_wide_type(context.dtype(0), [&]<typename T>(T) {
    Lines<T> lines(context, split_at(context, context.int_attr("axis")));
    require_ordered(lines.values);
    context.reserve(lines.count(), sizeof(int64_t));
    Sizes found(lines.count());
    for (size_t i = 0; i < found.size(); ++i) {
      const std::span<T> line = lines.line(i);
      for (int64_t j = 1; j < std::ssize(line); ++j) {
        const T best = line[found[i]];
        if (line[j] == best ? takes_last : (line[j] > best) == kIsMax) found[i] = j;
      }
    }
    lines.set_output(context, found);
  });
}

// The `count` best positions of a line, best first. Of equal elements the earlier is better.
void append_best(size_t length, size_t count,
                 const std::function<bool(int64_t, int64_t)>& is_better, Sizes& out) {
  Sizes order(length);
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + static_cast<ptrdiff_t>(count);
  std::partial_sort(order.begin(), end, order.end(),
                    [&](int64_t a, int64_t b) { return is_better(a, b); });
  out.insert(out.end(), order.begin(), end);
}

void top_k(Context& context) {
  const AxisSplit split = split_at(context, context.int_attr("axis"));
  const size_t count = context.has_input(1) ? context.integer(1) : context.int_attr("k");
  require(count <= split.size, kMisfit);
  require_defined(count <= 1 || context.int_attr("sorted", 1) != 0, "its order is not defined");
  const bool largest = context.int_attr("largest", 1) != 0;
  context.spend(context.tensor(0).element_count(), 4 * std::bit_width(count));
  visit_wide_type(context.dtype(0), [&]<typename T>(T) {
    Lines<T> lines(context, split);
    require_ordered(lines.values);
    context.reserve(split.size + (2 * count * lines.count()), sizeof(int64_t));
    Sizes positions;
    std::vector<T> best;
    for (size_t i = 0; i < lines.count(); ++i) {
      const std::span<T> line = lines.line(i);
      const auto is_better = [&](int64_t a, int64_t b) {
        return line[a] == line[b] ? a < b : (line[a] > line[b]) == largest;
      };
      append_best(line.size(), count, is_better, positions);
      while (best.size() < positions.size()) best.push_back(line[positions[best.size()]]);
    }
    lines.set_output(context, best, 0);
    if (context.has_output(1)) lines.set_output(context, positions, 1);
  });
}

template <auto kCombine, int kNeutral>
void accumulate(Context& context) {
  const bool is_exclusive = context.int_attr("exclusive") != 0;
  const bool is_reversed = context.int_attr("reverse") != 0;
  const bool is_float = context.dtype(0) == DataType::kFloat;
  visit_wide_type(context.dtype(0), [&]<typename T>(T) {
    Lines<T> lines(context, split_at(context, context.integer(1)));
    for (size_t i = 0; i < lines.count(); ++i) {
      const std::span<T> line = lines.line(i);
      T total = kNeutral;
      for (size_t j = 0; j < line.size(); ++j) {
        T& value = line[is_reversed ? line.size() - 1 - j : j];
        const T before = std::exchange(total, j == 0 ? value : kCombine(total, value));
        if constexpr (kIsReal<T>) {
          if (is_float) total = static_cast<float>(total);  // As runtimes round it.
        }
        value = is_exclusive ? before : total;
      }
    }
    lines.set_output(context, lines.values);
  });
}

template <bool kIsLogarithm>
void softmax_line(std::span<double> line) {
  const double largest = std::accumulate(line.begin(), line.end(), -HUGE_VAL, kLarger);
  require_defined(std::isfinite(largest), "runtimes differ on a softmax of what is not finite");
  const double* peak = &*std::ranges::max_element(line);
  double rest = 0;  // Added to the peak's 1, a small sum would be lost to the logarithm.
  for (const double& value : line) rest += &value == peak ? 0 : std::exp(value - largest);
  const double log_sum = std::log1p(rest);
  for (double& value : line) {
    value = kIsLogarithm ? value - largest - log_sum : std::exp(value - largest) / (1 + rest);
  }
}

void hardmax_line(std::span<double> line) {
  require_ordered(line);
  double& largest = *std::ranges::max_element(line);
  std::ranges::fill(line, 0);
  largest = 1;
}

template <void (*kNormalize)(std::span<double>)>
void normalize(Context& context) {
  AxisSplit split = split_at(context, context.int_attr("axis"));
  if (context.opset() < 13) split.size *= std::exchange(split.inner, 1);
  Lines<double> lines(context, split);
  for (size_t i = 0; i < lines.count(); ++i) kNormalize(lines.line(i));
  lines.set_output(context, lines.values);
}

}  // namespace

void add_line_kernels(Table& table) {
  table.add("ArgMax", arg_extreme<true>);
  table.add("ArgMin", arg_extreme<false>);
  table.add("CumProd", accumulate<kTimes, 1>);
  table.add("CumSum", accumulate<kPlus, 0>);
  table.add("Hardmax", normalize<hardmax_line>);
  table.add("LogSoftmax", normalize<softmax_line<true>>);
  table.add("Softmax", normalize<softmax_line<false>>);
  table.add("TopK", top_k);
}

}  // namespace onnxkit::kernels
