#pragma once

#include <cstdint>
#include <string>

#include "onnxkit/support/span.h"

namespace onnxkit {

class InputFile;

/// Somewhere to stream bytes to. A failure is thrown.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  virtual void write(Bytes bytes) = 0;

  /// Writes part of a file. By default it passes through write() in small pieces.
  virtual void write_file_range(const InputFile& file, uint64_t offset, uint64_t size);
};

/// Collects everything in memory.
class StringSink final : public Sink {
 public:
  void write(Bytes bytes) override { text_.append(to_chars(bytes)); }
  std::string& str() noexcept { return text_; }

 private:
  std::string text_;
};

/// Writes to a file descriptor at its current position, and lets the kernel copy file ranges where
/// it can. It neither owns the descriptor nor flushes when destroyed.
class FileSink final : public Sink {
 public:
  /// `label` names the file in errors.
  FileSink(int descriptor, std::string label) : descriptor_(descriptor), label_(std::move(label)) {}

  void write(Bytes bytes) override;
  void write_file_range(const InputFile& file, uint64_t offset, uint64_t size) override;
  void flush();

 private:
  void write_through(Bytes bytes);

  int descriptor_;
  std::string label_;
  std::string pending_;
  bool kernel_can_copy_ = true;
};

}  // namespace onnxkit
