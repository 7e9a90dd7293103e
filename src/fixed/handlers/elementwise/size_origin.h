#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "onnxkit/fixed/scheme.h"
#include "onnxkit/ir/node.h"

// Exporters compute sizes in floats: Cast(Floor(Cast(Shape(x)) / 3)). An error of 1/S there is an
// error of 1 in a size, so such values are told apart from data.

namespace onnxkit::fixed {

/// How a value in fixed point compares with the one in the float model, from best to worst.
enum class Fidelity : uint8_t {
  /// The same whole number.
  kWhole,
  /// The same fraction.
  kExact,
  /// On the same side of each whole number, also after one is added.
  kQuotient,
  /// On the same side of each whole number.
  kProduct,
  kUnsure,
};

/// How many producers are looked at for the common nodes, Mul and Div, and for the rarer ones that
/// round, which so warn of a size that the former took for data.
inline constexpr size_t kShortReach = 256;
inline constexpr size_t kLongReach = 8192;

/// Nothing unless the value follows from sizes, and from nothing else but constants.
std::optional<Fidelity> size_fidelity(const Value& value, const Scheme& scheme,
                                      size_t reach = kShortReach);

/// Whether the products of sizes with these constants are formed by multiply_as_floats(): they are
/// few floats of a moderate magnitude, and a plain product would not be exact.
bool needs_float_product(const Tensor& factors, const Scheme& scheme);

/// Whether a Floor, a Ceil, a Round or a Cast to an integer type reads the value.
bool is_rounded_next(const Value& value);

}  // namespace onnxkit::fixed
