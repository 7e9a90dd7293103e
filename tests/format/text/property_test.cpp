#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "format/text/text_format.h"
#include "onnxkit/format/text.h"
#include "onnxkit/support/error.h"
#include "onnxkit/tensor/compare.h"

namespace onnxkit {
namespace {

constexpr std::string_view kSample = R"(<ir_version: 10, opset_import: ["" : 18, "l" : 1],
  metadata_props: ["k" : "v\""]>
g (float[N,2] x, bool c = {1}, seq(map(int64, optional(int8[?]))) s) => (float[] "y:0", z)
<int4[3] p = {247, 8}, complex64 q = {1e-3, -inf}, string[1] r = {"a"}, opaque(a.b,c) t,
 double[2] e = ["location": "e.bin", "offset": "8"], sparse_tensor(float["n"]) z> {
  [n] t, , z = l.F:o <a = 1, b = [0.5, nan], c: strings = [], d = float16[1] k {7}> (x, , p) # c
  "y:0" = If (c) <u = u () => (v) { v = Neg (x) }, w = [float, seq()], ts = [uint64 {9}]>
}
<domain: "l", overload: "o"> F <a, b: float = 2> (float i, j) => (o) <int32 m> {
  m, o = G <k: int = @a, gs = [h () => () {}]> (i, j)
})";

std::string random_bytes(std::mt19937& random, size_t size, std::string_view alphabet = {}) {
  std::string bytes(size, '\0');
  for (char& c : bytes) {
    c = alphabet.empty() ? static_cast<char>(random()) : alphabet[random() % alphabet.size()];
  }
  return bytes;
}

void mutate(std::string& text, std::mt19937& random) {
  const size_t at = random() % (text.size() + 1);
  switch (random() % 5) {
    case 0:
      text.erase(at, 1 + (random() % 12));
      break;
    case 1:
      text.replace(at, 1, random_bytes(random, 1));
      break;
    case 2:
      text.insert(at, random_bytes(random, 1, "<>()[]{},=:.\"\\#@?-9e \n"));
      break;
    case 3:
      text.insert(at, kSample.substr(random() % kSample.size(), random() % 30));
      break;
    default:
      text.resize(at);
  }
}

// Hands over its bytes in pieces that split elements.
class RaggedStorage final : public Storage {
 public:
  explicit RaggedStorage(std::string bytes) : Storage(bytes.size()), bytes_(std::move(bytes)) {}
  void read(uint64_t offset, MutableBytes out) const override {
    std::ranges::copy(to_bytes(bytes_).subspan(offset, out.size()), out.begin());
  }
  void write_to(Sink& sink) const override {
    for (size_t i = 0; i < bytes_.size(); i += 7) sink.write(to_bytes(bytes_.substr(i, 7)));
  }

 private:
  std::string bytes_;
};

TEST(TextProperty, MutatedTextParsesOrThrowsAndWhatParsesPrintsBack) {
  const LoadOptions options{.defer_external_data = true};
  std::mt19937 random(1);
  int parsed = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text(kSample);
    for (size_t count = 1 + (random() % 3); count > 0; --count) mutate(text, random);
    // Nothing follows the last byte, so that a sanitizer sees any read past it.
    const std::vector<char> exact(text.begin(), text.end());
    StringSink printed;
    try {
      const Ref<Model> model = parse_model({exact.data(), exact.size()}, options);
      ASSERT_NO_THROW(to_text(*model)) << text;
      print_model(*model, TensorPlacement(), printed);
    } catch (const Error&) {
      continue;
    }
    ++parsed;
    ASSERT_EQ(to_text(*parse_model(printed.str(), options)), printed.str()) << text;
  }
  EXPECT_GT(parsed, 500);
}

TEST(TextProperty, EveryElementTypeKeepsItsBits) {
  std::mt19937 random(2);
  for (int number = 1; is_known(static_cast<DataType>(number)); ++number) {
    const auto dtype = static_cast<DataType>(number);
    if (dtype == DataType::kString) continue;
    for (const int64_t count : {0, 1, 2, 3, 5, 16, 17, 1000}) {
      std::string bytes = random_bytes(random, byte_size(dtype, count));
      if (dtype == DataType::kBool) bytes = random_bytes(random, count, {"\0\1", 2});
      // A NaN would lose its payload, so one bit of each exponent is cleared.
      if (bit_width(dtype) >= 32 && !is_integer(dtype)) {
        for (size_t i = 3; i < bytes.size(); i += 4)
          bytes[i] &= static_cast<char>(~(1U << (i % 7)));
      }
      if (const int64_t used = count * bit_width(dtype) % 8; used != 0) {
        bytes.back() &= static_cast<char>((1U << used) - 1);
      }
      const Ref<Tensor> tensor =
          Tensor::create(dtype, {count}, std::make_shared<RaggedStorage>(bytes));
      EXPECT_TRUE(same_content(*parse_tensor(to_text(*tensor)), *tensor)) << to_text(*tensor);
    }
  }
}

TEST(TextProperty, AnyBytesCanBeANameOrAString) {
  const std::vector<std::string> words{"float", "seq", "undefined", "nan", "inf", "ir_version"};
  std::mt19937 random(3);
  for (size_t round = 0; round < 500; ++round) {
    const std::string name =
        round < words.size()
            ? words[round]
            : random_bytes(random, 1 + (random() % 4), round % 2 == 0 ? "" : "a1_.\"\\ #\n");
    const Ref<Graph> graph = Graph::create(name);
    Value& input = graph->add_input(name);
    Node& node = graph->add_node(OpId(name, name, name), {&input}, 0);
    node.set_name(name);
    node.set_attr(Attr::of_graph(name, *Graph::create(name)));
    node.set_attr(Attr::of_string("string", name));

    const Ref<Graph> copy = parse_graph(to_text(*graph));
    const Node& read = *copy->first_node();
    EXPECT_EQ(copy->name(), name);
    EXPECT_EQ(read.input(0), copy->inputs()[0]);
    EXPECT_EQ(read.input(0)->name(), name);
    EXPECT_EQ(read.op(), node.op());
    EXPECT_EQ(read.name(), name);
    EXPECT_EQ(read.find_attr(name)->as_graph().name(), name);
    EXPECT_EQ(read.find_attr("string")->as_string(), name);
  }
}

}  // namespace
}  // namespace onnxkit
