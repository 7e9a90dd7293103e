#include "onnxkit/format/binary.h"

#include <gmock/gmock.h>

#include <random>

#include "format/fields.h"
#include "format/wire_writer.h"
#include "onnxkit/format/text.h"
#include "onnxkit/support/error.h"
#include "onnxkit/tensor/elements.h"
#include "testing/errors.h"
#include "testing/temp_dir.h"

namespace onnxkit {
namespace {

using namespace std::string_literals;
using test::message_of;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kModel = R"(<ir_version: 10, opset_import: ["" : 18, "f" : 1]>
  g (bool c, float[N,2] x, seq(map(int64, float[?])) s) => (float[N,2] y)
  <float[2] w = {1, 2}, int64[2] k = {300, -1}, string[1] t = {"text"}, float[N,2] h> {
    h = f.F <alpha = 0.5> (x, w)
    y = If (c) <then_branch = a () => (float[N,2] r) { r = Transpose <perm = [0, 1]> (h) }> }
  <domain: "f", opset_import: ["" : 18]>
  F <alpha> (i, j) => (o) { o = Elu <alpha: float = @alpha> (i) })";

std::string wrap(uint32_t field, std::string_view bytes) {
  WireWriter out;
  out.bytes(field, bytes);
  return out.structure();
}

std::string tensor_header(DataType dtype, int64_t count) {
  WireWriter out;
  out.integer(field::tensor::kDims, count);
  out.integer(field::tensor::kDataType, static_cast<int64_t>(dtype));
  return out.structure();
}

Ref<Tensor> from_int32_data(DataType dtype, int64_t count, Span<int64_t> entries) {
  std::string packed;
  for (const int64_t entry : entries) append_varint(packed, entry);
  return decode_tensor(
      Source::memory(tensor_header(dtype, count) + wrap(field::tensor::kInt32Data, packed)));
}

TEST(TypedFields, DecodeToTheLayoutOfRawData) {
  EXPECT_THAT(to_int64s(*from_int32_data(DataType::kInt8, 2, {-128, 127})), ElementsAre(-128, 127));
  EXPECT_THAT(to_int64s(*from_int32_data(DataType::kBool, 2, {0, 256})), ElementsAre(0, 1));
  EXPECT_THAT(to_int64s(*from_int32_data(DataType::kInt4, 3, {0xF1, 0x08})),
              ElementsAre(1, -1, -8));
  EXPECT_THAT(to_int64s(*from_int32_data(DataType::kUint2, 5, {0xE4, 2})),
              ElementsAre(0, 1, 2, 3, 2));
  EXPECT_THAT(to_doubles(*from_int32_data(DataType::kFloat16, 1, {0xC000})), ElementsAre(-2));
  EXPECT_THAT(to_unpacked(*from_int32_data(DataType::kFloat6E2M3, 5, {1, 2, 63, 4, 33})),
              ElementsAre(1, 2, 63, 4, 33));
  EXPECT_THAT(parse_tensor("uint32[1] {4294967295}")->values<uint32_t>(), ElementsAre(UINT32_MAX));
  EXPECT_THAT(parse_tensor("complex128[1] {1, 2}")->values<std::complex<double>>(),
              ElementsAre(std::complex<double>(1, 2)));
}

TEST(TypedFields, MayBeSplitOrUnpacked) {
  WireWriter out;
  out.raw(tensor_header(DataType::kInt64, 4));
  out.integer(field::tensor::kInt64Data, -1);
  out.bytes(field::tensor::kInt64Data, "\x02\x03");
  out.integer(field::tensor::kInt64Data, 400);
  EXPECT_THAT(decode_tensor(Source::memory(out.structure()))->values<int64_t>(),
              ElementsAre(-1, 2, 3, 400));
}

TEST(TypedFields, MustFitTheShape) {
  EXPECT_THAT(message_of<FormatError>([] { from_int32_data(DataType::kInt8, 3, {1, 2}); }),
              HasSubstr("needs 3 entries of int8 data, but it has 2"));
  EXPECT_THAT(message_of<FormatError>([] { from_int32_data(DataType::kFloat, 1, {1}); }),
              HasSubstr("needs 4 bytes of data, but has 0"));
}

TEST(Decode, SharesWeightsWithAnOwnedSourceAndCopiesFromAnother) {
  const Buffer source = Buffer::own(tensor_header(DataType::kUint8, 5000) +
                                    wrap(field::tensor::kRawData, std::string(5000, 'w')));
  const std::byte* weights = source.bytes.last(5000).data();
  EXPECT_EQ(decode_tensor(Source::memory(source))->load().bytes.data(), weights);
  EXPECT_NE(decode_tensor(Source::memory(Buffer{source.bytes, nullptr}))->load().bytes.data(),
            weights);
}

TEST(Decode, EachMessageAloneComesBackTheSame) {
  const auto model = parse_model(kModel);
  const auto check = [](const auto& item, const auto& decode) {
    const std::string bytes = encode(item);
    EXPECT_FALSE(bytes.empty());
    EXPECT_EQ(encode(*decode(Source::memory(bytes), LoadOptions())), bytes);
  };
  const Graph& graph = model->graph();
  check(*model, decode_model);
  check(graph, decode_graph);
  check(*model->functions[0], decode_function);
  check(*graph.last_node(), decode_node);
  check(*graph.last_node()->attrs()[0], decode_attr);
  check(*graph.initializers()[1]->const_value(), decode_tensor);
  check(*Tensor::from_sparse({9}, {parse_tensor("float[1] v {1}"), parse_tensor("int64[1] {4}")}),
        decode_sparse_tensor);

  const Value& input = *graph.inputs()[2];
  EXPECT_EQ(encode(*decode_value_info(Source::memory(encode(input)))), encode(input));
  const TypeAndShape type =
      decode_type(Source::memory(encode(TypeAndShape{input.type(), input.shape()})));
  EXPECT_EQ(to_string(type.type.get(), type.shape.get()), "seq(map(int64, float[?]))");
}

TEST(Decode, NestedDataGoesThroughAFile) {
  SequenceData sequence{"s", ElementKind::kTensor, {parse_tensor("float[1] {7}")}};
  OptionalData optional;
  optional.kind = ElementKind::kMap;
  optional.maps.push_back({"m", DataType::kInt64, {-3}, {}, sequence});

  const test::TempDir dir;
  encode_to_file(optional, dir / "o.pb");
  const OptionalData read = decode_optional(Source::file(dir / "o.pb"));
  EXPECT_EQ(encode(read), dir.read("o.pb"));
  const MapData map = decode_map(Source::memory(encode(read.maps.at(0))));
  EXPECT_THAT(map.keys, ElementsAre(-3));
  EXPECT_THAT(decode_sequence(Source::memory(encode(*map.values))).tensors.at(0)->values<float>(),
              ElementsAre(7));
}

TEST(Decode, ResolvesNamesInTheNearestScope) {
  const auto graph = parse_graph(R"(g (float x) => () {
      a = Loop () <body = b (float x) => () { i = Op (x, late, nowhere) }>
      late = Op (x, nowhere, "") })");
  const Graph& body = graph->first_node()->attrs()[0]->as_graph();
  const Node& inner = *body.first_node();
  const Node& outer = *graph->last_node();
  EXPECT_EQ(inner.input(0), body.inputs()[0]);
  EXPECT_EQ(inner.input(1), outer.output());
  EXPECT_EQ(inner.input(2), outer.input(1));
  EXPECT_EQ(inner.input(2)->graph(), nullptr);
  EXPECT_EQ(outer.input(2), nullptr);
}

