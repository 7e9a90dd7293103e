#include "onnxkit/ops/schema.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "onnxkit/support/error.h"
#include "ops/type_strings.h"
#include "testing/errors.h"

namespace onnxkit::schema_test {
namespace {

using testing::HasSubstr;

TEST(Schema, HoldsUntilTheNextVersion) {
  EXPECT_EQ(find_schema("Relu", 12)->since_version, 6);
  EXPECT_EQ(find_schema("Relu", 13)->since_version, 13);
  EXPECT_EQ(find_schema(OpId("ai.onnx", "Relu"), 13), find_schema("Relu", 13));
  EXPECT_EQ(find_schema("Gelu", 19), nullptr);
  EXPECT_EQ(find_schema("Relu", *newest_opset() + 1), nullptr);
  EXPECT_EQ(find_schema(OpId("other", "Relu"), 13), nullptr);
  EXPECT_FALSE(find_schema("Upsample", 9)->is_deprecated);
  EXPECT_TRUE(find_schema("Upsample", 18)->is_deprecated);
  EXPECT_FALSE(newest_opset("com.microsoft"));
}

TEST(Schema, HasParametersAndDefaults) {
  const Schema& loop = *find_schema("Loop", 16);
  EXPECT_EQ(loop.input_at(0)->arity, Arity::kOptional);
  EXPECT_THAT(*loop.input_at(7), testing::FieldsAre("v_initial", "V", Arity::kVariadic, false, 0));
  EXPECT_TRUE(loop.find_attr("body")->is_required);
  EXPECT_EQ(find_schema("Relu", 14)->input_at(1), nullptr);

  const auto default_of = [](OpId op, std::string_view name) {
    return find_schema(op, 18)->find_attr(name)->default_value;
  };
  EXPECT_EQ(std::get<double>(default_of("LeakyRelu", "alpha")), double{0.01F});
  EXPECT_EQ(std::get<int64_t>(default_of("Softmax", "axis")), -1);
  EXPECT_EQ(std::get<std::string>(default_of("Conv", "auto_pad")), "NOTSET");
  EXPECT_THAT(std::get<std::vector<int64_t>>(default_of("MeanVarianceNormalization", "axes")),
              testing::ElementsAre(0, 2, 3));
}

TEST(Schema, SpellsEveryTypeAsTypeStringDoes) {
  for (const Schema* schema : all_schemas()) {
    for (const TypeConstraint& constraint : schema->constraints) {
      for (const std::string& type : constraint.allowed) {
        ASSERT_EQ(type_string(fact_of_type_string(type)), type);
      }
    }
  }
  for (const char* text : {"", "T", "tensor", "tensor(", "seq(T)", "map(float)", "tensor(real)"}) {
    EXPECT_FALSE(fact_of_type_string(text).has_type()) << text;
  }
}

TEST(Schema, CanBeRegisteredReplacedAndForgotten) {
  const OpId op("schema.test", "Op");
  register_operator({.op = op, .since_version = 3});
  register_operator({.op = op, .since_version = 1});
  const Schema* replaced = find_schema(op, 2);
  register_operator({.op = op, .inputs = {{"m", "map(int64,tensor(float))"}}});
  EXPECT_EQ(find_schema(op, 2)->inputs.at(0).type, "map(int64, float)");
  EXPECT_EQ(find_schema(op, 99)->since_version, 3);
  EXPECT_TRUE(unregister_operator(op));
  EXPECT_FALSE(unregister_operator(op));
  EXPECT_FALSE(unregister_operator("Relu"));
  EXPECT_EQ(find_schema(op, 2), nullptr);
  EXPECT_EQ(replaced->op, op);
}

TEST(Schema, RefusesOneThatContradictsItself) {
  const OpId op("schema.test", "Bad");
  const auto refusal = [](const Schema& schema) {
    return test::message_of<ArgumentError>([&] { register_operator(schema); });
  };
  EXPECT_THAT(refusal({.op = "Relu"}), HasSubstr("ONNX defines it"));
  EXPECT_THAT(refusal({.op = op, .inputs = {{"a", "T"}}}), HasSubstr("'T' is neither"));
  EXPECT_THAT(refusal({.op = op, .inputs = {{"a", "", Arity::kVariadic}, {"b"}}}),
              HasSubstr("not the last"));
  EXPECT_THAT(refusal({.op = op, .attrs = {{"k", AttrType::kInt, false, 0.5}}}),
              HasSubstr("its default is of type float"));
  EXPECT_THAT(refusal({.op = op, .constraints = {{"T", {"real"}}}}), HasSubstr("is not a type"));
  EXPECT_EQ(find_schema(op, 1), nullptr);
}

}  // namespace
}  // namespace onnxkit::schema_test
