#include "onnxkit/analysis/statistics.h"

#include <gtest/gtest.h>

#include <limits>
#include <stdexcept>

#include "onnxkit/support/limits.h"

namespace onnxkit {
namespace {

// A tensor that fails the test if it is read.
Ref<Tensor> unreadable(DataType dtype, Span<int64_t> dims) {
  return Tensor::lazy(dtype, dims, []() -> Ref<Tensor> { throw std::logic_error("was read"); });
}

Ref<Model> empty_model() { return Model::create(Graph::create("main"), 10); }

std::string operators_of(const ModelStatistics& statistics) {
  std::string text;
  for (const auto& [op, count] : statistics.operators) {
    text += to_string(op) + '=' + std::to_string(count) + ' ';
  }
  return text;
}

TEST(Statistics, CountsOperatorsInSubgraphsAndOnceInEachFunction) {
  const auto model = empty_model();
  Graph& graph = model->graph();
  const auto branch = Graph::create("branch");
  branch->add_node("Relu", {});
  graph.add_node({"ai.onnx", "Relu"}, {});
  graph.add_node("If", {}).set_attr(Attr::of_graph("then_branch", *branch));
  graph.add_node({"local", "F"}, {});
  graph.add_node({"local", "F"}, {});
  const auto body = Graph::create();
  body->add_node("Relu", {});
  body->add_node("Abs", {});
  model->functions.push_back(Function::create({"local", "F"}, body));

  const auto statistics = compute_statistics(*model);
  EXPECT_EQ(operators_of(statistics), "Relu=3 local.F=2 Abs=1 If=1 ");
  EXPECT_EQ(statistics.operators[0].op.domain(), "");
  EXPECT_EQ(statistics.node_count, 7U);
  EXPECT_EQ(statistics.subgraph_count, 1U);
  EXPECT_EQ(statistics.function_count, 1U);
}

TEST(Statistics, MeasuresInitializersAndAttributesWithoutReadingThem) {
  const auto model = empty_model();
  Graph& graph = model->graph();
  graph.add_initializer("packed", unreadable(DataType::kInt4, {5}));
  graph.add_initializer("first", unreadable(DataType::kFloat, {2, 3}));
  graph.add_initializer("second", unreadable(DataType::kFloat, {6}));
  Node& constant = graph.add_node("Constant", {});
  constant.output()->set_name("big");
  constant.set_attr(Attr::of_tensor("value", unreadable(DataType::kInt64, {10})));

  const auto statistics = compute_statistics(*model, 2);
  EXPECT_EQ(statistics.initializer_count, 3U);
  EXPECT_EQ(statistics.parameters.tensors, 4U);
  EXPECT_EQ(statistics.parameters.elements, 27U);
  EXPECT_EQ(statistics.parameters.bytes, 3U + 24 + 24 + 80);
  EXPECT_EQ(statistics.parameters.external_bytes, 0U);
  ASSERT_EQ(statistics.parameters_by_type.size(), 3U);
  EXPECT_EQ(statistics.parameters_by_type[1].dtype, DataType::kFloat);
  EXPECT_EQ(statistics.parameters_by_type[1].totals.bytes, 48U);
  ASSERT_EQ(statistics.largest_tensors.size(), 2U);
  EXPECT_EQ(statistics.largest_tensors[0].name, "big");
  EXPECT_EQ(statistics.largest_tensors[1].name, "first");
  EXPECT_EQ(statistics.largest_tensors[1].dims, (std::vector<int64_t>{2, 3}));
}

TEST(Statistics, CountsWhatSparseTensorsAndStringsStore) {
  const auto model = empty_model();
  model->graph().add_initializer(
      "sparse", Tensor::from_sparse({1000, 1000}, {Tensor::from_values<float>({2}, {1, 2}),
                                                   Tensor::from_values<int64_t>({2}, {7, 9})}));
  model->graph().add_initializer("words", Tensor::from_strings({2}, {"ab", "cde"}));

  const auto statistics = compute_statistics(*model);
  EXPECT_EQ(statistics.parameters.elements, 4U);
  EXPECT_EQ(statistics.parameters.bytes, 8U + 16 + 5);
}

TEST(Statistics, SumsDoNotWrapAround) {
  const auto model = empty_model();
  for (int i = 0; i < 300; ++i) {
    model->graph().add_initializer(std::to_string(i),
                                   unreadable(DataType::kUint8, {limits::kMaxTensorElements}));
  }
  const auto statistics = compute_statistics(*model, 0);
  EXPECT_EQ(statistics.parameters.bytes, std::numeric_limits<uint64_t>::max());
  EXPECT_TRUE(statistics.largest_tensors.empty());
}

}  // namespace
}  // namespace onnxkit
