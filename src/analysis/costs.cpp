#include "onnxkit/analysis/costs.h"

#include <limits>

#include "analysis/cost_counters.h"

namespace onnxkit {

int64_t nominal_cost(const Expr& cost) {
  const Expr nominal = cost.substitute([](std::string_view) { return Expr(kNominalSize); });
  return nominal.number().value_or(std::numeric_limits<int64_t>::max());
}

ModelCosts compute_costs(const Model& model) {
  MacCounter macs(model);
  ActivationCounter activations;
  observe_inference(model, [&](const InferredNode& inferred) {
    if (inferred.is_unreachable) return;
    macs.add(inferred);
    activations.add(inferred);
  });
  ModelCosts costs;
  macs.finish(costs);
  activations.finish(model.graph(), costs);
  return costs;
}

}  // namespace onnxkit
