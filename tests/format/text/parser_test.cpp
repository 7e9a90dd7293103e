#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <limits>

#include "onnxkit/format/text.h"
#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "onnxkit/tensor/elements.h"
#include "testing/errors.h"

namespace onnxkit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using namespace std::string_literals;

std::string model_error(std::string_view text) {
  return test::message_of<FormatError>([&] { parse_model(text); });
}
std::string node_error(std::string_view text) {
  return test::message_of<FormatError>([&] { parse_node(text); });
}
std::string tensor_error(std::string_view text) {
  return test::message_of<FormatError>([&] { parse_tensor(text); });
}

std::vector<std::string> input_names(std::string_view text) {
  const Ref<Node> node = parse_node(text);
  std::vector<std::string> names;
  for (const Value* value : node->inputs()) names.emplace_back(value ? value->name() : "-");
  return names;
}

std::string repeat(std::string_view text, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) result += text;
  return result;
}

TEST(TextParser, ReadsAModel) {
  const Ref<Model> model = parse_model(R"(
    <ir_version: 10, opset_import: ["" : 18, "local" : 1], producer_name: "p", model_version: 3,
     doc_string: "about", metadata_props: ["k" : "v"]>
    main (float[N,2] x, float scale = {2}) => (float[N,2] y)
    <float[2] w = {1, 2}, float[N,2] sum> {
      [add] sum = Add (x, w)  # A comment, with a " in it.
      y = local.Scale:fast <by = 3> (sum, scale)
    }
    <domain: "local", overload: "fast", opset_import: ["" : 18]>
    Scale <by, bias: float = 1> (float[] a, b) => (c) { c = Mul (a, b) }
  )");
  EXPECT_EQ(model->ir_version, 10);
  EXPECT_EQ(model->producer_name, "p");
  EXPECT_EQ(model->producer_version, std::nullopt);
  EXPECT_EQ(model->model_version, 3);
  EXPECT_EQ(model->doc_string(), "about");
  EXPECT_EQ(*model->metadata_props().find("k"), "v");

  const Graph& graph = model->graph();
  EXPECT_EQ(graph.opset_version("local"), 1);
  EXPECT_EQ(graph.find_initializer("scale"), graph.inputs()[1]);
  const Node& add = *graph.first_node();
  EXPECT_EQ(add.name(), "add");
  EXPECT_EQ(add.input(0), graph.inputs()[0]);
  EXPECT_THAT(add.input(1)->const_value()->values<float>(), ElementsAre(1, 2));
  EXPECT_EQ(to_string(add.output()->type(), add.output()->shape()), "float[N,2]");
  EXPECT_EQ(graph.outputs()[0]->producer(), add.next());

  const Function* scale = model->find_function(add.next()->op());
  ASSERT_NE(scale, nullptr);
  EXPECT_EQ(scale->id(), OpId("local", "Scale", "fast"));
  EXPECT_FALSE(scale->find_attr("by")->has_value());
  EXPECT_EQ(scale->find_attr("bias")->as_float(), 1);
  EXPECT_EQ(scale->body().inputs()[0]->dtype(), DataType::kFloat);
}

TEST(TextParser, ReadsEveryKindOfType) {
  for (const char* text :
       {"float", "float[]", "int64[2,N,?,-1]", "seq(float16[3])", "optional(bool)",
        "map(int64, seq(double[]))", "sparse_tensor(uint4[8])", "opaque(a.b,c.d)", "opaque()"}) {
    const TypeAndShape parsed = parse_type(text);
    EXPECT_EQ(to_string(parsed.type.get(), parsed.shape.get()), text);
  }
}

TEST(TextParser, ABlankOperandCountsOnlyBeforeAComma) {
  EXPECT_THAT(input_names("y = F()"), ElementsAre());
  EXPECT_THAT(input_names("y = F(,)"), ElementsAre("-"));
  EXPECT_THAT(input_names("y = F(a,)"), ElementsAre("a"));
  EXPECT_THAT(input_names(R"(y = F(a,,b,""))"), ElementsAre("a", "-", "b", "-"));
}

