#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "support/chunks.h"
#include "support/parallel.h"
#include "tensor/recipes/recipe.h"

namespace onnxkit {

/// Writes storages in order, while other threads compute the blocks of the recipes that come next.
///
/// All the blocks share one ring of bounded size. It and the threads are made once, at the first
/// recipe, and a few megabytes of recipes start no thread. Only the caller's thread sees the sink.
class ReadAhead {
 public:
  /// `threads` includes the caller's; 0 stands for all cores.
  explicit ReadAhead(size_t threads = 0) noexcept : threads_(threads) {}
  ~ReadAhead();
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

  /// Announces each storage, in the order of writing and before the first is written.
  void expect(const StoragePtr& storage);

  /// As write_exactly(). After it throws, the object can only be destroyed.
  void write(const Storage& storage, Sink& sink);

 private:
  struct Block {
    /// Its place in the ring, counted on without wrapping.
    uint64_t position;
    MutableBytes bytes;
    bool is_done = false;
    std::exception_ptr error;
  };

  void start();
  void work();
  /// False if no block is left, or the ring has no room for the next one.
  bool compute_next(std::unique_lock<std::mutex>& lock);
  Bytes wait_for_oldest();

  size_t threads_;
  std::vector<StoragePtr> recipes_;
  size_t recipes_written_ = 0;
  std::optional<Scratch> memory_;
  MutableBytes ring_;
  std::vector<std::thread> workers_;

  std::mutex mutex_;  // Guards all that follows.
  std::condition_variable has_room_;
  std::condition_variable has_result_;
  std::deque<Block> blocks_;  // Begun and not yet written.
  size_t next_recipe_ = 0;
  uint64_t next_offset_ = 0;
  uint64_t next_position_ = 0;
  bool is_stopping_ = false;
};

}  // namespace onnxkit
