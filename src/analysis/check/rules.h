#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "onnxkit/analysis/problem.h"
#include "onnxkit/ir/node.h"

namespace onnxkit::checking {

/// What a fault is tied to as passes rename, merge and copy nodes.
enum class Anchor : uint8_t {
  /// It stays with nodes of one operator.
  kOperator,
  /// It can move, as from a Constant node to an initializer, or from an Identity to its producer.
  kNothing,
  /// A saved copy would be another graph, so the fault can never be let through.
  kUnsavable,
};

struct Rule {
  std::string_view code;
  ProblemCategory category;
  Anchor anchor;
  Severity severity = Severity::kError;
};

// Each has a row in docs/check.md, and a broken model in tests/python/broken_models.py.
namespace rule {
using enum ProblemCategory;
using enum Anchor;
using enum Severity;

inline constexpr Rule kIrVersion{"ir-version", kModel, kNothing};
inline constexpr Rule kOpsetImport{"opset-import", kModel, kNothing};
inline constexpr Rule kNewerOpset{"newer-opset", kModel, kNothing, kWarning};
inline constexpr Rule kFunctionOpset{"function-opset", kModel, kNothing};
inline constexpr Rule kMetadataKey{"metadata-key", kModel, kNothing};
inline constexpr Rule kGraphName{"graph-name", kModel, kNothing};
inline constexpr Rule kEncoding{"encoding", kModel, kNothing};

inline constexpr Rule kUnnamedValue{"unnamed-value", kStructure, kUnsavable};
inline constexpr Rule kNameClash{"name-clash", kStructure, kUnsavable};
inline constexpr Rule kOutOfScope{"out-of-scope", kStructure, kUnsavable};
inline constexpr Rule kUnsavableInitializer{"unsavable-initializer", kStructure, kUnsavable};
inline constexpr Rule kUndefinedValue{"undefined-value", kStructure, kNothing};
inline constexpr Rule kUnsorted{"unsorted", kStructure, kNothing};
inline constexpr Rule kCycle{"cycle", kStructure, kNothing};
inline constexpr Rule kOutputList{"output-list", kStructure, kNothing};
inline constexpr Rule kNodeName{"node-name", kStructure, kNothing};
inline constexpr Rule kEmptyNode{"empty-node", kStructure, kOperator};
inline constexpr Rule kInitializerNotInput{"initializer-not-input", kStructure, kNothing};
inline constexpr Rule kFunctionDefinition{"function-definition", kStructure, kNothing};
inline constexpr Rule kRecursion{"recursion", kStructure, kNothing};

inline constexpr Rule kUnknownOperator{"unknown-operator", kSchema, kOperator};
inline constexpr Rule kUncheckedOperator{"unchecked-operator", kSchema, kNothing, kWarning};
inline constexpr Rule kDeprecatedOperator{"deprecated-operator", kSchema, kOperator};
inline constexpr Rule kInputCount{"input-count", kSchema, kOperator};
inline constexpr Rule kOutputCount{"output-count", kSchema, kOperator};
inline constexpr Rule kOmittedInput{"omitted-input", kSchema, kOperator};
inline constexpr Rule kOmittedOutput{"omitted-output", kSchema, kOperator};

inline constexpr Rule kMalformedAttribute{"malformed-attribute", kAttribute, kNothing};
inline constexpr Rule kRepeatedAttribute{"repeated-attribute", kAttribute, kOperator};
inline constexpr Rule kAttributeReference{"attribute-reference", kAttribute, kOperator};
inline constexpr Rule kUnknownAttribute{"unknown-attribute", kAttribute, kOperator};
inline constexpr Rule kMissingAttribute{"missing-attribute", kAttribute, kOperator};
inline constexpr Rule kAttributeType{"attribute-type", kAttribute, kOperator};

inline constexpr Rule kTensorData{"tensor-data", kTensor, kNothing};
inline constexpr Rule kSparseTensor{"sparse-tensor", kTensor, kNothing};

inline constexpr Rule kElementType{"element-type", kType, kNothing};
inline constexpr Rule kInterfaceType{"interface-type", kType, kNothing};
inline constexpr Rule kInitializerType{"initializer-type", kType, kNothing};
inline constexpr Rule kUnsupportedType{"unsupported-type", kType, kOperator};
inline constexpr Rule kMixedTypes{"mixed-types", kType, kOperator};
inline constexpr Rule kDeclaredType{"declared-type", kType, kNothing};

inline constexpr Rule kShapeConflict{"shape-conflict", kShape, kOperator};
inline constexpr Rule kDeclaredShape{"declared-shape", kShape, kNothing};

inline constexpr Rule kDataFile{"data-file", kExternalData, kNothing};
inline constexpr Rule kDataRange{"data-range", kExternalData, kNothing};

inline constexpr auto kAll = std::to_array<const Rule*>({&kIrVersion,
                                                         &kOpsetImport,
                                                         &kNewerOpset,
                                                         &kFunctionOpset,
                                                         &kMetadataKey,
                                                         &kGraphName,
                                                         &kEncoding,
                                                         &kUnnamedValue,
                                                         &kNameClash,
                                                         &kOutOfScope,
                                                         &kUnsavableInitializer,
                                                         &kUndefinedValue,
                                                         &kUnsorted,
                                                         &kCycle,
                                                         &kOutputList,
                                                         &kNodeName,
                                                         &kEmptyNode,
                                                         &kInitializerNotInput,
                                                         &kFunctionDefinition,
                                                         &kRecursion,
                                                         &kUnknownOperator,
                                                         &kUncheckedOperator,
                                                         &kDeprecatedOperator,
                                                         &kInputCount,
                                                         &kOutputCount,
                                                         &kOmittedInput,
                                                         &kOmittedOutput,
                                                         &kMalformedAttribute,
                                                         &kRepeatedAttribute,
                                                         &kAttributeReference,
                                                         &kUnknownAttribute,
                                                         &kMissingAttribute,
                                                         &kAttributeType,
                                                         &kTensorData,
                                                         &kSparseTensor,
                                                         &kElementType,
                                                         &kInterfaceType,
                                                         &kInitializerType,
                                                         &kUnsupportedType,
                                                         &kMixedTypes,
                                                         &kDeclaredType,
                                                         &kShapeConflict,
                                                         &kDeclaredShape,
                                                         &kDataFile,
                                                         &kDataRange});
}  // namespace rule

/// The anchor of the rule that a problem breaks.
Anchor anchor_of(const Problem& problem) noexcept;

/// `node` may be null.
Problem make_problem(const Rule& rule, std::string where, std::string message,
                     const Node* node = nullptr);

}  // namespace onnxkit::checking
