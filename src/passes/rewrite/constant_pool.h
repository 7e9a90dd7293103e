#pragma once

#include <cstdint>
#include <string_view>

#include "analysis/inference/engine.h"
#include "passes/names.h"
#include "passes/rewrite/growth.h"

namespace onnxkit::detail {

/// ONNX Runtime rewrites the weights and the scales of a DequantizeLinear in place, so they are
/// never shared.
bool feeds_dequantization(const Value& value);

/// Makes and erases the constants of a rewrite. All are initializers of the main graph.
class ConstantPool {
 public:
  ConstantPool(Model& model, const GraphTree& tree, InferenceEngine& engine, FreshNames& names,
               Growth& growth)
      : model_(model), tree_(tree), engine_(engine), names_(names), growth_(growth) {}

  /// An initializer that holds the same, if there is one that is cheap to compare; else a new one.
  Value& share(Ref<Tensor> tensor, std::string_view name_hint);
  /// The same for the readers of `value`, but a new one if they must not share it.
  Value& stand_in_for(const Value& value, Ref<Tensor> tensor);
  /// Always a new one, for an output of `graph`, which it is an initializer of.
  Value& add_as_output(Ref<Tensor> tensor, Graph& graph);

  /// Whether it is an initializer that goes once nothing reads it.
  bool can_erase(const Value& value) const;
  /// One that is listed as an input may linger until flush(), since the list has to be rewritten.
  void erase(Value& value);
  void flush();

 private:
  void index_initializers();
  Value& add(Ref<Tensor> tensor, std::string_view name_hint);
  Value& add_to(Graph& graph, Ref<Tensor> tensor, std::string_view name_hint);

  Model& model_;
  const GraphTree& tree_;
  InferenceEngine& engine_;
  FreshNames& names_;
  Growth& growth_;

  bool is_indexed_ = false;
  HashMap<uint64_t, Value*> by_hash_;
  HashMap<const Value*, uint64_t> hashes_;
  HashSet<Value*> lingering_;
  uint64_t lingering_bytes_ = 0;
};

}  // namespace onnxkit::detail
