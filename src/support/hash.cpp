#include "support/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace onnxkit {

uint64_t hash_bytes(Bytes bytes, uint64_t seed) noexcept {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

struct HashSink::State {
  XXH3_state_t xxh;
};

HashSink::HashSink() : state_(std::make_unique<State>()) { XXH3_64bits_reset(&state_->xxh); }

HashSink::~HashSink() = default;

void HashSink::write(Bytes bytes) { XXH3_64bits_update(&state_->xxh, bytes.data(), bytes.size()); }

uint64_t HashSink::digest() const noexcept { return XXH3_64bits_digest(&state_->xxh); }

}  // namespace onnxkit
