#include "format/wire_writer.h"

#include <array>

#include "support/endian.h"
#include "tensor/recipes/read_ahead.h"

namespace onnxkit {

void append_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7U) out.push_back(static_cast<char>(value | 0x80U));
  out.push_back(static_cast<char>(value));
}

void WireWriter::fixed32(uint32_t field, uint32_t bits) {
  tag(field, WireType::kFixed32);
  std::array<std::byte, 4> encoded{};
  store_little_endian(bits, encoded);
  structure_.append(to_chars(encoded));
}

void WireWriter::payload(uint32_t field, std::shared_ptr<const Storage> storage,
                         const Tensor* tensor) {
  tag(field, WireType::kBytes);
  varint(is_detached_ ? 0 : storage->size());
  // Saturates, so that absurd sizes cannot wrap round and pass for a small message.
  payload_bytes_ = std::min(payload_bytes_ + storage->size(), uint64_t{1} << 62U);
  payloads_.push_back({structure_.size(), std::move(storage), tensor});
}

void WireWriter::close(const Mark& mark) {
  const uint64_t payload_bytes = is_detached_ ? 0 : payload_bytes_ - mark.payload_bytes;
  const uint64_t length = structure_.size() - mark.position + payload_bytes;
  if (length < 0x80) {
    structure_[mark.position - 1] = static_cast<char>(length);
    return;
  }
  std::string prefix;
  append_varint(prefix, length);
  structure_.replace(mark.position - 1, 1, prefix);
  for (size_t i = mark.payload_count; i < payloads_.size(); ++i) {
    payloads_[i].position += prefix.size() - 1;
  }
}

void WireWriter::write_to(Sink& sink,
                          const std::function<void(const Payload&)>& before_payload) const {
  const Bytes structure = to_bytes(structure_);
  ReadAhead ahead;
  for (const Payload& item : payloads_) ahead.expect(item.storage);
  size_t written = 0;
  for (const Payload& item : payloads_) {
    sink.write(structure.subspan(written, item.position - written));
    written = item.position;
    if (before_payload) before_payload(item);
    ahead.write(*item.storage, sink);
  }
  sink.write(structure.subspan(written));
}

}  // namespace onnxkit
