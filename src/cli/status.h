#pragma once

#include <cstdint>

namespace onnxkit::cli {

/// The exit status.
enum class Status : uint8_t {
  kDone = 0,
  /// The answer is no: the model is invalid, or two models differ.
  kNo = 1,
  /// Bad usage, unreadable input, a failed write or an interruption.
  kFailed = 2,
};

}  // namespace onnxkit::cli
