#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "onnxkit/ir/graph.h"
#include "onnxkit/ir/model.h"

// Copies have graphs, nodes, values, types and shapes of their own. They share tensors, and
// attributes other than graphs, with the original.

namespace onnxkit {

/// What a copy reads where the original reads a value from outside what is being copied.
enum class OuterValues : uint8_t {
  /// A copy of the value, which nothing defines.
  kCopy,
  /// The same value.
  kShare,
  /// Nothing: the call throws ArgumentError.
  kRefuse,
};

Ref<Graph> clone(const Graph& graph, OuterValues outer_values = OuterValues::kCopy);
Ref<Function> clone(const Function& function);
Ref<Model> clone(const Model& model);
/// Another model over the same graphs and functions.
Ref<Model> shallow_copy(const Model& model);

/// Copies parts of graphs, and remembers which copy stands for which value.
class Cloner {
 public:
  explicit Cloner(OuterValues outer_values);
  ~Cloner();
  Cloner(const Cloner&) = delete;
  Cloner& operator=(const Cloner&) = delete;

  /// Copies will read `to` where the originals read `from`. Null makes it an omitted input.
  void map(const Value& from, Value* to);
  /// What stands for `value`; null if nothing does. It lives at least as long as this object.
  Value* find(const Value& value) const noexcept;

  /// Sets what takes the place of each reference attribute, at any depth. Null drops it.
  void set_reference_resolver(std::function<Ref<Attr>(const Attr& reference)> resolver);

  Ref<Graph> clone(const Graph& graph);
  /// Copies of the nodes, in no graph. They may read each other in any order.
  std::vector<Ref<Node>> clone(Span<Node*> nodes);
  /// The attribute itself, unless it holds graphs or is a reference that gets resolved.
  Ref<Attr> clone(Attr& attr);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace onnxkit
