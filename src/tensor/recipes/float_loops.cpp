// The 16-bit types are computed as floats. A float has more than twice their precision, so rounding
// to it first never changes a sum, a product or a quotient. NaNs get the bits that the kernels for
// tensors in memory give them, by way of element_to_double() and double_to_element().

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "tensor/recipes/dispatch.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace onnxkit {
namespace {

// Elements that pass through a buffer of floats at once.
constexpr size_t kFloatBatch = 1024;
using FloatBatch = std::array<std::byte, kFloatBatch * sizeof(float)>;

constexpr uint32_t kFloatMagnitude = 0x7FFFFFFF;
constexpr uint32_t kFloatInfinity = 0x7F800000;
constexpr uint32_t kFloatNan = 0x7FC00000;

template <typename T, FloatOp kOp>
struct Arithmetic {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static constexpr Bits kQuiet = Bits{1} << (std::numeric_limits<T>::digits - 2);

  template <int kVectorBytes>
  ONNXKIT_INLINE static void run(const std::byte* a, const std::byte* b, std::byte* out,
                                 int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      const T x = load_element<T>(a, i);
      const T y = load_element<T>(b, i);
      T result;
      if constexpr (kOp == FloatOp::kAdd) result = x + y;
      if constexpr (kOp == FloatOp::kSub) result = x - y;
      if constexpr (kOp == FloatOp::kMul) result = x * y;
      if constexpr (kOp == FloatOp::kDiv) result = x / y;
      // Of two NaNs the first wins, whichever order the compiler gives the operands.
      const Bits keeps_first = -static_cast<Bits>(std::isnan(x));
      const Bits first = std::bit_cast<Bits>(x) | kQuiet;
      store_element(out, i, (first & keeps_first) | (std::bit_cast<Bits>(result) & ~keeps_first));
    }
  }
};

template <typename T>
void run_arithmetic(FloatOp op, const std::byte* a, const std::byte* b, std::byte* out,
                    size_t count) {
  if (op == FloatOp::kAdd) run_vectorized<Arithmetic<T, FloatOp::kAdd>>(a, b, out, count);
  if (op == FloatOp::kSub) run_vectorized<Arithmetic<T, FloatOp::kSub>>(a, b, out, count);
  if (op == FloatOp::kMul) run_vectorized<Arithmetic<T, FloatOp::kMul>>(a, b, out, count);
  if (op == FloatOp::kDiv) run_vectorized<Arithmetic<T, FloatOp::kDiv>>(a, b, out, count);
}

template <typename From, typename To, To (*kMap)(From)>
struct MapEach {
  template <int kVectorBytes>
  ONNXKIT_INLINE static void run(const std::byte* source, std::byte* target, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      store_element<To>(target, i, kMap(load_element<From>(source, i)));
    }
  }
};

template <typename From, typename To, To (*kMap)(From)>
void map_each(const std::byte* source, std::byte* target, size_t count) {
  run_vectorized<MapEach<From, To, kMap>>(source, target, count);
}

inline double negate_double(double value) { return -value; }

inline uint32_t negate_float(uint32_t bits) {
  return (bits ^ ~kFloatMagnitude) | ((bits & kFloatMagnitude) > kFloatInfinity ? kFloatNan : 0);
}

inline double widen_float(float value) { return value; }
inline float narrow_double(double value) { return static_cast<float>(value); }

// Cuts towards zero, and sets the last bit if anything was lost. Rounding that to fewer bits gives
// what rounding the double would.
inline uint32_t narrow_double_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const double error = std::abs(double{nearest}) - std::abs(value);
  const uint32_t cut = std::bit_cast<uint32_t>(nearest) - (error > 0 ? 1 : 0);
  return cut | (std::abs(error) > 0 ? 1U : 0U);
}

inline uint32_t widen_bfloat16(uint16_t bits) {
  return (uint32_t{bits} << 16U) | ((bits & 0x7FFFU) > 0x7F80 ? kFloatNan : 0);
}

inline uint16_t narrow_to_bfloat16(uint32_t bits) {
  const uint32_t rounded = bits + 0x7FFF + ((bits >> 16U) & 1U);
  const bool is_nan = (bits & kFloatMagnitude) > kFloatInfinity;
  return static_cast<uint16_t>((is_nan ? (bits & ~kFloatMagnitude) | kFloatNan : rounded) >> 16U);
}

inline uint32_t widen_float16(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16U;
  const uint32_t magnitude = bits & 0x7FFFU;
  if (magnitude < 0x400) {
    return sign | std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  }
  if (magnitude < 0x7C00) return sign | ((magnitude << 13U) + (112U << 23U));
  return magnitude == 0x7C00 ? sign | kFloatInfinity : kFloatNan;
}

inline uint16_t narrow_to_float16(uint32_t bits) {
  const uint32_t magnitude = bits & kFloatMagnitude;
  uint32_t result = 0;
  if (magnitude > kFloatInfinity) {
    result = 0x7E00;
  } else if (magnitude < (113U << 23U)) {
    // Floats near 0.5 are spaced as subnormal halves are, so the addition does the rounding.
    result = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7FFU;
  } else {
    const uint32_t rounded = magnitude + 0xFFF + ((magnitude >> 13U) & 1U);
    result = std::min((rounded - (112U << 23U)) >> 13U, 0x7C00U);
  }
  return static_cast<uint16_t>(((bits >> 16U) & 0x8000U) | result);
}

