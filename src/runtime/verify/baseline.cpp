#include "runtime/verify/baseline.h"

#include <algorithm>
#include <cmath>

#include "runtime/verify/dataflow.h"
#include "runtime/verify/divergence.h"
#include "runtime/verify/probe.h"
#include "runtime/verify/sensitivity.h"
#include "support/strings.h"

namespace onnxkit::runtime::verifying {
namespace {

constexpr uint64_t kNudges = 3;

// What the model or the inputs are to blame for, as opposed to the machine.
template <typename Action>
std::string failure_of(Action action) {
  try {
    action();
    return {};
  } catch (const UnavailableError&) {
    throw;
  } catch (const RuntimeError& error) {
    return error.what();
  } catch (const ArgumentError& error) {
    return error.what();
  }
}

std::string describe_sizes(const Model& model, const Feeds& feeds) {
  std::vector<std::string> parts;
  const auto add = [&](const std::string& part) {
    if (std::ranges::count(parts, part) == 0) parts.push_back(part);
  };
  for (const Value* input : model.graph().inputs()) {
    const auto fed = feeds.find(input->name());
    if (fed == feeds.end() || fed->second.kind != Datum::Kind::kTensor) continue;
    const auto dims = fed->second.array.dims();
    const Shape* shape = input->shape();
    if (!shape || shape->rank() != dims.size() ||
        std::ranges::any_of(shape->dims(), &Dim::is_unknown)) {
      add(strformat("{}={}", input->name(), dims_to_string(dims)));
      continue;
    }
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      if (shape->dim(axis).is_name()) add(strformat("{}={}", shape->dim(axis).name(), dims[axis]));
    }
  }
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + escape(part);
  return text.empty() ? "fixed sizes" : text;
}

void check_options(const VerifyOptions& options) {
  for (const auto& tolerance : {options.relative_tolerance, options.absolute_tolerance}) {
    if (tolerance && !(std::isfinite(*tolerance) && *tolerance >= 0)) {
      throw ArgumentError(strformat("a tolerance cannot be {}", *tolerance));
    }
  }
  if (options.inputs.empty() && options.generated_sets == 0) {
    throw ArgumentError("there are no inputs to compare on");
  }
}

}  // namespace

Baseline::Baseline(Ref<Model> model, const VerifyOptions& options)
    : model_(std::move(model)),
      options_(options),
      randomness_(*model_),
      precision_(coarsest_float(*model_)) {
  check_options(options);
  std::optional<Session> session;
  const std::string failure = failure_of([&] { session.emplace(*model_, options.session); });
  if (!session) throw RuntimeError("the first model does not load: " + failure);

  for (const Feeds& given : options.inputs) {
    add_trial(*session, generate_inputs(*model_, options.generation, given));
  }
  for (size_t i = 0; options.inputs.empty() && i < options.generated_sets; ++i) {
    InputOptions generation = options.generation;
    generation.seed += i;
    generation.variant += i;
    // With ones alone, a model that ignores its mask would agree.
    generation.pad_masks = generation.pad_masks || i % 2 == 1;
    add_trial(*session, generate_inputs(*model_, generation));
  }
  if (trials_.empty()) {
    throw RuntimeError(strformat("nothing can be compared{}: {}",
                                 options.inputs.empty() ? " unless inputs are given" : "",
                                 not_compared_.front()));
  }
  note_random_outputs();
}

void Baseline::add_trial(const Session& session, Feeds feeds) {
  std::string sizes = describe_sizes(*model_, feeds);
  std::vector<Datum> outputs;
  const std::string failure = failure_of([&] { outputs = session.run(feeds); });
  if (failure.empty()) {
    trials_.push_back({std::move(feeds), std::move(sizes), std::move(outputs)});
  } else {
    not_compared_.push_back(strformat("the first model fails at {}: {}", sizes, failure));
  }
}

void Baseline::note_random_outputs() {
  for (const Value* output : model_->graph().outputs()) {
    const Node* source = randomness_.source_of(*output);
    if (!source) continue;
    const bool has_shape = randomness_.extent_of(*output) == Extent::kShape;
    not_compared_.push_back(strformat("output {} depends on the random {}, so only its {} compared",
                                      quote(output->name()), describe(*source),
                                      has_shape ? "type and shape were" : "type was"));
  }
}

Tolerance Baseline::tolerance_for(const Model& second) const {
  return {.precision = coarser(precision_, coarsest_float(second)),
          .relative = options_.relative_tolerance,
          .absolute = options_.absolute_tolerance};
}

VerifyResult Baseline::compare_results(const Model& second) {
  VerifyResult result;
  result.not_compared = not_compared_;
  const std::vector<Outcome> outcomes = run_second(second, trials_);
  for (const Outcome& outcome : outcomes) {
    result.runs.push_back(outcome.run);
    for (const std::string& text : outcome.not_compared) {
      if (std::ranges::count(result.not_compared, text) == 0) result.not_compared.push_back(text);
    }
  }
  // The plainest difference is the easiest to follow to its cause.
  const auto worst = std::ranges::max_element(
      outcomes, {}, [](const Outcome& each) { return std::pair(each.differs(), each.excess); });
  result.is_same = !worst->differs();
  failing_trial_ = static_cast<size_t>(worst - outcomes.begin());
  if (result.is_same) note_wide_tolerance(second, result);
  if (!worst->differing.empty()) locate(second, trials_[failing_trial_], *worst, result);
  return result;
}

