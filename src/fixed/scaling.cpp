#include "fixed/scaling.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "onnxkit/support/error.h"
#include "onnxkit/tensor/elements.h"
#include "support/chunks.h"
#include "support/parallel.h"
#include "support/strings.h"
#include "tensor/recipes/dispatch.h"
#include "tensor/recipes/elementwise.h"
#include "tensor/recipes/recipe.h"

namespace onnxkit::fixed {
namespace {

// Smaller tensors are scaled at once.
constexpr uint64_t kFewestStreamed = 4096;
// Adding it leaves a double below 2^51 rounded to a whole number, in the low bits of the sum.
constexpr double kRounder = 0x1.8p52;

struct Factor {
  int64_t scale;
  RoundingMode rounding;
  std::optional<int64_t> mask_limit;

  std::optional<Wide> operator()(double real) const noexcept {
    if (mask_limit && std::abs(real) >= kMaskThreshold) {
      return Wide{real < 0 ? -*mask_limit : *mask_limit} * scale;
    }
    return scale_number(real, scale, rounding);
  }
};

template <typename Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;

// Orders the bits of floats as the floats are ordered, with NaN outermost. It is its own inverse.
template <typename Bits>
ONNXKIT_INLINE Bits ordered(Bits bits) {
  return bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits;
}

template <typename Bits>
struct Extremes {
  Bits least = std::numeric_limits<Bits>::max();
  Bits most = std::numeric_limits<Bits>::min();

  template <int>
  ONNXKIT_INLINE static void run(const std::byte* data, int64_t count, Extremes* result) {
    Extremes found = *result;
    for (int64_t i = 0; i < count; ++i) {
      const Bits key = ordered(load_element<Bits>(data, i));
      found.least = key < found.least ? key : found.least;
      found.most = key > found.most ? key : found.most;
    }
    *result = found;
  }
};

template <typename Real>
std::pair<double, double> extremes_of(const Storage& storage) {
  using Bits = BitsOf<Real>;
  const uint64_t step = piece_bytes(storage) / 8 * 8;
  const uint64_t pieces = (storage.size() + step - 1) / step;
  const size_t threads = pieces < 4 || step > kChunkBytes ? 1 : available_threads();
  std::vector<Extremes<Bits>> found(threads);
  std::vector<Scratch> buffers;
  buffers.reserve(threads);
  for (size_t i = 0; i < threads; ++i) buffers.emplace_back(std::min(step, storage.size()));
  parallel_for(pieces, threads, [&](size_t piece, size_t worker) {
    const MutableBytes bytes =
        buffers[worker].bytes().first(std::min(step, storage.size() - (piece * step)));
    storage.read(piece * step, bytes);
    run_vectorized<Extremes<Bits>>(bytes.data(), static_cast<int64_t>(bytes.size() / sizeof(Real)),
                                   &found[worker]);
  });
  return {std::bit_cast<Real>(ordered(std::ranges::min(found, {}, &Extremes<Bits>::least).least)),
          std::bit_cast<Real>(ordered(std::ranges::max(found, {}, &Extremes<Bits>::most).most))};
}

// For products that a double holds exactly, below 2^51.
template <typename Real, bool kTruncates>
struct ScaleLoop {
  template <int>
  ONNXKIT_INLINE static void run(const std::byte* reals, std::byte* out, int64_t count,
                                 double scale) {
    for (int64_t i = 0; i < count; ++i) {
      const double exact = load_element<Real>(reals, i) * scale;
      const double shifted = exact + kRounder;
      int64_t whole = std::bit_cast<int64_t>(shifted) - std::bit_cast<int64_t>(kRounder);
      if (kTruncates && std::abs(shifted - kRounder) > std::abs(exact)) whole -= exact < 0 ? -1 : 1;
      store_element(out, i, whole);
    }
  }
};

template <typename Real>
class ScaledFloats final : public Recipe {
 public:
  ScaledFloats(StoragePtr source, const Factor& factor, bool is_exact_in_doubles)
      : Recipe(source->size() / sizeof(Real) * 8, 8, traits_over(*source)),
        source_(std::move(source)),
        factor_(factor),
        is_exact_in_doubles_(is_exact_in_doubles) {}

 private:
  static ReadTraits traits_over(const Storage& source) {
    ReadTraits traits = traits_of(source);
    ++traits.steps;
    if (traits.block_bytes > 0) {
      traits.block_bytes = std::min(traits.block_bytes * 8 / sizeof(Real), kLargestBlockBytes);
      ++traits.spare_blocks;
    }
    return traits;
  }

  void compute(uint64_t offset, MutableBytes out) const override {
    const size_t count = out.size() / 8;
    const size_t step = std::min(count, piece_bytes(*source_) / sizeof(Real));
    const Scratch scratch(step * sizeof(Real));
    for (size_t done = 0; done < count; done += step) {
      const size_t now = std::min(step, count - done);
      source_->read(((offset / 8) + done) * sizeof(Real),
                    scratch.bytes().first(now * sizeof(Real)));
      convert(scratch.bytes().data(), out.data() + (done * 8), static_cast<int64_t>(now));
    }
  }

