#pragma once

#include "onnxkit/ir/model.h"
#include "runtime/verify/comparison.h"
#include "support/hash_map.h"

namespace onnxkit::runtime::verifying {

/// Which values of a sorted model's main graph depend on random operators. A node that holds or
/// calls one is random in all its outputs.
class Randomness {
 public:
  explicit Randomness(const Model& model);

  /// How much of the value is the same in every run.
  Extent extent_of(const Value& value) const;
  /// A random node that it depends on; null if there is none.
  const Node* source_of(const Value& value) const;

 private:
  struct Entry {
    Extent extent;
    const Node* source;
  };

  HashMap<const Value*, Entry> random_;
};

}  // namespace onnxkit::runtime::verifying
