#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "onnxkit/fixed/quantize.h"
#include "onnxkit/support/sink.h"

namespace onnxkit::fixed {

/// Streams what export_layers() puts in its file. `checkpoint` may be empty.
void write_layers(const QuantizeResult& result, Sink& sink,
                  const std::function<void()>& checkpoint);

/// Nothing for an end of a range that is absent or beyond int64.
inline std::optional<int64_t> to_int64(Wide value) noexcept {
  using Limits = std::numeric_limits<int64_t>;
  if (value < Limits::min() || value > Limits::max()) return std::nullopt;
  return static_cast<int64_t>(value);
}

/// Nothing unless it is bounded.
inline std::optional<int> bits_of(const Range& range) noexcept {
  return range.is_bounded() ? std::optional(range.bits()) : std::nullopt;
}

}  // namespace onnxkit::fixed
