#include <cmath>

#include "fixed/handlers/families.h"
#include "fixed/handlers/nonlinear/nonlinear.h"
#include "support/strings.h"

namespace onnxkit::fixed {

Real real_attr(const Layer& layer, std::string_view name) {
  // As it is saved, so that a model gives the same in memory as from its file.
  const auto value = static_cast<float>(layer.call().float_attr(name));
  if (!std::isfinite(value)) throw Unsupported(strformat("its {} is not finite", name));
  return Real::of(static_cast<double>(value));
}

void add_nonlinear_handlers(std::vector<Handler>& handlers) {
  add_activation_handlers(handlers);
  add_exponential_handlers(handlers);
  add_hard_activation_handlers(handlers);
  add_normalization_handlers(handlers);
  add_power_handlers(handlers);
  add_softmax_handlers(handlers);
  add_wave_handlers(handlers);
}

}  // namespace onnxkit::fixed
