#include <gmock/gmock.h>

#include <map>
#include <random>

#include "onnxkit/format/binary.h"
#include "onnxkit/format/text.h"
#include "onnxkit/ir/clone.h"
#include "onnxkit/ir/edit.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/ir/unique_names.h"
#include "onnxkit/support/error.h"
#include "testing/errors.h"

namespace onnxkit {
namespace {

using test::message_of;
using testing::ElementsAre;
using testing::HasSubstr;

Ref<Node> named(std::string_view name) {
  auto node = Node::create("Op", {}, 0);
  node->set_name(name);
  return node;
}

Ref<Graph> lettered(std::string_view letters) {
  auto graph = Graph::create();
  for (size_t i = 0; i < letters.size(); ++i) graph->append(*named(letters.substr(i, 1)));
  return graph;
}

// The names that a loop visits when `edit` runs at node "b".
std::string visits(const std::function<void(Graph&, Node&)>& edit) {
  const auto graph = lettered("abcd");
  std::string seen;
  for (Node& node : *graph) {
    seen += node.name();
    if (seen == "ab") edit(*graph, node);
  }
  return seen;
}

std::vector<Use> uses_of(const Value& value) { return {value.uses().begin(), UseRange::end()}; }

void expect_refused(const Graph& graph, const std::function<void()>& edit, const char* cause) {
  const std::string before = encode(graph);
  EXPECT_THAT(message_of<ArgumentError>(edit), HasSubstr(cause));
  EXPECT_EQ(encode(graph), before);
}

TEST(Iteration, VisitsWhatIsInsertedAheadOnly) {
  EXPECT_EQ(visits([](Graph& g, Node& b) { g.insert_after(b, *named("x")); }), "abxcd");
  EXPECT_EQ(visits([](Graph& g, Node& b) { g.insert_before(b, *named("x")); }), "abcd");
  EXPECT_EQ(visits([](Graph& g, Node&) { g.append(*named("x")); }), "abcdx");
}

TEST(Iteration, GoesOnAtTheOldSuccessor) {
  EXPECT_EQ(visits([](Graph& g, Node& b) { g.erase(b); }), "abcd");
  EXPECT_EQ(visits([](Graph& g, Node& b) { g.append(b); }), "abcdb");
  EXPECT_EQ(visits([](Graph& g, Node& b) {
              Node& c = *b.next();
              g.erase(b);
              g.erase(c);
            }),
            "abd");
  EXPECT_EQ(visits([](Graph& g, Node& b) {
              g.remove(b);
              lettered("xy")->append(b);
            }),
            "abcd");
}

TEST(Iteration, AnyNumberOfIteratorsSurviveInBothDirections) {
  const auto graph = lettered("abc");
  auto forward = graph->begin();
  auto backward = graph->reversed().begin();
  ++forward;
  ++backward;
  auto copy = forward;
  graph->erase(*forward);
  EXPECT_EQ(copy.current(), nullptr);
  EXPECT_EQ((++forward)->name(), "c");
  EXPECT_EQ((++copy)->name(), "c");
  EXPECT_EQ((++backward)->name(), "a");
}

TEST(Traversal, EntersSubgraphsUnlessTheNodeIsRemoved) {
  const auto graph = parse_graph(R"(g (bool c) => () {
      a = If (c) <then_branch = t () => () { b = If (c) <then_branch = u () => () { d = Not (c) }> }>
      e = If (c) <then_branch = v () => () { f = Not (c) }>
      h = Not (c) })");
  std::string seen;
  for_each_node(*graph, [&](Node& node) {
    seen += node.output()->name();
    if (seen.back() == 'e') graph->erase(node);
  });
  for_each_graph(*graph, [&](Graph& each) { seen += each.name(); });
  EXPECT_EQ(seen, "abdehgtu");
}

TEST(Traversal, StopsAtTheNestingLimit) {
  const auto graph = Graph::create();
  graph->add_node("Loop", {}, 0).set_attr(Attr::of_graph("body", *graph));
  EXPECT_THROW(for_each_node(*graph, [](Node&) {}), LimitError);
  EXPECT_THROW(clone(*graph), LimitError);
  EXPECT_THROW(encode(*graph), LimitError);
}

// Compares the use lists with plain vectors that get the same edits.
TEST(Uses, KeepInsertionOrderUnderRandomEdits) {
  std::mt19937 random(1);
  const auto graph = Graph::create();
  std::vector<Value*> values{nullptr};
  std::vector<Node*> nodes;
  for (int i = 0; i < 4; ++i) {
    values.push_back(&graph->add_input("x"));
    nodes.push_back(&graph->add_node("Op", {}));
  }
  std::map<Value*, std::vector<Use>> expected;
  for (int step = 0; step < 3000; ++step) {
    Node& node = *nodes[random() % nodes.size()];
    Value* value = values[random() % values.size()];
    Value* other = values[1 + (random() % 4)];
    const size_t index = random() % 6;
    if (step % 5 == 0) {
      for (size_t i = index; i < node.inputs().size(); ++i)
        std::erase(expected[node.input(i)], Use{&node, i});
      node.resize_inputs(index);
    } else if (step % 31 == 0 && value && value != other) {
      for (const Use use : std::exchange(expected[value], {})) expected[other].push_back(use);
      value->replace_all_uses_with(*other);
    } else if (index < node.inputs().size()) {
      std::erase(expected[node.input(index)], Use{&node, index});
      expected[value].push_back({&node, index});
      node.set_input(index, value);
    }
    for (Value* each : graph->inputs()) ASSERT_TRUE(uses_of(*each) == expected[each]) << step;
  }
}

class Edits : public testing::Test {
 protected:
  Ref<Graph> graph = parse_graph(R"(g (float[N] x) => (float[N] y) <float w = {1}, float v = {2}> {
      a = Add (x, w)
      y = Relu (a) })");
  Node& add = *graph->first_node();
  Node& relu = *graph->last_node();
  Value& x = *graph->inputs()[0];
  Value& w = *graph->find_initializer("w");
  Value& v = *graph->find_initializer("v");
};

