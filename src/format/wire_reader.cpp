#include "format/wire_reader.h"

#include "support/endian.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {

uint64_t WireReader::read_long_varint() {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    if (position_ == end_) throw WireError("the data ends in the middle of a field");
    const auto byte = static_cast<unsigned char>(*position_++);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  throw WireError("a number is longer than 10 bytes");
}

void WireReader::read_rare_field() {
  if (type() == WireType::kFixed32 || type() == WireType::kFixed64) {
    advance(type() == WireType::kFixed32 ? 4 : 8);
    number_ = load_little_endian(to_bytes(bytes()));
  } else if (type() != WireType::kStartGroup && type() != WireType::kEndGroup) {
    throw_bad_tag();
  }
}

// ONNX has no groups, but protobuf carries one along as an unknown field.
void WireReader::skip_group() {
  const uint32_t group_key = key_;
  std::vector<uint32_t> open;
  while (true) {
    if (type() == WireType::kStartGroup) {
      open.push_back(field());
      check_nesting(open.size(), "protobuf groups");
    } else if (type() == WireType::kEndGroup) {
      if (open.empty() || open.back() != field()) throw_bad_tag();
      open.pop_back();
      if (open.empty()) break;
    }
    read_field();
  }
  key_ = group_key;
}

void WireReader::append_integers(std::vector<int64_t>& out) const {
  WireReader packed(bytes());
  while (packed.position_ != packed.end_) out.push_back(static_cast<int64_t>(packed.read_varint()));
}

void WireReader::throw_short(uint64_t size) const {
  throw WireError(
      strformat("a field needs {} bytes, but only {} are left", size, end_ - position_));
}

void WireReader::throw_bad_tag() { throw WireError("a field has an invalid tag"); }

}  // namespace onnxkit
