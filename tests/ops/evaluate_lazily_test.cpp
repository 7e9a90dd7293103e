// Recipes against the kernels for tensors in memory, on random bits: NaNs and subnormals included.

#include <algorithm>
#include <cmath>
#include <deque>

#include "onnxkit/format/text.h"
#include "onnxkit/ir/model.h"
#include "onnxkit/tensor/elements.h"
#include "ops/evaluate.h"
#include "testing/recipes.h"

namespace onnxkit::evaluate_lazily_test {

using Sizes = std::vector<int64_t>;
using Tensors = std::vector<Ref<Tensor>>;

constexpr std::array kFloats{DataType::kFloat, DataType::kDouble, DataType::kFloat16,
                             DataType::kBfloat16};

// `node` is such as "Add (a, b)".
Ref<Tensor> result_of(decltype(evaluate)* function, const std::string& node, const Tensors& inputs,
                      DataType dtype, const Sizes& dims) {
  const Ref<Model> model =
      parse_model(R"(<ir_version: 10, opset_import: ["" : 21]> g () => (y) { y = )" + node + " }");
  const auto fact_of = [](DataType type, Span<int64_t> sizes) {
    return Fact::tensor(type, Dims(sizes.begin(), sizes.end()));
  };
  std::deque<Fact> facts;
  std::vector<const Fact*> known;
  for (const Ref<Tensor>& input : inputs) {
    facts.push_back(fact_of(input->dtype(), input->dims()));
    facts.back().constant = input;
    known.push_back(&facts.back());
  }
  const Node& only = *model->graph().outputs()[0]->producer();
  const std::vector<Attr*> attrs(only.attrs().begin(), only.attrs().end());
  const Fact output = fact_of(dtype, dims);
  KernelBudget budget;
  return function(OpCall(only, 21, nullptr, known, attrs), {&output}, budget).front();
}

bool is_in_memory(const Ref<Tensor>& tensor) {
  return dynamic_cast<const MemoryStorage*>(tensor->storage().get()) != nullptr;
}

class Lazily : public recipe_testing::RecipeTest {
 protected:
  Ref<Tensor> stored(DataType dtype, const Sizes& dims, const std::string& bytes) {
    return Tensor::create(dtype, dims, in_file(bytes));
  }
  Ref<Tensor> weights(DataType dtype, const Sizes& dims) {
    return stored(dtype, dims, random_bytes(byte_size(dtype, element_count(dims))));
  }

  // The kernels leave it to the compiler which of two NaNs is passed on.
  Ref<Tensor> weights_without_nan(DataType dtype, const Sizes& dims) {
    std::vector<double> values = to_doubles(*weights(dtype, dims));
    std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, 0.0);
    return stored(dtype, dims,
                  std::string(to_chars(from_doubles(dtype, dims, values)->load().bytes)));
  }

  Ref<Tensor> check(const std::string& node, const Tensors& inputs, DataType dtype,
                    const Sizes& dims) {
    SCOPED_TRACE(node + " of " + describe(*inputs[0]) + " and " + describe(*inputs.back()));
    Ref<Tensor> lazy = result_of(evaluate_lazily, node, inputs, dtype, dims);
    const Buffer expected = result_of(evaluate, node, inputs, dtype, dims)->load();
    expect_bytes(*lazy->storage(), std::string(to_chars(expected.bytes)));
    return lazy;
  }

  void check_recipe(const std::string& node, const Tensors& inputs, DataType dtype,
                    const Sizes& dims) {
    EXPECT_GT(traits_of(*check(node, inputs, dtype, dims)->storage()).steps, 0U) << node;
  }
};

TEST_P(Lazily, ArithmeticBroadcastsAndRoundsAsTheKernelsDo) {
  const Sizes dims{7, 13, 29};
  for (const DataType dtype : kFloats) {
    const Ref<Tensor> full = weights(dtype, dims);
    for (const Sizes& sizes : {Sizes{}, {29}, {13, 1}, {7, 1, 1}, {7, 1, 29}, dims}) {
      const Ref<Tensor> other = weights_without_nan(dtype, sizes);
      for (const std::string op : {"Add", "Sub", "Mul", "Div"}) {
        check_recipe(op + " (a, b)",
                     between(0, 1) == 0 ? Tensors{full, other} : Tensors{other, full}, dtype, dims);
      }
    }
    check_recipe("Neg (a)", {full}, dtype, dims);
  }
}

