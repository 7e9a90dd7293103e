#include <algorithm>

#include "onnxkit/fixed/builder.h"
#include "onnxkit/support/error.h"
#include "support/chunks.h"
#include "tensor/recipes/dispatch.h"
#include "tensor/recipes/recipe.h"

namespace onnxkit::fixed {
namespace {

// The positive and the negative weights of one sum, added up.
struct SignedSums {
  Wide positive = 0;
  Wide negative = 0;

  void add(int64_t weight) noexcept { (weight > 0 ? positive : negative) += weight; }
};

// Adds the halves of each weight apart, so that 64 bits hold the sums of a whole piece.
struct AddRun {
  template <int>
  ONNXKIT_INLINE static void run(const std::byte* weights, int64_t count, SignedSums* sums) {
    constexpr uint64_t kLow = UINT32_MAX;
    uint64_t positive_low = 0;
    uint64_t positive_high = 0;
    uint64_t negative_low = 0;
    uint64_t negative_high = 0;
    for (int64_t i = 0; i < count; ++i) {
      const auto weight = load_element<uint64_t>(weights, i);
      const uint64_t sign = 0 - (weight >> 63);
      const uint64_t positive = weight & ~sign;
      const uint64_t negative = (0 - weight) & sign;
      positive_low += positive & kLow;
      positive_high += positive >> 32;
      negative_low += negative & kLow;
      negative_high += negative >> 32;
    }
    sums->positive += (Wide{positive_high} << 32) + positive_low;
    sums->negative -= (Wide{negative_high} << 32) + negative_low;
  }
};

// Takes the weights in order, and closes the sums of each position in the first axis at its end.
class DotBounds {
 public:
  DotBounds(const Range& x, int64_t rows, int64_t columns, int64_t run)
      : x_(hull(x, Range::of(0))), rows_(rows), run_(run), sums_(columns) {}

  void take(const std::byte* weights, int64_t count) {
    for (int64_t done = 0; done < count;) {
      const int64_t now = std::min(count - done, run_ - in_run_);
      if (now == 1) {
        sums_[column_].add(load_element<int64_t>(weights, done));
      } else {
        run_vectorized<AddRun>(weights + (done * 8), now, &sums_[column_]);
      }
      done += now;
      in_run_ += now;
      if (in_run_ == run_) end_run();
    }
  }

  const Range& result() const noexcept { return result_; }

 private:
  void end_run() {
    in_run_ = 0;
    if (++column_ < sums_.size()) return;
    column_ = 0;
    if (++row_ < rows_) return;
    row_ = 0;
    for (SignedSums& sums : sums_) {
      result_ = hull(result_, (x_ * Range::of(sums.positive)) + (x_ * Range::of(sums.negative)));
      sums = {};
    }
  }

  Range x_;
  int64_t rows_;
  int64_t run_;
  std::vector<SignedSums> sums_;
  int64_t row_ = 0;
  size_t column_ = 0;
  int64_t in_run_ = 0;
  Range result_ = Range::of(0);
};

}  // namespace

Range dot_range(const Range& x, const Tensor& weights, Span<int64_t> shape) {
  if (weights.dtype() != DataType::kInt64 || shape.size() != 4 ||
      element_count(shape) != weights.element_count()) {
    throw ArgumentError("dot_range needs int64 weights, and four sizes that span them");
  }
  if (weights.element_count() == 0) return Range::of(0);
  if (x == Range()) return x;

  DotBounds bounds = shape[2] == 1 ? DotBounds(x, 1, 1, shape[1] * shape[3])
                                   : DotBounds(x, shape[1], shape[2], shape[3]);
  const auto storage = weights.storage()->for_random_access();
  const Scratch scratch(std::min<uint64_t>(piece_bytes(*storage) / 8 * 8, storage->size()));
  for (uint64_t offset = 0; offset < storage->size(); offset += scratch.bytes().size()) {
    const MutableBytes piece =
        scratch.bytes().first(std::min<uint64_t>(scratch.bytes().size(), storage->size() - offset));
    storage->read(offset, piece);
    bounds.take(piece.data(), static_cast<int64_t>(piece.size() / 8));
  }
  return bounds.result();
}

}  // namespace onnxkit::fixed
