#include "fixed/handlers/families.h"

namespace onnxkit::fixed {

void add_linear_handlers(std::vector<Handler>& /*handlers*/) {}

}  // namespace onnxkit::fixed
