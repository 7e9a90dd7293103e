#include "onnxkit/ir/type.h"

#include "ir/access.h"
#include "onnxkit/support/error.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

bool is_tensor(TypeKind kind) {
  return kind == TypeKind::kTensor || kind == TypeKind::kSparseTensor;
}

std::string tensor_to_string(DataType dtype, const Shape* shape) {
  std::string text(to_string(dtype));
  if (!shape) return text + "[]";
  return shape->rank() == 0 ? text : text + to_string(*shape);
}

}  // namespace

Type::Type(TypeKind kind, DataType dtype, Ref<Type> element)
    : kind_(kind),
      depth_(static_cast<uint16_t>(element ? element->depth_ + 1 : 0)),
      dtype_(dtype),
      element_(std::move(element)) {}

Type::~Type() = default;

Ref<Type> Type::make(TypeKind kind, DataType dtype, Ref<Type> element) {
  if (element) check_nesting(size_t{element->depth_} + 1, "types");
  return new Type(kind, dtype, std::move(element));
}

Ref<Type> Type::tensor(DataType dtype) { return make(TypeKind::kTensor, dtype, {}); }
Ref<Type> Type::sparse_tensor(DataType dtype) { return make(TypeKind::kSparseTensor, dtype, {}); }
Ref<Type> Type::unknown() { return make(TypeKind::kUnknown, DataType::kUndefined, {}); }

Ref<Type> Type::sequence(Ref<Type> element) {
  return make(TypeKind::kSequence, DataType::kUndefined, std::move(element));
}

Ref<Type> Type::optional(Ref<Type> element) {
  return make(TypeKind::kOptional, DataType::kUndefined, std::move(element));
}

Ref<Type> Type::map(DataType key, Ref<Type> element) {
  return make(TypeKind::kMap, key, std::move(element));
}

Ref<Type> Type::opaque(std::string_view domain, std::string_view name) {
  Ref<Type> type = make(TypeKind::kOpaque, DataType::kUndefined, {});
  type->rare().opaque_domain = domain;
  type->rare().opaque_name = name;
  return type;
}

Ref<Type> Type::clone() const {
  Ref<Type> copy = make(kind_, dtype_, element_ ? element_->clone() : nullptr);
  if (rare_) copy->rare() = *rare_;
  return copy;
}

Type::Rare& Type::rare() {
  if (!rare_) rare_ = std::make_unique<Rare>();
  return *rare_;
}

DataType Type::key_type() const noexcept {
  return kind_ == TypeKind::kMap ? dtype_ : DataType::kUndefined;
}

DataType Type::dtype() const noexcept {
  if (element_) return element_->dtype();
  return is_tensor(kind_) ? dtype_ : DataType::kUndefined;
}

void Type::set_dtype(DataType dtype) {
  if (element_) {
    element_->set_dtype(dtype);
  } else if (is_tensor(kind_)) {
    dtype_ = dtype;
  } else {
    throw ArgumentError(strformat("the type {} holds no tensor", quote(to_string(this, nullptr))));
  }
}

std::string_view Type::opaque_domain() const noexcept {
  return rare_ ? rare_->opaque_domain : std::string_view();
}

std::string_view Type::opaque_name() const noexcept {
  return rare_ ? rare_->opaque_name : std::string_view();
}

std::optional<std::string_view> Type::denotation() const noexcept {
  if (!rare_) return std::nullopt;
  return rare_->denotation;
}

void Type::set_denotation(std::optional<std::string_view> denotation) {
  if (denotation || rare_) rare().denotation = denotation;
}

bool operator==(const Type& a, const Type& b) noexcept {
  const bool same_element =
      a.element_ && b.element_ ? *a.element_ == *b.element_ : a.element_ == b.element_;
  return a.kind_ == b.kind_ && a.dtype_ == b.dtype_ && same_element &&
         a.opaque_domain() == b.opaque_domain() && a.opaque_name() == b.opaque_name();
}

std::string to_string(const Type* type, const Shape* shape) {
  switch (type ? type->kind() : TypeKind::kUnknown) {
    case TypeKind::kTensor:
      return tensor_to_string(type->dtype(), shape);
    case TypeKind::kSparseTensor:
      return strformat("sparse_tensor({})", tensor_to_string(type->dtype(), shape));
    case TypeKind::kSequence:
      return strformat("seq({})", to_string(type->element(), shape));
    case TypeKind::kOptional:
      return strformat("optional({})", to_string(type->element(), shape));
    case TypeKind::kMap:
      return strformat("map({}, {})", to_string(type->key_type()),
                       to_string(type->element(), shape));
    case TypeKind::kOpaque:
      return strformat("opaque({}{}{})", type->opaque_domain(),
                       type->opaque_domain().empty() ? "" : ",", type->opaque_name());
    case TypeKind::kUnknown:
      break;
  }
  return "?";
}

}  // namespace onnxkit
