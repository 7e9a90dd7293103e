#include "onnxkit/analysis/shapes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/inference/engine.h"
#include "onnxkit/format/text.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/limits.h"

namespace onnxkit::shapes_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A graph whose outputs are not declared, with its analysis.
class Inferred {
 public:
  Inferred(std::string_view inputs, std::string_view body, std::string_view functions = "")
      : model_(parse_model(R"(<ir_version: 10, opset_import: ["" : 18, "local" : 1]> g ()" +
                           std::string(inputs) + ") => () " + std::string(body) +
                           std::string(functions))),
        analysis_(*model_) {}

  const Value& value(std::string_view name) const {
    const Value* found = nullptr;
    for_each_node(model_->graph(), [&](const Node& node) {
      for (const Value* output : node.outputs()) found = output->name() == name ? output : found;
    });
    if (!found) throw std::runtime_error("no value is named " + std::string(name));
    return *found;
  }
  std::string operator[](std::string_view name) const { return to_string(analysis_[value(name)]); }
  std::string elements(std::string_view name) const {
    return to_string(analysis_[value(name)].values.value_or(Dims{Expr()}));
  }
  std::vector<std::string> conditions() const {
    std::vector<std::string> texts;
    for (const SizeCondition& condition : analysis_.conditions()) {
      texts.push_back((condition.is_assumed ? "assume " : "") + condition.text);
    }
    return texts;
  }
  /// The shape when nothing may be assumed. A size without a name is "?".
  std::string for_sure(std::string_view name) const {
    InferenceEngine engine(*model_, false);
    engine.run();
    const std::optional<Dims>& shape = engine.fact(value(name)).shape;
    if (!shape) return "?";
    Dims dims = *shape;
    for (Expr& size : dims) size = size.is_resolved() ? size : Expr();
    return to_string(dims);
  }
  const ShapeAnalysis* operator->() const { return &analysis_; }
  const Model& model() const { return *model_; }

 private:
  Ref<Model> model_;
  ShapeAnalysis analysis_;
};

constexpr std::string_view kLocal = R"( <domain: "local", opset_import: ["" : 18, "local" : 1]> )";

TEST(Shapes, UnderstandsAComputedReshapeTarget) {
  const Inferred g("float[batch, seq, 768] x", R"(<int64 zero = {0}, int64[1] first = {0},
      int64[1] one = {1}, int64[1] two = {2}, int64[2] rest = {-1, 64}> {
    s = Shape(x)  b = Gather(s, zero)  b1 = Unsqueeze(b, first)  n = Slice(s, one, two)
    t = Concat<axis = 0>(b1, n, rest)  y = Reshape(x, t) })");
  EXPECT_EQ(g.elements("t"), "[batch,seq,-1,64]");
  EXPECT_EQ(g["y"], "float[batch,seq,12,64]");
  EXPECT_THAT(g.conditions(), ElementsAre("batch >= 1", "seq >= 1"));
}

TEST(Shapes, SaysWhenAComputedZeroWouldCopyAnotherSize) {
  const Inferred g("float[n, 3, m] x, float[m] like", R"(<int64[1] rest = {-1}> {
    s = Shape(like)  t = Concat<axis = 0>(s, rest)  y = Reshape(x, t) })");
  EXPECT_EQ(g["y"], "float[m,3*n]");
  EXPECT_THAT(g.conditions(), ElementsAre("assume m >= 1"));

  InferenceEngine exact(g.model(), false);
  exact.run();
  const Dims& dims = *exact.fact(g.value("y")).shape;
  EXPECT_EQ(dims[0].evaluate({{"n", 2}, {"m", 0}}), 2);
  EXPECT_EQ(dims[0].evaluate({{"n", 2}, {"m", 5}}), 5);
}

TEST(Shapes, LearnsFromBroadcasting) {
  const Inferred g("float[batch, seq] x, float[1, 512] positions",
                   R"(<int64[1] zero = {0}, int64[1] one = {1}> {
    n = Shape<start = 1>(x)  p = Slice(positions, zero, n, one)  y = Add(x, p)  z = Neg(p) })");
  EXPECT_EQ(g["y"], "float[batch,seq]");
  EXPECT_EQ(g["z"], "float[1,seq]");
  EXPECT_THAT(g.conditions(), ElementsAre("seq <= 512"));
}

TEST(Shapes, TwoNamesAreNotTakenToBeEqual) {
  const Inferred g("float[a] x, float[b] y", "{ s = Add(x, y)  t = Mul(s, y) }");
  const Expr size = (*g.operator->())[g.value("t")].shape->front();
  EXPECT_EQ(g["s"], g["t"]);
  EXPECT_EQ(size.evaluate({{"a", 1}, {"b", 5}}), 5);
  EXPECT_EQ(size.evaluate({{"a", 0}, {"b", 1}}), 0);
}

