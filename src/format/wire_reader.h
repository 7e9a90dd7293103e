#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/errors.h"
#include "format/wire_writer.h"
#include "onnxkit/support/annotated.h"

namespace onnxkit {

// What WireReader::key() is for a field of each kind. Switching on these sends a known field of the
// wrong kind to the default case, where it is unknown, as it is to protobuf.
constexpr uint32_t key_of(uint32_t field, WireType type) {
  return (field << 3U) | static_cast<uint8_t>(type);
}
constexpr uint32_t varint_key(uint32_t field) { return key_of(field, WireType::kVarint); }
constexpr uint32_t bytes_key(uint32_t field) { return key_of(field, WireType::kBytes); }

/// Steps through the fields of one message without copying them. Throws WireError.
class WireReader {
 public:
  explicit WireReader(std::string_view message) noexcept
      : position_(message.data()), end_(message.data() + message.size()) {
    presence_.set_decoded();
  }

  /// False at the end.
  bool next() {
    if (position_ == end_) return false;
    start_ = position_;
    read_field();
    if (type() == WireType::kStartGroup || type() == WireType::kEndGroup) skip_group();
    presence_before_ = presence_;
    presence_.set(field());
    return true;
  }

  uint32_t key() const noexcept { return key_; }
  uint32_t field() const noexcept { return key_ >> 3U; }
  WireType type() const noexcept { return static_cast<WireType>(key_ & 7U); }

  int64_t integer() const noexcept { return static_cast<int64_t>(number_); }
  int32_t int32() const noexcept { return static_cast<int32_t>(number_); }
  /// The value as it is encoded, less its tag and its length.
  std::string_view bytes() const noexcept { return {value_, position_}; }
  /// The whole field, tag included.
  std::string_view raw() const noexcept { return {start_, position_}; }

  /// Adds one element of a repeated integer field, or all of a packed one.
  void append_integers(std::vector<int64_t>& out) const;

  /// Says that the current field is not understood, so that it joins the residue.
  void keep() {
    unknown_.append(raw());
    presence_ = presence_before_;
  }
  Residue take_residue() noexcept { return {presence_, std::move(unknown_)}; }

 private:
  uint64_t read_varint() {
    if (position_ != end_ && static_cast<unsigned char>(*position_) < 0x80) {
      return static_cast<unsigned char>(*position_++);
    }
    return read_long_varint();
  }

  void advance(uint64_t size) {
    if (size > static_cast<uint64_t>(end_ - position_)) throw_short(size);
    value_ = position_;
    position_ += size;
  }

  void read_field() {
    const uint64_t key = read_varint();
    if (key < 8 || key > UINT32_MAX) throw_bad_tag();
    key_ = static_cast<uint32_t>(key);
    value_ = position_;
    if (type() == WireType::kBytes) {
      advance(read_varint());
    } else if (type() == WireType::kVarint) {
      number_ = read_varint();
    } else {
      read_rare_field();
    }
  }

  uint64_t read_long_varint();
  void read_rare_field();
  void skip_group();
  [[noreturn]] void throw_short(uint64_t size) const;
  [[noreturn]] static void throw_bad_tag();

  const char* position_;
  const char* end_;
  const char* start_ = nullptr;
  const char* value_ = nullptr;
  uint64_t number_ = 0;
  uint32_t key_ = 0;
  FieldPresence presence_;
  FieldPresence presence_before_;
  std::string unknown_;
};

/// A message field that is not repeated. Should it occur again, protobuf merges the occurrences,
/// which is the same as reading them joined.
class SingleMessage {
 public:
  SingleMessage() = default;
  SingleMessage(const SingleMessage&) = delete;
  SingleMessage& operator=(const SingleMessage&) = delete;

  void add(std::string_view occurrence) {
    if (bytes_.empty()) {
      bytes_ = occurrence;
    } else {
      if (joined_.empty()) joined_ = bytes_;
      bytes_ = joined_.append(occurrence);
    }
    present_ = true;
  }
  void clear() noexcept {
    bytes_ = {};
    joined_.clear();
    present_ = false;
  }

  explicit operator bool() const noexcept { return present_; }
  std::string_view bytes() const noexcept { return bytes_; }

 private:
  std::string_view bytes_;
  std::string joined_;
  bool present_ = false;
};

}  // namespace onnxkit
