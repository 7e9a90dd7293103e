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
void add_attention_rules(ShapeRuleTable& table);
void add_classical_ml_rules(ShapeRuleTable& table);
void add_constant_rules(ShapeRuleTable& table);
void add_convolution_rules(ShapeRuleTable& table);
void add_einsum_rules(ShapeRuleTable& table);
void add_elementwise_rules(ShapeRuleTable& table);
void add_generator_rules(ShapeRuleTable& table);
void add_image_rules(ShapeRuleTable& table);
void add_indexing_rules(ShapeRuleTable& table);
void add_layout_rules(ShapeRuleTable& table);
void add_matmul_rules(ShapeRuleTable& table);
void add_normalization_rules(ShapeRuleTable& table);
void add_pooling_rules(ShapeRuleTable& table);
void add_quantization_rules(ShapeRuleTable& table);
void add_recurrent_rules(ShapeRuleTable& table);
void add_reduction_rules(ShapeRuleTable& table);
void add_reshape_rules(ShapeRuleTable& table);
void add_resize_rules(ShapeRuleTable& table);
void add_selection_rules(ShapeRuleTable& table);
void add_sequence_rules(ShapeRuleTable& table);
void add_signal_rules(ShapeRuleTable& table);
void add_slicing_rules(ShapeRuleTable& table);
void add_text_rules(ShapeRuleTable& table);
void add_training_rules(ShapeRuleTable& table);

}  // namespace onnxkit
