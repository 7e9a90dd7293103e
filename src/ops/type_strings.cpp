#include "ops/type_strings.h"

#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

std::string wrap_type(std::string_view kind, std::string_view inner) {
  return inner.empty() ? std::string() : strformat("{}({})", kind, inner);
}

std::string_view element_type_name(DataType dtype) {
  return is_known(dtype) ? to_string(dtype) : std::string_view();
}

DataType parse_element_type(std::string_view text) {
  return parse_data_type(text).value_or(DataType::kUndefined);
}

// What stands between "kind(" and ")".
std::optional<std::string_view> unwrap_type(std::string_view text, std::string_view kind) {
  if (!text.starts_with(kind) || !text.ends_with(')') || text[kind.size()] != '(') return {};
  return text.substr(kind.size() + 1, text.size() - kind.size() - 2);
}

// Null for what is no type.
Ref<Type> parse_type_string(std::string_view text, size_t depth) {
  check_nesting(depth, "types");
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (const auto inner = unwrap_type(text, "seq")) {
    Ref<Type> element = parse_type_string(*inner, depth + 1);
    return element ? Type::sequence(std::move(element)) : nullptr;
  }
  if (const auto inner = unwrap_type(text, "optional")) {
    Ref<Type> element = parse_type_string(*inner, depth + 1);
    return element ? Type::optional(std::move(element)) : nullptr;
  }
  if (const auto inner = unwrap_type(text, "map")) {
    const size_t comma = inner->find(',');
    if (comma == std::string_view::npos) return nullptr;
    const DataType key = parse_element_type(inner->substr(0, comma));
    Ref<Type> element = parse_type_string(inner->substr(comma + 1), depth + 1);
    return element && is_known(key) ? Type::map(key, std::move(element)) : nullptr;
  }
  if (const auto inner = unwrap_type(text, "opaque")) {
    const size_t comma = inner->find(',');
    if (comma == std::string_view::npos) return Type::opaque({}, *inner);
    return Type::opaque(inner->substr(0, comma), inner->substr(comma + 1));
  }
  if (const auto inner = unwrap_type(text, "sparse_tensor")) {
    const DataType dtype = parse_element_type(*inner);
    return is_known(dtype) ? Type::sparse_tensor(dtype) : nullptr;
  }
  // The values of a map are spelled without "tensor".
  const DataType dtype = parse_element_type(unwrap_type(text, "tensor").value_or(text));
  return is_known(dtype) ? Type::tensor(dtype) : nullptr;
}

}  // namespace

std::string type_string(const Type& type) {
  const Type* element = type.element();
  switch (type.kind()) {
    case TypeKind::kTensor:
      return wrap_type("tensor", element_type_name(type.dtype()));
    case TypeKind::kSparseTensor:
      return wrap_type("sparse_tensor", element_type_name(type.dtype()));
    case TypeKind::kSequence:
      return element ? wrap_type("seq", type_string(*element)) : "";
    case TypeKind::kOptional:
      return element ? wrap_type("optional", type_string(*element)) : "";
    case TypeKind::kMap: {
      if (!element || !is_known(type.key_type())) return "";
      const std::string values = element->kind() == TypeKind::kTensor
                                     ? std::string(element_type_name(element->dtype()))
                                     : type_string(*element);
      return values.empty() ? "" : strformat("map({}, {})", to_string(type.key_type()), values);
    }
    case TypeKind::kOpaque:
      return to_string(&type, nullptr);
    case TypeKind::kUnknown:
      break;
  }
  return "";
}

std::string type_string(const Fact& fact) {
  if (fact.container) return type_string(*fact.container);
  return wrap_type("tensor", element_type_name(fact.dtype));
}

Fact fact_of_type_string(std::string_view text) {
  Fact fact;
  if (const auto inner = unwrap_type(text, "tensor")) {
    fact.dtype = parse_element_type(*inner);
  } else if (Ref<Type> type = parse_type_string(text, 0)) {
    fact.dtype = type->dtype();
    if (type->kind() != TypeKind::kTensor) fact.container = std::move(type);
  }
  return fact;
}

}  // namespace onnxkit