// One weight or cast of 16 bits loosens the test of every output, which nothing else would show.
void Baseline::note_wide_tolerance(const Model& second, VerifyResult& result) const {
  const Tolerance tolerance = tolerance_for(second);
  const auto is_finer = [&](const Value* output) {
    const DataType dtype = output->dtype();
    return is_floating_point(dtype) && coarser(dtype, tolerance.precision) != dtype &&
           bit_width(dtype) >= 16;
  };
  if (bit_width(tolerance.precision) > 16 || (tolerance.relative && tolerance.absolute) ||
      std::ranges::none_of(model_->graph().outputs(), is_finer)) {
    return;
  }
  result.notes.push_back(strformat(
      "floats were compared with the wide tolerance of {}, which the {} model uses",
      to_string(tolerance.precision), tolerance.precision == precision_ ? "first" : "second"));
}

bool Baseline::still_differs(const Model& second) {
  return run_second(second, std::span(trials_).subspan(failing_trial_, 1)).front().differs();
}

std::vector<Baseline::Outcome> Baseline::run_second(const Model& second, std::span<Trial> trials) {
  HashMap<std::string_view, size_t> positions;
  for (size_t i = 0; i < second.graph().outputs().size(); ++i) {
    positions.emplace(second.graph().outputs()[i]->name(), i);
  }
  std::vector<Outcome> outcomes;
  std::vector<std::vector<Datum>> results;
  std::optional<Session> session;
  const std::string load_failure = failure_of([&] { session.emplace(second, options_.session); });
  for (const Trial& trial : trials) {
    std::vector<Datum>& got = results.emplace_back();
    const auto run = [&] { got = session->run(feeds_for(second, trial.feeds)); };
    outcomes.push_back({{trial.sizes, {}, session ? failure_of(run) : load_failure}});
  }
  session.reset();  // Judging may open the first model again.

  const Tolerance tolerance = tolerance_for(second);
  for (size_t t = 0; t < trials.size(); ++t) {
    for (size_t i = 0; outcomes[t].run.failure.empty() && i < trials[t].outputs.size(); ++i) {
      const auto position = positions.find(model_->graph().outputs()[i]->name());
      if (position == positions.end()) continue;
      judge(trials[t], i, results[t][position->second], tolerance, outcomes[t]);
    }
  }
  return outcomes;
}

void Baseline::judge(Trial& trial, size_t output, const Datum& got, const Tolerance& tolerance,
                     Outcome& outcome) {
  const Value& value = *model_->graph().outputs()[output];
  const Datum& wanted = trial.outputs[output];
  const Extent extent = randomness_.extent_of(value);
  const Difference difference = compare(wanted, got, tolerance, extent);
  Comparison& comparison =
      outcome.run.outputs.emplace_back(to_comparison(value.name(), difference));
  comparison.by_value = extent == Extent::kElements;
  if (difference.agrees()) {
    if (!comparison.by_value || has_content(wanted)) return;
    comparison.by_value = false;
    outcome.not_compared.push_back(strformat("output {} at {} is empty or all NaN in both models",
                                             quote(value.name()), trial.sizes));
    return;
  }

  const auto is_as_far = [&](const std::vector<Datum>& nudged) {
    return explains(wanted, nudged[output], difference, tolerance);
  };
  if (comparison.by_value && !tolerance.relative && !tolerance.absolute &&
      compare(wanted, got, tolerance, Extent::kType).agrees() &&
      std::ranges::any_of(nudged_outputs(trial), is_as_far)) {
    outcome.not_compared.push_back(strformat(
        "output {} at {} differs ({}), but the first model's own moves about as far when its "
        "inputs change in their last bit",
        quote(value.name()), trial.sizes, difference.detail));
    comparison.agrees = true;
    comparison.by_value = false;
    comparison.detail.clear();
    return;
  }
  outcome.differing.emplace_back(value.name());
  outcome.excess = std::max(outcome.excess, difference.excess);
}

const std::vector<std::vector<Datum>>& Baseline::nudged_outputs(Trial& trial) const {
  if (trial.nudged) return *trial.nudged;
  trial.nudged.emplace();
  std::optional<Session> session;
  for (uint64_t seed = 0; seed < kNudges; ++seed) {
    const std::optional<Feeds> feeds = nudge(trial.feeds, seed);
    if (!feeds) break;
    if (!session) session.emplace(*model_, options_.session);
    // A run that fails explains nothing.
    failure_of([&] { trial.nudged->push_back(session->run(*feeds)); });
  }
  return *trial.nudged;
}

void Baseline::locate(const Model& second, const Trial& trial, const Outcome& outcome,
                      VerifyResult& result) const {
  // An output that is barely out of tolerance may come from inner values that are barely within.
  constexpr double kGrowth = 4;
  Tolerance tolerance = tolerance_for(second);
  tolerance.factor = std::min(outcome.excess / kGrowth, 1.0);

  const Ref<Model> sorted = sorted_copy(second);
  const std::string failure = failure_of([&] {
    result.divergence = find_divergence({*model_, *sorted, randomness_, trial.feeds,
                                         options_.session, tolerance, outcome.differing});
  });
  if (!failure.empty()) result.not_compared.push_back("the inner values: " + failure);
}

}  // namespace onnxkit::runtime::verifying
