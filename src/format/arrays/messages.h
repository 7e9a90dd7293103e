#pragma once

#include "onnxkit/format/arrays.h"
#include "onnxkit/format/options.h"
#include "onnxkit/ir/type.h"
#include "onnxkit/support/sink.h"

// Files of one TensorProto, SequenceProto, MapProto or OptionalProto.

namespace onnxkit {

/// By its extension: .pb, or that of a text format.
bool is_message_file(const std::filesystem::path& path);

/// As the message that holds a value of that type; without a type, as a tensor.
NamedDatum load_message(const std::filesystem::path& path, const Type* type);

/// Throws FormatError for anything that the format cannot hold.
void write_message(const NamedDatum& value, Format format, Sink& sink);

/// The kinds of message keep their names in different fields. Both are empty for a damaged file.
struct MessageNames {
  std::string as_tensor;
  std::string as_container;
};

MessageNames peek_message_names(const std::filesystem::path& path);

}  // namespace onnxkit
