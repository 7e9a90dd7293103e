#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

// The memory and the threads that kernels work with.

namespace onnxkit::fixed::exact {

/// Keeps large blocks that were given back, because fresh pages cost more to touch than most
/// kernels take. Thread-safe. Create it with std::make_shared; a block may outlive it.
class BlockPool : public std::enable_shared_from_this<BlockPool> {
 public:
  /// Aligned to 64 bytes and not initialized.
  std::shared_ptr<std::byte> take(size_t size);

 private:
  struct Free {
    void operator()(std::byte* data) const noexcept;
  };
  struct Block {
    std::unique_ptr<std::byte, Free> data;
    size_t size = 0;
  };

  Block take_idle(size_t size);
  void give_back(Block block) noexcept;

  std::mutex mutex_;
  std::vector<Block> idle_;  // The oldest first.
  size_t idle_bytes_ = 0;
};

/// Threads that stay for a whole run, since a step is often quicker than starting one.
class Team {
 public:
  using Task = std::function<void(size_t index, size_t worker)>;

  explicit Team(size_t size) noexcept : size_(size) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  size_t size() const noexcept { return size_; }
  /// Calls `task` for each index below `count`. `worker` is below size(), and calls that share one
  /// never overlap. The task must not throw.
  void run(size_t count, const Task& task);

 private:
  void start();
  void serve(size_t worker);
  void drain(const Task& task, size_t count, size_t worker) noexcept;

  size_t size_;
  std::vector<std::thread> threads_;
  std::atomic<uint32_t> round_ = 0;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> busy_ = 0;
  std::mutex mutex_;  // Guards the rest.
  const Task* task_ = nullptr;
  size_t count_ = 0;
  bool is_over_ = false;
};

struct Workspace {
  BlockPool& pool;
  Team team;

  /// Calls `task(first, end)` for ranges that cover `count` items. Each item is about as much work
  /// as `cost` additions of elements in memory.
  void share(int64_t count, int64_t cost, const std::function<void(int64_t, int64_t)>& task);
};

/// For sizes.
constexpr int64_t divide_up(int64_t a, int64_t b) noexcept { return (a + b - 1) / b; }

}  // namespace onnxkit::fixed::exact
