#pragma once

#include "onnxkit/format/options.h"
#include "onnxkit/ir/model.h"
#include "onnxkit/support/sink.h"

namespace onnxkit {

/// As save(), but with every tensor inline, and in binary unless the options give a format. A
/// binary model that would pass 2 GiB is refused before anything is written.
SaveResult save_to_sink(const Model& model, Sink& sink, SaveOptions options);

}  // namespace onnxkit
