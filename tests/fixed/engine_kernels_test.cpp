// The arithmetic of the engine against plain loops in 128 bits.

#include <algorithm>
#include <numeric>

#include "fixed/engine_testing.h"
#include "onnxkit/fixed/range.h"
#include "support/strings.h"
#include "testing/recipes.h"

namespace onnxkit::fixed::engine_testing {
namespace {

using Wides = std::vector<Wide>;

// Where each element of an array of shape `to` is in one of shape `from` that is broadcast to it.
int64_t broadcast_position(int64_t index, const Ints& to, const Ints& from) {
  int64_t position = 0;
  int64_t stride = 1;
  for (size_t back = 1; back <= from.size(); ++back) {
    const int64_t size = from[from.size() - back];
    position += index % to[to.size() - back] % size * stride;
    index /= to[to.size() - back];
    stride *= size;
  }
  return position;
}

class EngineKernels : public recipe_testing::RecipeTest {
 protected:
  EngineKernels() { random.seed(7); }

  // Of that many bits with the sign, and often at an end of that range.
  int64_t number(int64_t bits) {
    const int64_t most = INT64_MAX >> (64 - bits);
    const int64_t kind = between(0, 7);
    if (kind < 2) return kind == 0 ? most : ~most;
    return static_cast<int64_t>(random()) >> (64 - bits);
  }

  Array numbers(const Ints& dims, int64_t bits) {
    const Array array = Array::allocate(DataType::kInt64, dims);
    for (int64_t& value : array.values<int64_t>()) value = number(bits);
    return array;
  }

  Engine engine_of(const std::string& nodes) {
    const auto model = model_of("g (int64[] a, int64[] b) => (y) {" + nodes + "}");
    return Engine(*model, {static_cast<size_t>(between(1, 4))});
  }

  // It gives exactly `expected` if that fits, and else reports an overflow.
  void expect_exact(const std::string& nodes, const Array& a, const Array& b, const Ints& dims,
                    const Wides& expected) {
    SCOPED_TRACE(nodes + " " + describe(a) + " " + describe(b));
    const Engine engine = engine_of(nodes);
    const Feeds feeds{{"a", a}, {"b", b}};
    if (std::ranges::any_of(expected, [](Wide x) { return x != static_cast<int64_t>(x); })) {
      ++overflows;
      ASSERT_THROW(engine.run(feeds), OverflowError);
      return;
    }
    ++successes;
    const Array result = first_output(engine, feeds);
    ASSERT_EQ(dims_of(result), dims);
    ASSERT_TRUE(std::ranges::equal(result.values<int64_t>(), expected));
  }

  void expect_elementwise(const std::string& nodes, Wide (*formula)(Wide, Wide), const Array& a,
                          const Array& b, const Ints& dims) {
    const Ints left = values_of(a);
    const Ints right = values_of(b);
    const Ints left_dims = dims_of(a);
    const Ints right_dims = dims_of(b);
    Wides expected(element_count(dims));
    for (int64_t i = 0; i < std::ssize(expected); ++i) {
      expected[i] = formula(left[broadcast_position(i, dims, left_dims)],
                            right[broadcast_position(i, dims, right_dims)]);
    }
    expect_exact(nodes, a, b, dims, expected);
  }

  // Both have three axes. The sums must fit in 128 bits.
  void expect_product(const Array& a, const Array& b) {
    const int64_t rows = a.dims()[1];
    const int64_t depth = a.dims()[2];
    const int64_t columns = b.dims()[2];
    const Ints dims{std::max(a.dims()[0], b.dims()[0]), rows, columns};
    Wides expected;
    for (int64_t item = 0; item < dims[0]; ++item) {
      const int64_t* left = a.values<int64_t>().data() + (item % a.dims()[0] * rows * depth);
      const int64_t* right = b.values<int64_t>().data() + (item % b.dims()[0] * depth * columns);
      for (int64_t i = 0; i < rows * columns; ++i) {
        Wide sum = 0;
        for (int64_t k = 0; k < depth; ++k) {
          sum += Wide{left[(i / columns * depth) + k]} * right[(k * columns) + (i % columns)];
        }
        expected.push_back(sum);
      }
    }
    // Max lays the transpose out, so that transposing again gives a strided operand.
    const auto operand = [&](const std::string& name) {
      if (between(0, 2) > 0) return strformat("{0}3 = Identity({0}) ", name);
      return strformat(
          "{0}1 = Transpose <perm = [0, 2, 1]> ({0}) {0}2 = Max({0}1) "
          "{0}3 = Transpose <perm = [0, 2, 1]> ({0}2) ",
          name);
    };
    const std::string left = operand("a");
    expect_exact(left + operand("b") + "y = MatMul(a3, b3)", a, b, dims, expected);
  }

