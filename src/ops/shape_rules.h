#pragma once

#include <initializer_list>
#include <string_view>

#include "onnxkit/ops/shape_context.h"
#include "support/hash_map.h"

namespace onnxkit {

using BuiltinShapeRule = void (*)(ShapeContext&);

/// The built-in shape rules. One rule serves every version of its operator.
class ShapeRuleTable {
 public:
  void add(std::initializer_list<std::string_view> types, BuiltinShapeRule rule,
           std::string_view domain = {});
  /// Null if there is none.
  BuiltinShapeRule find(OpId op) const noexcept;

 private:
  HashMap<OpId, BuiltinShapeRule> rules_;
};

/// Operators with subgraphs are not in it: inference itself follows those.
const ShapeRuleTable& builtin_shape_rules();

// One for each file in shapes/.
void add_constant_rules(ShapeRuleTable& table);
void add_elementwise_rules(ShapeRuleTable& table);
void add_indexing_rules(ShapeRuleTable& table);
void add_layout_rules(ShapeRuleTable& table);
void add_reduction_rules(ShapeRuleTable& table);
void add_reshape_rules(ShapeRuleTable& table);
void add_sequence_rules(ShapeRuleTable& table);
void add_slicing_rules(ShapeRuleTable& table);

}  // namespace onnxkit
