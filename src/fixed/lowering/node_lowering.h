#pragma once

#include "fixed/lowering/translation.h"

namespace onnxkit::fixed {

struct Layer::Context {
  struct Result {
    Term term;
    int power;
  };

  Translation& translation;
  Draft& draft;
  const OpCall& call;
  std::span<const Fact* const> output_facts;
  int power = 1;
  /// Whether a constant of the node may stand for infinity.
  bool takes_infinity = false;
  std::vector<std::optional<Result>> results;
  bool has_product = false;
};

/// Adds the layer for one node, and binds its outputs. Returns whether it has a rescale, be that
/// switched off or not. Throws what the handler throws.
bool lower_node(const OpCall& call, std::span<const Fact* const> outputs, const Handler& handler,
                Translation& translation);

}  // namespace onnxkit::fixed
