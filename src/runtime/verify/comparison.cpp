#include "runtime/verify/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "onnxkit/ir/traversal.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"

namespace onnxkit::runtime::verifying {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Precision {
  DataType dtype;
  double relative;
  // As a share of the tensor's magnitude.
  double absolute;
};

// Coarsest first.
constexpr Precision kPrecisions[] = {{DataType::kBfloat16, 2e-2, 2e-2},
                                     {DataType::kFloat16, 4e-3, 4e-3},
                                     {DataType::kFloat, 1e-5, 1e-5},
                                     {DataType::kDouble, 1e-9, 1e-10}};

DataType part_type(DataType dtype) noexcept {
  if (dtype == DataType::kComplex64) return DataType::kFloat;
  return dtype == DataType::kComplex128 ? DataType::kDouble : dtype;
}

// The end of the table for a type that is compared exactly.
const Precision* precision_of(DataType dtype) noexcept {
  return std::ranges::find(kPrecisions, part_type(dtype), &Precision::dtype);
}

// The numbers of an array of a type in kPrecisions, read in place. A complex element is two.
class Reals {
 public:
  explicit Reals(const Array& array)
      : data_(array.data()),
        dtype_(part_type(array.dtype())),
        size_(array.element_count() * (is_complex(array.dtype()) ? 2 : 1)) {}

  uint64_t size() const noexcept { return size_; }
  double operator[](uint64_t index) const {
    if (dtype_ == DataType::kFloat) return static_cast<const float*>(data_)[index];
    if (dtype_ == DataType::kDouble) return static_cast<const double*>(data_)[index];
    return element_to_double(dtype_, static_cast<const uint16_t*>(data_)[index]);
  }

 private:
  const void* data_;
  DataType dtype_;
  uint64_t size_;
};

// The largest finite magnitude, masks aside. A mask (-1e4, -1e9, the lowest float) shows as a
// narrow band of huge numbers far above all others.
double magnitude_of(const Reals& numbers) {
  constexpr int kLowest = -1074;
  constexpr int kHighest = 1023;
  constexpr int kLeastMask = 13;
  constexpr int kLeastGap = 5;

  std::vector<double> by_exponent(kHighest - kLowest + 1);
  bool has_zeros = false;
  for (uint64_t i = 0; i < numbers.size(); ++i) {
    const double size = std::abs(numbers[i]);
    has_zeros |= size == 0;
    if (size == 0 || !std::isfinite(size)) continue;
    double& largest = by_exponent[static_cast<size_t>(std::ilogb(size) - kLowest)];
    if (size > largest) largest = size;
  }
  std::erase(by_exponent, 0.0);

  while (!by_exponent.empty()) {
    const double top = by_exponent.back();
    while (!by_exponent.empty() && by_exponent.back() >= top / 4) by_exponent.pop_back();
    if (std::ilogb(top) < kLeastMask) return top;
    if (by_exponent.empty()) return has_zeros ? 1 : top;
    if (std::ilogb(top) - std::ilogb(by_exponent.back()) < kLeastGap) return top;
  }
  return 0;
}

std::string position_in(const Array& array, uint64_t index) {
  std::vector<int64_t> position(array.dims().size());
  for (size_t axis = position.size(); axis-- > 0;) {
    const auto size = static_cast<uint64_t>(array.dims()[axis]);
    position[axis] = static_cast<int64_t>(index % size);
    index /= size;
  }
  return dims_to_string(position);
}

std::string describe_worst(const Array& array, uint64_t count, uint64_t index,
                           std::string_view first, std::string_view second) {
  return strformat("{} of {} elements differ; at {}, {} became {}",
                   std::min(count, array.element_count()), array.element_count(),
                   position_in(array, index), first, second);
}

bool is_same_number(double a, double b) noexcept {
  return a == b || (std::isnan(a) && std::isnan(b));
}

Difference compare_reals(const Array& first, const Array& second, const Tolerance& tolerance) {
  const Reals wanted(first);
  const Reals got(second);
  const Precision& precision = *precision_of(coarser(first.dtype(), tolerance.precision));
  const double relative = tolerance.factor * tolerance.relative.value_or(precision.relative);
  const double absolute =
      tolerance.factor *
      (tolerance.absolute ? *tolerance.absolute : precision.absolute * magnitude_of(wanted));
  Difference result;
  uint64_t worst = 0;
  for (uint64_t i = 0; i < wanted.size(); ++i) {
    const double a = wanted[i];
    const double b = got[i];
    if (is_same_number(a, b)) continue;
    const bool is_finite = std::isfinite(a) && std::isfinite(b);
    const double distance = is_finite ? std::abs(a - b) : kInfinity;
    const double allowed = is_finite ? absolute + relative * std::abs(a) : 0;
    const double excess = allowed > 0 ? distance / allowed : kInfinity;
    result.count += distance > allowed;
    if (distance > result.largest) result.largest = distance;
    if (excess > result.excess) {
      result.excess = excess;
      worst = i;
    }
  }
  if (result.count == 0) return result;
  const int digits = part_type(first.dtype()) == DataType::kDouble ? 17 : 8;
  result.detail = describe_worst(first, result.count, is_complex(first.dtype()) ? worst / 2 : worst,
                                 strformat("{:.{}g}", wanted[worst], digits),
                                 strformat("{:.{}g}", got[worst], digits));
  return result;
}

// `distance` is 0 only for equal elements.
template <typename Elements, typename Distance, typename Show>
Difference compare_exactly(const Array& array, const Elements& first, const Elements& second,
                           Distance distance, Show show) {
  Difference result;
  size_t worst = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    const double apart = distance(first[i], second[i]);
    result.count += apart > 0;
    if (apart > result.largest) {
      result.largest = apart;
      worst = i;
    }
  }
  if (result.count == 0) return result;
  result.excess = kInfinity;
  result.detail =
      describe_worst(array, result.count, worst, show(first[worst]), show(second[worst]));
  return result;
}

