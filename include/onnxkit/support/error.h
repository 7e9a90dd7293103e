#pragma once

#include <stdexcept>
#include <string>

namespace onnxkit {

/// The base of every error that the library throws. Text taken from a model is escaped in the
/// message, so it is safe to print.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call was refused, and nothing was changed.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// The input is not well-formed ONNX, or the model cannot be expressed in the format asked for.
class FormatError : public Error {
 public:
  using Error::Error;
};

/// The input passes one of the bounds in limits.h.
class LimitError : public Error {
 public:
  using Error::Error;
};

/// A file could not be read or written, or the rules for files forbid it.
class IoError : public Error {
 public:
  explicit IoError(const std::string& message, int code = 0) : Error(message), code_(code) {}

  /// The `errno` of the call that failed, or 0 if the cause is not a system call.
  int code() const noexcept { return code_; }

 private:
  int code_;
};

}  // namespace onnxkit