TEST(TextParser, TellsAttributeTypesFromTheirValues) {
  const Ref<Node> node = parse_node(R"(y = F (x) <
      i = -3, f = 1e3, whole: float = -0, low = -INF, s = "a\"\\\n", is = [1, 2], fs = [0.5, 2],
      ss = ["a"], none: ints = [], t = int64 {7}, type = int64, g = inf_loop () => () {},
      quoted = "a b" () => () {}, ts = [float {1}, int8[2] "n:1" = {1, 2}], types = [float, seq()],
      gs: graphs = [float () => () {}, nan => () {}], ref: ints = @axes>)");
  const auto attr = [&](std::string_view name) { return node->find_attr(name); };
  EXPECT_EQ(attr("i")->as_int(), -3);
  EXPECT_EQ(attr("f")->as_float(), 1000);
  EXPECT_TRUE(std::signbit(attr("whole")->as_float()));
  EXPECT_EQ(attr("low")->as_float(), -std::numeric_limits<double>::infinity());
  EXPECT_EQ(attr("s")->as_string(), "a\"\\n");
  EXPECT_THAT(attr("is")->as_ints(), ElementsAre(1, 2));
  EXPECT_THAT(attr("fs")->as_floats(), ElementsAre(0.5, 2));
  EXPECT_THAT(attr("ss")->as_strings(), ElementsAre("a"));
  EXPECT_THAT(attr("none")->as_ints(), ElementsAre());
  EXPECT_THAT(attr("t")->as_tensor().values<int64_t>(), ElementsAre(7));
  EXPECT_EQ(attr("type")->as_type().type->dtype(), DataType::kInt64);
  EXPECT_EQ(attr("g")->as_graph().name(), "inf_loop");
  EXPECT_EQ(attr("quoted")->as_graph().name(), "a b");
  EXPECT_EQ(attr("ts")->as_tensors().at(1)->name(), "n:1");
  EXPECT_EQ(attr("types")->as_types().at(1).type->kind(), TypeKind::kSequence);
  EXPECT_EQ(attr("gs")->as_graphs().at(1)->name(), "nan");
  EXPECT_EQ(attr("ref")->reference_target(), "axes");
  EXPECT_EQ(attr("ref")->type(), AttrType::kInts);
}

TEST(TextParser, ReadsElementsAsTheTypedFieldsHoldThem) {
  EXPECT_THAT(to_doubles(*parse_tensor("float16[2] {15360, 49152}")), ElementsAre(1, -2));
  EXPECT_THAT(to_int64s(*parse_tensor("int4[3] {247, 8}")), ElementsAre(7, -1, -8));
  EXPECT_THAT(to_int64s(*parse_tensor("uint2[4] {228}")), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(to_unpacked(*parse_tensor("float6e2m3[3] {1, 63, 8}")), ElementsAre(1, 63, 8));
  EXPECT_THAT(parse_tensor("complex64[1] {1, -2}")->values<std::complex<float>>(),
              ElementsAre(std::complex<float>(1, -2)));
  EXPECT_THAT(parse_tensor("uint64 {18446744073709551615}")->values<uint64_t>(),
              ElementsAre(UINT64_MAX));
  EXPECT_THAT(*parse_tensor("string[2] {\"\0\xff\", \"\r\n#\"}"s)->strings(),
              ElementsAre("\0\xff"s, "\r\n#"));
}

TEST(TextParser, RoundsATinyNumberToZeroWithItsSign) {
  const auto values = parse_tensor("float[3] {1e-60, -1e-999, 1e-45}")->values<float>();
  EXPECT_THAT(values, ElementsAre(0, 0, std::numeric_limits<float>::denorm_min()));
  EXPECT_TRUE(std::signbit(values[1]));
}

TEST(TextParser, TakesAByteOrderMarkAndAnyLineEnding) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const std::string start = "\xEF\xBB\xBF# about" + end + "g (x) => (y) {" + end;
    EXPECT_EQ(parse_model(start + "y = Relu (x) # why" + end + "}")->graph().node_count(), 1);
    EXPECT_EQ(model_error(start + " y Relu"),
              "line 3, column 4: expected ',' or '=', but found 'Relu'");
  }
}

