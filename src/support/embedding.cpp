#include "support/embedding.h"

#include <cerrno>
#include <utility>

namespace onnxkit {
namespace {

thread_local EmbeddingHooks installed_hooks;

}  // namespace

Embedding::Embedding(const EmbeddingHooks& hooks) noexcept
    : outer_(std::exchange(installed_hooks, hooks)) {}

Embedding::~Embedding() { installed_hooks = outer_; }

void poll_interrupt() {
  if (installed_hooks.poll) installed_hooks.poll();
}

BlockingCall::BlockingCall(bool is_long) noexcept
    : state_(is_long && installed_hooks.suspend ? installed_hooks.suspend() : nullptr) {}

BlockingCall::~BlockingCall() {
  if (!state_) return;
  const int code = errno;
  installed_hooks.resume(state_);
  errno = code;
}

}  // namespace onnxkit
