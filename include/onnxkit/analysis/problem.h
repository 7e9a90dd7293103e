#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace onnxkit {

enum class Severity : uint8_t {
  /// The model is not valid.
  kError,
  /// The model may be valid, but a part of it is doubtful or could not be checked.
  kWarning,
};

enum class ProblemCategory : uint8_t {
  kModel,
  kStructure,
  kSchema,
  kAttribute,
  kTensor,
  kType,
  kShape,
  kExternalData,
};

/// Such as "error" and "external-data".
std::string_view to_string(Severity severity) noexcept;
std::string_view to_string(ProblemCategory category) noexcept;

/// One thing that is wrong with a model. All its text is escaped.
struct Problem {
  /// The way to it, such as "graph 'main' > If node 'a' > then_branch".
  std::string where;
  std::string message;
  Severity severity = Severity::kError;
  /// Such as "unknown-operator". Unlike the message, it never changes. docs/check.md lists them.
  std::string_view rule;
  ProblemCategory category = ProblemCategory::kStructure;
  /// If it is about a node: the operator, and the name of the node or else of its first output.
  std::string op;
  std::string node;
};

/// "where: message".
std::string to_string(const Problem& problem);

}  // namespace onnxkit
