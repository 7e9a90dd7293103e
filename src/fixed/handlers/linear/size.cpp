#include "fixed/handlers/linear/size.h"

#include <algorithm>

namespace onnxkit::fixed::linear {
namespace {

/// A longer progression is computed, so that a body does not grow with its input.
constexpr int64_t kLongestListedProgression = 256;

int64_t checked_size(Wide value) {
  if (value != static_cast<int64_t>(value)) throw Unsupported("its sizes do not fit in 64 bits");
  return static_cast<int64_t>(value);
}

}  // namespace

std::optional<int64_t> Size::number() const noexcept {
  if (builder_) return std::nullopt;
  return static_cast<int64_t>(term_.range().lower);
}

Size operator+(const Size& a, const Size& b) {
  Builder* builder = a.builder_ ? a.builder_ : b.builder_;
  if (!builder) return checked_size(Wide{*a.number()} + *b.number());
  return {*builder, builder->add(a.term_, b.term_)};
}

Size operator-(const Size& a, const Size& b) {
  Builder* builder = a.builder_ ? a.builder_ : b.builder_;
  if (!builder) return checked_size(Wide{*a.number()} - *b.number());
  return {*builder, builder->sub(a.term_, b.term_)};
}

Size operator*(const Size& a, const Size& b) {
  Builder* builder = a.builder_ ? a.builder_ : b.builder_;
  if (!builder) return checked_size(Wide{*a.number()} * *b.number());
  return {*builder, builder->mul(a.term_, b.term_)};
}

Size operator/(const Size& a, int64_t divisor) {
  if (divisor == 1) return a;
  if (!a.builder_) return *a.number() / divisor;
  return {*a.builder_, a.builder_->truncated_div(a.term_, divisor)};
}

Size at_least(const Size& a, int64_t lowest) {
  if (!a.builder_) return std::max(*a.number(), lowest);
  return {*a.builder_, a.builder_->maximum(a.term_, lowest)};
}

Size volume(Span<Size> sizes) {
  Size result = 1;
  for (const Size& size : sizes) result = result * size;
  return result;
}

Sizes joined(Sizes first, Span<Size> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Sizes sizes_of(Layer& layer, const Term& x, const Dims& shape) {
  Sizes sizes;
  for (const Expr& size : shape) {
    if (const auto number = size.number()) {
      sizes.emplace_back(*number);
      continue;
    }
    const auto axis = static_cast<int64_t>(sizes.size());
    const Term read =
        layer.emit("Shape", {x}, {Attr::of_int("start", axis), Attr::of_int("end", axis + 1)},
                   layer.size_range(size));
    sizes.emplace_back(layer, layer.as_index(read));
  }
  return sizes;
}

Term size_list(Layer& layer, Span<Size> sizes) {
  std::vector<Term> parts;
  std::vector<int64_t> numbers;
  for (const Size& size : sizes) {
    if (const auto number = size.number()) {
      numbers.push_back(*number);
      continue;
    }
    if (!numbers.empty()) parts.push_back(layer.list(numbers));
    numbers.clear();
    parts.push_back(size.term());
  }
  if (!numbers.empty() || parts.empty()) parts.push_back(layer.list(numbers));
  if (parts.size() == 1) return parts.front();
  return layer.emit("Concat", parts, {Attr::of_int("axis", 0)}, Range{});
}

Term reshaped(Layer& layer, const Term& x, Span<Size> sizes) {
  return layer.move("Reshape", {x, size_list(layer, sizes)}, {Attr::of_int("allowzero", 1)});
}

Term transposed(Layer& layer, const Term& x, const std::vector<int64_t>& permutation) {
  if (std::ranges::is_sorted(permutation)) return x;
  return layer.move("Transpose", {x}, {Attr::of_ints("perm", permutation)});
}

Term zero_padded(Layer& layer, const Term& x, size_t rank, Span<Size> before, Span<Size> after) {
  const Sizes untouched(rank - before.size(), 0);
  const Sizes pads = joined(joined(untouched, before), joined(untouched, after));
  if (std::ranges::all_of(pads, [](const Size& pad) { return pad.is(0); })) return x;
  return layer.emit("Pad", {x, size_list(layer, pads)}, {}, hull(x.range(), Range::of(0)));
}

Term ones(Layer& layer, Span<Size> sizes) {
  return layer.move("Expand", {layer.list({1}), size_list(layer, sizes)});
}

Term progression(Layer& layer, const Size& count, const Size& step, size_t trailing) {
  const auto length = count.number();
  std::vector<int64_t> dims(trailing + 1, 1);
  if (length && *length >= 0 && *length <= kLongestListedProgression && step.number()) {
    dims[0] = *length;
    std::vector<int64_t> values(*length);
    for (int64_t i = 0; i < *length; ++i) values[i] = *(step * i).number();
    return layer.constant(Tensor::from_values<int64_t>(dims, values));
  }
  const Term limit = length ? count.term() : layer.move("Squeeze", {count.term(), layer.list({0})});
  Term steps = layer.emit("Range", {0, limit, 1}, {}, hull(limit.range(), Range::of(0)));
  dims[0] = -1;
  if (trailing > 0) steps = layer.move("Reshape", {steps, layer.list(dims)});
  return layer.mul(steps, step.term());
}

}  // namespace onnxkit::fixed::linear
