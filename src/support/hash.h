#pragma once

#include <cstdint>
#include <memory>

#include "onnxkit/support/sink.h"
#include "onnxkit/support/span.h"

namespace onnxkit {

/// XXH3. Quick, but not proof against crafted collisions: compare before trusting a match.
uint64_t hash_bytes(Bytes bytes, uint64_t seed = 0) noexcept;

/// Folds `value` into `hash`. The order matters.
constexpr uint64_t hash_combine(uint64_t hash, uint64_t value) noexcept {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 32U);
}

/// hash_bytes() of everything written, however it was divided.
class HashSink final : public Sink {
 public:
  HashSink();
  ~HashSink() override;

  void write(Bytes bytes) override;
  uint64_t digest() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace onnxkit
