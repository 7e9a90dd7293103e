#include "fixed/engine/kernels/workspace.h"

#include <algorithm>
#include <new>
#include <system_error>

namespace onnxkit::fixed::exact {
namespace {

constexpr std::align_val_t kBlockAlignment{64};
constexpr size_t kSmallestPooled = size_t{1} << 15;
constexpr size_t kMostIdleBytes = size_t{1} << 28;
constexpr size_t kMostIdleBlocks = 256;
// How often a thread looks for the next step before it sleeps.
constexpr int kLooks = 400;
// Less work than this is not worth handing to another thread.
constexpr int64_t kLeastShare = 8192;

}  // namespace

void BlockPool::Free::operator()(std::byte* data) const noexcept {
  ::operator delete(data, kBlockAlignment);
}

std::shared_ptr<std::byte> BlockPool::take(size_t size) {
  Block block = size < kSmallestPooled ? Block() : take_idle(size);
  if (!block.data) {
    block.data.reset(static_cast<std::byte*>(::operator new(size, kBlockAlignment)));
    block.size = size;
  }
  if (size < kSmallestPooled) return std::move(block.data);
  return {block.data.release(), [pool = weak_from_this(), capacity = block.size](std::byte* data) {
            Block used{std::unique_ptr<std::byte, Free>(data), capacity};
            if (const auto alive = pool.lock()) alive->give_back(std::move(used));
          }};
}

// The newest that fits is the most likely to be in a cache.
BlockPool::Block BlockPool::take_idle(size_t size) {
  const std::scoped_lock lock(mutex_);
  idle_.reserve(kMostIdleBlocks + 1);  // So that giving back cannot fail.
  const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Block& block) {
    return block.size >= size && block.size / 2 <= size;
  });
  if (found == idle_.rend()) return {};
  Block block = std::move(*found);
  idle_.erase(std::next(found).base());
  idle_bytes_ -= block.size;
  return block;
}

void BlockPool::give_back(Block block) noexcept {
  const std::scoped_lock lock(mutex_);
  idle_bytes_ += block.size;
  idle_.push_back(std::move(block));
  while (idle_bytes_ > kMostIdleBytes || idle_.size() > kMostIdleBlocks) {
    idle_bytes_ -= idle_.front().size;
    idle_.erase(idle_.begin());
  }
}

Team::~Team() {
  {
    const std::scoped_lock lock(mutex_);
    is_over_ = true;
  }
  ++round_;
  round_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Team::start() {
  threads_.reserve(size_);
  try {
    while (threads_.size() + 1 < size_) {
      threads_.emplace_back(&Team::serve, this, threads_.size() + 1);
    }
  } catch (const std::system_error&) {
    size_ = threads_.size() + 1;
  }
}

// It waits only for threads that took a task, so one that is slow to wake delays nothing.
void Team::run(size_t count, const Task& task) {
  next_ = 0;
  if (count < 2 || size_ < 2) return drain(task, count, 0);
  if (threads_.empty()) start();
  {
    const std::scoped_lock lock(mutex_);
    task_ = &task;
    count_ = count;
  }
  ++round_;
  round_.notify_all();
  drain(task, count, 0);
  {
    const std::scoped_lock lock(mutex_);
    task_ = nullptr;
  }
  while (busy_ > 0) std::this_thread::yield();
}

void Team::serve(size_t worker) {
  for (;;) {
    const uint32_t round = round_;
    std::unique_lock lock(mutex_);
    if (is_over_) return;
    const Task* task = task_;
    const size_t count = count_;
    if (task) ++busy_;
    lock.unlock();
    if (task) {
      drain(*task, count, worker);
      --busy_;
    }
    for (int look = 0; look < kLooks && round_ == round; ++look) std::this_thread::yield();
    round_.wait(round);
  }
}

void Team::drain(const Task& task, size_t count, size_t worker) noexcept {
  for (size_t index = next_++; index < count; index = next_++) task(index, worker);
}

void Workspace::share(int64_t count, int64_t cost,
                      const std::function<void(int64_t, int64_t)>& task) {
  if (count == 0) return;
  const int64_t least = divide_up(kLeastShare, std::max<int64_t>(cost, 1));
  const int64_t each = std::max(least, divide_up(count, static_cast<int64_t>(team.size()) * 4));
  if (team.size() < 2 || count < 2 * least) return task(0, count);
  team.run(divide_up(count, each), [&](size_t index, size_t /*worker*/) {
    const int64_t first = static_cast<int64_t>(index) * each;
    task(first, std::min(first + each, count));
  });
}

}  // namespace onnxkit::fixed::exact
