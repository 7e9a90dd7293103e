#include "format/decode/decode.h"
#include "format/fields.h"
#include "support/nesting.h"

namespace onnxkit::decoding {
namespace {

Dim read_dim(std::string_view bytes, IrAccess::ShapeRare::Axis& notes) {
  Dim dim;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case varint_key(field::dim::kValue):
        dim = in.integer();
        break;
      case bytes_key(field::dim::kParam):
        dim = in.bytes();
        break;
      case bytes_key(field::dim::kDenotation):
        notes.denotation = in.bytes();
        break;
      default:
        notes.unknown_fields.append(in.raw());
    }
  }
  return dim;
}

Ref<Shape> read_shape(std::string_view bytes) {
  std::vector<Dim> dims;
  dims.reserve(bytes.empty() ? 0 : 4);
  IrAccess::ShapeRare rare;
  WireReader in(bytes);
  while (in.next()) {
    if (in.key() != bytes_key(field::shape::kDim)) {
      rare.unknown_fields.append(in.raw());
      continue;
    }
    IrAccess::ShapeRare::Axis notes;
    dims.push_back(read_dim(in.bytes(), notes));
    if (notes.denotation || !notes.unknown_fields.empty()) {
      rare.axes.resize(dims.size());
      rare.axes.back() = std::move(notes);
    }
  }
  Ref<Shape> shape = Shape::create(std::move(dims));
  if (!rare.axes.empty() || !rare.unknown_fields.empty()) {
    rare.axes.resize(shape->rank());
    IrAccess::mutable_rare(*shape) = std::move(rare);
  }
  return shape;
}

// The messages inside TypeProto, other than the opaque one, have at most an element type and one
// nested message. A field number of 0 stands for a part that this one lacks.
struct Inner {
  Inner(std::string_view bytes, uint32_t dtype_field, uint32_t nested_field) {
    WireReader in(bytes);
    while (in.next()) {
      if (in.key() == varint_key(dtype_field)) {
        dtype = static_cast<DataType>(in.int32());
      } else if (in.key() == bytes_key(nested_field)) {
        nested.add(in.bytes());
      } else {
        in.keep();
      }
    }
    residue = in.take_residue();
    has_residue =
        !residue.unknown_fields.empty() || (dtype_field != 0 && dtype == DataType::kUndefined);
  }

  Ref<Type> finish(Ref<Type> type) {
    if (has_residue) IrAccess::mutable_rare(*type).inner = std::move(residue);
    return type;
  }

  DataType dtype = DataType::kUndefined;
  SingleMessage nested;
  Residue residue;
  bool has_residue;
};

TypeAndShape read_tensor_type(std::string_view bytes, Ref<Type> (*make)(DataType)) {
  Inner inner(bytes, field::tensor_type::kElemType, field::tensor_type::kShape);
  return {inner.finish(make(inner.dtype)),
          inner.nested ? read_shape(inner.nested.bytes()) : nullptr};
}

TypeAndShape read_element(const Inner& inner, size_t depth) {
  return inner.nested ? read_type(inner.nested.bytes(), depth + 1) : TypeAndShape();
}

TypeAndShape read_container_type(std::string_view bytes, Ref<Type> (*make)(Ref<Type>),
                                 size_t depth) {
  Inner inner(bytes, 0, field::container_type::kElemType);
  const TypeAndShape element = read_element(inner, depth);
  return {inner.finish(make(element.type)), element.shape};
}

TypeAndShape read_map_type(std::string_view bytes, size_t depth) {
  Inner inner(bytes, field::map_type::kKeyType, field::map_type::kValueType);
  const TypeAndShape element = read_element(inner, depth);
  return {inner.finish(Type::map(inner.dtype, element.type)), element.shape};
}

Ref<Type> read_opaque_type(std::string_view bytes) {
  std::string_view domain;
  std::string_view name;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(field::opaque_type::kDomain):
        domain = in.bytes();
        break;
      case bytes_key(field::opaque_type::kName):
        name = in.bytes();
        break;
      default:
        in.keep();
    }
  }
  Ref<Type> type = Type::opaque(domain, name);
  IrAccess::mutable_rare(*type).inner = in.take_residue();
  return type;
}

TypeAndShape read_choice(uint32_t choice, std::string_view bytes, size_t depth) {
  switch (choice) {
    case field::type::kTensor:
      return read_tensor_type(bytes, Type::tensor);
    case field::type::kSparseTensor:
      return read_tensor_type(bytes, Type::sparse_tensor);
    case field::type::kSequence:
      return read_container_type(bytes, Type::sequence, depth);
    case field::type::kOptional:
      return read_container_type(bytes, Type::optional, depth);
    case field::type::kMap:
      return read_map_type(bytes, depth);
    case field::type::kOpaque:
      return {read_opaque_type(bytes), nullptr};
    default:
      return {Type::unknown(), nullptr};
  }
}

}  // namespace

TypeAndShape read_type(std::string_view bytes, size_t depth) {
  namespace f = field::type;
  check_nesting(depth, "types");
  uint32_t choice = 0;
  SingleMessage chosen;
  std::optional<std::string_view> denotation;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kTensor):
      case bytes_key(f::kSparseTensor):
      case bytes_key(f::kSequence):
      case bytes_key(f::kOptional):
      case bytes_key(f::kMap):
      case bytes_key(f::kOpaque):
        if (std::exchange(choice, in.field()) != in.field()) chosen.clear();
        chosen.add(in.bytes());
        break;
      case bytes_key(f::kDenotation):
        denotation = in.bytes();
        break;
      default:
        in.keep();
    }
  }
  TypeAndShape result = read_choice(choice, chosen.bytes(), depth);
  result.type->set_denotation(denotation);
  if (Residue residue = in.take_residue(); !residue.unknown_fields.empty()) {
    IrAccess::mutable_rare(*result.type).unknown_fields = std::move(residue.unknown_fields);
  }
  return result;
}

std::string_view value_info_name(std::string_view bytes) {
  std::string_view name;
  for (WireReader in(bytes); in.next();) {
    if (in.key() == bytes_key(field::value_info::kName)) name = in.bytes();
  }
  return name;
}

void read_value_info(std::string_view bytes, Value& value) {
  namespace f = field::value_info;
  SingleMessage type;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kName):
        break;
      case bytes_key(f::kType):
        type.add(in.bytes());
        break;
      default:
        read_annotation(in, f::kDocString, f::kMetadataProps, value);
    }
  }
  value.set_residue(in.take_residue());
  TypeAndShape declared = type ? read_type(type.bytes()) : TypeAndShape();
  value.set_type(std::move(declared.type));
  value.set_shape(std::move(declared.shape));
}

}  // namespace onnxkit::decoding
