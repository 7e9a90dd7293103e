#pragma once

#include <functional>

#include "onnxkit/format/options.h"
#include "onnxkit/support/sink.h"

namespace onnxkit {

/// Passes bytes on to a file's sink, and reports on the way as SaveOptions::progress promises.
class ProgressSink final : public Sink {
 public:
  explicit ProgressSink(std::function<void(const SaveProgress&)> report)
      : report_(std::move(report)) {}

  void set_target(Sink& target) noexcept { target_ = &target; }
  void set_total(uint64_t bytes) noexcept { progress_.bytes_total = bytes; }
  uint64_t bytes_written() const noexcept { return progress_.bytes_written; }

  /// Says whose bytes come next.
  void begin_tensor(const Tensor& tensor, uint64_t size);
  void report();

  void write(Bytes bytes) override;
  void write_file_range(const InputFile& file, uint64_t offset, uint64_t size) override;

 private:
  void advance(uint64_t size);

  std::function<void(const SaveProgress&)> report_;
  Sink* target_ = nullptr;
  SaveProgress progress_;
  uint64_t reported_ = 0;
  uint64_t tensor_end_ = 0;
};

}  // namespace onnxkit
