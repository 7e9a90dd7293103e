#include "onnxkit/fixed/scheme.h"

#include <algorithm>

#include "fixed/scaling.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

Array scale_array(const Array& reals, const Scheme& scheme, std::optional<int64_t> mask_limit,
                  const std::string& subject) {
  scheme.validate();
  if (!is_floating_point(reals.dtype())) {
    throw ArgumentError(strformat("{} is {}, and not of floats", subject, describe(reals)));
  }
  try {
    return Array::from_tensor(*scale_tensor(*reals.to_tensor(), scheme, 1, mask_limit).tensor);
  } catch (const ArgumentError& error) {
    throw ArgumentError(subject + " " + error.what());
  }
}

}  // namespace

std::string_view to_string(RoundingMode mode) noexcept {
  return mode == RoundingMode::kNearest ? "nearest" : "truncate";
}

RoundingMode parse_rounding_mode(std::string_view text) {
  if (text == "nearest") return RoundingMode::kNearest;
  if (text == "truncate") return RoundingMode::kTruncate;
  throw ArgumentError(
      strformat("the rounding is 'nearest' or 'truncate', and not {}", quote(text)));
}

int64_t Scheme::scale(int power) const noexcept {
  uint64_t result = 1;
  for (int i = 0; i < exponent * power; ++i) result *= static_cast<uint64_t>(base);
  return static_cast<int64_t>(result);
}

void Scheme::validate() const {
  if (max_bits < 8 || max_bits > 64) {
    throw ArgumentError(strformat("the most bits must be from 8 to 64, and not {}", max_bits));
  }
  if (base < 2) throw ArgumentError(strformat("the scale's base must be at least 2, not {}", base));
  if (exponent < 1) {
    throw ArgumentError(strformat("the scale's exponent must be at least 1, not {}", exponent));
  }
  Range square = Range::of(1);
  for (int fitting = 0; fitting < exponent; ++fitting) {
    square = square * Range::of(base) * Range::of(base);
    if (range_of_bits(max_bits).contains(square)) continue;
    throw ArgumentError(strformat(
        "the scale {}^{} is too large: a product is at its square, which does not fit in {} bits{}",
        base, exponent, max_bits,
        fitting > 0 ? strformat("; the largest exponent for this base is {}", fitting) : ""));
  }
}

Array to_fixed(const Array& reals, const Scheme& scheme) {
  return scale_array(reals, scheme, std::nullopt, "the array");
}

Array to_real(const Array& integers, const Scheme& scheme, int power) {
  scheme.validate();
  if (power < 0 || power > 2) {
    throw ArgumentError(strformat("the power of the scale is 0, 1 or 2, and not {}", power));
  }
  const auto scale = static_cast<double>(scheme.scale(power));
  Array reals = Array::allocate(DataType::kDouble, integers.dims());
  std::ranges::transform(integers.values<int64_t>(), reals.values<double>().begin(),
                         [&](int64_t whole) { return static_cast<double>(whole) / scale; });
  return reals;
}

Feeds to_fixed(Feeds inputs, const Description& description) {
  if (description.float_io) return inputs;
  for (const RealPort& port : description.inputs) {
    const auto found = inputs.find(port.name);
    if (found == inputs.end() || !is_floating_point(found->second.array.dtype())) continue;
    found->second = scale_array(found->second.array, description.scheme, port.mask_limit,
                                "input " + quote(port.name));
  }
  return inputs;
}

}  // namespace onnxkit::fixed
