#pragma once

#include <string>

#include "onnxkit/support/error.h"

namespace onnxkit {

/// The bytes are not a protobuf message, as opposed to being a message that makes no sense.
class WireError : public FormatError {
 public:
  using FormatError::FormatError;
};

/// Adds "<where>: " to the message of the Error being handled, and throws it as the same kind. A
/// refused edit becomes a FormatError, since in reading and writing the model is what is at fault.
[[noreturn]] void rethrow_with_context(const std::string& where);

}  // namespace onnxkit