TEST(TextParser, SaysWhereAndWhatItExpected) {
  EXPECT_EQ(model_error("g () => () {"),
            "line 1, column 13: expected a node or '}', but found the end of the text");
  EXPECT_EQ(model_error("g (flaot[2] x) => () {}"),
            "line 1, column 4: expected a type, but found 'flaot'");
  EXPECT_EQ(node_error("\"\xC3\xA9\" = F(\x1B[0m)"),
            "line 1, column 9: expected ',' or ')', but found '\\x1b'");
  EXPECT_EQ(node_error("y = F <s = \"a\\\"> (x)"),
            "line 1, column 12: this string has no closing quote");
  EXPECT_EQ(node_error("y = F (x) z"),
            "line 1, column 11: expected the end of the text, but found 'z'");
  EXPECT_THAT(model_error(""), HasSubstr("expected a model"));
  EXPECT_THAT(model_error("<version: 1> g () => () {}"), HasSubstr("expected ir_version, "));
  EXPECT_THAT(model_error("g () => () <w = {1}> {}"), HasSubstr("'w' needs a type"));
  EXPECT_THAT(node_error("y = F <a = []> ()"), HasSubstr("an empty list needs a list type"));
  EXPECT_THAT(node_error("y = F <a: int = []> ()"), HasSubstr("an empty list needs a list type"));
  EXPECT_THAT(node_error("y = F <a = [1, 2.5]> ()"), HasSubstr("a list of floats starts with"));
  EXPECT_THAT(node_error("y = F <a: ints = 1> ()"), HasSubstr("expected a value of type ints"));
  EXPECT_THAT(node_error("y = F <mode = linear> ()"), HasSubstr("a string, a tensor"));
  EXPECT_THAT(node_error("y =\xC2\xA0"
                         "F ()"),
              HasSubstr("not ASCII"));
}

TEST(TextParser, RefusesATensorThatDoesNotFitItsShape) {
  EXPECT_EQ(tensor_error("float[2,2]\n  {1, 2, 3}"),
            "line 2, column 3: the number of elements must be 4 for float[2,2], but is 3");
  EXPECT_THAT(tensor_error("float {1, 2}"), HasSubstr("must be 1 for float, but is 2"));
  EXPECT_THAT(tensor_error("int4[4] {1, 2, 3, 4}"), HasSubstr("packed bytes must be 2"));
  EXPECT_THAT(tensor_error("complex64[2] {1, 2}"), HasSubstr("parts) must be 4"));
  EXPECT_THAT(tensor_error("float[2] w"), HasSubstr("expected '{'"));
  EXPECT_THAT(tensor_error("float[-1] {}"), HasSubstr("line 1, column 1: the dimensions [-1]"));
  EXPECT_THAT(tensor_error("float[4294967296,4294967296] {}"), HasSubstr("too large"));
  for (const char* text : {"float[] {1}", "float[N] {1}", "seq(float) {1}", "undefined {1}"}) {
    EXPECT_THAT(tensor_error(text), HasSubstr("column 1: a constant needs an element type"));
  }
}

TEST(TextParser, RefusesAValueThatDoesNotFitItsType) {
  EXPECT_EQ(tensor_error("int8[2] {-128, 128}"),
            "line 1, column 16: 128 does not fit in int8, which goes from -128 to 127");
  for (const char* text :
       {"uint8 {-1}", "bool {2}", "int32 {2147483648}", "uint32 {4294967296}", "float16 {65536}",
        "uint4 {256}", "float6e3m2 {64}", "int64 {9223372036854775808}", "float {1e39}",
        "double {-1e309}", "uint64 {18446744073709551616}"}) {
    EXPECT_THAT(tensor_error(text), HasSubstr("does not fit in")) << text;
  }
  EXPECT_THAT(tensor_error("float16 {1.0}"),
              HasSubstr("a bit pattern of float16), but found '1.0'"));
  for (const char* text : {"int64 {1.5}", "uint64 {-1}", "float {1e}", "float {0x10}", "float {1f}",
                           "string {a}", "float {\"1\"}"}) {
    EXPECT_THAT(tensor_error(text), HasSubstr(": expected a")) << text;
  }
}

TEST(TextParser, RecognizesWhatIsNotText) {
  EXPECT_THAT(model_error("\x08\x0A\x12\x07pytorch"), HasSubstr("binary data, not text"));
  EXPECT_THAT(model_error("\xFF\xFE<\0i\0"s), HasSubstr("UTF-16"));
  EXPECT_THAT(model_error("version https://git-lfs.github.com/spec/v1\n"),
              HasSubstr("LFS pointer"));
}

TEST(TextParser, BoundsNesting) {
  const auto graphs = [](size_t depth) {
    return repeat("g () => () { = F () <b = ", depth) + "g () => () {}" + repeat("> }", depth);
  };
  const auto types = [](size_t depth) {
    return repeat("seq(", depth) + "float" + repeat(")", depth);
  };
  EXPECT_EQ(parse_graph(graphs(limits::kMaxNesting - 1))->node_count(), 1);
  EXPECT_EQ(parse_type(types(limits::kMaxNesting - 1)).type->dtype(), DataType::kFloat);
  EXPECT_THROW(parse_graph(graphs(100'000)), LimitError);
  EXPECT_THROW(parse_type(types(100'000)), LimitError);
}

}  // namespace
}  // namespace onnxkit
