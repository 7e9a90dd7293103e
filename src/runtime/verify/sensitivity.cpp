#include "runtime/verify/sensitivity.h"

#include <cmath>

#include "onnxkit/tensor/elements.h"
#include "support/hash.h"

namespace onnxkit::runtime::verifying {
namespace {

// How much more the rounding of many nodes may do than that of the inputs.
constexpr double kNoiseMargin = 8;

template <typename Bits>
bool flip_last_bits(Array& array, uint64_t seed) {
  array = array.clone();
  constexpr Bits kLowBits = (Bits{1} << (sizeof(Bits) * 2)) - 1;
  bool has_flipped = false;
  for (Bits& bits : std::span(static_cast<Bits*>(array.data()), array.element_count())) {
    seed = hash_combine(seed, 1);
    const double number = element_to_double(array.dtype(), bits);
    if ((bits & kLowBits) == 0 || !std::isfinite(number) || number == std::trunc(number)) continue;
    if (has_flipped && seed % 4 == 0) continue;
    bits ^= 1U;
    has_flipped = true;
  }
  return has_flipped;
}

bool nudge_datum(Datum& datum, uint64_t seed) {
  bool has_flipped = false;
  if (datum.kind == Datum::Kind::kSequence) {
    for (Datum& item : datum.items) has_flipped |= nudge_datum(item, seed);
  }
  switch (datum.array.dtype()) {
    case DataType::kFloat16:
    case DataType::kBfloat16:
      return flip_last_bits<uint16_t>(datum.array, seed);
    case DataType::kFloat:
      return flip_last_bits<uint32_t>(datum.array, seed);
    case DataType::kDouble:
      return flip_last_bits<uint64_t>(datum.array, seed);
    default:
      return has_flipped;
  }
}

}  // namespace

std::optional<Feeds> nudge(const Feeds& feeds, uint64_t seed) {
  Feeds result = feeds;
  bool has_flipped = false;
  for (auto& [name, datum] : result) has_flipped |= nudge_datum(datum, seed);
  return has_flipped ? std::optional(std::move(result)) : std::nullopt;
}

bool explains(const Datum& wanted, const Datum& nudged, const Difference& difference,
              Tolerance tolerance) {
  // In 16 bits the last is itself as large as a mistake, so it has to do the whole damage.
  const double margin = bit_width(tolerance.precision) > 16 ? kNoiseMargin : 1;
  tolerance.factor /= margin;
  const Difference noise = compare(wanted, nudged, tolerance);
  if (noise.in_form || difference.in_form) return noise.in_form;
  return noise.count * 2 >= difference.count &&
         noise.largest * std::max(margin, 2.0) >= difference.largest;
}

}  // namespace onnxkit::runtime::verifying
