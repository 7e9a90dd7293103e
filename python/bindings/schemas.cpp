// Schemas cross the boundary as nested tuples, whose fields are in the order of the C++ structs.

#include "define.h"
#include "ops/default_attr.h"
#include "shape_rules.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

nb::object parameter_to_python(const Parameter& parameter) {
  return nb::make_tuple(to_python(parameter.name), to_python(parameter.type),
                        parameter.arity == Arity::kOptional, parameter.arity == Arity::kVariadic,
                        parameter.is_homogeneous, parameter.min_count);
}

nb::object attr_spec_to_python(const AttrSpec& spec) {
  return nb::make_tuple(to_python(spec.name), to_python(spec.type), spec.is_required,
                        to_python(default_attr(spec)));
}

nb::object constraint_to_python(const TypeConstraint& constraint) {
  return nb::make_tuple(to_python(constraint.name), to_tuple(constraint.allowed));
}

nb::object schema_to_python(const Schema* schema) {
  if (!schema) return nb::none();
  return nb::make_tuple(
      to_python(schema->op), schema->since_version, to_tuple(schema->inputs, parameter_to_python),
      to_tuple(schema->outputs, parameter_to_python), to_tuple(schema->attrs, attr_spec_to_python),
      to_tuple(schema->constraints, constraint_to_python), schema->is_deprecated);
}

nb::object field(nb::handle record, int index) { return record[index]; }

Parameter as_parameter(nb::handle record) {
  Arity arity = as_flag(field(record, 2)) ? Arity::kOptional : Arity::kSingle;
  if (as_flag(field(record, 3))) arity = Arity::kVariadic;
  return {as_text(field(record, 0)), as_text(field(record, 1)), arity, as_flag(field(record, 4)),
          as_count(field(record, 5))};
}

AttrSpec::Default as_default(const Attr& attr) {
  if (!attr.has_value()) return {};
  switch (attr.type()) {
    case AttrType::kInt:
      return attr.as_int();
    case AttrType::kFloat:
      return attr.as_float();
    case AttrType::kString:
      return attr.as_string();
    case AttrType::kInts:
      return attr.as_ints();
    case AttrType::kFloats:
      return attr.as_floats();
    case AttrType::kStrings:
      return attr.as_strings();
    default:
      throw ArgumentError(
          strformat("the default of {} must be of ints, floats or strings", quote(attr.name())));
  }
}

AttrSpec as_attr_spec(nb::handle record) {
  const nb::object attr = field(record, 3);
  return {as_text(field(record, 0)), as_attr_type(field(record, 1)), as_flag(field(record, 2)),
          attr.is_none() ? AttrSpec::Default() : as_default(read<Attr>(attr))};
}

TypeConstraint as_constraint(nb::handle record) {
  return {as_text(field(record, 0)), as_vector(as_tuple(field(record, 1)), as_text)};
}

void register_schema(nb::handle record, nb::handle has_rule) {
  Schema schema{
      .op = as_op_id(field(record, 0)),
      .since_version = as_integer(field(record, 1)),
      .inputs = as_vector(as_tuple(field(record, 2)), as_parameter),
      .outputs = as_vector(as_tuple(field(record, 3)), as_parameter),
      .attrs = as_vector(as_tuple(field(record, 4)), as_attr_spec),
      .constraints = as_vector(as_tuple(field(record, 5)), as_constraint),
      .is_deprecated = as_flag(field(record, 6)),
  };
  if (as_flag(has_rule)) schema.shape_rule = python_shape_rule(schema.op, schema.since_version);
  register_operator(std::move(schema));
}

nb::object schema_of(nb::handle identifier, nb::handle version) {
  const OpId op = as_op_id(identifier);
  const int64_t opset =
      version.is_none() ? newest_opset(op.domain()).value_or(INT64_MAX) : as_integer(version);
  return schema_to_python(find_schema(op, opset));
}

}  // namespace

void bind_schemas(nb::module_& module) {
  module.def("find_schema", schema_of, nb::arg(), nb::arg().none());
  module.def("all_schemas", [] { return to_tuple(all_schemas(), schema_to_python); });
  module.def("register_operator", register_schema);
  module.def("unregister_operator",
             [](nb::handle op) { return unregister_operator(as_op_id(op)); });
}

}  // namespace onnxkit::python