TEST(Decode, JoinsAMessageThatOccursTwice) {
  const auto part = [](std::string_view text) {
    return wrap(field::model::kGraph, encode(*parse_graph(text)));
  };
  const auto model = decode_model(
      Source::memory(part("g () => () { a = A () }") + part("g () => () { b = B (a) }")));
  EXPECT_EQ(model->graph().last_node()->input(0), model->graph().first_node()->output());
}

TEST(Decode, RefusesNestingPastTheLimit) {
  std::string graph;
  std::string type;
  for (int i = 0; i < 500; ++i) {
    graph =
        wrap(field::graph::kNode, wrap(field::node::kAttribute, wrap(field::attr::kGraph, graph)));
    type = wrap(field::type::kSequence, wrap(field::container_type::kElemType, type));
  }
  EXPECT_THROW(decode_graph(Source::memory(graph)), LimitError);
  EXPECT_THROW(decode_type(Source::memory(type)), LimitError);
}

TEST(Decode, DamagedBytesGiveAnErrorOrAStableModel) {
  const std::string whole = encode(*parse_model(kModel));
  std::mt19937 random(2);
  int refused = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::string bytes = whole;
    if (trial % 8 == 0) bytes.resize(1 + (random() % (bytes.size() - 1)));
    for (int flip = 0; flip < trial % 3; ++flip)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    Ref<Model> model;
    try {
      model = decode_model(Source::memory(bytes));
    } catch (const Error&) {
      ++refused;
      continue;
    }
    const std::string once = encode(*model);
    ASSERT_EQ(encode(*decode_model(Source::memory(once))), once) << trial;
  }
  EXPECT_GT(refused, 500);
  EXPECT_LT(refused, 3500);
}

