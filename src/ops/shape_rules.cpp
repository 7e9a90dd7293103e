#include "ops/shape_rules.h"

namespace onnxkit {

void ShapeRuleTable::add(std::initializer_list<std::string_view> types, BuiltinShapeRule rule,
                         std::string_view domain) {
  for (const std::string_view type : types) rules_.emplace(OpId(domain, type), rule);
}

BuiltinShapeRule ShapeRuleTable::find(OpId op) const noexcept {
  const auto found = rules_.find(op);
  return found == rules_.end() ? nullptr : found->second;
}

const ShapeRuleTable& builtin_shape_rules() {
  static const ShapeRuleTable kTable = [] {
    ShapeRuleTable table;
    add_attention_rules(table);
    add_classical_ml_rules(table);
    add_constant_rules(table);
    add_convolution_rules(table);
    add_einsum_rules(table);
    add_elementwise_rules(table);
    add_generator_rules(table);
    add_image_rules(table);
    add_indexing_rules(table);
    add_layout_rules(table);
    add_matmul_rules(table);
    add_normalization_rules(table);
    add_pooling_rules(table);
    add_quantization_rules(table);
    add_recurrent_rules(table);
    add_reduction_rules(table);
    add_reshape_rules(table);
    add_resize_rules(table);
    add_selection_rules(table);
    add_sequence_rules(table);
    add_signal_rules(table);
    add_slicing_rules(table);
    add_text_rules(table);
    add_training_rules(table);
    return table;
  }();
  return kTable;
}

}  // namespace onnxkit
