#include "passes/precision/constants.h"

#include <bit>

#include "support/chunks.h"
#include "tensor/recipes/elementwise.h"

namespace onnxkit::precision {
namespace {

// Magnitudes, as the bits of a float, which are ordered as the numbers are.
struct Thresholds {
  uint32_t last_to_zero;
  uint32_t first_normal;
  uint32_t first_to_infinity;
};

constexpr uint32_t kInfinityBits = 0x7f800000;
constexpr Thresholds kFloat16Thresholds = {std::bit_cast<uint32_t>(0x1p-25F),
                                           std::bit_cast<uint32_t>(0x1p-14F),
                                           std::bit_cast<uint32_t>(65520.0F)};
constexpr Thresholds kBfloat16Thresholds = {0x8000, 0x800000, 0x7f7f8000};

Fit measure(const Tensor& tensor, const Thresholds limits) {
  const Tensor& stored = tensor.sparse() ? *tensor.sparse()->values : tensor;
  const StoragePtr floats =
      converted(stored.storage(), stored.dtype(), DataType::kFloat)->for_random_access();
  Fit fit;
  uint64_t zeros = 0;
  uint64_t subnormals = 0;  // With the zeros.
  for_each_chunk(floats->size(), [&](uint64_t offset, MutableBytes bytes) {
    floats->read(offset, bytes);
    // Narrow counters and no branches, so that the loop is vectorized.
    uint32_t zero = 0;
    uint32_t flushed = 0;
    uint32_t subnormal = 0;
    uint32_t overflow = 0;
    const auto* words = reinterpret_cast<const uint32_t*>(bytes.data());
    for (size_t i = 0, count = bytes.size() / sizeof(float); i < count; ++i) {
      const uint32_t magnitude = words[i] & 0x7fffffffU;
      zero += magnitude == 0 ? 1 : 0;
      flushed += magnitude <= limits.last_to_zero ? 1 : 0;
      subnormal += magnitude < limits.first_normal ? 1 : 0;
      overflow +=
          magnitude - limits.first_to_infinity < kInfinityBits - limits.first_to_infinity ? 1 : 0;
    }
    zeros += zero;
    subnormals += subnormal;
    fit.underflow += flushed - zero;
    fit.overflow += overflow;
  });
  fit.is_tiny = subnormals == stored.element_count() && zeros < subnormals;
  return fit;
}

}  // namespace

Fit FitCache::of(Tensor& tensor) {
  if (target_ == DataType::kFloat || !is_source(tensor.dtype(), target_)) return {};
  if (const auto found = fits_.find(&tensor); found != fits_.end()) return found->second.second;
  const Fit fit =
      measure(tensor, target_ == DataType::kFloat16 ? kFloat16Thresholds : kBfloat16Thresholds);
  fits_.try_emplace(&tensor, Ref<Tensor>(&tensor), fit);
  return fit;
}

Ref<Tensor> converted_tensor(const Tensor& tensor, DataType to) {
  const SparseData* sparse = tensor.sparse();
  Ref<Tensor> result =
      sparse ? Tensor::from_sparse(tensor.dims(),
                                   {converted_tensor(*sparse->values, to), sparse->indices})
             : Tensor::create(to, tensor.dims(), converted(tensor.storage(), tensor.dtype(), to));
  if (tensor.has_name()) result->set_name(tensor.name());
  result->copy_annotations_from(tensor);
  return result;
}

Ref<Tensor> fill_of(const Node& node) {
  const Attr* value = node.find_attr("value");
  if (value && !value->tensors().empty()) return value->tensors().front();
  return Tensor::from_values<float>({1}, {0.0F});
}

}  // namespace onnxkit::precision
