#include <gmock/gmock.h>

#include <algorithm>

#include "format/text/text_format.h"
#include "onnxkit/format/text.h"
#include "onnxkit/support/error.h"
#include "support/chunks.h"
#include "testing/errors.h"

namespace onnxkit {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Printed {
  std::string text;
  std::vector<std::string> warnings;
};

Printed print(const Model& model, const TensorPlacement& placement = TensorPlacement()) {
  StringSink sink;
  std::vector<std::string> warnings = print_model(model, placement, sink);
  return {std::move(sink.str()), std::move(warnings)};
}

std::string refusal(const Model& model) {
  return test::message_of<FormatError>([&] { print(model); });
}

Ref<Model> small_model() {
  return parse_model("g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = Add (x, w) }");
}

TEST(TextPrinter, PrintsItsOwnLayoutUnchanged) {
  const std::string text = R"(<
  ir_version: 10,
  opset_import: ["" : 18, "my-ops" : 1],
  producer_name: "",
  model_version: 0,
  doc_string: "a \"b\" \\",
  metadata_props: ["k": "v"]
>
"main graph" (float[N,"a b",?] x, bool c, "seq", map(string, seq()) m) => (float[] "y:0", plain) <
  bool c = {1},
  int8[17] w = {
    -128, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
    127
  },
  opaque(a.b,) plain2,
  int64[1] unmatched
> {
  ["/n"] plain2, "" = "my-ops".F:v2 <a = 1.0, b = [-0.0, 1e+30, nan, -inf], c: ints = []> ("", w)
  = Log <t = float[0] {}, u = string n = {"s"}, v = sparse_tensor(float[2])> (seq)
  "y:0" = If (c) <then_branch = a () => (t) {
    t = Neg (x)
  }, rest: graphs = [b () => () {
  }]>
  plain = ai.onnx.ml."x.y" <ts: tensors = [double {0.1}], tp: type_protos = [optional(int2)]> (m)
}

<
  domain: "my-ops",
  overload: "v2",
  doc_string: "f"
>
F <a, b: floats = []> (float[] p, "map") => (int64 q) <
  float r
> {
  r = G <k: float = @a, l = @"b c"> (p, map)
  q = H (r)
}
)";
  const Ref<Model> model = parse_model(text);
  EXPECT_EQ(to_text(*model), text);
  const Printed printed = print(*model);
  EXPECT_EQ(printed.text, text);
  EXPECT_THAT(printed.warnings, IsEmpty());
}

TEST(TextPrinter, PrintsPartsOfAModel) {
  const Ref<Node> node = parse_node("y=F<a=[1,2],t=float[2]w{0.1,-0}>(x)");
  EXPECT_EQ(to_text(*node), "y = F <a = [1, 2], t = float[2] w = {0.1, -0}> (x)");
  EXPECT_EQ(to_text(*node->attrs()[0]), "a = [1, 2]");
  EXPECT_EQ(to_text(node->attrs()[1]->as_tensor()), "float[2] w = {0.1, -0}");
  EXPECT_EQ(to_text(*parse_function("F(a)=>(b){b=G(a)}")), "F (a) => (b) {\n  b = G (a)\n}");
  EXPECT_EQ(to_text(*Attr::of_float("rounded", 0.1)), "rounded = 0.1");
}

TEST(TextPrinter, KeepsEachDeclarationOfAName) {
  const std::string text = "g (float[2] x) => (float[N] x) <\n  float[?] x\n> {\n}";
  EXPECT_EQ(to_text(*parse_graph(text)), text);
}

TEST(TextPrinter, MakesUpNamesThatClashWithNothing) {
  const Ref<Graph> graph =
      parse_graph("g (unnamed) => () { = If () <b = b () => (unnamed_1) {}> }");
  Node& first = graph->add_node("A", {graph->inputs()[0]}, 2);
  Node& second = graph->add_node("B", {first.output(1), nullptr});
  graph->append_output(*second.output());
  EXPECT_THAT(to_text(*graph), AllOf(HasSubstr("g (unnamed) => (unnamed_2)"),
                                     HasSubstr("unnamed_3, unnamed_4 = A (unnamed)\n"),
                                     HasSubstr("unnamed_2 = B (unnamed_4, \"\")\n")));
  EXPECT_EQ(to_text(first), "unnamed_1, unnamed_2 = A (unnamed)");
  EXPECT_FALSE(first.output()->has_name());
}

TEST(TextPrinter, ShowsWhatIsUnfinished) {
  const Ref<Graph> graph = Graph::create();
  graph->register_initializer(*Value::create("w"));
  Node& node = graph->add_node("Loop", {nullptr});
  node.set_input(0, node.output());
  node.set_attr(Attr::declaration("a", AttrType::kInt));
  EXPECT_EQ(to_text(*graph),
            "\"\" () => () <\n  w = ?\n> {\n  unnamed = Loop <a: int = ?> (unnamed)\n}");
}

