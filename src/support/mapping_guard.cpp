#include "support/mapping_guard.h"

#include <sched.h>
#include <sys/mman.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <utility>

namespace onnxkit {
namespace {

// A handler may not take a mutex. It can wait for this lock, since it does so only for a fault in
// a mapped file, and no thread reads one while it holds the lock.
class GuardsLock {
 public:
  GuardsLock() noexcept {
    while (is_held.exchange(true, std::memory_order_acquire)) sched_yield();
  }
  ~GuardsLock() { is_held.store(false, std::memory_order_release); }
  GuardsLock(const GuardsLock&) = delete;
  GuardsLock& operator=(const GuardsLock&) = delete;

 private:
  static inline std::atomic<bool> is_held = false;
};

MappingGuard* newest_guard = nullptr;
struct sigaction outer_bus_action{};
// Another handler came on top of ours and may pass signals on to it. To install ours again on top
// of that one would make a loop.
bool is_under_another_handler = false;

void on_mapping_fault(int signal, siginfo_t* info, void* context) {
  const bool is_fault = info->si_code == BUS_ADRERR || info->si_code == BUS_OBJERR;
  const int code = errno;
  const bool is_absorbed = is_fault && MappingGuard::absorb_fault(info->si_addr);
  errno = code;
  if (is_absorbed) return;

  const auto outer = outer_bus_action.sa_handler;
  if (outer == SIG_IGN && !is_fault) return;
  const bool has_handler = outer != SIG_DFL && outer != SIG_IGN;
  if (!has_handler || (outer_bus_action.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  if (!has_handler) {
    std::raise(signal);
  } else if ((outer_bus_action.sa_flags & SA_SIGINFO) != 0) {
    outer_bus_action.sa_sigaction(signal, info, context);
  } else {
    outer(signal);
  }
}

struct sigaction current_bus_action() noexcept {
  struct sigaction action{};
  sigaction(SIGBUS, nullptr, &action);
  return action;
}

void install_bus_handler() noexcept {
  const struct sigaction current = current_bus_action();
  if (current.sa_sigaction == on_mapping_fault) return;
  if (is_under_another_handler && current.sa_handler != SIG_DFL) return;
  outer_bus_action = current;
  struct sigaction action{};
  action.sa_sigaction = on_mapping_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(SIGBUS, &action, nullptr);
}

void remove_bus_handler() noexcept {
  is_under_another_handler = current_bus_action().sa_sigaction != on_mapping_fault;
  if (!is_under_another_handler) sigaction(SIGBUS, &outer_bus_action, nullptr);
}

}  // namespace

MappingGuard::MappingGuard(void* address, size_t size, std::atomic<bool>& has_failed) noexcept
    : address_(address), size_(size), has_failed_(has_failed) {
  const GuardsLock lock;
  if (!newest_guard) install_bus_handler();
  next_ = std::exchange(newest_guard, this);
}

MappingGuard::~MappingGuard() {
  const GuardsLock lock;
  MappingGuard** link = &newest_guard;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  if (!newest_guard) remove_bus_handler();
}

bool MappingGuard::absorb_fault(const void* address) noexcept {
  const GuardsLock lock;
  for (const MappingGuard* guard = newest_guard; guard; guard = guard->next_) {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(guard->address_);
    if (offset >= guard->size_) continue;
    guard->has_failed_ = true;
    return mmap(guard->address_, guard->size_, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS,
                -1, 0) != MAP_FAILED;
  }
  return false;
}

}  // namespace onnxkit
