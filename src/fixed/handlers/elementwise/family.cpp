#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/families.h"

namespace onnxkit::fixed {

void add_elementwise_handlers(std::vector<Handler>& handlers) {
  add_arithmetic_handlers(handlers);
  add_conversion_handlers(handlers);
  add_logic_handlers(handlers);
  add_piecewise_handlers(handlers);
  add_quotient_handlers(handlers);
  add_ranking_handlers(handlers);
  add_reduction_handlers(handlers);
}

}  // namespace onnxkit::fixed