  Ints thinned(Ints dims) {
    for (int64_t& size : dims) size = between(0, 2) == 0 ? 1 : size;
    dims.erase(dims.begin(), dims.begin() + between(0, std::ssize(dims)));
    return dims;
  }
  int successes = 0;
  int overflows = 0;
};

struct Formula {
  const char* nodes;
  Wide (*compute)(Wide, Wide);
};

constexpr auto kDivisions = std::to_array<Formula>({
    {"y = Div(a, b)", [](Wide a, Wide b) { return a / b; }},
    {"y = Mod(a, b)", [](Wide a, Wide b) { return ((a % b) + b) % b; }},
    {"y = Mod <fmod = 1> (a, b)", [](Wide a, Wide b) { return a % b; }},
});

constexpr auto kFormulas = std::to_array<Formula>({
    {"y = Add(a, b)", [](Wide a, Wide b) { return a + b; }},
    {"y = Sub(a, b)", [](Wide a, Wide b) { return a - b; }},
    {"y = Mul(a, b)", [](Wide a, Wide b) { return a * b; }},
    {"c = Less(a, b) y = Where(c, b, a)", [](Wide a, Wide b) { return std::max(a, b); }},
    {"c = GreaterOrEqual(a, b) y = Cast <to = 7> (c)",
     [](Wide a, Wide b) -> Wide { return a >= b; }},
    {"c = LessOrEqual(a, b) d = Equal(a, b) e = Xor(c, d) f = Not(e) y = Cast <to = 7> (f)",
     [](Wide a, Wide b) -> Wide { return a >= b; }},
    {"c = Greater(a, b) d = Equal(a, b) e = Or(c, d) f = And(e, d) y = Cast <to = 7> (f)",
     [](Wide a, Wide b) -> Wide { return a == b; }},
});

TEST_P(EngineKernels, ComputeElementwiseWithBroadcasting) {
  constexpr auto kWidths = std::to_array<int64_t>({1, 2, 20, 31, 32, 33, 54, 62, 63, 64});
  const auto width = [&] { return kWidths[between(0, kWidths.size() - 1)]; };
  for (int round = 0; round < 120; ++round) {
    const int64_t longest = round % 20 == 0 ? 3000 : 9;
    const Ints dims{between(1, 4), between(round % 7 > 0, 6), between(1, longest)};
    Array a = numbers(dims, width());
    Array b = numbers(thinned(dims), width());
    if (between(0, 1) == 0) std::swap(a, b);
    for (const auto& [nodes, compute] : kFormulas) expect_elementwise(nodes, compute, a, b, dims);
    expect_elementwise("y = Neg(a)", [](Wide x, Wide) { return -x; }, a, a, dims_of(a));
    expect_elementwise("y = Abs(a)", [](Wide x, Wide) { return x < 0 ? -x : x; }, a, a, dims_of(a));
    std::ranges::replace(b.values<int64_t>(), 0, -1);
    for (const auto& [nodes, compute] : kDivisions) expect_elementwise(nodes, compute, a, b, dims);
  }
  EXPECT_GT(overflows, 30);
}

TEST_P(EngineKernels, DivideByAnyOneNumber) {
  for (int bits = 1; bits <= 63; ++bits) {
    const int64_t most = INT64_MAX >> (63 - bits);
    for (const int64_t divisor : {most, (most / 2) + 1, (most / 2) + 2, between(1, most), -most}) {
      Ints values = values_of(numbers({40}, 64));
      for (const int64_t multiple : {divisor, INT64_MAX / divisor * divisor}) {
        const int64_t size = std::abs(multiple);
        values.insert(values.end(), {size, size - 1, -size, 1 - size, 0});
      }
      for (const auto& [nodes, compute] : kDivisions) {
        expect_elementwise(nodes, compute, ints(values), ints({}, {divisor}), {std::ssize(values)});
      }
    }
  }
}

TEST_P(EngineKernels, MultiplyMatricesOfAnyShapeAndWidth) {
  constexpr auto kSizes = std::to_array<int64_t>({0, 1, 1, 2, 3, 5, 6, 7, 8, 9, 17, 33});
  const auto size = [&] { return kSizes[between(0, kSizes.size() - 1)]; };
  for (int round = 0; round < 400; ++round) {
    const int64_t rows = round % 16 == 0 ? 40 : size();
    const int64_t depth = round % 4 == 0 ? between(30, 600) : size();
    const int64_t columns = round % 16 == 0 || round % 23 == 0 ? between(120, 280) : size();
    const int64_t total = between(40, 68);
    const int64_t bits =
        between(std::max<int64_t>(total - 64, 1), std::min<int64_t>(total - 1, 64));
    const Array a = numbers({between(1, 2), rows, depth}, bits);
    expect_product(a, numbers({between(1, 2), depth, columns}, total - bits));
  }
  EXPECT_GT(overflows, 10);
  EXPECT_GT(successes, 200);
}

// All the terms have one sign and nearly the largest magnitude, and their low bits vary.
TEST_P(EngineKernels, MultiplyMatricesAtTheEdgeOfEachPath) {
  const auto extreme = [&](const Ints& dims, int64_t digits, bool is_negative) {
    const Array array = Array::allocate(DataType::kInt64, dims);
    for (int64_t& value : array.values<int64_t>()) {
      value = (INT64_MAX >> (63 - digits)) - between(0, digits > 0 ? 1 : 0);
      if (is_negative) value = ~value;
    }
    return array;
  };
  for (const int64_t depth : {1, 2, 31, 32, 33, 256, 257}) {
    for (int64_t total = 44; total <= 63; ++total) {
      for (const int64_t digits : {int64_t{0}, int64_t{1}, total / 2, total - 1}) {
        const Array a = extreme({1, 3, depth}, digits, digits == 0 || between(0, 1) == 0);
        expect_product(a, extreme({1, depth, 3}, total - digits, between(0, 1) == 0));
      }
    }
  }
  EXPECT_GT(overflows, 30);
}

// Here the widths allow an overflow, and the sums of the magnitudes may rule it out.
TEST_P(EngineKernels, MultiplyMatricesWithFewLargeElements) {
  for (int round = 0; round < 300; ++round) {
    const int64_t depth = between(3, 700);
    const int64_t bits = between(2, 62);
    const bool is_left = between(0, 1) == 0;
    const Array few = numbers(is_left ? Ints{1, 3, depth} : Ints{1, depth, 3}, (bits + 3) / 4);
    for (int i = 0; i < 5; ++i) few.values<int64_t>()[between(0, 8)] = number(bits);
    const int64_t other_bits = std::min<int64_t>(between(62, 66) - bits, 64);
    const Array other =
        numbers(is_left ? Ints{1, depth, 4} : Ints{1, 4, depth}, std::max<int64_t>(other_bits, 1));
    expect_product(is_left ? few : other, is_left ? other : few);
  }
  EXPECT_GT(overflows, 10);
  EXPECT_GT(successes, 100);
}

TEST_P(EngineKernels, JudgeOnlyTheWholeSumOfProducts) {
  const Wide laps = Wide{1} << 100;  // Stands for 2^128, which 128 bits would take for 0.
  const Array lowest = ints(Ints(4, INT64_MIN));
  expect_exact("y = MatMul(a, b)", lowest, lowest, {}, {laps});
  const int64_t most = INT64_MAX;
  expect_exact("y = MatMul(a, b)", ints({most, most, most, most, most, most, 5}),
               ints({most, most, most, -most, -most, -most, 1}), {}, {5});
  expect_exact("y = MatMul(a, b)", ints({2, 1, 2}, {1, 2, 3, 4}), ints({5, 6}), {2, 1}, {17, 39});
  expect_exact("y = MatMul(a, b)", ints({5, 6}), ints({2, 2, 1}, {1, 2, 3, 4}), {2, 1}, {17, 39});
}

TEST_P(EngineKernels, SumAlongAnAxis) {
  for (int round = 0; round < 100; ++round) {
    const Ints dims{between(1, round % 10 == 0 ? 900 : 3), between(0, 9), between(1, 9)};
    const Array a = numbers(dims, between(59, 64));
    const int64_t axis = round % 10 == 0 ? 1 : between(0, 2);
    const int64_t exclusive = between(0, 1);
    const int64_t reverse = between(0, 1);
    const int64_t inner =
        std::accumulate(dims.begin() + axis + 1, dims.end(), 1L, std::multiplies());
    const Ints values = values_of(a);
    Wides expected(values.size());
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      const int64_t own = i / inner % dims[axis];
      for (int64_t other = 0; other < dims[axis]; ++other) {
        const int64_t distance = reverse ? other - own : own - other;
        if (distance >= exclusive) expected[i] += values[i + ((other - own) * inner)];
      }
    }
    expect_exact(strformat("y = CumSum <exclusive = {}, reverse = {}> (a, b)", exclusive, reverse),
                 a, ints({}, {axis - 3}), dims, expected);
  }
  EXPECT_GT(overflows, 10);
  EXPECT_GT(successes, 10);
}

INSTANTIATE_TEST_SUITE_P(, EngineKernels, recipe_testing::all_instruction_sets());

}  // namespace
}  // namespace onnxkit::fixed::engine_testing
