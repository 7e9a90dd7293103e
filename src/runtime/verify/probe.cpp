#include "runtime/verify/probe.h"

#include <algorithm>

#include "onnxkit/analysis/shapes.h"
#include "onnxkit/ir/clone.h"
#include "onnxkit/passes/common.h"

namespace onnxkit::runtime::verifying {

Feeds feeds_for(const Model& model, const Feeds& feeds) {
  Feeds result;
  for (const Value* input : model.graph().inputs()) {
    const auto found = feeds.find(input->name());
    if (found != feeds.end()) result.insert(*found);
  }
  return result;
}

Probe::Probe(const Model& model, const Feeds& feeds, const SessionOptions& options)
    : model_(model), feeds_(feeds), options_(options), sized_(clone(model)) {
  for (Value* input : sized_->graph().inputs()) {
    const auto fed = feeds.find(input->name());
    if (fed == feeds.end() || fed->second.kind != Datum::Kind::kTensor) continue;
    input->set_shape(Shape::from_sizes(fed->second.array.dims()));
  }
  const ShapeAnalysis analysis(*sized_);
  for (const Node& node : sized_->graph()) {
    for (const Value* output : node.outputs()) {
      const Fact& fact = analysis[*output];
      if (output->name().empty() || !fact.has_type()) continue;
      Known known{fact.type(), std::nullopt};
      if (const auto dims = fact.static_shape(); dims && !fact.container) {
        known.bytes = byte_size(fact.dtype, element_count(*dims));
        largest_ = std::max(largest_, *known.bytes);
      }
      known_.emplace(output->name(), std::move(known));
    }
  }
}

uint64_t Probe::bytes_of(const Value& value) const {
  return known_.at(value.name()).bytes.value_or(largest_);
}

std::vector<Datum> Probe::fetch(const std::vector<std::string>& names) const {
  const Ref<Model> part = clone(model_);
  HashMap<std::string_view, Value*> by_name;
  for (const Node& node : part->graph()) {
    for (Value* output : node.outputs()) by_name.emplace(output->name(), output);
  }
  std::vector<Value*> outputs;
  for (const std::string& name : names) {
    Value* value = outputs.emplace_back(by_name.at(name));
    value->set_type(known_.at(name).type->clone());
    value->set_shape(nullptr);
  }
  part->graph().set_outputs(outputs);
  RemoveUnusedNodesPass().run(*part);
  RemoveUnusedInitializersPass().run(*part);
  return Session(*part, options_).run(feeds_for(*part, feeds_));
}

}  // namespace onnxkit::runtime::verifying
