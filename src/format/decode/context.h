#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "format/data_files.h"
#include "ir/access.h"
#include "onnxkit/format/binary.h"
#include "support/embedding.h"
#include "support/input_file.h"

namespace onnxkit {

/// The bytes being decoded, and the way from a part of them to a Storage that outlives the
/// decoding.
class DecodeContext {
 public:
  DecodeContext(const Source& source, const LoadOptions& options);

  /// Decodes `bytes` in place of the source's own, as if they had been in it.
  void substitute(std::string bytes);

  std::string_view bytes() const noexcept { return to_chars(buffer_.bytes); }
  /// Null for bytes in memory.
  const InputFile* file() const noexcept { return file_.get(); }

  /// Throws IoError if the file was written to since it was opened, which can turn bytes() to
  /// zeros at any moment.
  void check_unchanged() const;

  /// The storage of a tensor's data: a range of the source if it is one, else a copy.
  std::shared_ptr<const Storage> storage_for(std::string_view data) const;
  std::shared_ptr<const Storage> external_storage(ExternalData reference, uint64_t size);

  /// Reports progress through the bytes, so that mapped pages do not pile up in resident memory.
  void passed(size_t size) {
    if ((passed_ += size) < kBytesBetweenDrops) return;
    passed_ = 0;
    if (mapping_) mapping_->drop_pages();
    poll_interrupt();
  }

  /// The files read so far.
  std::shared_ptr<const IrAccess::ModelOrigin> origin() const;

 private:
  static constexpr size_t kBytesBetweenDrops = 16 << 20;

  std::shared_ptr<const InputFile> file_;
  std::optional<MappedFile> mapping_;
  Buffer buffer_;
  size_t passed_ = 0;

  LoadOptions options_;
  std::shared_ptr<DataFiles> data_files_;
  std::set<std::string> locations_;
};

}  // namespace onnxkit
