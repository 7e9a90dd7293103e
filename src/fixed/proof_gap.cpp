#include "fixed/proof_gap.h"

#include <algorithm>
#include <set>

#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

// An input of the model that the layer reads, or else any, that holds reals of no stated range.
std::optional<std::string> input_without_range(const QuantizeResult& result,
                                               const LayerInfo& layer) {
  const auto description = read_description(*result.model);
  if (!description) return std::nullopt;
  std::optional<std::string> found;
  for (const RealPort& port : description->inputs) {
    if (result.input_ranges.contains(port.name) || port.mask_limit) continue;
    if (std::ranges::count(layer.inputs, port.name, &Operand::name) > 0) return port.name;
    if (!found) found = port.name;
  }
  return found;
}

std::set<std::string> dimension_names(const std::vector<Operand>& operands, size_t first_axis) {
  std::set<std::string> names;
  for (const Operand& operand : operands) {
    if (!operand.shape) continue;
    for (size_t axis = first_axis; axis < operand.shape->size(); ++axis) {
      for (std::string& name : (*operand.shape)[axis].symbols()) names.insert(std::move(name));
    }
  }
  return names;
}

// A dimension without a limit that the layer may sum over. One that it loses is the likeliest, and
// a leading one that it keeps is taken for the batch.
std::optional<std::string> dimension_without_limit(const QuantizeResult& result,
                                                   const LayerInfo& layer) {
  const std::set<std::string> kept = dimension_names(layer.outputs, 0);
  for (const std::string& name : dimension_names(layer.inputs, 0)) {
    if (!kept.contains(name) && !result.max_sizes.contains(name)) return name;
  }
  for (const std::string& name : dimension_names(layer.inputs, 1)) {
    if (!result.max_sizes.contains(name)) return name;
  }
  return std::nullopt;
}

std::string gap_cause(const LayerInfo& layer, int max_bits) {
  std::string text = strformat("layer {} ({}) ", quote(layer.name), escape(layer.op));
  if (!layer.peak.is_bounded()) return text + "has no bound";
  if (layer.peak.bits() <= max_bits) return text + "is the first without a proof";
  return text + strformat("may need {} bits of {}", layer.peak.bits(), max_bits);
}

std::string gap_advice(const QuantizeResult& result, const LayerInfo& layer) {
  if (const auto input = input_without_range(result, layer)) {
    return strformat("give the range of input {} with --input-range or --calibration",
                     quote(*input));
  }
  std::string text = "try ";
  if (const auto name = dimension_without_limit(result, layer)) {
    text += strformat("--max-size for {}, ", quote(*name));
  }
  const auto is_clamped = [](const LayerInfo& each) { return each.clamp.has_value(); };
  text +=
      std::ranges::any_of(result.layers, is_clamped) ? "a lower --cap or --headroom" : "--saturate";
  if (!result.input_ranges.empty()) text += ", a narrower --input-range";
  return text + " or a lower --scale-exponent";
}

}  // namespace

std::string ProofGap::warning() const {
  return strformat("the model is not proven free of overflow: {}; {}", cause, advice);
}

bool lacks_proof(const LayerInfo& layer) noexcept {
  return !layer.is_index && layer.verdict != Verdict::kProven;
}

std::optional<ProofGap> find_proof_gap(const QuantizeResult& result) {
  const auto layer = std::ranges::find_if(result.layers, lacks_proof);
  if (layer == result.layers.end()) return std::nullopt;
  return ProofGap{&*layer, gap_cause(*layer, result.scheme.max_bits), gap_advice(result, *layer)};
}

}  // namespace onnxkit::fixed