TEST(TextPrinter, WarnsOnceOfEachKindOfLoss) {
  const Ref<Model> model = small_model();
  Graph& graph = model->graph();
  Node& node = *graph.first_node();
  graph.set_doc_string("a");
  node.set_doc_string("b");
  node.input(1)->const_value()->set_doc_string("c");
  node.output()->mutable_metadata_props().set("k", "v");
  node.input(0)->shape()->set_denotation(0, "DATA_BATCH");
  graph.quantization_annotations().push_back({"x"});
  model->device_configurations.push_back({"pair", 2});
  node.set_residue({{}, "\xF8\x07\x01"});
  graph.add_initializer("n",
                        Tensor::from_buffer(DataType::kFloat, {}, Buffer::own("\1\1\xC1\xFF")));
  graph.add_initializer("b", Tensor::from_buffer(DataType::kBool, {}, Buffer::own("\2")));
  node.set_attr(Attr::of_graph("body", *Graph::create("inf-1")));
  node.set_attr(Attr::of_tensor("value", parse_tensor("float \"/c:0\" {1}")));

  const Printed printed = print(*model);
  EXPECT_THAT(
      printed.warnings,
      ElementsAre(AllOf(HasSubstr("doc strings"), HasSubstr(": 3 left out")), HasSubstr("metadata"),
                  HasSubstr("denotations"), HasSubstr("quantization annotations"),
                  HasSubstr("device configurations"), HasSubstr("newer ONNX"),
                  HasSubstr("NaN payloads"), HasSubstr("bool"), HasSubstr(": 2 renamed")));
  EXPECT_THAT(printed.text, AllOf(HasSubstr("n = {-nan}"), HasSubstr("b = {1}"),
                                  HasSubstr("body = _inf_1 ("), HasSubstr("float _c_0 = ")));
  EXPECT_THAT(to_text(node), AllOf(HasSubstr("\"inf-1\" ("), HasSubstr("\"/c:0\" = ")));
}

TEST(TextPrinter, RefusesWhatWouldChangeTheModel) {
  const auto names = [](const char* what) { return AllOf(HasSubstr(what), HasSubstr("binary")); };
  Ref<Model> model = small_model();
  model->graph().add_initializer(
      "s", Tensor::from_sparse({4}, {parse_tensor("float[1] {5}"), parse_tensor("int64[1] {3}")}));
  EXPECT_THAT(refusal(*model), names("sparse tensor 's'"));
  EXPECT_THAT(to_text(*model), HasSubstr("s = {values: float[1] {5}, indices: int64[1] {3}}"));

  model = small_model();
  model->training_info.emplace_back();
  EXPECT_THAT(refusal(*model), names("training info"));

  model = small_model();
  model->graph().inputs()[0]->set_type(Type::tensor(DataType{99}));
  EXPECT_THAT(refusal(*model), names("element type 99 of 'x'"));

  model = small_model();
  model->graph().add_initializer("u", Tensor::from_buffer(DataType{99}, {1}, Buffer::own("a")));
  EXPECT_THAT(refusal(*model), names("element type 99 of 'u'"));

  model = small_model();
  model->graph().first_node()->set_attr(Attr::declaration("a"));
  EXPECT_THAT(refusal(*model), names("attribute 'a'"));
}

TEST(TextPrinter, AFileNeedsANameOnlyForAValueInUse) {
  const Ref<Model> model = small_model();
  const Node& spare = model->graph().add_node("Spare", {});
  EXPECT_THAT(print(*model).text, HasSubstr("\"\" = Spare ()"));
  model->graph().first_node()->set_input(0, spare.output());
  EXPECT_THAT(refusal(*model), HasSubstr("Add node producing 'y' reads a value with no name"));
}

TEST(TextPrinter, WritesAReferenceWhereThePlacementSaysSo) {
  struct Outside : TensorPlacement {
    const Metadata* external_entries(const Tensor& /*tensor*/) const override { return &entries; }
    Metadata entries;
  } outside;
  outside.entries.set("location", "w.bin");
  const Ref<Model> model = small_model();
  model->graph().first_node()->set_attr(Attr::of_tensor("t", parse_tensor("float {1}")));

  const std::string text = print(*model, outside).text;
  EXPECT_THAT(text, AllOf(HasSubstr(R"(float[2] w = ["location": "w.bin"])"),
                          HasSubstr(R"(t = float = ["location": "w.bin"])")));
  EXPECT_EQ(to_text(*parse_model(text, {.defer_external_data = true})), text);
}

TEST(TextPrinter, StreamsALargeTensor) {
  struct Zeros : Storage {
    using Storage::Storage;
    void read(uint64_t /*offset*/, MutableBytes out) const override {
      EXPECT_LE(out.size(), kChunkBytes);
      std::ranges::fill(out, std::byte{0});
    }
  };
  struct Meter : Sink {
    void write(Bytes bytes) override {
      EXPECT_LE(bytes.size(), 2 * kChunkBytes);
      zeros += std::ranges::count(bytes, std::byte{'0'});
    }
    int64_t zeros = 0;
  } meter;
  constexpr int64_t kCount = 1'111'111;
  const Ref<Model> model = small_model();
  model->graph().add_initializer(
      "z", Tensor::create(DataType::kInt32, {kCount}, std::make_shared<Zeros>(4 * kCount)));
  print_model(*model, TensorPlacement(), meter);
  EXPECT_EQ(meter.zeros, kCount);
}

}  // namespace
}  // namespace onnxkit
