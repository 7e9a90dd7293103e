#include "fixed/handlers/families.h"
#include "fixed/handlers/movement/movement.h"

namespace onnxkit::fixed {

void add_movement_handlers(std::vector<Handler>& handlers) {
  movement::add_layout(handlers);
  movement::add_blocks(handlers);
  movement::add_scatters(handlers);
  movement::add_generators(handlers);
  movement::add_resize(handlers);
}

}  // namespace onnxkit::fixed
