// Hashes only choose what is compared with what: two tensors are called equal after their bytes
// were compared. So a collision can hide a duplicate, but never invents one.

#include "tensor/duplicates.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "onnxkit/tensor/compare.h"
#include "support/chunks.h"
#include "support/embedding.h"
#include "support/hash.h"
#include "support/hash_map.h"
#include "support/parallel.h"
#include "tensor/recipes/recipe.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

// Tensors that are alike as far as is known, by rising index.
using Group = std::vector<size_t>;

constexpr size_t kPieceBytes = kChunkBytes / 2;
constexpr uint64_t kBytesPerThread = 2 << 20;
// More threads than this only wait for memory.
constexpr size_t kMaxThreads = 16;

// Divides a group by a key of each position in it, and adds the parts of two or more to `parts`.
void split(const Group& group, const std::function<uint64_t(size_t)>& key_at,
           std::vector<Group>& parts) {
  struct Seen {
    size_t first;
    size_t part = SIZE_MAX;
  };
  HashMap<uint64_t, Seen> seen;
  for (size_t i = 0; i < group.size(); ++i) {
    const auto [entry, is_new] = seen.try_emplace(key_at(i), Seen{group[i]});
    if (is_new) continue;
    if (entry->second.part == SIZE_MAX) {
      entry->second.part = parts.size();
      parts.push_back({entry->second.first});
    }
    parts[entry->second.part].push_back(group[i]);
  }
}

// The storage, if any thread can read any piece of it at no further cost.
std::shared_ptr<const Storage> plain_storage(const Tensor& tensor) {
  if (tensor.sparse() || tensor.dtype() == DataType::kString) return nullptr;
  auto storage = tensor.external() ? tensor.storage()->for_random_access() : tensor.storage();
  const bool is_plain = dynamic_cast<const FileStorage*>(storage.get()) ||
                        dynamic_cast<const MemoryStorage*>(storage.get()) ||
                        (Recipe::of(*storage) && traits_of(*storage).block_bytes == 0);
  return is_plain ? storage : nullptr;
}

bool is_transposed(const Tensor& tensor) {
  return traits_of(*TensorAccess::storage(tensor)).block_bytes > 0;
}

// Eight bytes from the middle. Of a transposed tensor, each element of a sample is a read.
uint64_t glance_hash(const Tensor& tensor) {
  if (tensor.sparse() || tensor.dtype() == DataType::kString) return 0;
  std::array<std::byte, 8> buffer{};
  const uint64_t size = tensor.byte_size();
  const MutableBytes middle = MutableBytes(buffer).first(std::min<uint64_t>(size, buffer.size()));
  tensor.storage()->read(size / 16 * 8, middle);
  return hash_bytes(middle);
}

class DuplicateFinder {
 public:
  DuplicateFinder(Span<const Tensor*> tensors, size_t threads)
      : tensors_(tensors),
        threads_(std::clamp<size_t>(threads, 1, kMaxThreads)),
        storages_(tensors.size()),
        firsts_(tensors.size()) {
    std::iota(firsts_.begin(), firsts_.end(), 0);
  }

  std::vector<size_t> run() && {
    const auto signature = [](const Tensor& tensor) {
      return hash_bytes(std::as_bytes(tensor.dims()), static_cast<uint64_t>(tensor.dtype()));
    };
    std::vector<Group> plain;
    for (Group& group : split_by(split_by_glance(split_by({firsts_}, signature)), sample_hash)) {
      if (open_plain(group)) {
        plain.push_back(std::move(group));
      } else {
        compare_whole(group);
      }
    }
    // Each round covers as much as all those before it, so an early difference saves the rest.
    for (uint64_t begin = 0, end = kPieceBytes; !plain.empty(); begin = end, end *= 2) {
      plain = compare_range(plain, begin, end);
    }
    return std::move(firsts_);
  }

 private:
  // One piece of each tensor of a group.
  struct Task {
    const Group* group;
    uint64_t offset;
    // For each tensor, the position in the group of the first one with the same piece.
    std::vector<uint32_t> labels;
  };

  std::vector<Group> split_by(const std::vector<Group>& groups,
                              uint64_t (*key)(const Tensor&)) const {
    std::vector<Group> parts;
    for (const Group& group : groups) {
      split(group, [&](size_t i) { return key(*tensors_[group[i]]); }, parts);
    }
    return parts;
  }

  std::vector<Group> split_by_glance(std::vector<Group> groups) const {
    std::vector<Group> parts;
    for (Group& group : groups) {
      if (std::ranges::any_of(group, [&](size_t i) { return is_transposed(*tensors_[i]); })) {
        split(group, [&](size_t i) { return glance_hash(*tensors_[group[i]]); }, parts);
      } else {
        parts.push_back(std::move(group));
      }
    }
    return parts;
  }

