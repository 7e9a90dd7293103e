#include "onnxkit/passes/shapes.h"
#include "passes/pass_testing.h"

namespace onnxkit::test::store_shapes_test {

TEST(StoreShapes, DeclaresNumbersNamesAndExpressions) {
  expect_change(InferShapesPass(),
                "g (float[n,3] x) => (y) { a = Concat<axis = 0>(x, x)  y = Shape(a) }",
                R"(g (float[n,3] x) => (int64[2] y) <float["2*n",3] a> {
                     a = Concat<axis = 0>(x, x)  y = Shape(a) })");
}

TEST(StoreShapes, ReplacesWhatIsStale) {
  expect_change(InferShapesPass(),
                R"(g (float[n,?] x) => (float[1,7] y) <int8[5] a, float[1,7] b> {
                     a = Neg(x)  b = Neg(a)  y = Neg(b) })",
                R"(g (float[n,?] x) => (float[n,7] y) <float[n,?] a, float[n,?] b> {
                     a = Neg(x)  b = Neg(a)  y = Neg(b) })");
}

TEST(StoreShapes, KeepsTheNamesAndTheTypesOfOutputs) {
  expect_change(InferShapesPass(), "g (float[n,3] x) => (float[rows,?] y) { y = Neg(x) }",
                "g (float[n,3] x) => (float[rows,3] y) { y = Neg(x) }");
  expect_no_change(InferShapesPass(), "g (float[n,3] x) => (int8[5] y) { y = Neg(x) }");
}

TEST(StoreShapes, KeepsWhatInferenceDoesNotKnow) {
  expect_no_change(InferShapesPass(), R"(g (float[] x) => (float[k] y) <float[2,3] a> {
                                           a = Neg(x)  y = local.Odd(a) })");
}

TEST(StoreShapes, WritesNoTextThatWouldBeMisread) {
  const Ref<Model> model = model_of(R"(g (float["a b"] x, float[p] v, float["p + 1"] m, float[1] o)
      => () { same = Neg(x)  quoted = Concat<axis = 0>(x, x)  taken = Concat<axis = 0>(v, o) })");
  InferShapesPass().run(*model);
  EXPECT_EQ(to_string(*value_named(*model, "same").shape()), "[a b]");
  EXPECT_EQ(to_string(*value_named(*model, "quoted").shape()), "[?]");
  EXPECT_EQ(to_string(*value_named(*model, "taken").shape()), "[?]");
}

TEST(StoreShapes, LeavesSharedObjectsAndKeepsDenotations) {
  const Ref<Model> model = model_of("g (float[2,3] x) => () { a = Transpose(x)  b = Shape(x) }");
  const Value& x = value_named(*model, "x");
  x.shape()->set_denotation(0, "DATA_BATCH");
  x.type()->set_denotation("IMAGE");
  Value& a = value_named(*model, "a");
  Value& b = value_named(*model, "b");
  for (Value* value : {&a, &b}) {
    value->set_type(x.type());
    value->set_shape(x.shape());
  }
  EXPECT_EQ(InferShapesPass().run(*model), 2U);
  EXPECT_EQ(to_string(x.type(), x.shape()), "float[2,3]");
  EXPECT_EQ(to_string(a.type(), a.shape()), "float[3,2]");
  EXPECT_EQ(a.shape()->denotation(0), "DATA_BATCH");
  EXPECT_EQ(b.dtype(), DataType::kInt64);
  EXPECT_EQ(b.type()->denotation(), "IMAGE");
}

TEST(StoreShapes, KeepsTheRankOfALoopsCounter) {
  const Ref<Model> model = model_of(R"(g (int64 trips, float[n] x) => (y) {
    y = Loop(trips, , x) <body = b (int64[1] i, bool c, s) => (d, t) {
      d = Identity(c)  t = Neg(s) }> })");
  InferShapesPass().run(*model);
  EXPECT_EQ(to_string(*value_named(*model, "i").shape()), "[1]");
  EXPECT_EQ(to_string(*value_named(*model, "s").shape()), "[n]");
}

TEST(StoreShapes, KeepsMadeUpNamesOutOfTheInterface) {
  const Ref<Model> model = model_of("g (float[n] x) => (y) { a = NonZero(x)  y = Neg(a) }");
  InferShapesPass().run(*model);
  EXPECT_TRUE(value_named(*model, "a").shape()->dim(1).is_name());
  EXPECT_EQ(to_string(*value_named(*model, "y").shape()), "[1,?]");
  expect_no_change(InferShapesPass(), *model);
}

}  // namespace onnxkit::test::store_shapes_test
