#include "onnxkit/fixed/quantize.h"

#include <algorithm>

#include "fixed/calibration/assumptions.h"
#include "fixed/calibration/exponent.h"
#include "fixed/calibration/observer.h"
#include "fixed/calibration/options.h"
#include "fixed/lowering/lowering.h"
#include "fixed/proof_gap.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

void check_proof(QuantizeResult& result, const QuantizeOptions& options) {
  const std::optional<ProofGap> gap = find_proof_gap(result);
  if (!gap) return;
  if (options.require_proof) {
    throw QuantizeError(
        strformat("there is no proof against overflow: {}; {}", gap->cause, gap->advice));
  }
  // Saturation is asked for to get a proof.
  if (options.saturate) result.warnings.insert(result.warnings.begin(), gap->warning());
}

void check_error(const QuantizeResult& result, const QuantizeOptions& options) {
  if (!options.max_error || result.error.value_or(0) <= *options.max_error) return;
  throw QuantizeError(strformat(
      "the error on the calibration data is {:.3g} at exponent {}, past the {:g} allowed; take a "
      "larger exponent, or an automatic one",
      *result.error, result.scheme.exponent, *options.max_error));
}

LoweringOptions lowering_for(const QuantizeOptions& options, const Assumptions& assumptions) {
  LoweringOptions lowering{.scheme = options.scheme,
                           .no_rescale = options.no_rescale,
                           .float_io = options.float_io,
                           .inline_layers = options.inline_layers,
                           .input_ranges = assumptions.input_ranges,
                           .max_sizes = assumptions.max_sizes,
                           .cap_of = {},
                           .handlers = options.handlers,
                           .checkpoint = options.checkpoint};
  if (options.cap) lowering.cap_of = [cap = options.cap](std::string_view) { return cap; };
  return lowering;
}

auto caps_above(Magnitudes magnitudes, double headroom) {
  return [magnitudes = std::move(magnitudes), headroom](std::string_view value) {
    const auto found = magnitudes.find(value);
    return found == magnitudes.end() ? std::nullopt
                                     : std::optional(headroom * std::max(found->second, 1.0));
  };
}

// Caps from a headroom lie above all that the data reaches and change no value on it, so the search
// for an exponent can do without them.
QuantizeResult lower_with_data(const Model& prepared, const QuantizeOptions& options,
                               LoweringOptions lowering) {
  const Observer observer(prepared, options);
  if (options.auto_exponent) {
    const auto measure = [&](const Scheme& scheme, double limit) {
      lowering.scheme = scheme;
      return observer.output_error(lower(prepared, lowering), limit);
    };
    lowering.scheme = find_smallest_exponent(options.scheme, *options.max_error, measure);
  }
  if (options.saturate && !options.cap) {
    lowering.cap_of = caps_above(observer.magnitudes(lower(prepared, lowering)), options.headroom);
  }
  QuantizeResult result = lower(prepared, lowering);
  observer.record(result);
  check_error(result, options);
  if (result.is_proven()) drop_idle_assumptions(prepared, options, std::move(lowering), result);
  return result;
}

}  // namespace

std::string_view to_string(Verdict verdict) noexcept {
  if (verdict == Verdict::kProven) return "proven";
  return verdict == Verdict::kObserved ? "observed" : "unknown";
}

bool QuantizeResult::is_proven() const noexcept {
  return std::ranges::none_of(layers, lacks_proof);
}

QuantizeResult quantize(const Model& model, const QuantizeOptions& options) {
  check_options(model, options);
  const Ref<Model> prepared = prepare(model, options);
  const Assumptions assumptions = gather_assumptions(*prepared, options);
  const LoweringOptions lowering = lowering_for(options, assumptions);
  QuantizeResult result = options.calibration.empty()
                              ? lower(*prepared, lowering)
                              : lower_with_data(*prepared, options, lowering);
  const std::vector<std::string> broken = find_broken_assumptions(*prepared, options, result);
  result.warnings.insert(result.warnings.begin(), broken.begin(), broken.end());
  check_proof(result, options);
  return result;
}

}  // namespace onnxkit::fixed