  bool open_plain(const Group& group) {
    const Tensor& first = *tensors_[group.front()];
    return std::all_of(group.begin(), group.end(), [&](size_t index) {
      const Tensor& tensor = *tensors_[index];
      storages_[index] = plain_storage(tensor);
      return storages_[index] && tensor.dtype() == first.dtype() &&
             std::ranges::equal(tensor.dims(), first.dims());
    });
  }

  // Matches a group against its first tensor, and returns those that differ.
  Group match_first(const Group& group) {
    Group rest;
    for (size_t i = 1; i < group.size(); ++i) {
      poll_interrupt();
      if (same_content(*tensors_[group.front()], *tensors_[group[i]])) {
        firsts_[group[i]] = group.front();
      } else {
        rest.push_back(group[i]);
      }
    }
    return rest;
  }

  // For tensors that may have to be computed, of which no more than two are held at once.
  void compare_whole(const Group& group) {
    const Group rest = match_first(group);
    if (rest.size() < 2) return;
    for (const Group& part : split_by({rest}, content_hash)) match_first(part);
  }

  uint64_t size_of(const Group& group) const { return storages_[group.front()]->size(); }

  // Returns the groups that are still alike and have bytes beyond `end`.
  std::vector<Group> compare_range(const std::vector<Group>& groups, uint64_t begin, uint64_t end) {
    poll_interrupt();
    std::vector<Task> tasks;
    uint64_t bytes = 0;
    for (const Group& group : groups) {
      const uint64_t stop = std::min(end, size_of(group));
      for (uint64_t at = begin; at < stop; at += kPieceBytes) tasks.push_back({&group, at, {}});
      bytes += (stop - begin) * group.size();
    }
    const size_t threads = std::min<uint64_t>(threads_, 1 + bytes / kBytesPerThread);
    const Scratch scratch(threads * 3 * kPieceBytes);
    parallel_for(tasks.size(), threads, [&](size_t index, size_t worker) {
      label(tasks[index], scratch.bytes().subspan(worker * 3 * kPieceBytes, 3 * kPieceBytes));
    });

    std::vector<Group> parts;
    auto task = tasks.begin();
    for (const Group& group : groups) {
      std::vector<uint32_t> labels(group.size());
      for (; task != tasks.end() && task->group == &group; ++task) refine(labels, task->labels);
      split(group, [&](size_t i) { return labels[i]; }, parts);
    }
    std::erase_if(parts, [&](const Group& part) {
      if (size_of(part) > end) return false;
      for (const size_t index : part) firsts_[index] = part.front();
      return true;
    });
    return parts;
  }

  // Leaves two labels equal only where they are equal in `other` too.
  static void refine(std::vector<uint32_t>& labels, const std::vector<uint32_t>& other) {
    if (other.empty()) return;
    HashMap<uint64_t, uint32_t> firsts;
    for (uint32_t i = 0; i < labels.size(); ++i) {
      labels[i] = firsts.try_emplace((uint64_t{labels[i]} << 32U) | other[i], i).first->second;
    }
  }

  // The first tensor's piece stays in the cache while the others go past it. The labels stay empty
  // if all are the same.
  void label(Task& task, MutableBytes scratch) const {
    const Group& group = *task.group;
    const size_t size = std::min<uint64_t>(kPieceBytes, size_of(group) - task.offset);
    const auto read = [&](size_t position, size_t buffer) -> Bytes {
      const MutableBytes piece = scratch.subspan(buffer * kPieceBytes, size);
      storages_[group[position]]->read(task.offset, piece);
      return piece;
    };
    const auto same = [&](Bytes a, Bytes b) { return std::memcmp(a.data(), b.data(), size) == 0; };

    const Bytes first = read(0, 0);
    HashMap<uint64_t, uint32_t> variants;
    for (uint32_t i = 1; i < group.size(); ++i) {
      if (storages_[group[i]] == storages_[group.front()]) continue;
      const Bytes piece = read(i, 1);
      if (same(piece, first)) continue;
      const auto [variant, is_new] = variants.try_emplace(hash_bytes(piece), i);
      task.labels.resize(group.size());
      task.labels[i] = !is_new && same(piece, read(variant->second, 2)) ? variant->second : i;
    }
  }

  Span<const Tensor*> tensors_;
  size_t threads_;
  std::vector<std::shared_ptr<const Storage>> storages_;
  std::vector<size_t> firsts_;
};

}  // namespace

bool is_comparable(const Tensor& tensor) noexcept {
  return is_known(tensor.dtype()) && tensor.unknown_fields().empty();
}

std::vector<size_t> find_duplicates(Span<const Tensor*> tensors, size_t threads) {
  return DuplicateFinder(tensors, threads).run();
}

}  // namespace onnxkit
