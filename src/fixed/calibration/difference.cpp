#include "fixed/calibration/difference.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "onnxkit/tensor/elements.h"

namespace onnxkit::fixed {
namespace {

// A mask starts at 1e9, and a score that is added to it may bring it a little nearer to 0.
constexpr double kSmallestMasked = 1e8;

// Reads the common type in place, since these arrays are large.
template <typename Common, typename Function>
auto with_numbers(const Array& array, const Function& function) {
  if (array.dtype() == kDataTypeOf<Common>) return function(array.values<Common>());
  return function(to_doubles(*array.to_tensor()));
}

}  // namespace

double largest_magnitude(const Array& fixed, double scale) {
  return with_numbers<int64_t>(fixed, [&](const auto& values) {
    double largest = 0;
    for (const auto value : values) {
      largest = std::max(largest, std::abs(static_cast<double>(value)));
    }
    return largest / scale;
  });
}

Deviation deviation_from(const Array& floats, const Array& fixed, double scale, bool is_masked) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (!std::ranges::equal(floats.dims(), fixed.dims())) return {.largest = kInfinity};
  const double limit = is_masked ? kSmallestMasked : kInfinity;
  return with_numbers<float>(floats, [&](const auto& wanted) {
    return with_numbers<int64_t>(fixed, [&](const auto& got) {
      Deviation deviation;
      for (size_t i = 0; i < wanted.size(); ++i) {
        if (std::abs(wanted[i]) < limit) {
          const double difference = static_cast<double>(got[i]) / scale - wanted[i];
          deviation.largest = std::max(deviation.largest, std::abs(difference));
        } else {
          ++deviation.skipped;
        }
      }
      return deviation;
    });
  });
}

uint64_t count_unequal(const Array& a, const Array& b) {
  if (!std::ranges::equal(a.dims(), b.dims())) {
    return std::max({a.element_count(), b.element_count(), uint64_t{1}});
  }
  const std::vector<int64_t> first = to_int64s(*a.to_tensor());
  const std::vector<int64_t> second = to_int64s(*b.to_tensor());
  uint64_t count = 0;
  for (size_t i = 0; i < first.size(); ++i) count += first[i] != second[i] ? 1 : 0;
  return count;
}

}  // namespace onnxkit::fixed
