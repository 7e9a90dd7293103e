#include "onnxkit/format/binary.h"
#include "onnxkit/ir/clone.h"
#include "onnxkit/ir/traversal.h"
#include "passes/pass_testing.h"

namespace onnxkit::test::clear_metadata_test {
namespace {

using P = ClearMetadataPass;
using testing::HasSubstr;
using testing::Not;

// Nodes and graphs say "NOTE", and everything else says "DETAIL".
Ref<Model> annotated_model() {
  const Ref<Model> model = model_of(R"(g (x) => (y) <float w = {1}> {
      y = If(x) <then_branch = t () => (r) { k = Constant<value = float {2}>()  r = Add(k, w) }> }
    def F <a = 0.5> (v) => (r) { r = Neg(v) })");
  const auto note = [](Annotated& object) {
    object.set_doc_string("NOTE");
    object.mutable_metadata_props().set("key", "NOTE");
  };
  for_each_graph(*model, note);
  for_each_node(*model, [&](Node& node) {
    note(node);
    node.output()->mutable_metadata_props().set("key", "DETAIL");
    for (Attr* attr : node.attrs()) attr->set_doc_string("DETAIL");
  });
  for_each_tensor(*model, [](Tensor& tensor) { tensor.set_doc_string("DETAIL"); });
  for (const char* name : {"x", "w"}) value_named(*model, name).set_doc_string("DETAIL");
  model->functions[0]->attrs()[0]->set_doc_string("DETAIL");
  model->set_doc_string("DETAIL");
  model->mutable_metadata_props().set("sample_rate", "22050");
  return model;
}

TEST(ClearMetadata, ClearsAllButTheModelsOwnMetadata) {
  const Ref<Model> model = annotated_model();
  EXPECT_GT(P().run(*model), 0U);
  EXPECT_THAT(encode(*model),
              testing::AllOf(Not(HasSubstr("NOTE")), Not(HasSubstr("DETAIL")), HasSubstr("22050")));
  EXPECT_THAT(to_text(model->graph()), HasSubstr("r = Add (k, w)"));
  expect_no_change(P(), *model);
}

TEST(ClearMetadata, ClearsOnlyNodesAndGraphsOnRequest) {
  const Ref<Model> model = annotated_model();
  EXPECT_EQ(P({.nodes_and_graphs_only = true}).run(*model), 7U);
  EXPECT_THAT(encode(*model), testing::AllOf(Not(HasSubstr("NOTE")), HasSubstr("DETAIL")));
}

TEST(ClearMetadata, LeavesTheOriginalOfACloneAlone) {
  const Ref<Model> model = annotated_model();
  const std::string before = encode(*model);
  P().run(*clone(*model));
  EXPECT_TRUE(encode(*model) == before);
}

}  // namespace
}  // namespace onnxkit::test::clear_metadata_test
