#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "format/wire_writer.h"
#include "onnxkit/format/options.h"

// JSON and textproto, translated to and from the wire format. `type` is the name of one of ONNX's
// messages, such as "ModelProto".

namespace onnxkit {

/// Is told how many more bytes of the text have been read.
using TextProgress = std::function<void(size_t)>;

/// These throw FormatError or LimitError with the line and the column.
std::string json_to_wire(std::string_view text, std::string_view type, const TextProgress& passed);
std::string textproto_to_wire(std::string_view text, std::string_view type,
                              const TextProgress& passed);

/// Streams a message whose payloads are detached, and returns a warning for each kind of thing that
/// the format cannot hold. Throws FormatError for a name that it cannot.
std::vector<std::string> print_wire(const WireWriter& message, std::string_view type, Format format,
                                    Sink& sink);

}  // namespace onnxkit
