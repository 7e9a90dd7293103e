#include "onnxkit/runtime/inputs.h"

#include <gmock/gmock.h>

#include <set>

#include "onnxkit/format/text.h"

namespace onnxkit::runtime::inputs_test {
namespace {

Ref<Model> model_of(const std::string& graph) {
  return parse_model(R"(<ir_version: 11, opset_import: ["" : 21]> g )" + graph);
}

TEST(GeneratedInputs, EachVariantHasOtherSizesThatMeetTheConditions) {
  const Ref<Model> model = model_of(R"((float[batch,seq] x) => (float[] y) <int64[3] s = {0,-1,7}> {
    y = Reshape(x, s) })");
  std::set<int64_t> batches;
  std::set<int64_t> lengths;
  for (size_t variant = 0; variant < 3; ++variant) {
    const Array x = generate_inputs(*model, {.variant = variant}).at("x").array;
    batches.insert(x.dims()[0]);
    lengths.insert(x.dims()[1]);
    EXPECT_EQ(x.dims()[1] % 7, 0);
  }
  EXPECT_EQ(batches.size(), 3U);
  EXPECT_EQ(lengths.size(), 3U);
  EXPECT_EQ(to_string(*model->graph().inputs()[0]->shape()), "[batch,seq]");
}

TEST(GeneratedInputs, EveryElementTypeAndContainer) {
  for (int32_t number = 1; is_known(static_cast<DataType>(number)); ++number) {
    const std::string type = std::string(to_string(static_cast<DataType>(number))) + "[3,5]";
    const Feeds feeds = generate_inputs(
        *model_of("(" + type + " x, optional(seq(" + type + ")) s) => (float y) { y = Size(x) }"));
    EXPECT_EQ(describe(feeds.at("x")), type);
    EXPECT_EQ(describe(feeds.at("s").items.at(2)), type);
  }
  const Feeds feeds = generate_inputs(*model_of("(map(string,float) m) => (float y) { y = F(m) }"));
  EXPECT_EQ(describe(feeds.at("m").items.at(0)), "string[3]");
}

TEST(GeneratedInputs, AnInputWithoutATypeHasToBeGiven) {
  const Ref<Model> model = model_of("(float[2] x) => (float[] y) { y = Neg(x) }");
  model->graph().inputs()[0]->set_type(nullptr);
  EXPECT_THROW(generate_inputs(*model), ArgumentError);
  EXPECT_EQ(generate_inputs(*model, {}, {{"x", Array::from_values<float>({2}, {1, 2})}}).size(),
            1U);
}

}  // namespace
}  // namespace onnxkit::runtime::inputs_test
