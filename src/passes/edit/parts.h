#pragma once

#include "onnxkit/passes/edit_model.h"
#include "onnxkit/support/span.h"

// The steps of edit(), in their order. One that throws may leave the model half edited.

namespace onnxkit {

void edit_outputs(Model& model, const EditOptions& options);
void edit_sizes(Model& model, const EditOptions& options, EditResult& result);
void edit_names(Model& model, const EditOptions& options);

/// Throws ArgumentError, with the nearest name, if none has this one. `kind` is such as "input".
Value& value_to_edit(Span<Value*> values, std::string_view name, std::string_view kind);
/// Removes the nodes, weights, quantization annotations and functions that no output needs.
void sweep_after_edit(Model& model);

}  // namespace onnxkit