TEST(Shapes, ANameThatLooksLikeAnExpressionIsTrustedOnlyWhereItIsComputed) {
  const Inferred g(R"(float[past] p, float[seq] s, float["past + seq"] m, float["past + 1"] lie)",
                   "{ c = Concat<axis = 0>(p, s)  y = Add(c, m)  z = Add(c, lie) }");
  EXPECT_EQ(g["y"], "float[past + seq]");
  EXPECT_THAT(g["z"], HasSubstr("max("));
}

TEST(Shapes, FollowsRoundedQuotientsOfFloats) {
  const Inferred g("float[h] x", R"(<float seven = {7}> {
    s = Shape(x)  f = Cast<to = 1>(s)  q = Div(f, seven)  c = Ceil(q)  n = Cast<to = 7>(c) })");
  EXPECT_EQ(g.elements("n"), "[(h + 6)//7]");
  EXPECT_THAT(g.conditions(), ElementsAre("assume h <= 8388607"));
}

TEST(Shapes, ADefaultIsNoConstant) {
  const Inferred g("float[6] x, int64[2] t",
                   "<int64[2] t = {2, 3}> { y = Reshape(x, t)  z = Neg(y) }");
  EXPECT_EQ(g["z"], "float[?,?]");
  ASSERT_EQ(g->gaps().size(), 1U);
  EXPECT_EQ(g->gaps()[0].node, g.value("y").producer());
  EXPECT_EQ(g->gaps()[0].affected, 2U);
  EXPECT_EQ(g->resolved_count(), 0U);
}

TEST(Shapes, TrustsDeclarationsOnlyForUnknownOperators) {
  const Inferred g("float[n, 3] x", R"(<float[7] a, float["2*n", 3] b> {
    a = Relu(x)  b = local.Mystery(a)  c = Concat<axis = 0>(a, b)  d = local.Mystery(c) })");
  EXPECT_EQ(g["a"], "float[n,3]");
  EXPECT_EQ(g["c"], "float[3*n,3]");
  EXPECT_EQ(g["d"], "?");
  EXPECT_THAT(g->gaps().at(0).reason, HasSubstr("no shape rule"));
}

TEST(Shapes, ReportsEachConflictAndGoesOn) {
  const Inferred g("float[2, 3] x, float[4] y",
                   "{ a = Add(x, y)  b = Concat<axis = 5>(x, x)  c = Neg(x) }");
  ASSERT_EQ(g->conflicts().size(), 2U);
  EXPECT_THAT(g->conflicts()[0].message, HasSubstr("[2,3] and [4]"));
  EXPECT_EQ(g["a"], "float[]");
  EXPECT_EQ(g["c"], "float[2,3]");
}

TEST(Shapes, ASizeThatTurnsOutNegativeIsAConflict) {
  const Inferred g("float[n, m] x, float[2, 3] d", R"(<int64[1] zero = {0}, int64[1] c = {1000}> {
    s = Size(x)  u = Sub(s, c)  i = ConstantOfShape<value = int64[1] {0}>(u)
    a = Squeeze(x, zero)  b = Squeeze(a, zero)  y = GatherND(d, i) })");
  EXPECT_THAT(g->conflicts().at(0).message, HasSubstr("-999 parts"));
}

TEST(Shapes, WhatABodyIsFedCannotBeOmitted) {
  const Inferred g("float[2] x", R"({ y = Scan(x, "") <num_scan_inputs = 1,
    body = b (float[2] a, float[2] item) => (float[2] sum) { sum = Add(a, item) }> })");
  EXPECT_THAT(g->conflicts().at(0).message, HasSubstr("input 1 cannot be omitted"));
}

TEST(Shapes, AScaleThatIsZeroAsAFloatIsAConflict) {
  const Inferred g("float[n] x", "<double[1] s = {1e-60}> { y = Resize(x, , s) }");
  EXPECT_THAT(g->conflicts().at(0).message, HasSubstr("1e-60"));
}

TEST(Shapes, ARankPastTheLimitIsAConflict) {
  std::string axes = "0";
  for (size_t i = 1; i <= limits::kMaxInferredList; ++i) axes += "," + std::to_string(i);
  const Inferred g("float[] x", "{ y = Transpose<perm = [" + axes + "]>(x) }");
  EXPECT_THAT(g->conflicts().at(0).message, HasSubstr("65537 dimensions"));
}

TEST(Shapes, TheAspectRatioOfNegativeAxesIsNotFollowed) {
  const Inferred g("float[4, 6] x", R"(<int64[2] s = {3, 3}> {
    y = Resize<axes = [0, 1], keep_aspect_ratio_policy = "not_larger">(x, , , s)
    z = Resize<axes = [0, -1], keep_aspect_ratio_policy = "not_larger">(x, , , s) })");
  EXPECT_EQ(g["y"], "float[2,3]");
  EXPECT_EQ(g["z"], "float[?,?]");
}

