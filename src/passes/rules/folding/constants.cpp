// Nodes whose results are known before the model runs.

#include <algorithm>

#include "ops/evaluate.h"
#include "passes/rewrite/state.h"
#include "passes/rules/folding/rules.h"

namespace onnxkit {
namespace {

// Fewer elements than this are no weights, whatever their type.
constexpr uint64_t kFewestWeights = 1024;
// A constant with more readers than this is taken to stay.
constexpr size_t kMostCountedReaders = 64;

bool has_only_constant_inputs(const Node& node, const Rewriter& rewriter) {
  bool has_any = false;
  for (const Value* input : node.inputs()) {
    if (input && !rewriter.constant(input)) return false;
    has_any |= input != nullptr;
  }
  return has_any;
}

// What folding frees of its inputs. Where all the readers of a constant will be folded, as when
// packed weights are sliced, each is credited with an equal part.
uint64_t freed_bytes(const Node& node, Rewriter& rewriter) {
  uint64_t freed = 0;
  for (const Value* input : node.inputs()) {
    if (!input || input->is_graph_output() || !rewriter.state().goes_when_unread(*input)) continue;
    size_t readers = 0;
    for (const Use use : input->uses()) {
      const Node& reader = *use.node;
      if (++readers <= kMostCountedReaders &&
          (&reader == &node ||
           (has_kernel(reader.op()) && has_only_constant_inputs(reader, rewriter)))) {
        continue;
      }
      rewriter.state().watch(*input);
      readers = 0;
      break;
    }
    if (readers > 0) freed += detail::stored_bytes(*rewriter.constant(input)) / readers + readers;
  }
  return freed;
}

// Why a node has to stay, whatever it would add; empty if it need not.
std::string_view reason_to_keep(const Node& node, Rewriter& rewriter) {
  const std::string_view type = node.op().type();
  if (type == "DequantizeLinear") return "quantized weights stay quantized";
  if (node.op().in_standard_domain() && !rewriter.state().is_deterministic(node)) {
    return "it is random";
  }
  if (!has_kernel(node.op())) return "onnxkit has no kernel for its operator";
  const Tensor& first = *rewriter.constant(node.input(0));
  if ((type != "Cast" && type != "CastLike") || first.element_count() <= kFewestWeights ||
      first.dtype() == DataType::kBool || !is_floating_point(rewriter.dtype(node.output())) ||
      bit_width(rewriter.dtype(node.output())) <= bit_width(first.dtype())) {
    return {};
  }
  if (bit_width(first.dtype()) <= 8) return "quantized weights stay quantized";
  const bool is_half = bit_width(first.dtype()) == 16 && is_floating_point(first.dtype());
  return is_half && rewriter.state().growth().has_default_limit()
             ? "weights stay in 16 bits unless a limit is given"
             : "";
}

Value* constant_for(const Value& output, Ref<Tensor> tensor, Rewriter& rewriter) {
  detail::RewriteState& state = rewriter.state();
  return state.track(state.constants().stand_in_for(output, std::move(tensor)));
}

bool leave(const Node& node, Rewriter& rewriter, std::string reason) {
  rewriter.state().leave_unfolded(node, std::move(reason));
  return false;
}

// Only what every runtime holds as it is written here.
Ref<Tensor> tensor_of_fact(const Fact& fact) {
  const auto sizes = fact.container ? std::nullopt : fact.static_shape();
  if (!sizes || bit_width(fact.dtype) < 8) return nullptr;
  if (std::ranges::count(*sizes, 0) > 0) return Tensor::from_buffer(fact.dtype, *sizes, {});
  if (!fact.values || (!is_integer(fact.dtype) && fact.dtype != DataType::kBool)) return nullptr;
  std::string bytes;
  for (const Expr& value : *fact.values) {
    if (!value.is_number()) return nullptr;
    const auto bits = static_cast<uint64_t>(*value.number());
    for (int shift = 0; shift < bit_width(fact.dtype); shift += 8) {
      bytes.push_back(static_cast<char>(bits >> shift));
    }
  }
  return Tensor::from_buffer(fact.dtype, *sizes, Buffer::own(std::move(bytes)));
}

}  // namespace

// f(c, d) -> the constant that f gives
bool fold_constants(const Node& node, Rewriter& rewriter) {
  if (!has_only_constant_inputs(node, rewriter) || node.has_subgraphs() ||
      node.op().is("Identity") || !node.input(0) || rewriter.fact(node.output()).container) {
    return false;
  }
  if (const std::string_view reason = reason_to_keep(node, rewriter); !reason.empty()) {
    return leave(node, rewriter, std::string(reason));
  }
  const uint64_t freed = freed_bytes(node, rewriter);
  const detail::Growth& growth = rewriter.state().growth();
  std::string refusal = growth.refusal(rewriter.state().bytes_of_outputs(node).value_or(0), freed);
  if (!refusal.empty()) return leave(node, rewriter, std::move(refusal));

  std::vector<Ref<Tensor>> results;
  try {
    results = rewriter.state().evaluate(node);
  } catch (const CannotEvaluate& error) {
    return leave(node, rewriter, error.what());
  }
  uint64_t added = 0;
  for (const Ref<Tensor>& result : results) added += result ? detail::stored_bytes(*result) : 0;
  refusal = growth.refusal(added, freed);
  if (!refusal.empty()) return leave(node, rewriter, std::move(refusal));

  std::vector<Value*> values(results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    const Value& output = *node.output(i);
    if (results[i] && is_read(output)) values[i] = constant_for(output, results[i], rewriter);
  }
  return rewriter.replace(node, values);
}

// Gather(Shape(x[batch,768]), 1) -> 768
//
// Inference follows small integers exactly. A tensor without elements is known too.
bool fold_known_values(const Node& node, Rewriter& rewriter) {
  std::vector<Value*> values;
  for (const Value* output : node.outputs()) {
    const Fact& fact = rewriter.fact(output);
    const bool may_be_known = fact.values || (fact.shape && std::ranges::count(*fact.shape, 0) > 0);
    if (!may_be_known || !is_read(*output) || node.op().is("Constant") ||
        (node.op().is("Identity") && fact.constant)) {
      continue;
    }
    Ref<Tensor> tensor = tensor_of_fact(fact);
    if (!tensor || !rewriter.state().is_deterministic(node) ||
        !rewriter.state().growth().allows(tensor->byte_size(), 0)) {
      continue;
    }
    values.resize(output->index() + 1);
    values.back() = constant_for(*output, std::move(tensor), rewriter);
  }
  return !values.empty() && rewriter.replace(node, values);
}

}  // namespace onnxkit