TEST_P(Lazily, CastsRoundAsTheKernelsDo) {
  // What lies at and just beside the middle between two 16-bit numbers.
  std::vector<double> values;
  for (const DataType dtype : {DataType::kFloat16, DataType::kBfloat16}) {
    for (uint64_t bits = 0; bits < 0x10000; bits += between(1, 23)) {
      const double middle =
          (element_to_double(dtype, bits) + element_to_double(dtype, bits + 1)) / 2;
      values.insert(values.end(), {middle, middle * (1 + 0x1p-40), middle * (1 - 0x1p-40)});
    }
  }
  values.insert(values.end(), {65519.99, 65520, 0x1.FFp127, 1e300, -HUGE_VAL, 0x1p-25, -0.0});
  const Sizes dims{std::ssize(values) + 20'000};
  for (const DataType from : kFloats) {
    const Buffer edges = from_doubles(from, {std::ssize(values)}, values)->load();
    const Ref<Tensor> input = stored(
        from, dims, std::string(to_chars(edges.bytes)) + random_bytes(byte_size(from, 20'000)));
    for (const DataType to : kFloats) {
      if (to == from) continue;
      check_recipe("Cast <to = " + std::to_string(static_cast<int>(to)) + "> (a)", {input}, to,
                   dims);
    }
  }
}

TEST_P(Lazily, ComputesAroundATransposeInPieces) {
  const DataType dtype = DataType::kDouble;
  const Sizes dims{171, 203};
  const Ref<Tensor> turned = check("Transpose (a)", {weights(dtype, {203, 171})}, dtype, dims);
  const Ref<Tensor> less =
      check("Sub (a, b)", {weights_without_nan(dtype, dims), turned}, dtype, dims);
  check_recipe("Cast <to = 10> (a)", {less}, DataType::kFloat16, dims);
  check_recipe("Transpose (a)", {less}, dtype, {203, 171});
}

TEST_P(Lazily, PutsEachResultInItsPlace) {
  const DataType dtype = DataType::kFloat;
  const Ref<Tensor> large = weights(dtype, {50, 60});
  const Ref<Tensor> loaded = Tensor::from_buffer(dtype, {50, 60}, large->load());
  const auto one = [](int64_t value) { return Tensor::from_values<int64_t>({1}, {value}); };
  EXPECT_TRUE(is_in_memory(check("Neg (a)", {weights(dtype, {9})}, dtype, {9})));
  EXPECT_TRUE(is_in_memory(check("Neg (a)", {loaded}, dtype, {50, 60})));
  EXPECT_TRUE(is_in_memory(check("Slice (a, b, c)", {large, one(3), one(5)}, dtype, {2, 60})));
  EXPECT_TRUE(is_in_memory(check("Slice (a, b, c)", {large, one(3), one(3)}, dtype, {0, 60})));
  EXPECT_EQ(check("Reshape (a, b)", {large, one(-1)}, dtype, {3000})->storage(), large->storage());
  EXPECT_FALSE(is_in_memory(check("Abs (a)", {large}, dtype, {50, 60})));

  int calls = 0;
  const Ref<Tensor> foreign = Tensor::lazy(dtype, {50, 60}, [&] { return ++calls, large; });
  const Ref<Tensor> result = check("Transpose (a)", {foreign}, dtype, {60, 50});
  calls = 0;
  result->load();
  EXPECT_EQ(calls, 0);
}

TEST_P(Lazily, FindsErrorsAtOnce) {
  const Ref<Tensor> zeros = stored(DataType::kInt32, {5000}, std::string(20'000, '\0'));
  EXPECT_THROW(result_of(evaluate_lazily, "Div (a, b)", {zeros, zeros}, DataType::kInt32, {5000}),
               CannotEvaluate);
}

INSTANTIATE_TEST_SUITE_P(Recipes, Lazily, recipe_testing::all_instruction_sets());

}  // namespace onnxkit::evaluate_lazily_test
