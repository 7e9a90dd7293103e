// Operators that keep the elements in their order and change only the shape.

#include <algorithm>

#include "onnxkit/support/limits.h"
#include "ops/arguments.h"
#include "ops/shape_rules.h"
#include "ops/shapes/tracked_values.h"
#include "ops/size_knowledge.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

void reshape_to(ShapeContext& context, Dims dims) {
  Fact& result = context.output();
  result.shape = std::move(dims);
  result.values = context.input(0).values;
  result.denominator = context.input(0).denominator;
}

// The sizes that the two lists do not share. Leaving out the others saves multiplying symbols.
std::pair<Dims, Dims> unshared_sizes(const Dims& a, Dims b) {
  Dims only_a;
  for (const Expr& size : a) {
    const auto twin = size.is_number() ? b.end() : std::ranges::find(b, size);
    if (twin == b.end()) {
      only_a.push_back(size);
    } else {
      b.erase(twin);
    }
  }
  return {std::move(only_a), std::move(b)};
}

// A 0 in the target copies the input's size, and so does a computed size that turns out to be 0.
class ReshapeSolver {
 public:
  ReshapeSolver(ShapeContext& context, Dims target)
      : context_(context),
        input_(context.shape(0)),
        dims_(std::move(target)),
        copies_zeros_(context.int_attr("allowzero", 0) == 0) {}

  Dims solve() {
    read_target();
    for (size_t axis = 0; copies_zeros_ && axis < dims_.size(); ++axis) {
      if (axis != free_axis_ && !dims_[axis].is_unknown()) settle_zero(axis);
    }
    if (input_ && free_axis_) {
      solve_free_axis();
    } else if (input_) {
      compare_counts();
    }
    return std::move(dims_);
  }

 private:
  bool is_positive(const Expr& size) const { return context_.proves_at_least(size, 1); }

  void read_target() {
    for (size_t axis = 0; axis < dims_.size(); ++axis) {
      Expr& size = dims_[axis];
      if (size == -1) {
        if (free_axis_) throw ShapeError("its target has more than one -1");
        free_axis_ = axis;
        size = Expr();
      } else if (size.is_unknown()) {
        context_.explain("its target cannot be known before it runs");
      } else if (!context_.proves_at_least(size, 0)) {
        const bool has_free_axis = free_axis_ || std::ranges::count(dims_, Expr(-1)) > 0;
        context_.require_at_least(size, has_free_axis ? 0 : -1, "a size in its target");
        if (!context_.sizes().assume_at_least(size, 0)) size = Expr();
      }
    }
  }

  void settle_zero(size_t axis) {
    Expr& size = dims_[axis];
    if (input_ && axis >= input_->size()) {
      context_.require_at_least(size, 1, "a size in its target that has no axis to copy");
      return;
    }
    const Expr copied = input_ ? (*input_)[axis] : Expr();
    if (size == 0) size = copied;
    if (size == copied || size.is_unknown() || is_positive(size) || exact_div(copied, size)) return;
    if (input_ && !free_axis_ && exact_div(product(*input_), size) && others_are_positive(axis)) {
      return;  // With 0 here the input is empty, so the output can only be if it copies a 0.
    }
    if (!context_.sizes().assume_at_least(size, 1)) size = size + copied * (1 - minimum(size, 1));
  }

  bool others_are_positive(size_t axis) const {
    return std::ranges::all_of(
        dims_, [&](const Expr& size) { return &size == &dims_[axis] || is_positive(size); });
  }

