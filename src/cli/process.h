#pragma once

#include <filesystem>

#include "onnxkit/support/error.h"

// Whatever goes wrong, the program ends with a message and a status, not by a signal.

namespace onnxkit::cli {

/// Sets up the standard descriptors and the signals. Call it first.
void prepare_process();

/// Names a model to blame if bytes that ONNX Runtime has mapped vanish. Call it while no other
/// thread runs.
void add_mapped_input(const std::filesystem::path& path);

class Interrupted : public Error {
 public:
  using Error::Error;
};

/// Ctrl-C, SIGTERM and SIGHUP end the program at once. While one of these exists they are only
/// recorded, so that the work can stop where it is able to clean up.
class DeferInterrupts {
 public:
  DeferInterrupts() noexcept;
  ~DeferInterrupts();
  DeferInterrupts(const DeferInterrupts&) = delete;
  DeferInterrupts& operator=(const DeferInterrupts&) = delete;

  static bool has_come() noexcept;
  /// Throws Interrupted if one has come.
  static void check();

 private:
  bool was_deferring_;
};

}  // namespace onnxkit::cli