TEST_F(Edits, ReplacingAGraphOutputMustBeAskedFor) {
  Value& y = *relu.output();
  expect_refused(*graph, [&] { y.replace_all_uses_with(*add.output()); }, "is an output of");
  y.replace_all_uses_with(*add.output(), true);
  EXPECT_THAT(graph->outputs(), ElementsAre(add.output()));
  EXPECT_FALSE(y.is_graph_output());
}

TEST_F(Edits, RenamingAnInitializerRekeysItAndItsTensor) {
  w.set_name("a name that is longer than fits in place");
  EXPECT_EQ(graph->find_initializer("w"), nullptr);
  EXPECT_EQ(graph->find_initializer(w.name()), &w);
  EXPECT_EQ(w.const_value()->name(), w.name());
  w.set_name(w.const_value()->name().substr(2, 4));
  EXPECT_EQ(graph->find_initializer("name"), &w);
  EXPECT_THAT(graph->initializers(), ElementsAre(&w, &v));
}

TEST_F(Edits, RefusedOnesChangeNothing) {
  const auto other = parse_graph("o (float i) => () { k = Neg (i) }");
  Value* foreign = other->inputs()[0];
  const auto fresh = Value::create("fresh");
  expect_refused(*graph, [&] { w.set_name("v"); }, "already");
  expect_refused(*graph, [&] { w.set_name(""); }, "needs a name");
  expect_refused(*graph, [&] { w.clear_name(); }, "needs a name");
  expect_refused(*graph, [&] { rename_values({&x, &w}, {"z", "v"}); }, "taken");
  expect_refused(*graph, [&] { rename_values({&v, &w}, {"z", "z"}); }, "taken");
  expect_refused(*graph, [&] { graph->erase(add); }, "in use");
  expect_refused(*graph, [&] { erase_nodes(*graph, {&add, &relu}); }, "an output of");
  expect_refused(*graph, [&] { graph->erase_initializer(w); }, "in use");
  expect_refused(*graph, [&] { add.resize_outputs(0); }, "in use");
  expect_refused(*graph, [&] { add.set_input(2, &x); }, "no input 2");
  expect_refused(*graph, [&] { graph->append(*other->first_node()); }, "remove it there");
  expect_refused(*graph, [&] { graph->set_inputs({fresh.get(), add.output()}); }, "produced by");
  expect_refused(*graph, [&] { graph->set_outputs({fresh.get(), foreign}); }, "belongs to");
  expect_refused(
      *graph, [&] { relu.output()->replace_all_uses_with(*foreign, true); }, "belongs to");
  expect_refused(
      *graph, [&] { Node::create_with_outputs("Op", {&v}, {fresh.get(), &x}); },
      "no node can produce");
  EXPECT_EQ(w.const_value()->name(), "w");
  EXPECT_EQ(fresh->graph(), nullptr);
  EXPECT_EQ(fresh->producer(), nullptr);
  EXPECT_FALSE(v.has_uses());
}

