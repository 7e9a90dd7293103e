#include "analysis/inference/operators.h"

#include "ops/facts.h"
#include "ops/type_strings.h"

namespace onnxkit {
namespace {

Operator::TypeSource type_source(const Schema& schema, const Parameter& output) {
  Operator::TypeSource source;
  const TypeConstraint* constraint = schema.find_constraint(output.type);
  if (!constraint || constraint->allowed.size() == 1) {
    source.fixed = fact_of_type_string(constraint ? constraint->allowed.front() : output.type);
  } else if (output.is_homogeneous) {
    for (size_t i = 0; i < schema.inputs.size(); ++i) {
      const Parameter& input = schema.inputs[i];
      if (input.type == output.type && input.is_homogeneous) source.inputs.push_back(i);
    }
  }
  return source;
}

}  // namespace

void Operator::complete_type(const OpCall& call, size_t index, Fact& output) const {
  if (output.has_type() || output_types.empty()) return;
  if (index >= output_types.size() && schema->outputs.back().arity != Arity::kVariadic) return;
  const TypeSource& source = output_types[std::min(index, output_types.size() - 1)];
  const Fact* model = &source.fixed;
  for (size_t i = 0; i < source.inputs.size() && !model->has_type(); ++i) {
    model = &call.input(source.inputs[i]);
  }
  output.dtype = model->dtype;
  output.container = model->container;
}

const Operator& OperatorTable::operator[](OpId id) {
  std::unique_ptr<Operator>& slot = operators_[id];
  if (slot) return *slot;
  slot = std::make_unique<Operator>();
  Operator& op = *slot;

  const bool predates_imports = model_.ir_version < 3 && id.in_standard_domain();
  op.opset = root_.opset_version(id.domain()).value_or(predates_imports ? 1 : 0);
  op.schema = find_schema(id, op.opset);
  const bool is_too_new = op.opset > newest_opset(id.domain()).value_or(op.opset);
  if (op.opset > 0 && !is_too_new && !(op.schema && op.schema->shape_rule)) {
    op.rule = builtin_shape_rules().find(id);
    op.control_flow = find_control_flow_rule(id);
  }
  // A runtime prefers its own operator, where it has one, to a function of the same name.
  const bool is_builtin = (op.rule || op.control_flow) && (op.schema || !id.in_standard_domain());
  if (const auto position = functions_.find(id); position && !is_builtin) {
    op = {.opset = op.opset, .function = model_.functions[*position].get()};
  }
  if (op.schema) {
    for (const Parameter& output : op.schema->outputs) {
      op.output_types.push_back(type_source(*op.schema, output));
    }
  }
  return op;
}

}  // namespace onnxkit
