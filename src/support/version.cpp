#include "onnxkit/support/version.h"

namespace onnxkit {

std::string_view version() noexcept { return ONNXKIT_VERSION; }

}  // namespace onnxkit
