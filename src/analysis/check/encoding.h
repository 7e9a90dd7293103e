#pragma once

#include <string_view>

#include "analysis/check/reporter.h"
#include "support/utf8.h"

// ONNX requires every name, doc string and metadata entry to be UTF-8. String data may be any
// bytes.

namespace onnxkit::checking {

/// Of the doc string and the metadata.
bool has_utf8_notes(const Annotated& object) noexcept;

/// Each looks at the object's own text, and not at the objects that it holds.
void check_encoding(Reporter& reporter, const Graph& graph);
void check_encoding(Reporter& reporter, const Node& node);
void check_encoding(Reporter& reporter, const Site& site, const Value& value);

}  // namespace onnxkit::checking
