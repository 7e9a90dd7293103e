#include "format/encode/encoder.h"
#include "format/fields.h"

namespace onnxkit {
namespace {

uint32_t field_for(TypeKind kind) {
  switch (kind) {
    case TypeKind::kTensor:
      return field::type::kTensor;
    case TypeKind::kSparseTensor:
      return field::type::kSparseTensor;
    case TypeKind::kSequence:
      return field::type::kSequence;
    case TypeKind::kOptional:
      return field::type::kOptional;
    case TypeKind::kMap:
      return field::type::kMap;
    case TypeKind::kOpaque:
      return field::type::kOpaque;
    case TypeKind::kUnknown:
      break;
  }
  return 0;
}

}  // namespace

void Encoder::write_dim(uint32_t number_field, uint32_t name_field, const Dim& dim) {
  if (dim.is_number()) out_.integer(number_field, dim.number());
  if (dim.is_name()) out_.bytes(name_field, dim.name());
}

void Encoder::write(const Shape& shape) {
  const IrAccess::ShapeRare* rare = IrAccess::rare(shape);
  for (size_t axis = 0; axis < shape.rank(); ++axis) {
    out_.message(field::shape::kDim, [&] {
      write_dim(field::dim::kValue, field::dim::kParam, shape.dims()[axis]);
      if (!rare) return;
      optional_string(field::dim::kDenotation, rare->axes[axis].denotation);
      out_.raw(rare->axes[axis].unknown_fields);
    });
  }
  if (rare) out_.raw(rare->unknown_fields);
}

void Encoder::write_inner_type(const Type& type, const Shape* shape) {
  const IrAccess::TypeRare* rare = IrAccess::rare(type);
  const FieldPresence presence = rare ? rare->inner.presence : FieldPresence();
  const auto write_element = [&](uint32_t field) {
    if (type.element()) out_.message(field, [&] { write_type(type.element(), shape); });
  };
  switch (type.kind()) {
    case TypeKind::kTensor:
    case TypeKind::kSparseTensor:
      integer(field::tensor_type::kElemType, type.dtype(), presence, Usually::kWritten);
      if (shape) nested(field::tensor_type::kShape, *shape);
      break;
    case TypeKind::kMap:
      integer(field::map_type::kKeyType, type.key_type(), presence, Usually::kWritten);
      write_element(field::map_type::kValueType);
      break;
    case TypeKind::kOpaque:
      string(field::opaque_type::kDomain, type.opaque_domain(), presence, Usually::kOmitted);
      string(field::opaque_type::kName, type.opaque_name(), presence, Usually::kOmitted);
      break;
    default:
      write_element(field::container_type::kElemType);
  }
  if (rare) out_.raw(rare->inner.unknown_fields);
}

void Encoder::write_type(const Type* type, const Shape* shape) {
  if (!type) return;
  const IrAccess::TypeRare* rare = IrAccess::rare(*type);
  const uint32_t choice = field_for(type->kind());
  const bool denotation_first = choice > field::type::kDenotation;
  if (rare && denotation_first) optional_string(field::type::kDenotation, rare->denotation);
  if (choice != 0) out_.message(choice, [&] { write_inner_type(*type, shape); });
  if (rare && !denotation_first) optional_string(field::type::kDenotation, rare->denotation);
  if (rare) out_.raw(rare->unknown_fields);
}

void Encoder::write(const Value& value) {
  namespace f = field::value_info;
  string(f::kName, value.name(), value.presence(), Usually::kOmitted);
  if (value.type()) out_.message(f::kType, [&] { write_type(value.type(), value.shape()); });
  optional_string(f::kDocString, value.doc_string());
  repeated(f::kMetadataProps, value.metadata_props());
  out_.raw(value.unknown_fields());
}

std::string encode_value_info(const Value& value) {
  WireWriter out;
  Encoder(out, TensorPlacement()).write(value);
  return std::move(out.structure());
}

}  // namespace onnxkit
