#include "fixed/handlers/families.h"

namespace onnxkit::fixed {

void add_nonlinear_handlers(std::vector<Handler>& /*handlers*/) {}

}  // namespace onnxkit::fixed