  void convert(const std::byte* reals, std::byte* out, int64_t count) const {
    const auto scale = static_cast<double>(factor_.scale);
    if (!is_exact_in_doubles_) {
      for (int64_t i = 0; i < count; ++i) {
        const Wide whole = factor_(load_element<Real>(reals, i)).value_or(0);
        store_element(out, i, static_cast<int64_t>(whole));
      }
    } else if (factor_.rounding == RoundingMode::kTruncate) {
      run_vectorized<ScaleLoop<Real, true>>(reals, out, count, scale);
    } else {
      run_vectorized<ScaleLoop<Real, false>>(reals, out, count, scale);
    }
  }

  StoragePtr source_;
  Factor factor_;
  bool is_exact_in_doubles_;
};

Wide checked_product(double real, const Factor& factor, int max_bits) {
  const std::optional<Wide> whole = factor(real);
  if (whole && range_of_bits(max_bits).contains(Range::of(*whole))) return *whole;
  if (!std::isfinite(real)) throw ArgumentError(strformat("holds {}, which is not finite", real));
  throw ArgumentError(strformat("holds {:g}, which does not fit in {} bits at scale {}", real,
                                max_bits, factor.scale));
}

Scaled scale_in_memory(const Tensor& reals, const Factor& factor, int max_bits) {
  std::vector<int64_t> integers;
  integers.reserve(reals.element_count());
  double largest = 0;
  for (const double real : to_doubles(reals)) {
    largest = std::max(largest, std::abs(real));
    integers.push_back(static_cast<int64_t>(checked_product(real, factor, max_bits)));
  }
  Ref<Tensor> tensor = Tensor::from_values<int64_t>(reals.dims(), integers);
  const Range range = range_of_integers(*tensor);
  return {tensor, range, factor.mask_limit && largest >= kMaskThreshold,
          largest > 0 && range == Range::of(0)};
}

template <typename Real>
Scaled scale_streamed(const Tensor& reals, const Factor& factor, int max_bits) {
  const StoragePtr source =
      as_ingredient(converted(reals.storage(), reals.dtype(), kDataTypeOf<Real>));
  const auto [least, most] = extremes_of<Real>(*source);
  const Range range{checked_product(least, factor, max_bits),
                    checked_product(most, factor, max_bits)};
  const bool has_mask = factor.mask_limit && std::max(-least, most) >= kMaskThreshold;
  // A mask may hide finite numbers that are larger than its limit.
  if (has_mask) return scale_in_memory(reals, factor, max_bits);

  const auto scale = static_cast<uint64_t>(factor.scale);
  const uint64_t odd_part = scale >> std::countr_zero(scale);
  const bool is_exact = odd_part <= uint64_t{1} << (53 - std::numeric_limits<Real>::digits) &&
                        range.magnitude() < Wide{1} << 50;
  return {Tensor::create(DataType::kInt64, reals.dims(),
                         std::make_shared<ScaledFloats<Real>>(source, factor, is_exact)),
          range, false, (least != 0 || most != 0) && range == Range::of(0)};
}

}  // namespace

double with_mask_limit(double real, std::optional<int64_t> mask_limit) noexcept {
  if (!mask_limit || !(std::abs(real) >= kMaskThreshold)) return real;
  return std::copysign(static_cast<double>(*mask_limit), real);
}

Range range_of_bits(int bits) noexcept {
  const Wide half = Wide{1} << (bits - 1);
  return {-half, half - 1};
}

std::optional<Wide> scale_number(double real, int64_t scale, RoundingMode rounding) noexcept {
  if (!(std::abs(real) * static_cast<double>(scale) < 0x1p120)) return std::nullopt;
  int exponent = 0;
  const auto mantissa = static_cast<int64_t>(std::ldexp(std::frexp(std::abs(real), &exponent), 53));
  const int dropped = 53 - exponent;
  const Wide product = Wide{mantissa} * scale;
  if (dropped > 120) return 0;
  Wide whole = dropped > 0 ? product >> dropped : product << -dropped;
  if (dropped > 0 && rounding == RoundingMode::kNearest) {
    const Wide rest = product - (whole << dropped);
    const Wide half = Wide{1} << (dropped - 1);
    if (rest > half || (rest == half && whole % 2 != 0)) ++whole;
  }
  return real < 0 ? -whole : whole;
}

Scaled scale_tensor(const Tensor& reals, const Scheme& scheme, int power,
                    std::optional<int64_t> mask_limit) {
  const Factor factor{scheme.scale(power), scheme.rounding, mask_limit};
  if (reals.element_count() < kFewestStreamed || !has_vector_code(reals.dtype()) ||
      !can_feed_recipe(*reals.storage())) {
    return scale_in_memory(reals, factor, scheme.max_bits);
  }
  return reals.dtype() == DataType::kDouble ? scale_streamed<double>(reals, factor, scheme.max_bits)
                                            : scale_streamed<float>(reals, factor, scheme.max_bits);
}

Range range_of_integers(const Tensor& integers) {
  if (integers.element_count() == 0) return Range::of(0);
  const auto [least, most] = std::ranges::minmax(to_int64s(integers));
  if (least < 0 && !is_signed(integers.dtype())) return Range::of_type(integers.dtype());
  return {least, most};
}

}  // namespace onnxkit::fixed
