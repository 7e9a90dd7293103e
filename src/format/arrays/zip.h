#pragma once

#include <memory>
#include <string>
#include <vector>

#include "format/arrays/byte_stream.h"
#include "onnxkit/support/sink.h"

// As much of the zip format as .npz files use: one disk, zip64, stored and deflated members.

namespace onnxkit::arrays {

struct ZipMember {
  std::string name;
  uint64_t flags = 0;
  uint64_t method = 0;
  uint64_t crc = 0;
  uint64_t stored_size = 0;
  uint64_t size = 0;
  /// Of its local header.
  uint64_t offset = 0;
};

std::vector<ZipMember> list_zip(const InputFile& file);

/// Reading its last byte checks the CRC. `file` must outlive it.
std::unique_ptr<ByteStream> open_zip_member(const InputFile& file, const ZipMember& member);

/// Stores without compression, always as zip64, and with no dates.
class ZipWriter {
 public:
  explicit ZipWriter(Sink& sink) noexcept : sink_(sink) {}

  /// The content is the pieces joined.
  void add(std::string_view name, Span<Bytes> pieces);
  void finish();

 private:
  void write(Bytes bytes);

  Sink& sink_;
  uint64_t written_ = 0;
  uint64_t count_ = 0;
  std::string directory_;
};

}  // namespace onnxkit::arrays