#ifdef __x86_64__
// Returns how many it converted: all but the last few.
[[gnu::target("avx2,f16c")]] size_t convert_with_f16c(bool widens, const std::byte* source,
                                                      std::byte* target, size_t count) {
  const __m256 nan = _mm256_set1_ps(std::bit_cast<float>(kFloatNan));
  size_t i = 0;
  for (; widens && i + 8 <= count; i += 8) {
    const __m256 floats =
        _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(source + (2 * i))));
    _mm256_storeu_ps(reinterpret_cast<float*>(target + (4 * i)),
                     _mm256_blendv_ps(floats, nan, _mm256_cmp_ps(floats, floats, _CMP_UNORD_Q)));
  }
  for (; !widens && i + 8 <= count; i += 8) {
    __m256 floats = _mm256_loadu_ps(reinterpret_cast<const float*>(source + (4 * i)));
    const __m256 signed_nan = _mm256_or_ps(_mm256_and_ps(floats, _mm256_set1_ps(-0.0F)), nan);
    floats = _mm256_blendv_ps(floats, signed_nan, _mm256_cmp_ps(floats, floats, _CMP_UNORD_Q));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(target + (2 * i)),
                     _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT));
  }
  return i;
}
#endif

void convert_float16(bool widens, const std::byte* source, std::byte* target, size_t count) {
  size_t done = 0;
#ifdef __x86_64__
  if (instruction_set() != InstructionSet::kPortable) {
    done = convert_with_f16c(widens, source, target, count);
  }
#endif
  for (auto i = static_cast<int64_t>(done); i < static_cast<int64_t>(count); ++i) {
    if (widens) {
      store_element(target, i, widen_float16(load_element<uint16_t>(source, i)));
    } else {
      store_element(target, i, narrow_to_float16(load_element<uint32_t>(source, i)));
    }
  }
}

// For a type other than float. What comes from a double is only fit to be narrowed further.
void to_floats(DataType from, const std::byte* source, std::byte* target, size_t count) {
  if (from == DataType::kFloat16) {
    convert_float16(true, source, target, count);
  } else if (from == DataType::kBfloat16) {
    map_each<uint16_t, uint32_t, widen_bfloat16>(source, target, count);
  } else {
    map_each<double, uint32_t, narrow_double_to_odd>(source, target, count);
  }
}

void from_floats(const std::byte* source, DataType to, std::byte* target, size_t count) {
  if (to == DataType::kFloat16) {
    convert_float16(false, source, target, count);
  } else if (to == DataType::kBfloat16) {
    map_each<uint32_t, uint16_t, narrow_to_bfloat16>(source, target, count);
  } else {
    map_each<float, double, widen_float>(source, target, count);
  }
}

}  // namespace

bool has_vector_code(DataType dtype) noexcept {
  return is_floating_point(dtype) && bit_width(dtype) >= 16;
}

void apply_float_op(FloatOp op, DataType dtype, const std::byte* a, const std::byte* b,
                    std::byte* out, size_t count) {
  if (op == FloatOp::kNeg && dtype == DataType::kFloat) {
    return map_each<uint32_t, uint32_t, negate_float>(a, out, count);
  }
  if (op == FloatOp::kNeg && dtype == DataType::kDouble) {
    return map_each<double, double, negate_double>(a, out, count);
  }
  if (dtype == DataType::kFloat) return run_arithmetic<float>(op, a, b, out, count);
  if (dtype == DataType::kDouble) return run_arithmetic<double>(op, a, b, out, count);
  FloatBatch x;
  FloatBatch y;
  for (size_t done = 0; done < count; done += kFloatBatch) {
    const size_t now = std::min(kFloatBatch, count - done);
    to_floats(dtype, a + (2 * done), x.data(), now);
    if (op != FloatOp::kNeg) to_floats(dtype, b + (2 * done), y.data(), now);
    apply_float_op(op, DataType::kFloat, x.data(), y.data(), x.data(), now);
    from_floats(x.data(), dtype, out + (2 * done), now);
  }
}

void convert_floats(DataType from, const std::byte* source, DataType to, std::byte* target,
                    size_t count) {
  if (from == DataType::kFloat) return from_floats(source, to, target, count);
  if (to == DataType::kFloat) {
    if (from != DataType::kDouble) return to_floats(from, source, target, count);
    return map_each<double, float, narrow_double>(source, target, count);
  }
  FloatBatch floats;
  for (size_t done = 0; done < count; done += kFloatBatch) {
    const size_t now = std::min(kFloatBatch, count - done);
    to_floats(from, source + (done * bit_width(from) / 8), floats.data(), now);
    from_floats(floats.data(), to, target + (done * bit_width(to) / 8), now);
  }
}

}  // namespace onnxkit
