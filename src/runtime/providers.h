#pragma once

#include "runtime/session_state.h"

namespace onnxkit::runtime {

/// Appends the providers that `options` asks for, and notes in `state` what they are and where they
/// compute. Throws UnavailableError for one that is missing or does not start.
void add_providers(const Model& model, const SessionOptions& options, OrtSessionOptions& target,
                   Session::State& state);

}  // namespace onnxkit::runtime
