#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/runtime/verify.h"
#include "runtime/verify/comparison.h"
#include "runtime/verify/randomness.h"

namespace onnxkit::runtime::verifying {

/// Two sorted models whose results differ on `feeds`.
struct DivergenceSearch {
  const Model& first;
  const Model& second;
  /// Of the first.
  const Randomness& randomness;
  const Feeds& feeds;
  const SessionOptions& session;
  Tolerance tolerance;
  /// The names of the outputs that differ.
  std::vector<std::string> outputs;
  /// How many bytes of inner values are held at once, unless one pair alone is more.
  uint64_t batch_bytes = uint64_t{256} << 20U;
};

/// Nothing if no node's output can be blamed. Throws what Session throws.
std::optional<Divergence> find_divergence(const DivergenceSearch& search);

}  // namespace onnxkit::runtime::verifying
