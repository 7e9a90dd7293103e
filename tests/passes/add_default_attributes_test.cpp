#include "passes/pass_testing.h"

namespace onnxkit::test::add_default_attributes_test {
namespace {

using P = AddDefaultAttributesPass;

TEST(AddDefaultAttributes, ReachesSubgraphsAndFunctionsAndKeepsWhatIsGiven) {
  expect_change(P(), R"(g (x) => (y, z) {
      y = If(x) <then_branch = t () => (r) { r = Softmax(x) }>
      z = Flatten<axis = 2>(x) }
    def F <a> (v) => (r) { m = Gather<axis: int = @a>(v, v)  r = Elu(m) })",
                R"(g (x) => (y, z) {
      y = If(x) <then_branch = t () => (r) { r = Softmax<axis = -1>(x) }>
      z = Flatten<axis = 2>(x) }
    def F <a> (v) => (r) { m = Gather<axis: int = @a>(v, v)  r = Elu<alpha = 1.0>(m) })");
}

TEST(AddDefaultAttributes, GoesByTheOpsetOfEachFunction) {
  const auto text = [](const std::string& outer, const std::string& inner) {
    return R"(<ir_version: 10, opset_import: ["" : 13, "local" : 1]> g (x) => (y) { y = Softmax)" +
           outer +
           R"((x) } <domain: "local", opset_import: ["" : 11]> F (v) => (r) { r = Softmax)" +
           inner + "(v) }";
  };
  expect_change(P(), text("", ""), text("<axis = -1>", "<axis = 1>"));
}

TEST(AddDefaultAttributes, TakesTheOpsetOfANodeFromTheOption) {
  expect_change(P({.opset_of = [](const Node&) { return 11; }}), "g (x) => (y) { y = Softmax(x) }",
                "g (x) => (y) { y = Softmax<axis = 1>(x) }");
}

TEST(AddDefaultAttributes, GivesTwoActivationsOnlyToTwoDirections) {
  expect_no_change(P(), R"(g (x) => (y) { y = RNN<direction = "reverse", layout = 0>(x, x, x) })");
  expect_change(P(),
                R"(g (x) => (y) { y = RNN<direction = "bidirectional", layout = 0>(x, x, x) })",
                R"(g (x) => (y) { y = RNN<direction = "bidirectional", layout = 0,
                                          activations = ["Tanh", "Tanh"]>(x, x, x) })");
}

TEST(AddDefaultAttributes, LeavesDefaultsThatWouldChangeTheMeaning) {
  expect_no_change(P(), R"(<ir_version: 3, opset_import: ["" : 1, "ai.onnx.ml" : 1]>
    g (x) => (y, z, w) {
      y = GRU<output_sequence = 1>(x, x, x)
      z = ai.onnx.ml.LabelEncoder<default_int64 = 0>(x)
      w = ai.onnx.ml.CategoryMapper<default_string = "a">(x) })");
}

TEST(AddDefaultAttributes, LeavesWhatHasNoSchema) {
  expect_no_change(P(), "g (x) => (y) { y = local.Softmax(x) }");
  expect_no_change(P(), R"(<ir_version: 10, opset_import: ["" : 999]>
    g (x) => (y) { y = Softmax(x) })");
  expect_no_change(P(), R"(<ir_version: 10, opset_import: ["" : 18]> g (x) => (y) { y = Elu(x) }
    <domain: "", opset_import: ["" : 18]> Elu (v) => (r) { r = Neg(v) })");
}

}  // namespace
}  // namespace onnxkit::test::add_default_attributes_test
