#include "tensor/recipes/recipe.h"

#include <algorithm>
#include <array>

#include "support/chunks.h"
#include "tensor/recipes/keep.h"
#include "tensor/recipes/read_ahead.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

constexpr uint32_t kMostSteps = 16;
constexpr uint32_t kMostSpareBlocks = 2;

}  // namespace

void ReadTraits::include(const ReadTraits& input) noexcept {
  steps += input.steps;
  block_bytes = std::max(block_bytes, input.block_bytes);
  spare_blocks = std::max(spare_blocks, input.spare_blocks);
  from_data_file |= input.from_data_file;
}

ReadTraits traits_of(const Storage& storage) noexcept {
  if (const Recipe* recipe = Recipe::of(storage)) return recipe->traits();
  return {.from_data_file = dynamic_cast<const ExternalStorage*>(&storage) != nullptr};
}

size_t piece_bytes(const Storage& storage) noexcept {
  return std::max<uint64_t>(traits_of(storage).block_bytes, kChunkBytes);
}

void Recipe::read(uint64_t offset, MutableBytes out) const {
  while (!out.empty()) {
    const size_t skipped = offset % width_;
    size_t done = out.size() - (out.size() % width_);
    if (skipped == 0 && done > 0) {
      compute(offset, out.first(done));
    } else {
      std::array<std::byte, 8> element{};
      compute(offset - skipped, MutableBytes(element).first(width_));
      done = std::min(width_ - skipped, out.size());
      std::ranges::copy(Bytes(element).subspan(skipped, done), out.begin());
    }
    offset += done;
    out = out.subspan(done);
  }
}

void Recipe::write_to(Sink& sink) const {
  ReadAhead ahead;
  ahead.expect(shared_from_this());
  ahead.write(*this, sink);
}

StoragePtr Recipe::kept() const {
  {
    const std::scoped_lock lock(mutex_);
    if (kept_) return kept_;
  }
  // Made without the lock, because writing may wait for an interpreter's.
  StoragePtr made = keep(*this, traits_.from_data_file);
  const std::scoped_lock lock(mutex_);
  if (!kept_) kept_ = std::move(made);
  return kept_;
}

bool can_feed_recipe(const Storage& storage) noexcept {
  return Recipe::of(storage) || dynamic_cast<const FileStorage*>(&storage) ||
         dynamic_cast<const ExternalStorage*>(&storage) ||
         dynamic_cast<const MemoryStorage*>(&storage);
}

StoragePtr as_ingredient(const StoragePtr& storage) {
  const ReadTraits traits = traits_of(*storage);
  if (traits.steps >= kMostSteps || traits.spare_blocks >= kMostSpareBlocks) {
    return Recipe::of(*storage)->kept();
  }
  // Opens a data file now, so that one that is missing is reported before anything is saved.
  storage->for_random_access();
  return storage;
}

}  // namespace onnxkit
