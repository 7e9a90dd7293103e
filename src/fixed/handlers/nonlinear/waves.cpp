#include <algorithm>

#include "fixed/handlers/nonlinear/curve.h"
#include "fixed/handlers/nonlinear/integers.h"
#include "fixed/handlers/nonlinear/nonlinear.h"

namespace onnxkit::fixed {
namespace {

// 2^126 / (2 pi).
constexpr Wide kTurnsPerRadian = (Wide{0x0A2F9836E4E44152} << 64) + 0x9FC2757D1F534DDC;

// Of eighths of a turn.
Real raised_sine(Real t) { return 1 + reals::sin(t * reals::pi() / 4); }

// The part of a turn that 2^shift units make, without the whole turns, in steps of 2^-bits.
int64_t turn_fraction(int64_t scale, int shift, int bits) {
  const Wide fraction = (kTurnsPerRadian / scale) & ((Wide{1} << (126 - shift)) - 1);
  return static_cast<int64_t>(((fraction >> (125 - shift - bits)) + 1) >> 1);
}

// A period is no whole number of units, so x is cut into digits, and the phases of those are added
// up. That keeps a large x as accurate as a small one.
void lower_wave(Layer& layer, int64_t quarter_turns) {
  const int64_t scale = layer.scheme().scale();
  const int width = magnitude_bits(layer);
  const int scale_bits = ceil_log2(scale);
  const int digit_bits = std::max((width - scale_bits - 9) / 2, 1);
  const int digits = (width + digit_bits - 1) / digit_bits;
  const int turn_bits = std::max(width - digit_bits - ceil_log2(digits + 1), 3);
  const int unit_bits = std::min({scale_bits + 4, width + 3 - scale_bits, turn_bits - 3});
  const int64_t step = two_to(turn_bits - 3 - unit_bits);

  Term rest = layer.input(0);
  Term phase = quarter_turns * two_to(turn_bits - 2) + step / 2;
  for (int place = 0; place < digits; ++place) {
    Term digit = rest;
    if (place + 1 < digits) {
      rest = layer.truncated_div(digit, two_to(digit_bits));
      // It is the remainder of that division.
      digit = layer.assume(layer.sub(digit, layer.mul(rest, two_to(digit_bits))),
                           {-two_to(digit_bits), two_to(digit_bits)});
    }
    phase = layer.add(phase, layer.mul(digit, turn_fraction(scale, place * digit_bits, turn_bits)));
  }

  const Term t = layer.truncated_div(layer.mod(phase, two_to(turn_bits)), step);
  const int64_t unit = two_to(unit_bits);
  const Term raised = evaluate_up_to(layer, {raised_sine, unit, scale}, t, 8 * unit - 1);
  // A curve is less than 1 from its true value, which is from 0 to 2 S.
  layer.set_output(layer.sub(layer.assume(raised, {0, Wide{2} * scale}), scale));
}

}  // namespace

void add_wave_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({.op = "Sin", .lower = [](Layer& layer) { lower_wave(layer, 0); }});
  handlers.push_back({.op = "Cos", .lower = [](Layer& layer) { lower_wave(layer, 1); }});
}

}  // namespace onnxkit::fixed
