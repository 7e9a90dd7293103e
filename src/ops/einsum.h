#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace onnxkit {

/// Stands for "..." in a parsed term.
inline constexpr char kEllipsisLabel = '.';

/// Each term has a character for each label.
struct EinsumEquation {
  std::vector<std::string> inputs;
  std::string output;
};

/// Spells out an implicit output. Throws ShapeError.
EinsumEquation parse_einsum(std::string text);

/// A label for each axis of an operand with that parsed term. Letters stand for themselves, and the
/// axes of the ellipsis are -1, -2 and so on from the last. Throws ShapeError if the rank is wrong.
std::vector<int64_t> einsum_labels(std::string_view term, size_t rank);

}  // namespace onnxkit