TEST_F(Edits, InitializersCanSwapNames) {
  rename_values({&w, &v}, {v.name(), w.name()});
  EXPECT_EQ(graph->find_initializer("v"), &w);
  EXPECT_EQ(graph->find_initializer("w"), &v);
}

TEST_F(Edits, ReplacementCarriesWhatTheOldValueKnew) {
  const auto fused = Node::create("Fused", {&x, &w});
  Value& result = *fused->output();
  result.set_type(Type::tensor(DataType::kInt8));
  result.set_const_value(Tensor::from_values<float>({}, {3}));
  replace_nodes_and_values(*graph,
                           {&add, {&add, &relu}, {fused.get()}, {relu.output()}, {&result}});

  EXPECT_EQ(graph->node_count(), 1);
  EXPECT_THAT(graph->outputs(), ElementsAre(&result));
  EXPECT_EQ(result.name(), "y");
  EXPECT_EQ(to_string(result.type(), result.shape()), "float[N]");
  EXPECT_THAT(result.const_value()->values<float>(), ElementsAre(3));
}

TEST_F(Edits, ReplacementKeepsWhatOnlyTheNewValueKnows) {
  add.output()->set_const_value(v.const_value()->clone());
  const auto sub = Node::create("Sub", {&x, &w});
  sub->output()->set_type(Type::tensor(DataType::kFloat));
  sub->output()->set_shape(Shape::create({"N"}));
  replace_nodes_and_values(*graph, {&add, {&add}, {sub.get()}, {add.output()}, {sub->output()}});
  EXPECT_EQ(relu.input(0), sub->output());
  EXPECT_EQ(to_string(sub->output()->type(), sub->output()->shape()), "float[N]");
  EXPECT_THAT(sub->output()->const_value()->values<float>(), ElementsAre(2));
}

TEST_F(Edits, ARefusedReplacementChangesNothing) {
  const auto node = Node::create("Op", {&x});
  const auto reader = Node::create("Op", {add.output()});
  const auto replace = [&](const Replacement& replacement, const char* cause) {
    expect_refused(*graph, [&] { replace_nodes_and_values(*graph, replacement); }, cause);
  };
  replace({&add, {&add, &relu}, {node.get()}, {add.output()}, {node->output()}},
          "cannot be erased");
  replace({&add, {&add}, {reader.get()}, {add.output()}, {reader->output()}}, "cannot be erased");
  replace({&add, {}, {node.get()}, {add.output(), &w}, {node->output(), &v}}, "taken");
  EXPECT_FALSE(node->output()->has_name());
}

TEST_F(Edits, AnnotationsFollowRenamesBetweenEdits) {
  const auto cited = [&] {
    std::vector<std::string> names;
    for (const auto& annotation : std::as_const(*graph).quantization_annotations()) {
      names.push_back(annotation.tensor_name);
      for (const auto& entry : annotation.parameter_tensor_names) names.push_back(entry.value);
    }
    return names;
  };
  auto& held = graph->quantization_annotations();
  held.push_back({"a", {}, {}});
  held[0].parameter_tensor_names.append({"SCALE_TENSOR", "w", {}});
  held[0].parameter_tensor_names.append({"SCALE_TENSOR", "x", {}});
  rename_values({&w, &x}, {"x", "w"});
  EXPECT_THAT(cited(), ElementsAre("a", "x", "w"));

  graph->quantization_annotations().push_back({"x", {}, {}});
  w.set_name("scale");
  EXPECT_THAT(cited(), ElementsAre("a", "scale", "w", "scale"));

  held = {{"other", {}, {}}};
  w.set_name("w2");
  add.output()->set_name("sum");
  EXPECT_THAT(cited(), ElementsAre("other"));
}

