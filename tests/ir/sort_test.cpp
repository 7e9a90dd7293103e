#include "onnxkit/ir/sort.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "onnxkit/format/text.h"
#include "onnxkit/support/error.h"
#include "testing/errors.h"

namespace onnxkit {
namespace {

void expect_sorted(std::string_view before, std::string_view after) {
  const Ref<Graph> graph = parse_graph(before);
  EXPECT_TRUE(sort_topologically(*graph));
  EXPECT_EQ(to_text(*graph), to_text(*parse_graph(after)));
  EXPECT_FALSE(sort_topologically(*graph));
}

TEST(Sort, MovesAProducerUpToItsFirstReader) {
  expect_sorted("g (x) => () { a = F(x)  b = F(e)  c = F(x)  d = F(nowhere)  e = F(d)  f = F(x) }",
                "g (x) => () { a = F(x)  d = F(nowhere)  e = F(d)  b = F(e)  c = F(x)  f = F(x) }");
}

TEST(Sort, CountsWhatSubgraphsRead) {
  expect_sorted(
      "g (x) => () { a = If() <b = t () => () { p = If() <b = u () => () { r = F(q)  q = F(c) }> "
      "}>  c = F(x) }",
      "g (x) => () { c = F(x)  a = If() <b = t () => () { p = If() <b = u () => () { q = F(c)  r = "
      "F(q) }> }> }");
}

TEST(Sort, LeavesTheEnclosingGraphOfASubgraphAlone) {
  const Ref<Graph> graph =
      parse_graph("g (x) => () { a = If() <b = t () => () { p = F(c) }>  c = F(x) }");
  EXPECT_FALSE(sort_topologically(graph->first_node()->attrs()[0]->as_graph()));
}

TEST(Sort, NamesANodeOnTheCycleAndChangesNothing) {
  for (const char* text :
       {"g (x) => () { z = F(a)  a = On(b, s)  b = On(a)  s = F(x) }",
        "g (x) => () { z = F(s)  a = On() <b = t () => () { p = On(a, s) }>  s = F(x) }"}) {
    const Ref<Graph> graph = parse_graph(text);
    EXPECT_THAT(test::message_of<ArgumentError>([&] { sort_topologically(*graph); }),
                testing::HasSubstr("has a cycle: On node"));
    EXPECT_EQ(to_text(*graph), to_text(*parse_graph(text)));
  }
}

TEST(Sort, RestoresALongShuffledChain) {
  const Ref<Graph> graph = Graph::create();
  std::vector<Node*> nodes;
  Value* last = &graph->add_input("x");
  for (int i = 0; i < 100'000; ++i)
    last = nodes.emplace_back(&graph->add_node("Neg", {last}))->output();
  std::vector<Node*> shuffled = nodes;
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(1));
  for (Node* node : shuffled) graph->append(*node);

  // A small graph in the same group takes the other kind of table.
  const Ref<Graph> small = Graph::create();
  Node& first = small->add_node("Neg", {last});
  small->insert_before(first, small->add_node("Neg", {first.output()}));
  EXPECT_TRUE(sort_topologically(*small));
  EXPECT_EQ(small->first_node(), &first);

  EXPECT_TRUE(sort_topologically(*graph));
  shuffled.clear();
  for (Node& node : *graph) shuffled.push_back(&node);
  EXPECT_TRUE(shuffled == nodes);
}

}  // namespace
}  // namespace onnxkit
