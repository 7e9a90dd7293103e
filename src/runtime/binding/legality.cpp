#include "runtime/binding/legality.h"

#include <algorithm>
#include <initializer_list>

#include "ir/op_queries.h"
#include "onnxkit/ir/traversal.h"
#include "runtime/binding/input_sizes.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

bool is_grouped_attention(const Node& node) {
  return node.op() == OpId("com.microsoft", "GroupQueryAttention");
}

bool reads_only_shape(const Node& node) { return is_one_of(node, {"Shape", "Size"}); }

// tests/runtime/binding_state_test.cpp runs each of these in place.
bool works_element_by_element(const Node& node) {
  return is_one_of(node, {"Add", "Sub", "Mul", "Div", "And", "Or", "Xor", "Not", "Neg", "Abs",
                          "Relu", "Sqrt", "Exp", "Tanh", "Sigmoid"});
}

// The output that may take the memory of that input.
std::optional<size_t> in_place_output(const Node& node, size_t input) {
  if (works_element_by_element(node)) return 0;
  if (is_one_of(node, {"ScatterND", "TensorScatter"}) && input == 0) return 0;
  if (is_grouped_attention(node) && (input == 3 || input == 4)) return input - 2;
  return std::nullopt;
}

// ONNX Runtime merges an Add into a product before it, whose kernel may write before it reads.
const Node* product_before(const Value& operand) {
  const Node* node = operand.producer();
  while (node && is_one_of(*node, {"Identity", "Dropout", "Cast", "Reshape"}) && node->input(0)) {
    node = node->input(0)->producer();
  }
  const std::string_view type = node ? node->op().type() : "";
  const auto has = [&](std::string_view part) { return type.find(part) != std::string_view::npos; };
  return has("MatMul") || has("Gemm") || has("Conv") ? node : nullptr;
}

// The kernel takes both caches as shared or neither, and clears those that it takes as new.
bool shares_both_caches(const Node& node, std::span<const StateLink> links) {
  return std::ranges::all_of(std::initializer_list<size_t>{3, 4}, [&](size_t past) {
    return std::ranges::any_of(links, [&](const StateLink& link) {
      return link.mode == StateLink::Mode::kShare && node.input(past) && node.output(past - 2) &&
             link.input == node.input(past)->name() && link.output == node.output(past - 2)->name();
    });
  });
}

// The operands that kernels read on the host and that set no size, so that inference cannot tell.
std::vector<const Value*> host_operands(const Node& node) {
  if (is_grouped_attention(node)) return {node.input(6)};
  if (is_one_of(node, {"CumSum", "Trilu", "Dropout", "Pad", "Resize"})) {
    return {node.input(1), node.input(2)};
  }
  return {};
}

bool depends_on_input_values(std::vector<const Value*> pending, HashSet<const Value*>& seen) {
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    if (!value || !seen.insert(value).second) continue;
    if (value->is_graph_input()) return true;
    const Node* producer = value->producer();
    if (!producer || reads_only_shape(*producer)) continue;
    for (const Value* input : producer->inputs()) pending.push_back(input);
  }
  return false;
}

// Whether the size of every value is known to follow from those of the inputs.
bool has_fixed_sizes(const Model& model) {
  InferenceEngine engine(model, true);
  HashSet<std::string> given;
  bool is_fixed = true;
  engine.set_observer([&](const InferredNode& node) {
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const std::optional<Dims>& shape = node.outputs[i]->shape;
      const auto is_given = [&](const Expr& size) { return follows_from(size, given); };
      if (node.call.has_output(i) && !(shape && std::ranges::all_of(*shape, is_given))) {
        is_fixed = false;
      }
    }
  });
  engine.start();
  for (const Value* input : model.graph().inputs()) {
    for (const Expr& size : engine.fact(*input).shape.value_or(Dims())) given.emplace(size.name());
  }
  return infer_main_graph(engine, model.graph()) && is_fixed;
}

}  // namespace

std::string why_not_shared(const Value& input, const Value& output,
                           std::span<const StateLink> links) {
  const Node* node = output.producer();
  if (!node) return "no node computes the output";
  if (input.is_graph_output()) return "the old value is an output too";
  bool is_read = false;
  for (const Use use : input.uses()) {
    if (use.node != node) continue;
    is_read = true;
    if (in_place_output(*node, use.index) != output.index()) {
      return strformat("{} cannot update its input {} in place", describe(*node), use.index);
    }
  }
  if (!is_read) return describe(*node) + " computes the output, and does not read the input";
  for (const Use use : input.uses()) {
    if (use.node == node || reads_only_shape(*use.node)) continue;
    return describe(*use.node) + " needs the old value";
  }
  if (is_grouped_attention(*node) && !shares_both_caches(*node, links)) {
    return describe(*node) + " shares its keys and its values only together";
  }
  for (const Value* operand : node->inputs()) {
    if (const Node* product =
            operand && node->op().is("Add") ? product_before(*operand) : nullptr) {
      return strformat("ONNX Runtime may merge {} into {}, which does not work in place",
                       describe(*node), describe(*product));
    }
  }
  return {};
}

bool is_replayable(const Model& model) {
  bool is_fixed = true;
  HashSet<const Value*> seen;
  for_each_node(model, [&](const Node& node) {
    // A replay would draw the same random numbers again.
    is_fixed = is_fixed && !node.has_subgraphs() && !node.op().type().starts_with("Random") &&
               !is_one_of(node, {"Bernoulli", "Multinomial"}) &&
               !depends_on_input_values(host_operands(node), seen);
  });
  return is_fixed && has_fixed_sizes(model);
}

}  // namespace onnxkit::runtime
