#include "fixed/lowering/node_lowering.h"

#include <algorithm>
#include <cmath>

#include "fixed/handlers/elementwise/size_origin.h"
#include "fixed/scaling.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

constexpr uint64_t kLargestStatedConstant = 64;

// Layer::input_at() completes the arguments that the handler reads.
void record_call(const OpCall& call, LayerInfo& info) {
  info.opset = call.opset();
  for (Attr* attr : call.attrs()) info.attrs.emplace_back(attr);
  for (size_t i = 0; i < call.input_count(); ++i) {
    const Parameter* parameter = call.schema() ? call.schema()->input_at(i) : nullptr;
    info.arguments.push_back({parameter ? std::string(parameter->name) : strformat("input_{}", i)});
    const Ref<Tensor>& constant = call.input(i).constant;
    if (constant && constant->element_count() <= kLargestStatedConstant) {
      info.arguments.back().constant = constant;
    }
  }
}

}  // namespace

// It has the access that making a Layer takes.
class NodeLowering {
 public:
  NodeLowering(const OpCall& call, std::span<const Fact* const> outputs, Translation& translation,
               Draft& draft)
      : node_(call.node()), context_{translation, draft, call, outputs} {
    context_.results.resize(outputs.size());
  }

  // Returns whether the node has a product.
  bool write(const Handler& handler) {
    read_plan(handler.plan);
    record_call(context_.call, context_.draft.info);
    Layer layer(context_.draft.state(), context_);
    handler.lower(layer);
    if (context_.has_product) rescale(*context_.results[0]);
    for (size_t i = 0; i < context_.results.size(); ++i) {
      if (is_wanted(i)) add_output(i);
    }
    return context_.has_product;
  }

  // Of the layer's outputs.
  const std::vector<const Value*>& sources() const noexcept { return sources_; }

 private:
  bool is_wanted(size_t index) const {
    const Value& output = *node_.output(index);
    return context_.call.has_output(index) &&
           (context_.results[index] || output.has_uses() || output.is_graph_output());
  }

  const LoweringOptions& options() const noexcept { return context_.translation.options; }

  void read_plan(ScalePlan plan) {
    const MaskPaths& masks = context_.translation.masks;
    bool has_masked_input = false;
    for (const Value* input : node_.inputs()) {
      const Slot* slot = input ? context_.translation.find(*input) : nullptr;
      if (!slot) continue;
      has_masked_input |=
          slot->mask == Mask::kInfinite || (!input->producer() && masks.may_be_infinite(*input));
      if (plan == ScalePlan::kCommon)
        context_.power = std::max(context_.power, slot->operand.power);
    }
    const bool compares_mask = has_masked_input && is_comparison(node_);
    // A huge factor makes a mask only if the product is added to something. Otherwise it scales.
    const bool scales = node_.op().is("Mul") && !masks.is_added(*node_.output());
    context_.takes_infinity = (masks.takes_infinity(node_) && !scales) || compares_mask;
    if (compares_mask && !node_.op().is("Equal")) refuse_distant_thresholds();
  }

  // The limit stands for numbers on both sides of such a threshold.
  void refuse_distant_thresholds() const {
    const int64_t limit = context_.translation.mask_limit;
    for (const Value* input : node_.inputs()) {
      if (!input || !input->const_value()) continue;
      for (const double threshold : to_doubles(*input->const_value())) {
        if (!std::isfinite(threshold) || std::abs(threshold) < static_cast<double>(limit)) continue;
        throw Unsupported(
            strformat("it compares an attention mask with {:g}, and a mask's magnitude becomes {}",
                      threshold, limit));
      }
    }
  }

  Mask mask_of_output(int power) const {
    Mask strongest = Mask::kNone;
    for (const Slot& input : context_.draft.inputs) strongest = std::max(strongest, input.mask);
    if (strongest == Mask::kNone || is_softmax(node_)) return Mask::kNone;
    if (strongest == Mask::kInfinite && power > 0) return Mask::kInfinite;
    return context_.translation.masks.takes_infinity(node_) ? Mask::kFinite : Mask::kNone;
  }

  void rescale(Layer::Context::Result& product) {
    if (std::ranges::count(options().no_rescale, node_.name()) > 0) return;
    context_.draft.info.rescale = options().scheme.scale();
    product = {
        context_.draft.divide(context_.draft.as_data(product.term), options().scheme.scale()), 1};
  }

  void add_output(size_t index) {
    if (!context_.results[index]) {
      throw Unsupported(strformat("its output {} is read, and has no integer form", index));
    }
    const Value& source = *node_.output(index);
    auto [term, power] = *context_.results[index];
    const Mask mask = mask_of_output(power);
    // The calibration data need not have masked anything.
    if (power > 0 && mask == Mask::kNone) term = saturated(term, power, source);
    const bool is_converted_later =
        source.is_graph_output() && power > 0 && (power != 1 || options().float_io);
    const std::string name =
        is_converted_later
            ? context_.translation.assembly.new_value_name(strformat("{}_fixed", source.name()))
            : std::string(source.name());
    context_.draft.outputs.push_back(
        {term, {.name = name, .shape = context_.output_facts[index]->shape, .power = power}, mask});
    sources_.push_back(&source);
  }

  // Clamping a layer whose bound is no larger than its inputs' would gain nothing.
  bool grows(const Range& range, int power) const {
    const Scheme& scheme = options().scheme;
    return !range.is_bounded() || std::ranges::all_of(context_.draft.info.inputs, [&](auto& input) {
      return input.power == 0 || input.constant ||
             real_magnitude(input.range, scheme, input.power) <
                 real_magnitude(range, scheme, power);
    });
  }

  Term saturated(const Term& term, int power, const Value& source) {
    const auto cap = options().cap_of ? options().cap_of(source.name()) : std::nullopt;
    const auto limit =
        cap ? scale_number(*cap, options().scheme.scale(power), RoundingMode::kNearest)
            : std::nullopt;
    if (!limit || *limit > range_of_bits(options().scheme.max_bits).upper ||
        term.range().magnitude() <= *limit || !grows(term.range(), power) ||
        is_copy_of_constants()) {
      return term;
    }
    // A size that is cut off would change a shape.
    if (size_fidelity(source, options().scheme)) return term;
    const auto highest = static_cast<int64_t>(*limit);
    context_.draft.info.clamp = highest;
    return context_.draft.clamp(term, -highest, highest);
  }

  // As for a look-up in a table of embeddings, whose bound is the table's.
  bool is_copy_of_constants() const {
    bool has_table = false;
    for (const Operand& input : context_.draft.info.inputs) {
      if (input.power > 0 && !input.constant) return false;
      has_table |= input.power > 0;
    }
    return has_table;
  }

  const Node& node_;
  Layer::Context context_;
  std::vector<const Value*> sources_;
};

bool lower_node(const OpCall& call, std::span<const Fact* const> outputs, const Handler& handler,
                Translation& translation) {
  const Node& node = call.node();
  bool has_product = false;
  std::vector<const Value*> sources;
  const auto write = [&](Draft& draft) {
    NodeLowering lowering(call, outputs, translation, draft);
    has_product = lowering.write(handler);
    sources = lowering.sources();
  };
  std::vector<Slot> slots =
      translation.add_layer(std::string(node.name()), onnxkit::to_string(node.op()), write);
  for (size_t i = 0; i < slots.size(); ++i) translation.bind(*sources[i], std::move(slots[i]));
  return has_product;
}

}  // namespace onnxkit::fixed
