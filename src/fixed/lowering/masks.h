#pragma once

#include "onnxkit/fixed/scheme.h"
#include "onnxkit/ir/graph.h"
#include "support/hash_map.h"

namespace onnxkit::fixed {

/// Where a large finite number can stand for infinity: in values that reach nothing but a softmax,
/// by operators that keep a huge number huge.
class MaskPaths {
 public:
  /// The graph must be sorted.
  explicit MaskPaths(const Graph& graph);

  bool may_be_infinite(const Value& value) const { return is_added_.contains(&value); }
  /// Whether it is also added to something on the way.
  bool is_added(const Value& value) const;
  /// Whether what the node reads may be infinite, as far as the node goes.
  bool takes_infinity(const Node& node) const;

 private:
  HashMap<const Value*, bool> is_added_;
};

/// Whether it compares its inputs, which then have to agree on what infinity is.
bool is_comparison(const Node& node);
bool is_softmax(const Node& node);

/// The real number that stands for infinity. It leaves room for a product with 1 and for a few
/// sums.
int64_t mask_limit_of(const Scheme& scheme);

}  // namespace onnxkit::fixed
