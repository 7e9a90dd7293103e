// Elementwise arithmetic. Where the widths of the operands rule an overflow out, which is nearly
// always, the loop checks nothing and is vectorized.

#include <algorithm>
#include <bit>
#include <limits>

#include "fixed/engine/kernels/elementwise.h"
#include "onnxkit/fixed/range.h"

namespace onnxkit::fixed::exact {
namespace {

template <typename Function>
bool map_one(Call& call, Function function) {
  return map_elements<int64_t, int64_t>(call, function);
}

template <typename Function>
bool map_two(Call& call, Function function) {
  return map_elements<int64_t, int64_t, int64_t>(call, function);
}

constexpr auto kCheckedDifference = [](int64_t a, int64_t b, Tally& tally) {
  tally.overflows |= __builtin_sub_overflow(a, b, &a);
  return a;
};

bool leaves_a_bit(const Call& call) {
  return std::ranges::all_of(call.inputs, [](const View* view) { return view->bits < 64; });
}

bool add(Call& call) {
  if (leaves_a_bit(call)) return map_two(call, [](int64_t a, int64_t b) { return a + b; });
  return map_two(call, [](int64_t a, int64_t b, Tally& tally) {
    tally.overflows |= __builtin_add_overflow(a, b, &a);
    return a;
  });
}

bool subtract(Call& call) {
  if (leaves_a_bit(call)) return map_two(call, [](int64_t a, int64_t b) { return a - b; });
  return map_two(call, kCheckedDifference);
}

bool multiply(Call& call) {
  if (call.input(0).bits + call.input(1).bits <= 64) {
    return map_two(call, [](int64_t a, int64_t b) { return a * b; });
  }
  return map_two(call, [](int64_t a, int64_t b, Tally& tally) {
    tally.overflows |= __builtin_mul_overflow(a, b, &a);
    return a;
  });
}

bool negate(Call& call) {
  if (leaves_a_bit(call)) return map_one(call, [](int64_t a) { return -a; });
  return map_one(call, [](int64_t a, Tally& tally) { return kCheckedDifference(0, a, tally); });
}

bool absolute(Call& call) {
  if (leaves_a_bit(call)) return map_one(call, [](int64_t a) { return a < 0 ? -a : a; });
  return map_one(
      call, [](int64_t a, Tally& tally) { return a < 0 ? kCheckedDifference(0, a, tally) : a; });
}

// Divides toward zero by a positive number d that is no power of two. With 2^(l-1) < d < 2^l and
// m = floor(2^(63+l) / d) + 1, u * m / 2^(63+l) exceeds u / d by less than 1 / d for u <= 2^63.
class Reciprocal {
 public:
  explicit Reciprocal(int64_t divisor)
      : shift_(63 - std::countl_zero(static_cast<uint64_t>(divisor))),
        factor_(static_cast<uint64_t>((Wide{1} << (64 + shift_)) / divisor) + 1) {}

  int64_t operator()(int64_t x) const {
    __extension__ using Unsigned = unsigned __int128;
    const int64_t sign = x >> 63;
    const uint64_t magnitude = digits_of(x) + (x < 0 ? 1 : 0);
    const auto high = static_cast<uint64_t>((Unsigned{magnitude} * factor_) >> 64);
    return (static_cast<int64_t>(high >> shift_) ^ sign) - sign;
  }

 private:
  int shift_;
  uint64_t factor_;
};

// 0 unless the divisor is one positive number.
int64_t only_divisor(const Call& call) {
  return call.input(1).count() == 1 ? std::max<int64_t>(*call.input(1).as(), 0) : 0;
}

bool divide(Call& call) {
  const int64_t divisor = only_divisor(call);
  if (std::has_single_bit(static_cast<uint64_t>(divisor))) {
    return map_two(
        call, [shift = std::countr_zero(static_cast<uint64_t>(divisor))](int64_t a, int64_t b) {
          return (a + ((a >> 63) & (b - 1))) >> shift;
        });
  }
  if (divisor > 0) {
    return map_two(
        call, [quotient = Reciprocal(divisor)](int64_t a, int64_t /*b*/) { return quotient(a); });
  }
  return map_two(call, [](int64_t a, int64_t b, Tally& tally) {
    tally.divides_by_zero |= b == 0;
    return b == 0 || b == -1 ? kCheckedDifference(0, a, tally) : a / b;
  });
}

// With the sign of the divisor, or with `fmod` that of the dividend.
bool modulo(Call& call) {
  const bool floors = call.attrs().int_attr("fmod") == 0;
  const int64_t divisor = floors ? only_divisor(call) : 0;
  if (std::has_single_bit(static_cast<uint64_t>(divisor))) {
    return map_two(call, [](int64_t a, int64_t b) { return a & (b - 1); });
  }
  if (divisor > 0) {
    return map_two(call, [quotient = Reciprocal(divisor)](int64_t a, int64_t b) {
      const int64_t rest = a - (quotient(a) * b);
      return rest + ((rest >> 63) & b);
    });
  }
  return map_two(call, [floors](int64_t a, int64_t b, Tally& tally) {
    tally.divides_by_zero |= b == 0;
    const int64_t rest = b == 0 || b == -1 ? 0 : a % b;
    return floors && rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
  });
}

}  // namespace

bool cumulative_sum(Call& call) {
  const View source = dense(call.space, call.input(0));
  const View axes = widen(call.space, call.input(1));
  if (axes.count() != 1) throw ShapeError("its axis must be one number");
  const size_t axis = normalize_axis(*axes.as(), source.rank());
  const bool is_exclusive = call.attrs().int_attr("exclusive") != 0;
  const bool is_reversed = call.attrs().int_attr("reverse") != 0;

  View& result = call.outputs[0] = allocate(call.space, DataType::kInt64, source.dims);
  const int64_t length = result.dims[axis];
  const int64_t inner = result.strides[axis];
  const int64_t step = is_reversed ? -inner : inner;
  // Neighbouring lines are summed together, so that memory is read in order.
  const auto sum_lines = [&](int64_t line, int64_t end, Tally& total) {
    Tally tally;
    while (line < end) {
      const int64_t count = std::min(end - line, inner - (line % inner));
      int64_t at =
          (((line / inner * length) + (is_reversed ? length - 1 : 0)) * inner) + (line % inner);
      const int64_t* terms = source.as();
      int64_t* sums = result.as();
      for (int64_t i = at; i < at + count; ++i) {
        sums[i] = is_exclusive ? 0 : terms[i];
        tally.digits |= digits_of(sums[i]);
      }
      for (int64_t done = 1; done < length; ++done, at += step) {
        for (int64_t i = at; i < at + count; ++i) {
          const int64_t term = terms[is_exclusive ? i : i + step];
          tally.overflows |= __builtin_add_overflow(sums[i], term, &sums[i + step]);
          tally.digits |= digits_of(sums[i + step]);
        }
      }
      line += count;
    }
    total = tally;
  };
  const int64_t lines = length == 0 ? 0 : result.count() / length;
  conclude(tally_shared(call.space, lines, length, sum_lines), result);
  return true;
}

Span<KernelEntry> arithmetic_kernels() {
  static constexpr auto kEntries = std::to_array<KernelEntry>({
      {"Abs", absolute},
      {"Add", add},
      {"Div", divide},
      {"Mod", modulo},
      {"Mul", multiply},
      {"Neg", negate},
      {"Sub", subtract},
  });
  return kEntries;
}

}  // namespace onnxkit::fixed::exact
