#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

namespace onnxkit::surgery {

/// The keys point into the values.
using ValuesByName = HashMap<std::string_view, Value*>;
using Renames = HashMap<std::string, std::string>;

/// Each input, initializer and node output that has a name, once. Subgraphs are not entered.
void for_each_definition(const Graph& graph, const std::function<void(Value&)>& visit);

ValuesByName by_name(std::span<Value* const> values);
/// Null if there is none.
Value* find_value(const ValuesByName& values, std::string_view name);
/// Throws ArgumentError with the nearest matches if there is none. `kind` is such as "value".
Value& require_value(const ValuesByName& values, std::string_view name, std::string_view kind);

/// Throws ArgumentError for a Gradient node, which depends on values that it has no edge to.
void refuse_gradient(const Node& node);

/// Takes the tensors off a copy's values for a while. Renaming a value renames its tensor, which
/// the copy shares with the original.
class WithoutTensors {
 public:
  explicit WithoutTensors(Graph& root);
  ~WithoutTensors();
  WithoutTensors(const WithoutTensors&) = delete;
  WithoutTensors& operator=(const WithoutTensors&) = delete;

 private:
  std::vector<std::pair<Ref<Value>, Ref<Tensor>>> taken_;
};

/// Renames the values of subgraphs that have the name of an outer value.
void unhide_names(Model& copy);

/// Renames values and what cites them, at any depth. No name in the graph may hide another, and no
/// initializer may get the name of another.
void rename_everywhere(Graph& root, const Renames& renames);

}  // namespace onnxkit::surgery
