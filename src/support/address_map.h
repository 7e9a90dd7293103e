#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "support/hash_map.h"

namespace onnxkit {

/// A record for each object of a type that is allocated from slabs. Neighbours have neighbouring
/// records, so a walk in order stays in the cache, where a hash table misses it for each object.
/// Records never move, and start out as `Record()`.
template <typename T, typename Record>
class AddressMap {
 public:
  /// Null, or a record that may be as it started out. The object need not exist any more.
  Record* find(const T* object) const noexcept {
    const uintptr_t index = index_of(object);
    if (index / kBlockSize != latest_number_) {
      const auto found = blocks_.find(index / kBlockSize);
      if (found == blocks_.end()) return nullptr;
      latest_number_ = found->first;
      latest_ = found->second.get();
    }
    return &(*latest_)[index % kBlockSize];
  }

  Record& operator[](const T* object) {
    if (Record* record = find(object)) return *record;
    const uintptr_t index = index_of(object);
    return (*(blocks_[index / kBlockSize] = std::make_unique<Block>()))[index % kBlockSize];
  }

 private:
  static constexpr uintptr_t kBlockSize = 64;
  using Block = std::array<Record, kBlockSize>;

  static uintptr_t index_of(const T* object) noexcept {
    return reinterpret_cast<uintptr_t>(object) / sizeof(T);
  }

  HashMap<uintptr_t, std::unique_ptr<Block>> blocks_;
  mutable uintptr_t latest_number_ = UINTPTR_MAX;
  mutable Block* latest_ = nullptr;
};

}  // namespace onnxkit
