#include "onnxkit/ir/model.h"

#include "onnxkit/support/error.h"

namespace onnxkit {

Ref<Model> Model::create(Ref<Graph> graph, int64_t ir_version) {
  Ref<Model> model = new Model;
  model->set_graph(std::move(graph));
  model->ir_version = ir_version;
  return model;
}

void Model::set_graph(Ref<Graph> graph) {
  if (!graph) throw ArgumentError("a model needs a graph");
  graph_ = std::move(graph);
}

Function* Model::find_function(OpId id) const noexcept {
  for (const Ref<Function>& function : functions) {
    if (function->id() == id) return function.get();
  }
  return nullptr;
}

}  // namespace onnxkit
