#pragma once

// How long work cooperates with an interpreter that the library is embedded in. The hooks belong to
// a thread, and without any these calls do nothing.

namespace onnxkit {

struct EmbeddingHooks {
  /// Throws to abandon the work.
  void (*poll)() = nullptr;
  /// Lets the interpreter's other threads run. A result other than null is passed to `resume`.
  void* (*suspend)() noexcept = nullptr;
  void (*resume)(void* state) noexcept = nullptr;
};

/// Installs hooks on this thread for as long as it lives.
class Embedding {
 public:
  explicit Embedding(const EmbeddingHooks& hooks) noexcept;
  ~Embedding();
  Embedding(const Embedding&) = delete;
  Embedding& operator=(const Embedding&) = delete;

 private:
  EmbeddingHooks outer_;
};

/// Call it now and then, where any exception is safe. The interpreter may run code of its own.
void poll_interrupt();

/// Surrounds a call that may take long, and that touches no IR object that another thread could.
class BlockingCall {
 public:
  explicit BlockingCall(bool is_long = true) noexcept;
  /// Leaves `errno` as it is.
  ~BlockingCall();
  BlockingCall(const BlockingCall&) = delete;
  BlockingCall& operator=(const BlockingCall&) = delete;

 private:
  void* state_;
};

}  // namespace onnxkit
