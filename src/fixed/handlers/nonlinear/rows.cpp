#include "fixed/handlers/nonlinear/rows.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace onnxkit::fixed {
namespace {

// ArgMax fails on an empty axis, so this appends the sum of the first element along it. That is a
// copy of the element, or 0.
Term with_one_more(Builder& builder, const Term& x, Dims shape, size_t axis) {
  const auto along = static_cast<int64_t>(axis);
  const Term first =
      builder.move("Slice", {x, builder.list({0}), builder.list({1}), builder.list({along})});
  shape[axis] = minimum(Expr::symbol("?"), 1);  // 0 or 1, whatever the axis is called.
  const Term extra = builder.sum_along(first, shape, axis);
  return builder.emit("Concat", {x, extra}, {Attr::of_int("axis", along)},
                      hull(x.range(), Range::of(0)));
}

// The limits have to reach the sum itself, before it is moved back from where it was taken.
Term limited_sum(Builder& builder, const Term& x, Dims shape, size_t axis, const Range& limits) {
  if (axis + 2 >= shape.size()) return builder.assume(builder.sum_along(x, shape, axis), limits);
  const size_t last = shape.size() - 1;
  std::vector<int64_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order[last]);
  std::swap(shape[axis], shape[last]);
  const Ref<Attr> perm = Attr::of_ints("perm", order);
  const Term sum = builder.sum_along(builder.move("Transpose", {x}, {perm}), shape, last);
  return builder.move("Transpose", {builder.assume(sum, limits)}, {perm});
}

}  // namespace

// The last axis goes first: it is the cheapest to reduce.
Rows::Rows(Builder& builder, Dims shape, std::vector<size_t> axes)
    : builder_(builder), shape_(std::move(shape)), axes_(std::move(axes)) {
  std::ranges::sort(axes_, std::greater());
}

Rows Rows::from_axis(Builder& builder, const Dims& shape, size_t first) {
  std::vector<size_t> axes(shape.size() - first);
  std::iota(axes.begin(), axes.end(), first);
  return {builder, shape, std::move(axes)};
}

std::optional<int64_t> Rows::static_length() const {
  Expr length = 1;
  for (const size_t axis : axes_) length = length * shape_[axis];
  return length.number();
}

Term Rows::length(const Term& x) const {
  return builder_.maximum(builder_.count(x, shape_, axes_), 1);
}

Term Rows::sum(const Term& x, const Range& limits) const {
  Term result = x;
  for (const size_t axis : axes_) result = limited_sum(builder_, result, shape_, axis, limits);
  return result;
}

Term Rows::max(const Term& x) const {
  Term result = x;
  for (const size_t axis : axes_) {
    if (shape_[axis].bounds().lower < 1) result = with_one_more(builder_, result, shape_, axis);
    result = builder_.max_along(result, axis);
  }
  return result;
}

}  // namespace onnxkit::fixed
