#pragma once

#include <cstdint>

#include "onnxkit/ir/node.h"

namespace onnxkit::precision {

/// What a standard operator does to the range and the precision of its operands.
enum class Family : uint8_t {
  kOther,
  /// Moves elements. It gains nothing from either type.
  kLayout,
  /// So cheap that a cast would cost as much.
  kArithmetic,
  /// Sums of products, with weights.
  kLayer,
  /// Its result is moderate, whatever it reads.
  kBounded,
  /// Its result can be far larger than what it reads.
  kGrowing,
  /// Needs every digit of its operand.
  kExacting,
  /// Makes numbers that must not change: random ones, windows.
  kGenerator,
  kQuantization,
  /// If, Loop and Scan.
  kControlFlow,
};

Family family_of(OpId op);

/// Whether the input is a scale, a coordinate or a threshold, which stays float32.
bool is_setting(const Node& node, size_t input);

/// Whether the node does the same whatever the type of this input is.
bool takes_any_type(const Node& node, size_t input);

}  // namespace onnxkit::precision
