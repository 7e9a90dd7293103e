#pragma once

#include <cstddef>
#include <cstdint>

/// Bounds on input, set well above what real models need. Passing one throws LimitError.
namespace onnxkit::limits {

/// Graphs inside graphs, types inside types, sequences inside sequences, and calls inside
/// functions. These are the only things that the library follows by recursion.
inline constexpr size_t kMaxNesting = 128;

/// The largest message that protobuf, and so every other ONNX tool, can read.
inline constexpr uint64_t kMaxMessageBytes = (uint64_t{1} << 31) - 1;

/// Elements in one tensor. It leaves room to count their bits in 64 bits.
inline constexpr uint64_t kMaxTensorElements = uint64_t{1} << 56;

/// Nodes that inlining may add to a model.
inline constexpr uint64_t kMaxInlinedNodes = 2'000'000;

}  // namespace onnxkit::limits
