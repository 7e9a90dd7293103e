#include "format/attr_fields.h"
#include "format/encode/encoder.h"
#include "format/float_bits.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

[[noreturn]] void throw_unnamed(const Value& value) {
  throw FormatError(
      strformat("{} has no name to be saved under; name it, or run the fix-names pass",
                value.producer() ? describe(value) : "an input of a node"));
}

}  // namespace

void Encoder::write_attr_value(const Attr& attr, uint32_t field) {
  switch (attr.type()) {
    case AttrType::kFloat:
      if (const uint32_t bits = narrow_to_float_bits(attr.as_float());
          bits != 0 || spells_out(field, attr.presence(), Usually::kWritten)) {
        out_.fixed32(field, bits);
      }
      break;
    case AttrType::kInt:
      integer(field, attr.as_int(), attr.presence(), Usually::kWritten);
      break;
    case AttrType::kString:
      string(field, attr.as_string(), attr.presence(), Usually::kWritten);
      break;
    case AttrType::kFloats:
      for (const double value : attr.as_floats()) out_.fixed32(field, narrow_to_float_bits(value));
      break;
    case AttrType::kInts:
      integers(field, attr.as_ints());
      break;
    case AttrType::kStrings:
      strings(field, attr.as_strings());
      break;
    case AttrType::kTypeProto:
      nested(field, attr.as_type());
      break;
    case AttrType::kTypeProtos:
      repeated(field, attr.as_types());
      break;
    default:
      repeated(field, attr.tensors());
      for (const Graph* graph : attr.graphs()) nested(field, *graph);
  }
}

void Encoder::write(const Attr& attr) {
  namespace f = field::attr;
  const FieldPresence presence = attr.presence();
  const uint32_t value_field =
      attr.has_value() ? kAttrValueFields[static_cast<size_t>(attr.type())] : 0;
  const auto write_value_between = [&](uint32_t low, uint32_t high) {
    if (value_field > low && value_field < high) write_attr_value(attr, value_field);
  };

  string(f::kName, attr.name(), presence, Usually::kWritten);
  write_value_between(f::kName, f::kDocString);
  optional_string(f::kDocString, attr.doc_string());
  write_value_between(f::kDocString, f::kType);
  if (spells_out(f::kType, presence, Usually::kWritten)) {
    out_.integer(f::kType, static_cast<int64_t>(attr.type()));
  }
  string(f::kRefAttrName, attr.reference_target(), presence, Usually::kOmitted);
  write_value_between(f::kRefAttrName, UINT32_MAX);
  out_.raw(attr.unknown_fields());
}

void Encoder::write(const Node& node) {
  namespace f = field::node;
  for (const Value* value : node.inputs()) {
    if (value && value->name().empty()) throw_unnamed(*value);
    out_.bytes(f::kInput, value ? value->name() : std::string_view());
  }
  // A node that is shown on its own may not have had its outputs named yet.
  auto outputs = node.outputs();
  while (!node.graph() && !outputs.empty() && !outputs.back()->has_name()) {
    outputs = outputs.first(outputs.size() - 1);
  }
  for (const Value* value : outputs) {
    if (!value->has_name()) throw_unnamed(*value);
    out_.bytes(f::kOutput, value->name());
  }
  if (node.has_name()) out_.bytes(f::kName, node.name());
  string(f::kOpType, node.op().type(), node.presence(), Usually::kWritten);
  for (const Attr* attr : node.attrs()) nested(f::kAttribute, *attr);
  const bool annotated = node.has_annotations();
  if (annotated) optional_string(f::kDocString, node.doc_string());
  string(f::kDomain, node.op().domain(), node.presence(), Usually::kOmitted);
  string(f::kOverload, node.op().overload(), node.presence(), Usually::kOmitted);
  if (annotated) repeated(f::kMetadataProps, node.metadata_props());
  repeated(f::kDeviceConfigurations, node.device_configurations());
  if (annotated) out_.raw(node.unknown_fields());
}

}  // namespace onnxkit
