#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "onnxkit/ir/attr.h"
#include "onnxkit/ir/op_id.h"

namespace onnxkit {

class ShapeContext;

/// Works out a node's outputs from its inputs and attributes.
using ShapeRule = std::function<void(ShapeContext&)>;

enum class Arity : uint8_t { kSingle, kOptional, kVariadic };

/// An input or an output of an operator.
struct Parameter {
  std::string name;
  /// The name of a TypeConstraint, or a type such as "tensor(int64)". Empty allows any.
  std::string type;
  Arity arity = Arity::kSingle;
  /// For a variadic one: whether all its values have one type, and how many there must be.
  bool is_homogeneous = true;
  size_t min_count = 1;
};

/// Parameters that name the same constraint have the same type.
struct TypeConstraint {
  std::string name;
  /// Such as "tensor(float)" and "seq(tensor(int64))".
  std::vector<std::string> allowed;
};

struct AttrSpec {
  using Default = std::variant<std::monostate, int64_t, double, std::string, std::vector<int64_t>,
                               std::vector<double>, std::vector<std::string>>;

  std::string name;
  AttrType type = AttrType::kUndefined;
  bool is_required = false;
  Default default_value;
};

/// One version of an operator.
struct Schema {
  OpId op;
  /// It holds from this version of its domain until the operator's next schema.
  int64_t since_version = 1;
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::vector<AttrSpec> attrs;
  std::vector<TypeConstraint> constraints;
  /// Whether the operator was removed in this version.
  bool is_deprecated = false;
  /// For an operator that is registered. Without one, its outputs are as the model declares them.
  ShapeRule shape_rule;

  /// The parameter that the value at this position stands for; null if there is none.
  const Parameter* input_at(size_t index) const noexcept;
  const Parameter* output_at(size_t index) const noexcept;
  /// Null if there is none of that name.
  const AttrSpec* find_attr(std::string_view name) const noexcept;
  const TypeConstraint* find_constraint(std::string_view name) const noexcept;
};

// These are thread-safe, and a schema that they return lives as long as the process.

/// The schema that holds in that version of the operator's domain, even if it is deprecated. Null
/// if there is none, and for a version past newest_opset().
const Schema* find_schema(OpId op, int64_t opset);

/// Every version of every operator, those that were registered included.
std::vector<const Schema*> all_schemas();

/// The newest version of one of ONNX's own domains that has schemas here; nothing for any other.
std::optional<int64_t> newest_opset(std::string_view domain = {});

/// Makes an operator known to shape inference and to the checker. It replaces a registered schema
/// of the same operator and version. Throws ArgumentError for an operator that ONNX defines, and
/// for a schema that contradicts itself.
void register_operator(Schema schema);

/// Forgets every registered version of an operator. False if there was none.
bool unregister_operator(OpId op);

}  // namespace onnxkit
