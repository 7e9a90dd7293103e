#pragma once

#include <string>
#include <vector>

#include "onnxkit/fixed/quantize.h"
#include "onnxkit/ir/unique_names.h"
#include "support/hash_map.h"

namespace onnxkit::fixed {

/// The quantized model, while layers are added to its end.
class Assembly {
 public:
  /// Takes over the description of the float model, and keeps clear of its names.
  Assembly(const Model& source, bool inline_layers);

  const Ref<Model>& model() const noexcept { return model_; }
  Graph& graph() const noexcept { return model_->graph(); }
  int64_t opset() const noexcept { return opset_; }
  std::string new_value_name(std::string_view base) { return value_names_.generate(base); }
  std::string new_layer_name(std::string_view base) { return node_names_.generate(base); }

  /// Adds a node that calls `body`, or the nodes of `body`, whose inputs and outputs are those of
  /// the layer. Returns the outputs, with their names.
  std::vector<Value*> add_layer(const LayerInfo& layer, const Ref<Graph>& body,
                                Span<Value*> inputs);

 private:
  std::vector<Value*> add_call(const LayerInfo& layer, const Ref<Graph>& body, Span<Value*> inputs);
  std::vector<Value*> add_inlined(const LayerInfo& layer, const Graph& body, Span<Value*> inputs);
  OpId share_function(const Ref<Function>& function);
  Value* share_constant(const Tensor& tensor);

  Ref<Model> model_;
  int64_t opset_;
  bool inline_layers_;
  UniqueNames value_names_;
  UniqueNames node_names_;
  // These two are by their encoding.
  HashMap<std::string, OpId> functions_;
  HashMap<std::string, Value*> constants_;
  HashMap<std::string, size_t> function_counts_;
};

}  // namespace onnxkit::fixed
