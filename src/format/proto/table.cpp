#include "format/proto/table.h"

#include <algorithm>

#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::proto {
namespace rows {
namespace {

using enum Kind;
using enum Label;

// NOLINTBEGIN(*-avoid-c-arrays)
#include "format/proto/message_table.inc"
// NOLINTEND(*-avoid-c-arrays)

}  // namespace
}  // namespace rows

const EnumValue* EnumType::find(std::string_view value) const noexcept {
  const auto found = std::ranges::find(values, value, &EnumValue::name);
  return found == values.end() ? nullptr : &*found;
}

const EnumValue* EnumType::find(int32_t number) const noexcept {
  const auto found = std::ranges::find(values, number, &EnumValue::number);
  return found == values.end() ? nullptr : &*found;
}

WireType Field::wire_type() const noexcept {
  if (kind == Kind::kFloat) return WireType::kFixed32;
  if (kind == Kind::kDouble) return WireType::kFixed64;
  return is_numeric() ? WireType::kVarint : WireType::kBytes;
}

const MessageType& Field::message_type() const noexcept { return rows::kMessageTypes[target]; }
const EnumType& Field::enum_type() const noexcept { return rows::kEnumTypes[target]; }

const MessageType& message_type_named(std::string_view name) {
  for (const MessageType& type : rows::kMessageTypes) {
    if (type.name == name) return type;
  }
  throw ArgumentError("ONNX has no message named " + quote(name));
}

}  // namespace onnxkit::proto
