#include "fixed/calibration/observer.h"

#include <algorithm>

#include "fixed/calibration/counterparts.h"
#include "fixed/calibration/difference.h"
#include "onnxkit/fixed/engine.h"
#include "support/hash_map.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

using Watcher = std::function<void(const LayerTrace&)>;

std::vector<NamedDatum> run_exactly(const Engine& engine, const QuantizeOptions& options,
                                    size_t run, const Watcher& watch = {}) {
  try {
    return engine.run(options.calibration[run], [&](const LayerTrace& trace) {
      if (options.checkpoint) options.checkpoint();
      if (watch) watch(trace);
    });
  } catch (const OverflowError& error) {
    const Scheme& scheme = engine.description().scheme;
    throw QuantizeError(strformat(
        "layer {} overflows {} bits at exponent {}, on run {} of the calibration data; take a "
        "smaller exponent{}{}",
        quote(error.layer()), scheme.max_bits, scheme.exponent, run + 1,
        scheme.max_bits < 64 ? ", or allow more bits" : "",
        options.cap ? ", or a smaller cap" : ", or saturate with a cap"));
  } catch (const ArgumentError& error) {
    throw QuantizeError(strformat("the quantized model fails on run {} of the calibration data: {}",
                                  run + 1, error.what()));
  }
}

Feeds run_in_floats(const FloatModel& model, const QuantizeOptions& options, size_t run,
                    bool with_inner_values) {
  try {
    return model.run(options.calibration[run], with_inner_values);
  } catch (const runtime::RuntimeError& error) {
    throw QuantizeError(strformat("the float model fails on run {} of the calibration data: {}",
                                  run + 1, error.what()));
  }
}

void raise_to(std::optional<double>& largest, double value) {
  largest = std::max(largest.value_or(0), value);
}

// How the outputs differ from the float model's, over all runs.
class OutputErrors {
 public:
  explicit OutputErrors(const Counterparts& counterparts) : counterparts_(counterparts) {}

  void add(const std::vector<NamedDatum>& outputs, const Feeds& floats) {
    for (const auto& [name, datum] : outputs) {
      const Array& wanted = floats.at(name).array;
      const auto real = counterparts_.find(name);
      if (real == counterparts_.end()) {
        unequal_[name] += count_unequal(wanted, datum.array);
        continue;
      }
      const Deviation deviation =
          deviation_from(wanted, datum.array, real->second.scale, real->second.may_be_masked);
      raise_to(largest_, deviation.largest);
      skipped_[name] += deviation.skipped;
    }
  }

  const std::optional<double>& largest() const { return largest_; }

  void warn(std::vector<std::string>& warnings) const {
    for (const auto& [name, count] : unequal_) {
      if (count == 0) continue;
      warnings.push_back(
          strformat("output {} differs from the float model's in {} places on the calibration data",
                    quote(name), count));
    }
    for (const auto& [name, count] : skipped_) {
      if (count == 0) continue;
      warnings.push_back(strformat(
          "the error leaves out {} places where output {} of the float model is masked or not "
          "finite",
          count, quote(name)));
    }
  }

 private:
  const Counterparts& counterparts_;
  std::optional<double> largest_;
  std::map<std::string, uint64_t> unequal_;
  std::map<std::string, uint64_t> skipped_;
};

void warn_of_clamps(const std::vector<const LayerInfo*>& clamped,
                    std::vector<std::string>& warnings) {
  if (clamped.empty()) return;
  warnings.push_back(
      strformat("the calibration data reaches the cap in {} of the layers, first in {}",
                clamped.size(), quote(std::ranges::min(clamped)->name)));
}

}  // namespace

Observer::Observer(const Model& prepared, const QuantizeOptions& options)
    : prepared_(prepared), options_(options) {
  try {
    float_model_.emplace(prepared);
  } catch (const runtime::RuntimeError& error) {
    why_no_float_model_ = error.what();
    if (!options.max_error) return;
    throw QuantizeError("a largest error needs the float model to run in ONNX Runtime: " +
                        why_no_float_model_);
  }
}

Magnitudes Observer::magnitudes(const QuantizeResult& lowered) const {
  const Engine engine(*lowered.model);
  const auto counterparts = find_counterparts(prepared_, lowered);
  Magnitudes magnitudes;
  for (size_t run = 0; run < options_.calibration.size(); ++run) {
    run_exactly(engine, options_, run, [&](const LayerTrace& trace) {
      for (const auto& [name, datum] : trace.outputs) {
        const auto found = counterparts.find(name);
        if (found == counterparts.end()) continue;
        double& largest = magnitudes[std::string(found->second.name)];
        largest = std::max(largest, largest_magnitude(datum.array, found->second.scale));
      }
    });
  }
  return magnitudes;
}

double Observer::output_error(const QuantizeResult& lowered, double limit) const {
  const Engine engine(*lowered.model);
  const auto counterparts = find_counterparts(prepared_, lowered);
  OutputErrors errors(counterparts);
  for (size_t run = 0; run < options_.calibration.size(); ++run) {
    errors.add(run_exactly(engine, options_, run),
               run_in_floats(*float_model_, options_, run, false));
    if (errors.largest().value_or(0) > limit) break;
  }
  return errors.largest().value_or(0);
}

void Observer::record(QuantizeResult& lowered) const {
  const Engine engine(*lowered.model);
  const auto counterparts = find_counterparts(prepared_, lowered);
  HashMap<std::string_view, LayerInfo*> layers;
  for (LayerInfo& layer : lowered.layers) layers.emplace(layer.name, &layer);
  OutputErrors errors(counterparts);
  HashSet<const LayerInfo*> clamped;

  for (size_t run = 0; run < options_.calibration.size(); ++run) {
    const Feeds floats = float_model_ ? run_in_floats(*float_model_, options_, run, true) : Feeds();
    const auto outputs = run_exactly(engine, options_, run, [&](const LayerTrace& trace) {
      const auto entry = layers.find(trace.name);
      if (entry == layers.end() || entry->second->is_index) return;
      LayerInfo& layer = *entry->second;
      layer.observed_bits = std::max(layer.observed_bits.value_or(1), trace.bits);
      for (const auto& [name, datum] : trace.outputs) {
        const auto found = counterparts.find(name);
        if (found == counterparts.end()) continue;
        if (layer.clamp && largest_magnitude(datum.array, 1) >= double(*layer.clamp)) {
          clamped.insert(&layer);
        }
        const auto& [original, scale, is_masked] = found->second;
        if (const auto wanted = floats.find(original); wanted != floats.end()) {
          raise_to(layer.error,
                   deviation_from(wanted->second.array, datum.array, scale, is_masked).largest);
        }
      }
    });
    if (float_model_) errors.add(outputs, floats);
  }

  for (LayerInfo& layer : lowered.layers) {
    if (layer.verdict == Verdict::kUnknown) layer.verdict = Verdict::kObserved;
  }
  lowered.error = errors.largest();
  errors.warn(lowered.warnings);
  if (options_.cap) warn_of_clamps(clamped.values(), lowered.warnings);
  if (!float_model_) lowered.warnings.push_back("no errors were measured: " + why_no_float_model_);
}

}  // namespace onnxkit::fixed
