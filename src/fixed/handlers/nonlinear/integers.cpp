#include "fixed/handlers/nonlinear/integers.h"

#include <algorithm>
#include <vector>

namespace onnxkit::fixed {
namespace {

// From a guess within a factor of 1.5, four steps give 36 bits, and a root has at most 32.
constexpr int kNewtonSteps = 4;

// How the root is taken of the numbers from 4^j to 4^(j + 1), for each j.
struct RootPlan {
  // x is divided by the square of this, so that its product with the scale fits.
  std::vector<int64_t> factors;
  std::vector<int64_t> squares;
  std::vector<int64_t> guesses;
  // For the x that was planned for: that product, its root, and the root times the factor.
  Range product = Range::of(1);
  Range root = Range::of(1);
  Range result = {Range::kNoBound, 1};
};

RootPlan plan_root(const Builder& builder, const Range& x, int64_t scale) {
  RootPlan plan;
  const Wide largest = largest_value(builder);
  const int count = power_count(builder, 2);
  for (int j = 0; j < count; ++j) {
    const Wide first = Wide{1} << (2 * j);
    const Wide last = std::min(4 * first - 1, largest);
    Wide factor = 1;
    while (last / (factor * factor) * scale > largest && factor * factor < first) factor *= 2;
    const auto root_of = [&](Wide n) { return whole_root(n / (factor * factor) * scale); };
    plan.factors.push_back(static_cast<int64_t>(factor));
    plan.squares.push_back(static_cast<int64_t>(factor * factor));
    plan.guesses.push_back(static_cast<int64_t>(root_of(2 * first)));
    if (x.upper < first || x.lower > last) continue;
    const Range root{root_of(std::max(first, x.lower)), root_of(std::min(last, x.upper)) + 1};
    plan.product.upper =
        std::max(plan.product.upper, std::min(last, x.upper) / (factor * factor) * scale);
    plan.root = hull(plan.root, root);
    plan.result = {std::min(plan.result.lower, root.lower * factor),
                   std::max(plan.result.upper, root.upper * factor)};
  }
  // Nothing is claimed for a number that is too wide itself.
  if (x.upper > largest) plan.product.upper = plan.root.upper = plan.result.upper = Range::kNoBound;
  if (x.lower > largest) plan.result.lower = 1;
  return plan;
}

Term positive_root(Builder& builder, const Term& x, int64_t scale) {
  const RootPlan plan = plan_root(builder, x.range(), scale);
  const Term j = floor_log(builder, x, 2);
  const bool shrinks = plan.factors.back() > 1;
  Term n = shrinks ? builder.truncated_div(x, look_up(builder, plan.squares, j)) : x;
  // The factor of each j was chosen so that this holds.
  n = builder.assume(builder.mul(n, scale), plan.product);

  Term root = look_up(builder, plan.guesses, j);
  for (int step = 1; step <= kNewtonSteps; ++step) {
    // The guess is at least half of the root, and no step falls below the root's whole part.
    const Term quotient = builder.assume(builder.truncated_div(n, root), Range{0, 2} * plan.root);
    const Term sum = builder.add(builder.add(root, quotient), step == kNewtonSteps ? 1 : 0);
    root = builder.assume(builder.truncated_div(sum, 2), {1, Range::kNoBound});
  }
  // It has converged, to the whole part of the root or one more.
  root = builder.assume(root, plan.root);
  if (shrinks) root = builder.mul(root, look_up(builder, plan.factors, j));
  return builder.assume(root, plan.result);
}

}  // namespace

Wide whole_root(Wide number) noexcept {
  Wide root = 0;
  for (Wide bit = Wide{1} << 62; bit > 0; bit >>= 1) {
    if ((root + bit) * (root + bit) <= number) root += bit;
  }
  return root;
}

Term look_up(Builder& builder, Span<int64_t> table, const Term& index) {
  const Range reach = clamp(index.range(), {0, static_cast<Wide>(table.size()) - 1});
  const auto [least, most] = std::ranges::minmax(table.subspan(
      static_cast<size_t>(reach.lower), static_cast<size_t>(reach.upper - reach.lower + 1)));
  return builder.as_data(builder.emit("Gather", {builder.list(table), index}, {}, {least, most}));
}

Term nearest_quotient(Builder& builder, const Term& x, const Term& divisor) {
  const Term quotient =
      builder.truncated_div(builder.add(x, builder.truncated_div(divisor, 2)), divisor);
  // Intervals would take the half of the largest divisor over the smallest one.
  return builder.assume(quotient, floor_div(x.range(), divisor.range()) + Range{0, 1});
}

int power_count(const Builder& builder, int bits) noexcept {
  return (magnitude_bits(builder) - 1) / bits + 1;
}

Term floor_log(Builder& builder, const Term& x, int bits) {
  const int count = power_count(builder, bits);
  std::vector<int64_t> powers;
  powers.reserve(static_cast<size_t>(count));
  for (int j = 0; j < count; ++j) powers.push_back(two_to(bits * j));
  const Term table = builder.list(powers);

  Term j = 0;
  for (int open = count; open > 1; open -= open / 2) {
    const Term next = builder.add(j, open / 2);
    const Term power = builder.emit("Gather", {table, next}, {}, table.range());
    // j only picks entries, so the powers that it tries do not count as the layer's data.
    j = builder.as_index(builder.where(builder.less(x, power), j, next));
  }
  const auto exact = [&](Wide number) {
    return std::max<Wide>(std::ranges::upper_bound(powers, number) - powers.begin() - 1, 0);
  };
  // The result rises with x.
  return builder.assume(j, {exact(x.range().lower), exact(x.range().upper)});
}

Term square_root(Builder& builder, const Term& x, int64_t scale) {
  const Term is_zero = builder.less(x, 1);
  // Each branch is taken only on its side of 1, here and in the result.
  const Term positive =
      builder.assume(builder.where(is_zero, 1, x), clamp(x.range(), {1, Range::kNoBound}));
  const Term root = positive_root(builder, positive, scale);
  const Term result = builder.where(is_zero, 0, root);
  return x.range().lower >= 1 ? builder.assume(result, root.range()) : result;
}

}  // namespace onnxkit::fixed