TEST(Encode, KeepsTheBitsOfASignallingNan) {
  const std::string bytes = "\x0A\x01n\x15\x01\x00\x80\xFF\xA0\x01\x01"s;
  EXPECT_EQ(encode(*decode_attr(Source::memory(bytes))), bytes);
}

TEST(Encode, DeclaresWhatWasLearnedAndForgetsWhatNoLongerHolds) {
  const auto graph =
      parse_graph(R"(g (float[N] x) => (float[M] x) <float w = {1}, int8 gone, int8 stale> {
      a = Op (x, w)
      b = Op (a) })");
  EXPECT_THAT(to_text(*graph), HasSubstr("(float[N] x) => (float[M] x)"));
  graph->inputs()[0]->set_shape(Shape::create({4}));
  graph->first_node()->output()->set_type(Type::tensor(DataType::kBool));
  graph->last_node()->output()->set_name("stale");

  const auto read = decode_graph(Source::memory(encode(*graph)));
  EXPECT_THAT(to_text(*read), HasSubstr("(float[4] x) => (float[4] x)"));
  EXPECT_EQ(read->first_node()->output()->dtype(), DataType::kBool);
  EXPECT_EQ(read->last_node()->output()->type(), nullptr);
  EXPECT_EQ(read->drop_unmatched_value_info(), 1);
}

TEST(Encode, RefusesWhatWouldBeReadBackAsSomethingElse) {
  const auto graph = Graph::create("g");
  Node& node = graph->add_node("Op", {});
  EXPECT_THAT(message_of<FormatError>([&] { encode(*graph); }), HasSubstr("has no name"));
  node.output()->set_name("");
  graph->add_node("Op", {node.output()}, 0);
  EXPECT_THAT(message_of<FormatError>([&] { encode(*graph); }), HasSubstr("has no name"));

  const auto body = parse_graph("b () => () <float w = {1}> {}");
  EXPECT_THAT(message_of<FormatError>([&] { encode(*Function::create("F", body)); }),
              HasSubstr("has initializers"));
  body->initializers()[0]->set_const_value(nullptr);
  EXPECT_THAT(message_of<FormatError>([&] { encode(*body); }), HasSubstr("'w' has no data"));
}

TEST(Binary, ASizeNamedMinusOneIsUnknownAndKeepsItsName) {
  const auto graph = parse_graph(R"(g (float["-1",-1,"-2"] x) => (x) {})");
  const auto dims = decode_graph(Source::memory(encode(*graph)))->inputs()[0]->shape()->clone();
  EXPECT_THAT(dims->dims(), ElementsAre(Dim("-1"), Dim(-1), Dim("-2")));
  EXPECT_TRUE(dims->dim(0).is_unknown());
  EXPECT_FALSE(dims->dim(2).is_unknown());
}

}  // namespace
}  // namespace onnxkit
