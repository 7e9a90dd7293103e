#include <algorithm>
#include <array>

#include "fixed/lowering/lowering.h"
#include "fixed/registry.h"
#include "onnxkit/ir/clone.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/ir/unique_names.h"
#include "onnxkit/ops/schema.h"
#include "onnxkit/passes/common.h"
#include "onnxkit/passes/optimize.h"
#include "onnxkit/support/limits.h"
#include "ops/newer_opset.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

constexpr int64_t kOldestOpset = 7;

// Those that only remove what is known before the model runs. The others would fuse layers.
constexpr auto kPreparingRules = std::to_array<std::string_view>(
    {"eliminate-identities", "fold-constants", "fold-sizes", "inline-if", "resolve-cast-like",
     "remove-dropout", "merge-sequence-edits", "read-sequence-item", "concat-sequence-items",
     "split-to-tensors", "unwrap-optional"});

bool is_quantizing_operator(OpId op) {
  const std::string_view type = op.type();
  return type.ends_with("uantizeLinear") || type.starts_with("QLinear") ||
         type.starts_with("DynamicQuantize") || type.ends_with("Integer") || type == "QGemm" ||
         type == "QAttention" || type == "MatMulNBits" || type == "MatMulIntegerToFloat";
}

void require_float_model(const Model& model) {
  if (read_description(model)) {
    throw QuantizeError(
        "the model is quantized to fixed point already; start from the float model");
  }
  for_each_node(model, [](const Node& node) {
    if (!is_quantizing_operator(node.op()) && node.op().domain() != kDomain) return;
    throw QuantizeError(
        strformat("the model is quantized already, since it has {}; start from the float model",
                  describe(node)));
  });
  if (!model.training_info.empty()) throw QuantizeError("the model has training graphs");
  if (const std::string cause = describe_newer_opset(model.graph()); !cause.empty()) {
    throw QuantizeError(cause);
  }
  if (const auto opset = model.graph().opset_version(); opset && *opset < kOldestOpset) {
    throw QuantizeError(
        strformat("the model has opset {}, and the oldest that can be quantized is "
                  "{}; onnx.version_converter upgrades it",
                  *opset, kOldestOpset));
  }
}

// The quantized model holds every element of a sparse tensor.
void require_affordable_weights(const Graph& graph) {
  uint64_t left = limits::kMaxSpareDenseElements;
  for (const Value* value : graph.initializers()) {
    const Tensor* tensor = value->const_value();
    if (!tensor || !tensor->sparse()) continue;
    const uint64_t stored = tensor->sparse()->values->element_count();
    left += stored * limits::kMaxDensePerElement;
    if (tensor->element_count() > left) {
      throw QuantizeError(
          strformat("the sparse tensor {} stores {} of {} elements, and is too large to make dense",
                    quote(value->name()), stored, tensor->element_count()));
    }
    left -= tensor->element_count();
  }
}

// The passes would inline a function that a user has a handler for.
void inline_unhandled_functions(Model& model, const HandlerTable& handlers) {
  InlineFunctionsOptions options;
  options.criteria = [&](const Function& function) { return !handlers.contains(function.id()); };
  InlineFunctionsPass(options).run(model);
}

// Where nothing says what a user's operator gives, it is taken to be the model's kind of float.
void declare_unknown_outputs(const Model& model, const HandlerTable& handlers) {
  const Graph& graph = model.graph();
  DataType dtype = DataType::kFloat;
  for (const Value* input : graph.inputs()) {
    if (is_floating_point(input->dtype())) dtype = input->dtype();
  }
  for (const Node& node : graph) {
    const int64_t opset = graph.opset_version(node.op().domain()).value_or(0);
    if (node.op().in_standard_domain() || !handlers.contains(node.op()) ||
        model.find_function(node.op()) || find_schema(node.op(), opset)) {
      continue;
    }
    for (Value* output : node.outputs()) {
      if (!output->type()) output->set_type(Type::tensor(dtype));
    }
  }
}

OptimizeOptions preparing_passes() {
  OptimizeOptions options;
  options.skip = {"inline-functions", "eliminate-common-subexpressions", "deduplicate-initializers",
                  "deduplicate-hashed-initializers"};
  for (const Rule& rule : builtin_rules()) {
    if (std::ranges::count(kPreparingRules, rule.name) == 0) {
      options.rewrite.skip.emplace_back(rule.name);
    }
  }
  return options;
}

// A node without a name is called what its first output is.
void name_every_node(Graph& graph) {
  UniqueNames names;
  names.reserve_node_names(graph);
  for (Node& node : graph) {
    if (!node.name().empty()) continue;
    const bool has_output = node.output() && !node.output()->name().empty();
    node.set_name(names.generate(has_output ? node.output()->name() : node.op().type()));
  }
}

}  // namespace

Ref<Model> prepare(const Model& model, const QuantizeOptions& options) {
  require_float_model(model);
  Ref<Model> copy = clone(model);
  if (copy->ir_version < 4) {  // Its initializers are constants, though they are inputs too.
    std::vector<Value*> inputs(copy->graph().inputs().begin(), copy->graph().inputs().end());
    std::erase_if(inputs, [](const Value* input) { return input->is_initializer(); });
    copy->graph().set_inputs(inputs);
    copy->ir_version = 4;
  }
  try {
    name_every_node(copy->graph());
    const HandlerTable handlers = handler_table(options.handlers);
    inline_unhandled_functions(*copy, handlers);
    declare_unknown_outputs(*copy, handlers);
    optimize(*copy, preparing_passes());
  } catch (const PassError& error) {
    throw QuantizeError(error.what());
  }
  require_affordable_weights(copy->graph());
  name_every_node(copy->graph());
  return copy;
}

}  // namespace onnxkit::fixed
