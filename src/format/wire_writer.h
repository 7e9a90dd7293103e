#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/support/annotated.h"
#include "onnxkit/support/sink.h"
#include "onnxkit/tensor/tensor.h"

namespace onnxkit {

enum class WireType : uint8_t {
  kVarint = 0,
  kFixed64 = 1,
  kBytes = 2,
  kStartGroup = 3,
  kEndGroup = 4,
  kFixed32 = 5,
};

void append_varint(std::string& out, uint64_t value);

/// Builds a protobuf message in one pass. The structure is held in memory, while each payload (the
/// bytes of a tensor) is only noted, and is streamed from its storage when the message is written.
class WireWriter {
 public:
  struct Payload {
    size_t position;  // In the structure.
    std::shared_ptr<const Storage> storage;
    const Tensor* tensor;
  };

  void integer(uint32_t field, int64_t value) {
    tag(field, WireType::kVarint);
    varint(static_cast<uint64_t>(value));
  }
  void fixed32(uint32_t field, uint32_t bits);
  void bytes(uint32_t field, std::string_view value) {
    tag(field, WireType::kBytes);
    varint(value.size());
    structure_.append(value);
  }
  void payload(uint32_t field, std::shared_ptr<const Storage> storage, const Tensor* tensor);
  /// Fields that are encoded already.
  void raw(std::string_view fields) {
    if (!fields.empty()) structure_.append(fields);
  }

  /// A nested message, with the fields that `body` writes.
  template <typename Body>
  void message(uint32_t field, const Body& body) {
    tag(field, WireType::kBytes);
    structure_.push_back(0);  // Most lengths fit in this byte; close() makes room for the others.
    const Mark mark{structure_.size(), payloads_.size(), payload_bytes_};
    body();
    close(mark);
  }

  /// Makes each later payload an empty field, so that the structure is a message in its own right,
  /// for a reader that fetches the payloads by their positions. It can then not be written.
  void detach_payloads() noexcept { is_detached_ = true; }
  const std::vector<Payload>& payloads() const noexcept { return payloads_; }

  /// Makes room for this much structure, which spares copying it as it grows.
  void reserve(size_t bytes) { structure_.reserve(bytes); }

  uint64_t size() const noexcept { return structure_.size() + payload_bytes_; }

  /// The message, if it has no payloads.
  std::string& structure() noexcept { return structure_; }
  const std::string& structure() const noexcept { return structure_; }

  /// `before_payload`, if set, is told of each one just before its bytes are written.
  void write_to(Sink& sink, const std::function<void(const Payload&)>& before_payload = {}) const;

 private:
  struct Mark {
    size_t position;
    size_t payload_count;
    uint64_t payload_bytes;
  };

  void tag(uint32_t field, WireType type) {
    varint((uint64_t{field} << 3U) | static_cast<uint8_t>(type));
  }
  void varint(uint64_t value) {
    if (value < 0x80) {
      structure_.push_back(static_cast<char>(value));
    } else {
      append_varint(structure_, value);
    }
  }
  void close(const Mark& mark);

  std::string structure_;
  std::vector<Payload> payloads_;
  uint64_t payload_bytes_ = 0;
  bool is_detached_ = false;
};

}  // namespace onnxkit
