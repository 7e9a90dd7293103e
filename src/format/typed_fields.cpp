#include "format/typed_fields.h"

#include <algorithm>

#include "format/fields.h"
#include "onnxkit/support/error.h"
#include "support/chunks.h"
#include "support/strings.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

// An entry holds one element, except that 4-bit and 2-bit elements come packed into bytes.
unsigned entry_bits(DataType dtype) {
  const int bits = bit_width(dtype);
  return bits == 2 || bits == 4 ? 8 : bits;
}

bool ends_varint(std::byte byte) { return byte < std::byte{0x80}; }

class VarintCounter final : public Sink {
 public:
  void write(Bytes bytes) override {
    count += std::count_if(bytes.begin(), bytes.end(), ends_varint);
    if (!bytes.empty()) complete = ends_varint(bytes.back());
  }

  uint64_t count = 0;
  bool complete = true;
};

class VarintDecoder final : public Sink {
 public:
  VarintDecoder(DataType dtype, Sink& out)
      : out_(out), bits_(entry_bits(dtype)), is_bool_(dtype == DataType::kBool) {}

  void write(Bytes bytes) override {
    for (const std::byte byte : bytes) {
      if (shift_ >= 64) throw FormatError("an element of a tensor is longer than 10 bytes");
      value_ |= (std::to_integer<uint64_t>(byte) & 0x7FU) << shift_;
      shift_ += 7;
      if (!ends_varint(byte)) continue;
      emit(is_bool_ && value_ != 0 ? 1 : value_);
      value_ = shift_ = 0;
      if (decoded_.size() >= kChunkBytes) flush();
    }
  }

  void finish() {
    if (partial_bits_ > 0) decoded_.push_back(static_cast<char>(partial_));
    flush();
  }

 private:
  void emit(uint64_t value) {
    if (bits_ >= 8) {
      for (unsigned bit = 0; bit < bits_; bit += 8)
        decoded_.push_back(static_cast<char>(value >> bit));
      return;
    }
    partial_ |= (value & ((1U << bits_) - 1)) << partial_bits_;
    partial_bits_ += bits_;
    if (partial_bits_ >= 8) {
      decoded_.push_back(static_cast<char>(partial_));
      partial_ >>= 8U;
      partial_bits_ -= 8;
    }
  }

  void flush() {
    out_.write(to_bytes(decoded_));
    decoded_.clear();
  }

  Sink& out_;
  unsigned bits_;
  bool is_bool_;
  uint64_t value_ = 0;
  unsigned shift_ = 0;
  uint64_t partial_ = 0;
  unsigned partial_bits_ = 0;
  std::string decoded_;
};

}  // namespace

uint32_t typed_field_for(DataType dtype) noexcept {
  switch (dtype) {
    case DataType::kFloat:
    case DataType::kComplex64:
      return field::tensor::kFloatData;
    case DataType::kDouble:
    case DataType::kComplex128:
      return field::tensor::kDoubleData;
    case DataType::kInt64:
      return field::tensor::kInt64Data;
    case DataType::kUint32:
    case DataType::kUint64:
      return field::tensor::kUint64Data;
    case DataType::kString:
      return field::tensor::kStringData;
    default:
      return is_known(dtype) ? field::tensor::kInt32Data : 0;
  }
}

VarintStorage::VarintStorage(DataType dtype, uint64_t element_count,
                             std::shared_ptr<const Storage> encoded)
    : Storage(byte_size(dtype, element_count)), dtype_(dtype), encoded_(std::move(encoded)) {
  VarintCounter counter;
  encoded_->write_to(counter);
  if (!counter.complete) throw ArgumentError("its data ends in the middle of an element");
  const uint64_t needed = entry_bits(dtype) == 8 ? size() : element_count;
  if (counter.count != needed) {
    throw ArgumentError(strformat("its shape needs {} entries of {} data, but it has {}", needed,
                                  to_string(dtype), counter.count));
  }
}

void VarintStorage::write_to(Sink& sink) const {
  VarintDecoder decoder(dtype_, sink);
  encoded_->write_to(decoder);
  decoder.finish();
}

Buffer VarintStorage::load() const {
  StringSink sink;
  sink.str().reserve(size());
  write_to(sink);
  return Buffer::own(std::move(sink.str()));
}

std::shared_ptr<const Storage> VarintStorage::for_random_access() const {
  return std::make_shared<MemoryStorage>(load());
}

}  // namespace onnxkit
