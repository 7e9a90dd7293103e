#pragma once

#include <cstdint>
#include <string_view>

#include "format/text/scanner.h"
#include "format/text/type_parser.h"
#include "format/wire_writer.h"

namespace onnxkit::text {

/// Reads what follows a tensor's type and name, either `{1, 2}` or `["location": "file"]`, and
/// writes the fields of the TensorProto.
void read_tensor_content(Scanner& in, const ParsedType& type, std::string_view name,
                         WireWriter& out);

/// Reads `["key": "value", ...]` into a repeated StringStringEntryProto.
void read_string_pairs(Scanner& in, uint32_t field, WireWriter& out);

}  // namespace onnxkit::text
