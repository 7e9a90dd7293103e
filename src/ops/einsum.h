#pragma once

#include <string>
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

}  // namespace onnxkit
