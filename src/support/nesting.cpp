#include "support/nesting.h"

#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "support/strings.h"

namespace onnxkit {

void check_nesting(size_t depth, std::string_view what) {
  if (depth > limits::kMaxNesting) {
    throw LimitError(strformat("{} are nested more than {} deep", what, limits::kMaxNesting));
  }
}

}  // namespace onnxkit
