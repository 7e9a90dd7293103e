#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/tensor_placement.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/ir/model.h"
#include "onnxkit/support/sink.h"

// What load() and save() need of the text syntax.

namespace onnxkit {

/// The message of that type, such as "ModelProto", in the wire format. Text is read by way of the
/// wire format so that names are resolved, and tensors checked, in one place.
///
/// Throws FormatError with the line and the column.
std::string text_to_wire(std::string_view text, std::string_view type);

/// Streams a model as text, and returns a warning for each kind of thing that the syntax has no way
/// to hold. Throws FormatError if leaving something out would change what the model computes.
std::vector<std::string> print_model(const Model& model, const TensorPlacement& placement,
                                     Sink& sink);
/// The same for a single message. The syntax has only some kinds.
std::vector<std::string> print_message(Message message, Sink& sink);

}  // namespace onnxkit
