#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "format/wire_writer.h"

// ONNX's messages, as tools/make_message_table.py found them.

namespace onnxkit::proto {

enum class Kind : uint8_t {
  kInt32,
  kInt64,
  kUint64,
  kEnum,
  kFloat,
  kDouble,
  kString,
  kBytes,
  kMessage
};

/// Of the kOneOf fields of a message, only one may be set.
enum class Label : uint8_t { kSingle, kOneOf, kRepeated, kPacked };

struct EnumValue {
  std::string_view name;
  int32_t number;
};

struct EnumType {
  std::string_view name;
  std::span<const EnumValue> values;

  const EnumValue* find(std::string_view value) const noexcept;
  const EnumValue* find(int32_t number) const noexcept;
};

struct MessageType;

struct Field {
  std::string_view name;
  std::string_view json_name;
  uint8_t number;
  Kind kind;
  Label label;
  uint8_t target;  // Which message or enum.

  bool is_repeated() const noexcept { return label >= Label::kRepeated; }
  bool is_numeric() const noexcept { return kind < Kind::kString; }
  bool is_real() const noexcept { return kind == Kind::kFloat || kind == Kind::kDouble; }
  /// Of one element.
  WireType wire_type() const noexcept;
  const MessageType& message_type() const noexcept;
  const EnumType& enum_type() const noexcept;
};

struct MessageType {
  std::string_view name;
  std::span<const Field> fields;  // In the order of their numbers, and at most 64.
};

const MessageType& message_type_named(std::string_view name);

}  // namespace onnxkit::proto
