#include "onnxkit/tensor/compare.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/chunks.h"
#include "support/hash.h"
#include "tensor/recipes/recipe.h"

namespace onnxkit {
namespace {

constexpr size_t kSampleBytes = 128;
constexpr size_t kSampleCount = 3;  // The start, the middle and the end.

uint64_t hash_signature(const Tensor& tensor) {
  return hash_bytes(std::as_bytes(tensor.dims()), static_cast<uint64_t>(tensor.dtype()));
}

uint64_t hash_strings(const Tensor& tensor, size_t most) {
  const auto strings = tensor.strings();
  uint64_t hash = 0;
  for (size_t i = 0; i < std::min(most, strings->size()); ++i) {
    hash = hash_bytes(to_bytes((*strings)[i]), hash);
  }
  return hash;
}

uint64_t hash_samples(const Storage& storage) {
  const auto source = storage.for_random_access();
  std::array<std::byte, kSampleBytes * kSampleCount> buffer{};
  const MutableBytes samples = MutableBytes(buffer).first(std::min(buffer.size(), source->size()));
  if (samples.size() == source->size()) {
    source->read(0, samples);
  } else {
    for (size_t i = 0; i < kSampleCount; ++i) {
      source->read((source->size() - kSampleBytes) * i / (kSampleCount - 1),
                   samples.subspan(i * kSampleBytes, kSampleBytes));
    }
  }
  return hash_bytes(samples);
}

bool same_bytes(const Storage& a, const Storage& b) {
  if (&a == &b) return true;
  if (a.size() != b.size()) return false;
  const auto left = a.for_random_access();
  const auto right = b.for_random_access();
  const uint64_t block = std::max(traits_of(a).block_bytes, traits_of(b).block_bytes);
  const size_t most = std::min(a.size(), std::max<uint64_t>(block, kChunkBytes / 2));
  const Scratch scratch(2 * most);
  for (uint64_t offset = 0; offset < a.size(); offset += most) {
    const size_t size = std::min<uint64_t>(most, a.size() - offset);
    const MutableBytes x = scratch.bytes().first(size);
    const MutableBytes y = scratch.bytes().last(size);
    left->read(offset, x);
    right->read(offset, y);
    if (std::memcmp(x.data(), y.data(), size) != 0) return false;
  }
  return true;
}

bool same_sparse(const SparseData* a, const SparseData* b) {
  if (!a || !b || !same_content(*a->values, *b->values)) return false;
  return a->indices && b->indices ? same_content(*a->indices, *b->indices)
                                  : a->indices == b->indices;
}

}  // namespace

bool same_content(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() ||
      !std::equal(a.dims().begin(), a.dims().end(), b.dims().begin(), b.dims().end())) {
    return false;
  }
  if (a.sparse() || b.sparse()) return same_sparse(a.sparse(), b.sparse());
  if (a.dtype() == DataType::kString) return *a.strings() == *b.strings();
  return same_bytes(*a.storage(), *b.storage());
}

uint64_t content_hash(const Tensor& tensor) {
  const uint64_t hash = hash_signature(tensor);
  if (const SparseData* sparse = tensor.sparse()) {
    return hash_combine(hash_combine(hash, content_hash(*sparse->values)),
                        sparse->indices ? content_hash(*sparse->indices) : 0);
  }
  if (tensor.dtype() == DataType::kString)
    return hash_combine(hash, hash_strings(tensor, SIZE_MAX));
  HashSink sink;
  tensor.write_to(sink);
  return hash_combine(hash, sink.digest());
}

uint64_t sample_hash(const Tensor& tensor) {
  const uint64_t hash = hash_signature(tensor);
  if (tensor.sparse()) return hash_combine(hash, sample_hash(*tensor.sparse()->values));
  return hash_combine(hash, tensor.dtype() == DataType::kString ? hash_strings(tensor, kSampleCount)
                                                                : hash_samples(*tensor.storage()));
}

}  // namespace onnxkit
