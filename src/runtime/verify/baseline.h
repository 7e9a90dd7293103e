#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onnxkit/runtime/verify.h"
#include "runtime/verify/comparison.h"
#include "runtime/verify/randomness.h"

namespace onnxkit::runtime::verifying {

/// The results of a first model, to judge any number of second ones by. It keeps no session, so
/// only one model's weights are in memory at a time.
class Baseline {
 public:
  /// Takes a sorted model. `options` must outlive it. Throws RuntimeError if the model runs on none
  /// of the inputs.
  Baseline(Ref<Model> model, const VerifyOptions& options);

  const Model& model() const noexcept { return *model_; }

  /// Everything that verify() reports, but for the interfaces.
  VerifyResult compare_results(const Model& second);
  /// Whether `second` differs on the inputs that compare_results() last found a difference on.
  bool still_differs(const Model& second);

 private:
  struct Trial {
    Feeds feeds;
    std::string sizes;
    std::vector<Datum> outputs;
    // For inputs that differ in their last bits. They are computed when first needed.
    std::optional<std::vector<std::vector<Datum>>> nudged = std::nullopt;
  };
  struct Outcome {
    VerifiedRun run;
    // The outputs that differ, and the largest Difference::excess among them.
    std::vector<std::string> differing = {};
    double excess = 0;
    std::vector<std::string> not_compared = {};

    bool differs() const noexcept { return !run.failure.empty() || !differing.empty(); }
  };

  void add_trial(const Session& session, Feeds feeds);
  void note_random_outputs();
  void note_wide_tolerance(const Model& second, VerifyResult& result) const;
  Tolerance tolerance_for(const Model& second) const;
  std::vector<Outcome> run_second(const Model& second, std::span<Trial> trials);
  void judge(Trial& trial, size_t output, const Datum& got, const Tolerance& tolerance,
             Outcome& outcome);
  const std::vector<std::vector<Datum>>& nudged_outputs(Trial& trial) const;
  void locate(const Model& second, const Trial& trial, const Outcome& outcome,
              VerifyResult& result) const;

  Ref<Model> model_;
  const VerifyOptions& options_;
  Randomness randomness_;
  DataType precision_;
  std::vector<Trial> trials_;
  size_t failing_trial_ = 0;
  std::vector<std::string> not_compared_;
};

}  // namespace onnxkit::runtime::verifying