Difference compare_elements(const Array& first, const Array& second, const Tolerance& tolerance) {
  const DataType dtype = first.dtype();
  if (dtype == DataType::kString) {
    const auto distance = [](const std::string& a, const std::string& b) { return a == b ? 0 : 1; };
    return compare_exactly(first, first.strings(), second.strings(), distance, quote);
  }
  if (first.byte_size() == 0 || std::memcmp(first.data(), second.data(), first.byte_size()) == 0) {
    return {};
  }
  if (precision_of(dtype) != std::end(kPrecisions)) return compare_reals(first, second, tolerance);
  if (is_floating_point(dtype)) {
    const auto distance = [](double a, double b) {
      return is_same_number(a, b) ? 0 : std::isnan(a - b) ? kInfinity : std::abs(a - b);
    };
    return compare_exactly(first, to_doubles(*first.to_tensor()), to_doubles(*second.to_tensor()),
                           distance, [](double x) { return strformat("{}", x); });
  }
  const auto distance = [&](int64_t a, int64_t b) {
    const auto x = static_cast<uint64_t>(a);
    const auto y = static_cast<uint64_t>(b);
    return static_cast<double>((is_signed(dtype) ? a > b : x > y) ? x - y : y - x);
  };
  const auto show = [&](int64_t x) {
    return is_signed(dtype) ? std::to_string(x) : std::to_string(static_cast<uint64_t>(x));
  };
  return compare_exactly(first, to_int64s(*first.to_tensor()), to_int64s(*second.to_tensor()),
                         distance, show);
}

bool has_same_form(const Datum& first, const Datum& second, Extent extent) {
  if (extent == Extent::kType) {
    // Whether an optional is empty may be random too.
    if (first.kind == Datum::Kind::kNone || second.kind == Datum::Kind::kNone) return true;
    return first.kind == second.kind && first.array.dtype() == second.array.dtype();
  }
  return first.kind == second.kind && first.array.dtype() == second.array.dtype() &&
         first.items.size() == second.items.size() &&
         std::ranges::equal(first.array.dims(), second.array.dims());
}

}  // namespace

DataType coarser(DataType a, DataType b) noexcept {
  return std::min({precision_of(a), precision_of(b), std::end(kPrecisions) - 1})->dtype;
}

DataType coarsest_float(const Model& model) {
  DataType result = DataType::kDouble;
  for_each_tensor(model, [&](const Tensor& tensor) { result = coarser(result, tensor.dtype()); });
  for_each_graph(model, [&](const Graph& graph) {
    for (const Value* input : graph.inputs()) result = coarser(result, input->dtype());
    for (const Value* output : graph.outputs()) result = coarser(result, output->dtype());
    for (const Node& node : graph) {
      for (const char* name : {"to", "dtype", "output_dtype"}) {
        const Attr* attr = node.find_attr(name);
        if (!attr || !attr->has_value() || attr->type() != AttrType::kInt) continue;
        result = coarser(result, static_cast<DataType>(attr->as_int()));
      }
    }
  });
  return result;
}

Difference compare(const Datum& first, const Datum& second, const Tolerance& tolerance,
                   Extent extent) {
  if (!has_same_form(first, second, extent)) {
    return {.in_form = true,
            .excess = kInfinity,
            .detail = strformat("{} became {}", describe(first), describe(second))};
  }
  if (extent == Extent::kType) return {};
  if (first.kind == Datum::Kind::kTensor) {
    return extent == Extent::kShape ? Difference()
                                    : compare_elements(first.array, second.array, tolerance);
  }
  Difference total;
  for (size_t i = 0; i < first.items.size(); ++i) {
    const Difference item = compare(first.items[i], second.items[i], tolerance, extent);
    if (total.agrees() && !item.agrees()) {
      const std::string where = first.kind != Datum::Kind::kMap ? strformat("item {}", i)
                                : i == 0                        ? "the keys"
                                                                : "the values";
      total.detail = strformat("in {}: {}", where, item.detail);
    }
    total.in_form |= item.in_form;
    total.count += item.count;
    total.largest = std::max(total.largest, item.largest);
    total.excess = std::max(total.excess, item.excess);
  }
  return total;
}

bool has_content(const Datum& datum) {
  if (datum.kind == Datum::Kind::kMap) return has_content(datum.items.at(1));
  if (datum.kind != Datum::Kind::kTensor) return std::ranges::any_of(datum.items, has_content);
  const Array& array = datum.array;
  if (precision_of(array.dtype()) == std::end(kPrecisions)) {
    if (!is_floating_point(array.dtype())) return array.element_count() > 0;
    return std::ranges::any_of(to_doubles(*array.to_tensor()),
                               [](double x) { return !std::isnan(x); });
  }
  const Reals numbers(array);
  for (uint64_t i = 0; i < numbers.size(); ++i) {
    if (!std::isnan(numbers[i])) return true;
  }
  return false;
}

Comparison to_comparison(std::string_view name, const Difference& difference) {
  return {.name = escape(name),
          .agrees = difference.agrees(),
          .largest_difference = difference.largest,
          .detail = difference.detail};
}

}  // namespace onnxkit::runtime::verifying
