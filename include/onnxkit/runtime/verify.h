#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/passes/optimize.h"
#include "onnxkit/runtime/inputs.h"
#include "onnxkit/runtime/session.h"

// Comparing two models by running them. All texts are escaped.

namespace onnxkit::runtime {

struct VerifyOptions {
  /// Sets of inputs to compare on. If there are none, `generated_sets` are made up, at different
  /// sizes.
  std::vector<Feeds> inputs = {};
  size_t generated_sets = 3;
  InputOptions generation = {};
  /// Floats agree if |a - b| <= absolute + relative * |a|. By default both follow from the type,
  /// and `absolute` also from the magnitude of the tensor. Everything else has to be equal. With
  /// either, no difference is put down to the model's own sensitivity.
  std::optional<double> relative_tolerance = std::nullopt;
  std::optional<double> absolute_tolerance = std::nullopt;
  /// ONNX Runtime's own optimizations are off, so that it is the models that are compared.
  SessionOptions session = {.optimization = GraphOptimization::kNone};
};

/// How one value of the two models compares, on one set of inputs.
struct Comparison {
  std::string name;
  bool agrees = true;
  double largest_difference = 0;
  /// Unless it agrees: the shapes, or how many elements differ and the worst of them.
  std::string detail;
  /// False for one that is random, empty or all NaN, or that rounding errors alone move as far. It
  /// counts as agreeing if what could be compared does.
  bool by_value = true;
};

struct VerifiedRun {
  /// Such as "batch=2, seq=5".
  std::string sizes;
  std::vector<Comparison> outputs;
  /// Why the second model did not run where the first did; else empty.
  std::string failure;
};

/// The first value of the second model, in the order of its nodes, that differs from its
/// counterpart and leads to an output that differs.
struct Divergence {
  Comparison value;
  /// Its producer in each model.
  std::string first_node;
  std::string second_node;
  /// What the first model calls the value.
  std::string first_name;
  /// If both nodes have one operator: a constant that only the second reads. Else empty.
  std::string constant;
};

struct VerifyResult {
  /// Whether the interfaces and all that was compared agree.
  bool is_same = true;
  std::vector<std::string> interface_differences;
  std::vector<VerifiedRun> runs;
  std::optional<Divergence> divergence;
  /// What could not be compared, and why: outputs of random operators, sizes at which the first
  /// model does not run.
  std::vector<std::string> not_compared;
  /// Changes that are no difference, such as sizes that the second model pins.
  std::vector<std::string> notes;

  /// If false, `is_same` says nothing of the numbers.
  bool has_compared_values() const noexcept;
};

/// Throws RuntimeError if the first model runs on none of the inputs.
VerifyResult verify(const Model& first, const Model& second, const VerifyOptions& options = {});

/// What first made the optimized model differ.
struct Culprit {
  /// The name of a rule or of a pass.
  std::string name;
  /// For a rule: which rewrite it was, as `max_rewrites` counts, and where.
  std::optional<size_t> rewrite;
  std::string node;
};

struct VerifiedOptimization {
  /// Null if it differs.
  Ref<Model> model;
  OptimizeResult optimization;
  VerifyResult verification;
  std::optional<Culprit> culprit;
};

/// Optimizes a copy, which shares the weights, and verifies it. On a difference, it bisects.
VerifiedOptimization optimize_and_verify(const Model& model, const OptimizeOptions& options = {},
                                         const VerifyOptions& verification = {});

}  // namespace onnxkit::runtime
