#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

namespace onnxkit::detail {

/// Finds out whether a model can run with one of its inputs' sizes at 0.
///
/// Much depends on it, since a 0 in a Reshape's target copies another size. Most models fail there,
/// but only at a later node than the first that raises the question. So the model is inferred once
/// more with that size set to 0, as far as the first node that cannot run.
class ZeroSizes {
 public:
  explicit ZeroSizes(const Model& model);

  /// True if the model is sure to fail with that size at 0. The model must be sorted.
  bool rules_out(std::string_view name);

 private:
  enum class Verdict : uint8_t { kOpen, kFails, kMayRun };

  const Model& model_;
  HashMap<std::string, Verdict> verdicts_;
  size_t trials_ = 0;
};

}  // namespace onnxkit::detail