TEST_F(Edits, CitationsByNameFollowTheValue) {
  graph->quantization_annotations().push_back({"a", {}, {}});
  graph->quantization_annotations()[0].parameter_tensor_names.set("SCALE_TENSOR", "w");
  relu.set_device_configurations({{"c", {{"a"}}}});
  const auto sharded = [&] { return relu.device_configurations()[0].sharding_specs; };

  add.output()->set_name("sum");
  w.set_name("scale");
  EXPECT_EQ(graph->quantization_annotations()[0].tensor_name, "sum");
  EXPECT_EQ(*graph->quantization_annotations()[0].parameter_tensor_names.find("SCALE_TENSOR"),
            "scale");
  EXPECT_EQ(sharded()[0].tensor_name, "sum");
  relu.set_input(0, &x);
  EXPECT_EQ(sharded()[0].tensor_name, "x");
  relu.set_input(0, nullptr);
  EXPECT_TRUE(sharded().empty());
}

TEST_F(Edits, InitializersKeepTheirOrderThroughRemovals) {
  std::vector<Value*> expected{&w, &v};
  for (int i = 0; i < 100; ++i) {
    expected.push_back(&graph->add_initializer(std::to_string(i), w.const_value()->clone()));
    if (i % 4 == 0) continue;
    graph->erase_initializer(**(expected.end() - 2));
    expected.erase(expected.end() - 2);
  }
  EXPECT_EQ(graph->initializers(), expected);
}

TEST(Clone, IsEqualAndIndependentEvenIfUnsortedAndCyclic) {
  const auto model = parse_model(R"(<ir_version: 10, opset_import: ["" : 18]>
    g (bool c, float[1] w = {1}) => (float[N] y) <float[2] stale> {
      y = If (c) <then_branch = t () => (float r) { r = Add (a, undefined) }>
      a = Add (y, w) }
    <domain: "f"> F <k: float = 1.0> (i) => (o) { o = Elu <alpha: float = @k> (i) })");
  const std::string before = encode(*model);
  const auto copy = clone(*model);
  EXPECT_EQ(encode(*copy), before);

  for_each_node(*copy, [](Node& node) {
    for (Value* value : node.inputs()) value->set_name(std::string(value->name()) + "_");
  });
  copy->graph().outputs()[0]->shape()->set_dim(0, 5);
  EXPECT_EQ(encode(*model), before);
}

TEST(Clone, TreatsOuterValuesAsAsked) {
  const auto graph =
      parse_graph("g (bool c) => () { y = If (c) <then_branch = t () => (r) { r = Not (c) }> }");
  const Graph& inner = graph->first_node()->attrs()[0]->as_graph();
  EXPECT_THROW(clone(inner, OuterValues::kRefuse), ArgumentError);
  EXPECT_EQ(clone(inner, OuterValues::kCopy)->first_node()->input(0)->graph(), nullptr);
  EXPECT_EQ(clone(inner, OuterValues::kShare)->first_node()->input(0), graph->inputs()[0]);
}

TEST(UniqueNames, AvoidsNamesAtEveryDepth) {
  const auto graph = parse_graph(R"(g (bool c) => () <float v_3> {
      v = If (c) <then_branch = t () => () { v_1 = Not (v_2) }> })");
  UniqueNames names;
  names.reserve_value_names(*graph);
  EXPECT_EQ(names.generate("v"), "v_4");
  EXPECT_EQ(names.generate("v"), "v_5");
  EXPECT_EQ(names.generate("free"), "free");
  EXPECT_EQ(names.generate(""), "_1");
}

TEST(OpId, TheStandardDomainHasTwoSpellings) {
  const OpId spelled("ai.onnx", "Relu");
  EXPECT_EQ(spelled, OpId("Relu"));
  EXPECT_EQ(spelled.domain(), "ai.onnx");
  EXPECT_TRUE(spelled.is("Relu"));
  EXPECT_FALSE(OpId("local", "Relu").is("Relu"));
}

TEST(Attr, SaysWhyItCannotBeRead) {
  EXPECT_THAT(message_of<ArgumentError>([] { Attr::of_int("a", 1)->as_float(); }),
              HasSubstr("is of type int"));
  EXPECT_THAT(
      message_of<ArgumentError>([] { Attr::reference("a", "b", AttrType::kInt)->as_int(); }),
      HasSubstr("reference to 'b'"));
  EXPECT_EQ(Attr::of_float("a", 0.1)->as_float(), 0.1);
}

}  // namespace
}  // namespace onnxkit
