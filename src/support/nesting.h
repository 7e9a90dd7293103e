#pragma once

#include <cstddef>
#include <string_view>

namespace onnxkit {

/// Throws LimitError if `depth` passes limits::kMaxNesting. `what` is a plural, such as "graphs".
void check_nesting(size_t depth, std::string_view what);

}  // namespace onnxkit
