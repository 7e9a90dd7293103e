#include "onnxkit/fixed/quantize.h"

#include <algorithm>

#include "fixed/lowering/lowering.h"

namespace onnxkit::fixed {

std::string_view to_string(Verdict verdict) noexcept {
  if (verdict == Verdict::kProven) return "proven";
  return verdict == Verdict::kObserved ? "observed" : "unknown";
}

bool QuantizeResult::is_proven() const noexcept {
  return std::ranges::all_of(layers, [](const LayerInfo& layer) {
    return layer.is_index || layer.verdict == Verdict::kProven;
  });
}

QuantizeResult quantize(const Model& model, const QuantizeOptions& options) {
  options.scheme.validate();
  const Ref<Model> prepared = prepare(model, options);
  LoweringOptions lowering{.scheme = options.scheme,
                           .no_rescale = options.no_rescale,
                           .float_io = options.float_io,
                           .inline_layers = options.inline_layers,
                           .input_ranges = options.input_ranges,
                           .max_sizes = options.max_sizes,
                           .handlers = options.handlers,
                           .checkpoint = options.checkpoint};
  for (const Value* input : prepared->graph().inputs()) {
    if (!options.input_range || !is_floating_point(input->dtype())) continue;
    lowering.input_ranges.emplace(input->name(), *options.input_range);
  }
  if (options.saturate) lowering.cap_of = [&](std::string_view) { return options.cap; };
  return lower(*prepared, lowering);
}

}  // namespace onnxkit::fixed
