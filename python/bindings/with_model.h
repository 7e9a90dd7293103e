#pragma once

#include <functional>

#include "convert.h"

namespace onnxkit::python {

/// Runs native work that changes a model, which Python code cannot edit meanwhile. With
/// `bare_errors`, the cause of a PassError is thrown in its place.
void with_model(nb::handle wrapper, bool bare_errors, const std::function<void(Model&)>& work);

}  // namespace onnxkit::python