TEST(Shapes, PowersThatOrdinarySizesRoundOrWrapAreNotFollowed) {
  const Inferred g("float[n] x", R"(<int64 two = {2}, int64 three = {3}> {
    s = Shape(x)  p2 = Pow(s, two)  p3 = Pow(s, three)  m3 = Mul(p2, s)  m4 = Mul(p2, p2)
    p4 = Pow(p2, two) })");
  EXPECT_EQ(g.elements("p2"), "[n*n]");
  EXPECT_EQ(g.elements("m3"), "[n*n*n]");
  EXPECT_EQ(g.elements("p3"), "[?]");
  EXPECT_EQ(g.elements("m4"), "[?]");
  EXPECT_THAT(g.conditions(), ElementsAre("assume n*n <= 4503599627370496"));
}

TEST(Shapes, ALongSplitKeepsWhatItsPartsShare) {
  std::string twos = "2";
  for (size_t i = 1; i < 200; ++i) twos += ",2";
  const Inferred g("float[400, 3] x, float[402, 3] w, int64 i",
                   "<int64[200] even = {" + twos + "}, int64[202] uneven = {1,1," + twos + R"(}> {
    s = SplitToSequence(x, even)  y = SequenceAt(s, i)  n = SequenceLength(s)
    t = SplitToSequence(w, uneven)  z = SequenceAt(t, i) })");
  EXPECT_EQ(g["y"], "float[2,3]");
  EXPECT_EQ(g.elements("n"), "[200]");
  EXPECT_THAT(g["z"], testing::Not(HasSubstr("[2,")));
  EXPECT_THAT(g->conflicts(), IsEmpty());
}

TEST(Shapes, TakesUnsortedNodesInOrder) {
  EXPECT_EQ(Inferred("float[n] x", "{ z = Neg(y)  y = Relu(x) }")["z"], "float[n]");
  EXPECT_EQ(Inferred("float[n] x", "{ z = Neg(y)  y = Relu(z) }")["z"], "?");
}

TEST(Shapes, WhatABranchRequiresStaysInside) {
  const Inferred g("bool c, float[n, 3] x", R"(<int64[1] zero = {0}> {
    y, z = If(c) <then_branch = a () => (p, q) { s = Squeeze(x, zero)  p = Unsqueeze(s, zero)  q = Neg(x) },
                  else_branch = b () => (r, t) { r = Concat<axis = 0>(x, x)  t = Shape(x) }>
    u = If(c) <then_branch = a () => (v) { k = Squeeze(x, zero)  v = Unsqueeze(k, zero) },
               else_branch = b () => (w) { w = Concat<axis = 0>(x, x) }>
    after = Neg(x) })");
  EXPECT_THAT(g->conflicts().at(0).message, HasSubstr("its branches give float[] and int64[]"));
  EXPECT_EQ(g["u"], "float[if_1,3]");
  EXPECT_EQ(g["after"], "float[n,3]");
}

TEST(Shapes, ABranchThatCannotRunMayHaveConflicts) {
  const Inferred g("float[2, 3] x", R"(<int64[1] zero = {0}, int64[1] one = {1}> {
    n = Shape<end = 1>(x)  c = Equal(n, one)
    y = If(c) <then_branch = a () => (p) { p = Squeeze(x, zero) },
               else_branch = b () => (q) { q = Identity(x) }> })");
  EXPECT_EQ(g["y"], "float[2,3]");
  EXPECT_THAT(g->conflicts(), IsEmpty());
}

TEST(Shapes, ACarriedShapeMayGrow) {
  const std::string loop = R"(
    same, grown, rows = Loop(trips, "", x, x) <body = b (int64 i, bool c, float[n, 3] s, float[n, 3] g)
        => (c2, s2, g2, row) { c2 = Identity(c)  s2 = Neg(s)  g2 = Concat<axis = 0>(g, x)  row = Abs(s) }> })";
  const Inferred counted("float[n, 3] x, float[k] like", "{ trips = Size(like)" + loop);
  EXPECT_EQ(counted["same"], "float[n,3]");
  EXPECT_EQ(counted["grown"], "float[k*n + n,3]");
  EXPECT_EQ(counted["rows"], "float[k,n,3]");
  EXPECT_EQ(counted["g2"], "float[?,3]");

  const Inferred open("float[n, 3] x, int64 trips", "{" + loop);
  EXPECT_EQ(open["grown"], "float[loop_0,3]");
  EXPECT_EQ(open["rows"], "float[trips_1,n,3]");
}

