#include "fixed/handlers/movement/float_steps.h"

#include <cmath>
#include <limits>
#include <vector>

#include "onnxkit/fixed/handler.h"
#include "support/strings.h"

namespace onnxkit::fixed::movement {
namespace {

constexpr int kFloatDigits = std::numeric_limits<float>::digits;

}  // namespace

Term FloatSteps::number(float value) {
  const double held = std::ldexp(double{value}, kFractionBits);
  if (held != std::floor(held) || std::fabs(value) >= std::ldexp(1.0F, kFloatDigits)) {
    throw Unsupported(strformat("{} is too small or too large for sizes that vary", value));
  }
  return static_cast<int64_t>(held);
}

// The distance between the floats around `x`: the first power of two that leaves 24 bits above it.
Term FloatSteps::last_place(const Term& x) {
  std::vector<int64_t> places;
  std::vector<int64_t> largest;
  for (int shift = 0; shift + kFloatDigits < 64; ++shift) {
    places.push_back(int64_t{1} << shift);
    largest.push_back(static_cast<int64_t>((uint64_t{1} << (shift + kFloatDigits)) - 1));
  }
  const Term magnitude = builder_.move("Unsqueeze", {builder_.abs(x), builder_.list({-1})});
  const Term fits = builder_.where(builder_.less(builder_.list(largest), magnitude), 0, 1);
  const Term first =
      builder_.emit("ArgMax", {fits}, {Attr::of_int("axis", -1), Attr::of_int("keepdims", 0)},
                    {0, std::ssize(places) - 1});
  return builder_.move("Gather", {builder_.list(places), first});
}

Term FloatSteps::round(const Term& x) {
  const Term place = last_place(x);
  const Term is_odd = builder_.mod(builder_.floor_div(x, place), 2);
  const Term half = builder_.truncated_div(builder_.add(builder_.sub(place, 1), is_odd), 2);
  const Term raised = builder_.add(x, half);
  return builder_.sub(raised, builder_.mod(raised, place));
}

// x * kOne / divisor = x * shift / digits, in two steps of which neither passes 64 bits.
Term FloatSteps::long_quotient(const Term& x, const Term& divisor) {
  const Term place = last_place(divisor);
  const Term digits = builder_.maximum(builder_.truncated_div(divisor, place), 1);
  const Term shift = builder_.truncated_div(kOne, place);
  const Term high = builder_.mul(builder_.floor_div(x, digits), shift);
  const Term rest = builder_.mul(builder_.mod(x, digits), shift);
  const Term quotient = builder_.add(high, builder_.truncated_div(rest, digits));
  const Term odd = builder_.add(builder_.sub(quotient, builder_.mod(quotient, 2)), 1);
  return builder_.where(builder_.equal(builder_.mod(rest, digits), 0), quotient, odd);
}

}  // namespace onnxkit::fixed::movement
