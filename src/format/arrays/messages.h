#pragma once

#include "onnxkit/format/arrays.h"
#include "onnxkit/ir/type.h"
#include "onnxkit/support/sink.h"

// .pb files: one TensorProto, SequenceProto, MapProto or OptionalProto.

namespace onnxkit {

/// As the message that holds a value of that type; without a type, as a tensor.
NamedDatum load_message(const std::filesystem::path& path, const Type* type);

void write_message(const NamedDatum& value, Sink& sink);

/// The kinds of message keep their names in different fields. Both are empty for a damaged file.
struct MessageNames {
  std::string as_tensor;
  std::string as_container;
};

MessageNames peek_message_names(const std::filesystem::path& path);

}  // namespace onnxkit
