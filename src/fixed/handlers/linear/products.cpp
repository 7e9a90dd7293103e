#include "fixed/handlers/linear/products.h"

#include <array>
#include <optional>

namespace onnxkit::fixed::linear {
namespace {

/// As dot_range() takes it: kept, summed, kept, summed. Nothing if the axes alternate more often.
std::optional<std::array<int64_t, 4>> dot_layout(const Factor& factor) {
  std::array<int64_t, 4> layout{1, 1, 1, 1};
  size_t run = 0;
  for (size_t axis = 0; axis < factor.shape.size(); ++axis) {
    if (factor.is_summed[axis] != (run % 2 == 1)) ++run;
    const auto size = factor.shape[axis].number();
    if (run == layout.size() || !size) return std::nullopt;
    layout[run] *= *size;
  }
  return layout;
}

}  // namespace

Range sum_range(const Layer& layer, const Range& x, const Factor& weights) {
  // With an unbounded input, reading the weights would gain nothing.
  const Tensor* constant = weights.term.constant();
  if (constant && constant->dtype() == DataType::kInt64 && x.is_bounded()) {
    if (const auto layout = dot_layout(weights)) return dot_range(x, *constant, *layout);
  }
  Range count{0, 1};
  for (size_t axis = 0; axis < weights.shape.size(); ++axis) {
    if (weights.is_summed[axis]) count = count * layer.size_range(weights.shape[axis]);
  }
  return count * (x * weights.term.range());
}

Range sum_range(const Layer& layer, const Factor& a, const Factor& b) {
  // Each side gives a bound, and one may know the length of the sum where the other does not.
  return clamp(sum_range(layer, a.term.range(), b), sum_range(layer, b.term.range(), a));
}

Term matrix_product(Layer& layer, const Term& a, const Term& b, const Range& range) {
  return layer.emit("MatMul", {a, b}, {}, range, a.dtype());
}

void set_matrix_product(Layer& layer, const Term& product) {
  if (layer.is_real(0)) {
    layer.set_product(product);
  } else {
    layer.set_output(product);
  }
}

}  // namespace onnxkit::fixed::linear
