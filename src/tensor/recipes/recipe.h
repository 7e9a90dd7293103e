#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "onnxkit/tensor/data_type.h"
#include "onnxkit/tensor/storage.h"

// Storages that compute any range of their bytes from other storages, when it is read.

namespace onnxkit {

using StoragePtr = std::shared_ptr<const Storage>;

/// What it takes to read a storage. The defaults describe a file or a buffer.
struct ReadTraits {
  /// The recipes that a read passes through. One that is reached by two ways counts twice.
  uint32_t steps = 0;
  /// 0 if reading in small pieces costs no more. Otherwise the bytes are transposed, and reads
  /// should take this many at once.
  uint64_t block_bytes = 0;
  /// Further buffers as large as such a block that reading it needs.
  uint32_t spare_blocks = 0;
  /// Whether the weights came from a model's data file, where they then belong when saved.
  bool from_data_file = false;

  /// Accounts for one more input.
  void include(const ReadTraits& input) noexcept;
};

/// No `block_bytes` is larger.
inline constexpr uint64_t kLargestBlockBytes = 64 << 20;

ReadTraits traits_of(const Storage& storage) noexcept;

/// How many bytes to read from a storage at once.
size_t piece_bytes(const Storage& storage) noexcept;

/// A recipe reads only memory, files and other recipes, so any thread may compute it, and none
/// calls into a host language.
class Recipe : public Storage {
 public:
  /// Null for any other storage. A save asks this of every tensor, so it avoids dynamic_cast.
  static const Recipe* of(const Storage& storage) noexcept {
    return storage.is_recipe_ ? static_cast<const Recipe*>(&storage) : nullptr;
  }

  const ReadTraits& traits() const noexcept { return traits_; }

  void read(uint64_t offset, MutableBytes out) const final;
  /// Computes on all cores.
  void write_to(Sink& sink) const override;

  /// Whether write_to() only passes on bytes that exist, so that reading ahead gains nothing.
  virtual bool is_plain_copy() const noexcept { return false; }

  /// keep() of this recipe, which is computed only the first time.
  StoragePtr kept() const;

 protected:
  /// `width` is the size of an element in bytes, at most 8.
  Recipe(uint64_t size, size_t width, const ReadTraits& traits) noexcept
      : Storage(size), width_(width), traits_(traits) {
    is_recipe_ = true;
  }

  size_t width() const noexcept { return width_; }

  /// As read(), for one or more whole elements. `out` need not be aligned.
  virtual void compute(uint64_t offset, MutableBytes out) const = 0;

 private:
  size_t width_;
  ReadTraits traits_;
  mutable std::mutex mutex_;
  mutable StoragePtr kept_;
};

/// Whether a recipe may read this storage. All the functions that make recipes require it.
bool can_feed_recipe(const Storage& storage) noexcept;

/// The same bytes, for one more recipe to read. One that has too many steps already is computed
/// now, which bounds the depth of every recipe and the work that it repeats.
StoragePtr as_ingredient(const StoragePtr& storage);

}  // namespace onnxkit
