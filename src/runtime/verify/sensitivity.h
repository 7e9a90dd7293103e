#pragma once

#include <cstdint>
#include <optional>

#include "runtime/verify/comparison.h"

// Telling a wrong result from one that any change in rounding would give.

namespace onnxkit::runtime::verifying {

/// The feeds with the last bit of some floats flipped; nothing if none could be. Round numbers
/// stay, since they may be masks, counts or scales that the model needs exactly.
std::optional<Feeds> nudge(const Feeds& feeds, uint64_t seed);

/// Whether `nudged`, which the first model gave for such feeds, is about as far from `wanted`, and
/// in about as many elements, as `difference` says that the second model is.
bool explains(const Datum& wanted, const Datum& nudged, const Difference& difference,
              Tolerance tolerance);

}  // namespace onnxkit::runtime::verifying
