#pragma once

#include <span>
#include <string>

#include "onnxkit/ir/model.h"
#include "onnxkit/runtime/binding.h"

// What a model's structure allows a binding to do.

namespace onnxkit::runtime {

/// Why a graph input and a graph output cannot be one buffer, or "" if they can. `links` are all of
/// the binding's.
std::string why_not_shared(const Value& input, const Value& output,
                           std::span<const StateLink> links);

/// Whether repeating the kernel launches of one run is right for any inputs of the same shapes.
bool is_replayable(const Model& model);

}  // namespace onnxkit::runtime
