#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "onnxkit/support/error.h"

// ONNX Runtime is opened when it is first needed, and stays open. It is taken from the file that
// ONNXKIT_ORT_LIBRARY names; else from the `onnxruntime` package of the Python environment that
// onnxkit is installed in; else from the system.

namespace onnxkit::runtime {

/// ONNX Runtime refused a model, an option or a call.
class RuntimeError : public Error {
 public:
  using Error::Error;
};

/// ONNX Runtime, or a provider that was asked for, is not there. The message says how to get it.
class UnavailableError : public RuntimeError {
 public:
  using RuntimeError::RuntimeError;
};

struct LibraryInfo {
  std::filesystem::path path;
  /// Such as "1.24.2".
  std::string version;
  /// Those that it was built with, such as "CPUExecutionProvider".
  std::vector<std::string> providers;
};

/// Thread-safe. Throws UnavailableError, and tries again at the next call.
const LibraryInfo& library();
bool is_available() noexcept;

/// For a program that embeds onnxkit: where the `onnxruntime` package is. It has no effect once the
/// library is open.
void set_package_folder(std::filesystem::path folder);

}  // namespace onnxkit::runtime
