#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "onnxkit/ir/shape.h"
#include "onnxkit/support/annotated.h"
#include "onnxkit/support/object.h"
#include "onnxkit/tensor/data_type.h"

namespace onnxkit {

enum class TypeKind : uint8_t {
  /// A type that was left empty, or that comes from a newer ONNX.
  kUnknown,
  kTensor,
  kSparseTensor,
  kSequence,
  kOptional,
  kMap,
  kOpaque,
};

/// The type of a value, without its shape. It is shared: a change shows in every value that holds
/// it.
///
/// A type has at most one tensor inside it, however it is nested. The Shape that goes with a type
/// is the shape of that tensor.
class Type final : public Object {
 public:
  static Ref<Type> tensor(DataType dtype);
  static Ref<Type> sparse_tensor(DataType dtype);
  /// `element` may be null if it is not known. These throw LimitError if nested too deeply.
  static Ref<Type> sequence(Ref<Type> element);
  static Ref<Type> optional(Ref<Type> element);
  static Ref<Type> map(DataType key, Ref<Type> element);
  static Ref<Type> opaque(std::string_view domain, std::string_view name);
  static Ref<Type> unknown();

  /// Copies the nested types too.
  Ref<Type> clone() const;

  TypeKind kind() const noexcept { return kind_; }
  /// What a sequence or an optional holds, or the values of a map; otherwise null.
  Type* element() const noexcept { return element_.get(); }
  /// kUndefined unless this is a map.
  DataType key_type() const noexcept;

  /// The element type of the tensor inside; kUndefined if there is none.
  DataType dtype() const noexcept;
  /// Throws ArgumentError if there is no tensor inside.
  void set_dtype(DataType dtype);

  std::string_view opaque_domain() const noexcept;
  std::string_view opaque_name() const noexcept;

  /// What the value means, such as "IMAGE".
  std::optional<std::string_view> denotation() const noexcept;
  void set_denotation(std::optional<std::string_view> denotation);

  /// Denotations do not count.
  friend bool operator==(const Type& a, const Type& b) noexcept;

 private:
  friend struct IrAccess;
  struct Rare;

  Type(TypeKind kind, DataType dtype, Ref<Type> element);
  ~Type() override;
  static Ref<Type> make(TypeKind kind, DataType dtype, Ref<Type> element);
  Rare& rare();

  TypeKind kind_;
  uint16_t depth_;
  DataType dtype_;  // Of a tensor's elements or a map's keys.
  Ref<Type> element_;
  std::unique_ptr<Rare> rare_;
};

/// What ONNX calls a TypeProto. Either part may be null.
struct TypeAndShape {
  Ref<Type> type;
  Ref<Shape> shape;
};

/// As in the ONNX text syntax: "float[N,3]", "float" for a scalar, "float[]" for an unknown rank,
/// "seq(int64[2])"; and "?" for no type. Not escaped.
std::string to_string(const Type* type, const Shape* shape);

}  // namespace onnxkit
