#include "passes/pass_testing.h"

#include <stdexcept>
#include <string>

#include "onnxkit/analysis/structure.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/ir/traversal.h"

namespace onnxkit::test {

Ref<Model> model_of(std::string_view text) {
  const std::string imports = R"(opset_import: ["" : 18, "local" : 1]>)";
  std::string whole(text);
  for (size_t at = whole.find(" def "); at != std::string::npos; at = whole.find(" def ")) {
    whole.replace(at, 4, R"( <domain: "local", )" + imports);
  }
  const bool has_header = whole[whole.find_first_not_of(" \n")] == '<';
  return parse_model(has_header ? whole : "<ir_version: 10, " + imports + whole);
}

Value& value_named(const Model& model, std::string_view name) {
  Value* found = nullptr;
  const auto consider = [&](Value* value) {
    if (!found && value->name() == name) found = value;
  };
  for_each_graph(model.graph(), [&](const Graph& graph) {
    for (Value* value : graph.inputs()) consider(value);
    for (Value* value : graph.initializers()) consider(value);
    for (const Node& node : graph) {
      for (Value* value : node.outputs()) consider(value);
    }
  });
  if (!found) throw std::runtime_error("no value is named " + std::string(name));
  return *found;
}

void cite(Model& model, std::string_view name) {
  model.graph().quantization_annotations().push_back({std::string(name), {}, {}});
}

void expect_change(Pass&& pass, Model& model, std::string_view after) {
  EXPECT_GT(pass.run(model), 0U);
  EXPECT_EQ(to_text(model), to_text(*model_of(after)));
  for (const Problem& problem : check_structure(model)) {
    ADD_FAILURE() << problem.where << ": " << problem.message;
  }
  expect_no_change(std::move(pass), model);
}

void expect_change(Pass&& pass, std::string_view before, std::string_view after) {
  expect_change(std::move(pass), *model_of(before), after);
}

void expect_no_change(Pass&& pass, Model& model) {
  const std::string before = encode(model);
  EXPECT_EQ(pass.run(model), 0U) << to_text(model);
  EXPECT_TRUE(encode(model) == before) << to_text(model);
}

void expect_no_change(Pass&& pass, std::string_view text) {
  expect_no_change(std::move(pass), *model_of(text));
}

}  // namespace onnxkit::test
