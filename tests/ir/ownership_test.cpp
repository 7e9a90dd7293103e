#include <gtest/gtest.h>

#include "onnxkit/format/text.h"
#include "onnxkit/ir/model.h"

namespace onnxkit {
namespace {

constexpr std::string_view kBranching = R"(
  g (bool c, float x) => (float y) {
    h = Relu (x)
    unused = If (c) <then_branch = t () => (float a) <float w = {1}> { a = Add (h, w) },
                     else_branch = e () => (float b) { b = Neg (h) }>
    y = Abs (x)
  })";

TEST(Ownership, ANodeKeepsItsWholeGraphAlive) {
  const Ref<Node> node = parse_graph(kBranching)->first_node();
  EXPECT_EQ(node->graph()->name(), "g");
  const Node& reader = *(*node->output()->uses().begin()).node;
  EXPECT_EQ(reader.graph()->parent(), node->next());
}

TEST(Ownership, AGraphAttributeKeepsTheOuterGraphAlive) {
  const Ref<Attr> attr = parse_graph(kBranching)->first_node()->next()->find_attr("else_branch");
  EXPECT_EQ(attr->as_graph().first_node()->input(0)->graph()->name(), "g");
}

TEST(Ownership, SharingATensorOrAnAttributeDoesNotLinkGraphs) {
  const auto attr = Attr::of_tensor("value", Tensor::from_values<float>({}, {1}));
  const auto kept = Node::create("Constant", {});
  kept->set_attr(attr);
  const int64_t before = live_object_count();
  Node::create("Constant", {})->set_attr(attr);
  EXPECT_EQ(live_object_count(), before);
}

TEST(Ownership, AValueCanPrecedeItsProducer) {
  Ref<Value> value = Value::create("v");
  const auto reader = Node::create("Neg", {value.get()});
  Node::create_with_outputs("Constant", {}, {value.get()});
  value = nullptr;
  EXPECT_TRUE(reader->input(0)->producer()->op().is("Constant"));
}

TEST(Ownership, ANodeMovesBetweenGraphs) {
  const auto target = Graph::create();
  {
    const auto source = parse_graph(kBranching);
    Node& node = *source->last_node();
    source->remove(node);
    target->append(node);
  }
  EXPECT_EQ(target->first_node()->input(0)->name(), "x");
}

TEST(Ownership, EraseFreesTheNodeAndItsSubgraphsAtOnce) {
  const auto graph = parse_graph(kBranching);
  Node& branch = *graph->first_node()->next();
  const std::weak_ptr weights =
      branch.find_attr("then_branch")->as_graph().initializers()[0]->const_value()->storage();
  graph->erase(branch);
  EXPECT_FALSE(graph->first_node()->output()->has_uses());
  EXPECT_TRUE(weights.expired());

  const int64_t before = live_object_count();
  graph->erase(*graph->first_node());
  EXPECT_EQ(live_object_count(), before - 2);
}

TEST(Ownership, EraseOnlyUnlinksWhatIsPinned) {
  const auto graph = parse_graph(kBranching);
  Node& branch = *graph->first_node()->next();
  const Ref<Value> output = branch.output();
  const Ref<Graph> inner = &branch.find_attr("else_branch")->as_graph();
  graph->erase(branch);
  EXPECT_EQ(output->producer()->graph(), nullptr);
  EXPECT_EQ(output->producer()->input(0), nullptr);
  EXPECT_EQ(inner->parent(), nullptr);
  EXPECT_EQ(inner->first_node()->input(0)->name(), "h");
}

TEST(Ownership, ASubgraphThatAnotherNodeHoldsSurvivesErase) {
  const auto graph = parse_graph(kBranching);
  Node& branch = *graph->first_node()->next();
  Node& twin = graph->add_node("If", {branch.input(0)});
  twin.set_attr(branch.find_attr("else_branch"));
  graph->erase(branch);
  const Graph& inner = twin.find_attr("else_branch")->as_graph();
  EXPECT_EQ(inner.parent(), &twin);
  EXPECT_EQ(inner.node_count(), 1);
}

TEST(Ownership, AGraphThatHoldsItselfIsFreed) {
  const int64_t before = live_object_count();
  {
    const auto graph = Graph::create();
    graph->add_node("Loop", {}).set_attr(Attr::of_graph("body", *graph));
  }
  EXPECT_EQ(live_object_count(), before);
}

TEST(Ownership, ALongChainIsTornDownWithoutRecursion) {
  const int64_t before = live_object_count();
  Ref<Value> last = Value::create();
  for (int i = 0; i < 300'000; ++i) last = Node::create("Relu", {last.get()})->output();
  EXPECT_EQ(live_object_count(), before + 600'001);
  last = nullptr;
  EXPECT_EQ(live_object_count(), before);
}

TEST(Ownership, ANodeWithTwoInputsAndItsOutputFitTheBudget) {
  EXPECT_LE(sizeof(Node) + sizeof(Value) + (2 * sizeof(detail::InputSlot)) + (2 * sizeof(void*)),
            400);
}

}  // namespace
}  // namespace onnxkit
