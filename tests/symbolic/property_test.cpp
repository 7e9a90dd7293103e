// Random expressions, each built beside its plain values at a set of sizes.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

#include "onnxkit/symbolic/expr.h"
#include "symbolic/constraints.h"
#include "symbolic/prover.h"

namespace onnxkit::property_test {
namespace {

using Sizes = std::map<std::string, int64_t, std::less<>>;
using Number = std::optional<int64_t>;

struct Sample {
  Expr expr;
  // Nothing where it divides by 0.
  std::vector<Number> values;
};

int64_t python_floor_div(int64_t a, int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

Number plain_result(int op, int64_t a, int64_t b) {
  if (op >= 5 && b == 0) return std::nullopt;
  switch (op) {
    case 0:
      return a + b;
    case 1:
      return a - b;
    case 2:
      return a * b;
    case 3:
      return std::min(a, b);
    case 4:
      return std::max(a, b);
    case 5:
      return a - b * python_floor_div(a, b);
    default:
      return python_floor_div(a, b);
  }
}

Expr symbolic_result(int op, const Expr& a, const Expr& b) {
  switch (op) {
    case 0:
      return a + b;
    case 1:
      return a - b;
    case 2:
      return a * b;
    case 3:
      return minimum(a, b);
    case 4:
      return maximum(a, b);
    case 5:
      return mod(a, b);
    default:
      return floor_div(a, b);
  }
}

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {
    for (int i = 0; i < 24; ++i) {
      const int most = i < 16 ? 3 : 20;
      points_.push_back({{"a", pick(0, most)}, {"b", pick(0, most)}, {"c", pick(0, most)}});
    }
  }

  const std::vector<Sizes>& points() const { return points_; }
  int pick(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  Sample sample(int depth) {
    if (depth == 0 || pick(0, 5) == 0) return leaf();
    const int op = pick(0, 7);
    const Sample a = sample(depth - 1);
    const Sample b = sample(op >= 5 && pick(0, 2) > 0 ? 0 : depth - 1);
    Sample result{symbolic_result(op, a.expr, b.expr), {}};
    for (size_t i = 0; i < points_.size(); ++i) {
      result.values.push_back(
          a.values[i] && b.values[i] ? plain_result(op, *a.values[i], *b.values[i]) : std::nullopt);
    }
    return result;
  }

 private:
  Sample leaf() {
    if (pick(0, 1) == 0) {
      const int number = pick(-3, 8);
      return {number, std::vector<Number>(points_.size(), number)};
    }
    const std::string name(1, static_cast<char>('a' + pick(0, 2)));
    Sample result{Expr::symbol(name), {}};
    for (const Sizes& point : points_) result.values.emplace_back(point.at(name));
    return result;
  }

  std::mt19937 random_;
  std::vector<Sizes> points_;
};

unsigned seed_count() {
  const char* wanted = std::getenv("ONNXKIT_SEEDS");
  return wanted ? static_cast<unsigned>(std::stoul(wanted)) : 1500;
}

TEST(ExprProperty, TheNormalFormKeepsTheValueAndParsesBack) {
  size_t compared = 0;
  size_t simplified_further = 0;
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    Generator generator(seed);
    const auto [expr, values] = generator.sample(3);
    if (expr.is_unknown()) continue;
    const std::string text = to_string(expr);
    const Expr parsed = Expr::parse(text);
    simplified_further += parsed == expr ? 0 : 1;
    const Bounds bounds = Prover().bounds(expr);
    for (size_t i = 0; i < values.size(); ++i) {
      if (!values[i]) continue;
      ASSERT_EQ(expr.evaluate(generator.points()[i]), values[i]) << seed << ": " << text;
      ASSERT_EQ(parsed.evaluate(generator.points()[i]), values[i]) << seed << ": " << text;
      ASSERT_GE(*values[i], bounds.lower) << seed << ": " << text;
      ASSERT_LE(*values[i], bounds.upper) << seed << ": " << text;
      ++compared;
    }
  }
  EXPECT_GT(compared, 10 * seed_count());
  // The prover has a budget, so a second look can find one more needless operand.
  EXPECT_LE(simplified_further, seed_count() / 2000);
}

TEST(ExprProperty, WhatFollowsFromConstraintsHoldsWhereTheyDo) {
  size_t proofs = 0;
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    Generator generator(seed);
    Constraints constraints;
    std::vector<bool> holds(generator.points().size(), true);
    for (int count = 0; count < 2; ++count) {
      const Sample a = generator.sample(2);
      const Sample b = generator.sample(1);
      const bool is_equation = generator.pick(0, 2) == 0;
      is_equation ? constraints.add_equal(a.expr, b.expr)
                  : constraints.add_at_least(a.expr, b.expr);
      for (size_t i = 0; i < holds.size(); ++i) {
        holds[i] = holds[i] && a.values[i] && b.values[i] &&
                   (is_equation ? a.values[i] == b.values[i] : a.values[i] >= b.values[i]);
      }
    }
    const Sample x = generator.sample(2);
    const Sample y = generator.sample(2);
    const Expr simple = constraints.simplify(x.expr);
    const bool is_at_least = constraints.proves_at_least(x.expr, y.expr);
    const bool is_different = constraints.proves_different(x.expr, y.expr);
    for (size_t i = 0; i < holds.size(); ++i) {
      if (!holds[i] || !x.values[i] || !y.values[i]) continue;
      ASSERT_EQ(simple.evaluate(generator.points()[i]), x.values[i]) << seed;
      ASSERT_TRUE(!is_at_least || x.values[i] >= y.values[i]) << seed;
      ASSERT_TRUE(!is_different || x.values[i] != y.values[i]) << seed;
      proofs += is_at_least ? 1 : 0;
    }
    constraints.truncate(0);
    ASSERT_TRUE(x.expr.is_unknown() || constraints.simplify(x.expr) == x.expr) << seed;
  }
  EXPECT_GT(proofs, seed_count() / 4);
}

}  // namespace
}  // namespace onnxkit::property_test
