#include "tensor/recipes/read_ahead.h"

#include <algorithm>
#include <system_error>

#include "support/embedding.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

constexpr uint64_t kOrdinaryBlockBytes = 512 << 10;
constexpr uint64_t kMostRingBytes = 2 * kLargestBlockBytes;
constexpr uint64_t kWorkPerThread = 2 << 20;
// The one thread that writes cannot keep up with more.
constexpr size_t kMostComputingThreads = 16;
constexpr uint64_t kCacheLine = 64;

uint64_t round_up(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }

uint64_t block_size_of(const Storage& recipe) {
  return std::min(recipe.size(), std::max(traits_of(recipe).block_bytes, kOrdinaryBlockBytes));
}

}  // namespace

ReadAhead::~ReadAhead() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  has_room_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ReadAhead::expect(const StoragePtr& storage) {
  const Recipe* recipe = Recipe::of(*storage);
  if (recipe && !recipe->is_plain_copy()) recipes_.push_back(storage);
}

void ReadAhead::start() {
  uint64_t total = 0;
  uint64_t largest = kCacheLine;
  uint32_t spare = 0;
  for (const StoragePtr& recipe : recipes_) {
    total += recipe->size();
    largest = std::max(largest, round_up(block_size_of(*recipe), kCacheLine));
    spare = std::max(spare, traits_of(*recipe).spare_blocks);
  }
  const size_t threads = std::min<uint64_t>({threads_ == 0 ? available_threads() : threads_,
                                             1 + (total / kWorkPerThread), kMostComputingThreads});
  // Fresh memory costs as much as computing into it, so a short save goes round a small ring.
  const uint64_t wanted = threads == 1 ? 0 : std::min((threads + 1) * largest, total / 4);
  const uint64_t allowed = std::min(wanted, kMostRingBytes / (1 + spare));
  ring_ = memory_.emplace(round_up(std::max(largest, allowed), kCacheLine)).bytes();

  workers_.reserve(threads);
  try {
    while (workers_.size() + 1 < threads) workers_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    return;  // The threads that did start share the work.
  }
}

void ReadAhead::work() {
  std::unique_lock lock(mutex_);
  try {
    while (!is_stopping_ && next_recipe_ < recipes_.size()) {
      if (!compute_next(lock)) has_room_.wait(lock);
    }
  } catch (const std::bad_alloc&) {
    return;  // No block was begun, so the caller's thread meets it, and the error too.
  }
}

bool ReadAhead::compute_next(std::unique_lock<std::mutex>& lock) {
  if (next_recipe_ == recipes_.size()) return false;
  const Storage& recipe = *recipes_[next_recipe_];
  const uint64_t offset = next_offset_;
  const uint64_t size = std::min(block_size_of(recipe), recipe.size() - offset);
  uint64_t position = blocks_.empty() ? 0 : next_position_;
  if ((position % ring_.size()) + size > ring_.size()) position = round_up(position, ring_.size());
  if (!blocks_.empty() && position + size - blocks_.front().position > ring_.size()) return false;

  blocks_.push_back({position, ring_.subspan(position % ring_.size(), size)});
  Block& block = blocks_.back();
  next_position_ = round_up(position + size, kCacheLine);
  next_offset_ += size;
  if (next_offset_ == recipe.size()) {
    ++next_recipe_;
    next_offset_ = 0;
  }

  lock.unlock();
  try {
    recipe.read(offset, block.bytes);
  } catch (...) {
    block.error = std::current_exception();
  }
  lock.lock();
  block.is_done = true;
  has_result_.notify_one();
  return true;
}

Bytes ReadAhead::wait_for_oldest() {
  // Declared first, so that an interpreter's lock is never awaited with ours held.
  const BlockingCall blocking(recipes_[recipes_written_]->size() >= 8 * kWorkPerThread);
  std::unique_lock lock(mutex_);
  while (blocks_.empty() || !blocks_.front().is_done) {
    if (!compute_next(lock)) has_result_.wait(lock);
  }
  if (blocks_.front().error) std::rethrow_exception(blocks_.front().error);
  return blocks_.front().bytes;
}

void ReadAhead::write(const Storage& storage, Sink& sink) {
  if (recipes_written_ == recipes_.size() || recipes_[recipes_written_].get() != &storage) {
    write_exactly(storage, sink);
    return;
  }
  if (!memory_) start();
  uint64_t written = 0;
  do {  // An empty recipe has one block too.
    const Bytes bytes = wait_for_oldest();
    sink.write(bytes);
    written += bytes.size();
    {
      const std::scoped_lock lock(mutex_);
      blocks_.pop_front();
    }
    has_room_.notify_all();
  } while (written < storage.size());
  ++recipes_written_;
}

}  // namespace onnxkit
