#include "ops/shape_rules.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace onnxkit::shape_rules_test {

TEST(ShapeRules, EveryOperatorHasOne) {
  const auto is_graph = [](const AttrSpec& attr) {
    return attr.type == AttrType::kGraph && attr.is_required;
  };
  size_t checked = 0;
  for (const Schema* schema : all_schemas()) {
    const std::string_view domain = schema->op.domain();
    // Inference itself follows control flow.
    if (!newest_opset(domain) || std::ranges::any_of(schema->attrs, is_graph)) continue;
    if (domain.empty() && schema->since_version < 7 && find_schema(schema->op, 7) != schema) {
      continue;
    }
    EXPECT_NE(builtin_shape_rules().find(schema->op), nullptr) << schema->op.type();
    ++checked;
  }
  EXPECT_GT(checked, 500u);
}

}  // namespace onnxkit::shape_rules_test
