#include "fixed/calibration/float_model.h"

#include <algorithm>

#include "onnxkit/analysis/shapes.h"
#include "onnxkit/ir/clone.h"

namespace onnxkit::fixed {
namespace {

Ref<Model> with_floats_as_outputs(const Model& prepared) {
  Ref<Model> model = clone(prepared);
  Graph& graph = model->graph();
  std::vector<Value*> outputs(graph.outputs().begin(), graph.outputs().end());
  const ShapeAnalysis analysis(*model);
  for (const Node& node : graph) {
    for (Value* value : node.outputs()) {
      const Fact& fact = analysis[*value];
      if (value->name().empty() || value->is_graph_output()) continue;
      if (fact.container || !is_floating_point(fact.dtype)) continue;
      value->set_type(fact.type());
      value->set_shape(nullptr);
      outputs.push_back(value);
    }
  }
  graph.set_outputs(outputs);
  return model;
}

runtime::Session open_float_session(const Model& prepared) {
  // Its threads must sleep between runs, while the exact engine has the processors.
  return runtime::Session(*with_floats_as_outputs(prepared),
                          {.optimization = runtime::GraphOptimization::kNone,
                           .config = {{"session.intra_op.allow_spinning", "0"}}});
}

std::vector<std::string> distinct_names(std::span<const runtime::Port> ports) {
  std::vector<std::string> names;
  for (const runtime::Port& port : ports) names.push_back(port.name);
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace

FloatModel::FloatModel(const Model& prepared)
    : session_(open_float_session(prepared)),
      all_names_(distinct_names(session_.outputs())),
      output_names_(distinct_names(session_.outputs().first(prepared.graph().outputs().size()))) {}

Feeds FloatModel::run(const Feeds& inputs, bool with_inner_values) const {
  const std::vector<std::string>& names = with_inner_values ? all_names_ : output_names_;
  std::vector<Datum> data = session_.run(inputs, names);
  Feeds values;
  for (size_t i = 0; i < names.size(); ++i) values.emplace(names[i], std::move(data[i]));
  return values;
}

}  // namespace onnxkit::fixed