  void solve_free_axis() {
    Dims others = dims_;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(*free_axis_));
    if (copies_zeros_) {
      for (const Expr& size : others) context_.require_at_least(size, 1, "a size beside a -1");
    } else if (std::ranges::count(others, Expr(0)) > 0) {
      return;  // ONNX forbids it, and ONNX Runtime has a meaning of its own.
    }
    // With allowzero, ONNX Runtime divides the sizes that are not 0, so only shared ones may be.
    const auto [total, divisors] = unshared_sizes(*input_, std::move(others));
    const auto assume_filled = [&](const Expr& size) {
      return context_.sizes().assume_at_least(size, 1);
    };
    if (!std::ranges::all_of(divisors, assume_filled)) return;
    const Expr size =
        context_.require_divisible(product(total), product(divisors), "its element count");
    const auto is_filled = [&](const Expr& other) {
      return other.is_unknown() || is_positive(other);
    };
    if (copies_zeros_ || std::ranges::all_of(dims_, is_filled) || assume_filled(size)) {
      dims_[*free_axis_] = size;
    }
  }

  void compare_counts() {
    const auto [left, right] = unshared_sizes(*input_, dims_);
    const auto unknown = std::ranges::find_if(dims_, &Expr::is_unknown);
    if (unknown != dims_.end()) {
      // Whether it stands for itself, for a 0 or for a -1, the count settles a lone unknown.
      const auto axis = static_cast<size_t>(unknown - dims_.begin());
      if (!others_are_positive(axis)) return;
      *unknown = 1;
      *unknown = context_.require_divisible(product(*input_), product(dims_), "its element count");
    } else if (product(left) != product(right)) {
      const bool can_cancel = std::ranges::all_of(*input_, [&](const Expr& size) {
        return is_positive(size) ||
               std::ranges::count(left, size) == std::ranges::count(*input_, size);
      });
      context_.require_equal(product(can_cancel ? left : *input_),
                             product(can_cancel ? right : dims_),
                             "the element counts of its input and its target");
    }
  }

  ShapeContext& context_;
  const Dims* input_;
  Dims dims_;
  bool copies_zeros_;
  std::optional<size_t> free_axis_;
};

void reshape_rule(ShapeContext& context) {
  if (std::optional<Dims> target = reshape_target(context)) {
    reshape_to(context, ReshapeSolver(context, std::move(*target)).solve());
  } else {
    context.explain("the length of its target is not known");
  }
}

void flatten_rule(ShapeContext& context) {
  const Dims* dims = context.shape(0);
  const int64_t listed = context.int_attr("axis");
  if (!dims) {
    context.output().shape = Dims{listed == 0 ? 1 : Expr(), Expr()};
    return;
  }
  const size_t rank = dims->size();
  const size_t axis = listed == static_cast<int64_t>(rank) ? rank : normalize_axis(listed, rank);
  const std::span<const Expr> all = *dims;
  reshape_to(context, {product(all.first(axis)), product(all.subspan(axis))});
}

constexpr const char* kUnknownAxes = "its axes cannot be known before it runs";

void squeeze_rule(ShapeContext& context) {
  const Dims* dims = context.shape(0);
  if (!dims) return;
  const auto axes = axes_of(context);
  if (!axes) {
    context.explain(kUnknownAxes);  // They may repeat, so even the rank is open.
    return;
  }
  std::vector<bool> is_dropped(dims->size());
  for (const int64_t axis : *axes) {
    const size_t index = normalize_axis(axis, dims->size());
    context.require_equal((*dims)[index], 1, "a size that is squeezed and 1");
    is_dropped[index] = true;
  }
  // For an empty list, ONNX Runtime drops every 1 and ONNX drops none.
  const bool has_empty_list = context.has_input(1) || context.attr("axes");
  Dims kept;
  for (size_t axis = 0; axis < dims->size(); ++axis) {
    const Expr size = context.simplify((*dims)[axis]);
    if (axes->empty() && !context.sizes().constraints().proves_different(size, 1)) {
      if (size == 1 && !has_empty_list) continue;
      context.explain("it has no axes, so its rank depends on which sizes are 1");
      return;
    }
    if (!is_dropped[axis]) kept.push_back(size);
  }
  reshape_to(context, std::move(kept));
}

void unsqueeze_rule(ShapeContext& context) {
  const Dims* dims = context.shape(0);
  if (!dims) return;
  const auto axes = axes_of(context);
  if (!axes) {
    context.explain(kUnknownAxes);
    if (const auto unknown = context.elements(1)) {
      context.output().shape = Dims(dims->size() + unknown->size(), dims->empty() ? 1 : Expr());
    }
    return;
  }
  if (axes->size() > limits::kMaxInferredRank) return;
  std::vector<size_t> added = normalize_axes(*axes, dims->size() + axes->size());
  std::ranges::sort(added);
  Dims result;
  result.reserve(dims->size() + added.size());
  result.assign(dims->begin(), dims->end());
  for (const size_t axis : added)
    result.insert(result.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  reshape_to(context, std::move(result));
}

}  // namespace

void add_reshape_rules(ShapeRuleTable& table) {
  table.add({"Reshape"}, reshape_rule);
  table.add({"Flatten"}, flatten_rule);
  table.add({"Squeeze"}, squeeze_rule);
  table.add({"Unsqueeze"}, unsqueeze_rule);
}

}  // namespace onnxkit
