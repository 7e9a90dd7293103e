#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "onnxkit/runtime/verify.h"

namespace onnxkit::runtime::verifying {

/// The float with the fewest digits that the model holds or casts to anywhere; kDouble if it has no
/// floats. Those of 8 bits and fewer do not count: they are quantized, and have to be equal.
DataType coarsest_float(const Model& model);
DataType coarser(DataType a, DataType b) noexcept;

struct Tolerance {
  /// What the results were computed in. A tensor of a coarser type goes by its own.
  DataType precision = DataType::kDouble;
  std::optional<double> relative = std::nullopt;
  std::optional<double> absolute = std::nullopt;
  /// Multiplies both.
  double factor = 1;
};

/// How much of two values is compared.
enum class Extent : uint8_t { kType, kShape, kElements };

struct Difference {
  /// Whether the types, the shapes or the lengths differ. The numbers below then say nothing.
  bool in_form = false;
  /// How many elements are out of tolerance.
  uint64_t count = 0;
  /// Infinite if a NaN or an infinity has no match.
  double largest = 0;
  /// The largest multiple of its tolerance that an element is off by.
  double excess = 0;
  /// Empty if they agree.
  std::string detail = {};

  bool agrees() const noexcept { return !in_form && count == 0; }
};

Difference compare(const Datum& first, const Datum& second, const Tolerance& tolerance,
                   Extent extent = Extent::kElements);

/// Whether it holds an element that is not NaN. Otherwise its agreeing shows nothing.
bool has_content(const Datum& datum);

Comparison to_comparison(std::string_view name, const Difference& difference);

}  // namespace onnxkit::runtime::verifying
