#pragma once

#include <algorithm>
#include <cstdint>

#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "support/input_file.h"
#include "support/strings.h"

namespace onnxkit::arrays {

/// Bytes of a known number, read from first to last.
class ByteStream {
 public:
  explicit ByteStream(uint64_t size) noexcept : remaining_(size) {}
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  uint64_t remaining() const noexcept { return remaining_; }

  void read(MutableBytes out) {
    require(out.size());
    remaining_ -= out.size();
    if (!out.empty()) fill(out);
  }

  std::string read_text(uint64_t size) {
    require(size);
    std::string text(size, '\0');
    read(std::as_writable_bytes(std::span(text)));
    return text;
  }

 private:
  void require(uint64_t size) const {
    if (size > remaining_) throw FormatError("it is truncated");
  }
  virtual void fill(MutableBytes out) = 0;

  uint64_t remaining_;
};

class FileStream final : public ByteStream {
 public:
  FileStream(const InputFile& file, uint64_t offset, uint64_t size)
      : ByteStream(size), file_(file), offset_(offset) {
    if (offset > file.size() || size > file.size() - offset) throw FormatError("it is truncated");
  }

 private:
  void fill(MutableBytes out) override {
    file_.read(offset_, out);
    offset_ += out.size();
  }

  const InputFile& file_;
  uint64_t offset_;
};

/// The memory that may be taken for arrays that are stored in this many bytes.
constexpr uint64_t most_array_bytes(uint64_t stored) noexcept {
  return std::min(stored, uint64_t{1} << 54) * limits::kMaxArrayBytesPerByte +
         limits::kMaxSpareArrayBytes;
}

/// The memory that the arrays of one file may still take.
class Allowance {
 public:
  explicit Allowance(uint64_t file_size) noexcept
      : limit_(most_array_bytes(file_size)), left_(limit_) {}

  void take(uint64_t count, uint64_t width = 1) {
    if (count > left_ / width) {
      throw LimitError(strformat(
          "its arrays would take more than {} bytes, the limit for a file of its size; if "
          "it is compressed, store it without compression",
          limit_));
    }
    left_ -= count * width;
  }

 private:
  uint64_t limit_;
  uint64_t left_;
};

}  // namespace onnxkit::arrays