TEST(Shapes, ACarriedValueIsNoConstant) {
  const Inferred g("int64 trips", R"(<int64[1] one = {1}> {
    last = Loop(trips, "", one) <body = b (int64 i, bool c, int64[1] n) => (c2, n2) {
      c2 = Identity(c)  n2 = Add(n, one)  zeros = ConstantOfShape(n) }> })");
  EXPECT_EQ(g["zeros"], "float[?]");
  EXPECT_EQ(g.elements("last"), "[?]");
}

TEST(Shapes, FollowsASequenceThroughALoop) {
  const Inferred g("float[n, 3] x", R"({
    trips = Size(x)  empty = SequenceEmpty()
    all = Loop(trips, "", empty) <body = b (int64 i, bool c, seq(float) s) => (c2, s2) {
      c2 = Identity(c)  s2 = SequenceInsert(s, x) }>
    y = ConcatFromSequence<axis = 0, new_axis = 1>(all) })");
  EXPECT_EQ(g["y"], "float[3*n,n,3]");
}

TEST(Shapes, EachCallOfAFunctionIsItsOwn) {
  const Inferred g(
      "float[n, 3] x", "{ a = local.Twice<along = 1>(x)  b = local.Twice(a)  c = local.Again(x) }",
      std::string(kLocal) +
          "Twice <along: int = 0> (v) => (w) { w = Concat<axis: int = @along>(v, v) }" +
          std::string(kLocal) + "Again (v) => (w) { w = local.Again(v) }");
  EXPECT_EQ(g["a"], "float[n,6]");
  EXPECT_EQ(g["b"], "float[2*n,6]");
  EXPECT_THAT(g->gaps().at(0).reason, HasSubstr("calls itself"));
}

TEST(Shapes, OnlyAssumesWhatOnnxRuntimeDoesNotEnforce) {
  const Inferred g("float[a, past] p, float[b, 2] q, float[c, 1] r, float[k] slope", R"({
    y = Concat<axis = 1>(p, q)  same = Concat<axis = 1>(p, p)  z = PRelu(r, slope) })");
  EXPECT_EQ(g["y"], "float[a,past + 2]");
  EXPECT_EQ(g["z"], "float[c,1]");
  EXPECT_THAT(g.conditions(), ElementsAre("assume a == b", "assume k is 1 or 1"));
  EXPECT_EQ(g.for_sure("y"), "[?,past + 2]");
  EXPECT_EQ(g.for_sure("same"), "[a,2*past]");
  EXPECT_EQ(g.for_sure("z"), "[c,k]");
}

TEST(Shapes, IsSureOfScanOutputsOnlyIfTheLoopRuns) {
  const std::string body = "Loop<body = b (i, c) => (d, u) { d = Identity(c)  u = Neg(x) }>";
  const Inferred g("float[n] x", "<int64 two = {2}, bool yes = {1}> { count = Size(x)  y = " +
                                     body + "(count, yes)  z = " + body + "(two, yes) }");
  EXPECT_EQ(g["y"], "float[n,n]");
  EXPECT_EQ(g.for_sure("y"), "?");
  EXPECT_EQ(g.for_sure("z"), "[2,n]");
}

TEST(Shapes, DoesNotFollowValuesThatItCannotStateExactly) {
  const Inferred g("float[n] x", R"(<int64 huge = {6364136223846793005}, float zero = {-0.0}> {
    n = Size(x)  product = Mul(n, huge)  sum = Add(n, huge)  copy = Identity(zero)
    real = Cast<to = 1>(n)  rest = Mod<fmod = 1>(real, real) })");
  for (const char* name : {"product", "sum", "copy", "rest"}) {
    EXPECT_EQ(g.elements(name), "[?]") << name;
  }
}

TEST(Shapes, ExpandsToAScalarTarget) {
  const Inferred g("float[1] x", "<int64 three = {3}> { y = Expand(x, three) }");
  EXPECT_EQ(g["y"], "float[3]");
}

TEST(Shapes, NestedLoopsAndCallsTakeBoundedWork) {
  std::string functions = std::string(kLocal) + "F0 (v) => (w) { w = Neg(v) }";
  for (int i = 1; i <= 60; ++i) {
    const std::string callee = "local.F" + std::to_string(i - 1);
    functions += std::string(kLocal) + "F" + std::to_string(i) + " (v) => (w) { u = " + callee +
                 "(v)  w = " + callee + "(u) }";
  }
  const Inferred g("float[n] x", "{ small = local.F5(x)  large = local.F60(x) }", functions);
  EXPECT_EQ(g["small"], "float[n]");
  EXPECT_EQ(g["large"], "?");
}

}  // namespace
}  // namespace onnxkit::shapes_test
