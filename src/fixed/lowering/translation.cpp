#include "fixed/lowering/translation.h"

#include <algorithm>

#include "fixed/scaling.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

// Models also mask with -100, -10000 and the lowest float16.
constexpr double kLeastFiniteMask = 100;

// The last node gives an output its name, so that node must be there for nothing else.
Value& value_for_output(Draft& draft, const Term& term) {
  Value* value = BuilderAccess::value_of(draft, term);
  if (value->has_name() || value->is_graph_output()) {
    value = draft.state().body->add_node("Identity", {value}).output();
  }
  return *value;
}

bool is_only_indices(const Draft& draft) {
  const auto is_real = [](const Operand& operand) { return operand.power > 0; };
  return std::ranges::none_of(draft.info.inputs, is_real) &&
         std::ranges::none_of(draft.info.outputs, is_real);
}

}  // namespace

double real_magnitude(const Range& range, const Scheme& scheme, int power) {
  return static_cast<double>(range.magnitude()) / static_cast<double>(scheme.scale(power));
}

Term Draft::read(const Slot& slot, std::string_view role) {
  const auto known = std::ranges::find(inputs, slot.value, &Slot::value);
  if (known != inputs.end()) return input_terms_[known - inputs.begin()];
  const Operand& operand = slot.operand;
  inputs.push_back(slot);
  info.inputs.push_back(operand);
  info.inputs.back().role = role;
  return input_terms_.emplace_back(BuilderAccess::add_input(state_, operand.dtype, operand.range,
                                                            operand.power > 0, operand.constant));
}

Translation::Translation(const Model& source, const LoweringOptions& lowering_options)
    : options(lowering_options),
      masks(source.graph()),
      mask_limit(mask_limit_of(options.scheme)),
      assembly(source, options.inline_layers),
      size_limits{options.max_sizes, {}},
      write_dim_(source.graph()) {}

std::vector<Slot> Translation::add_layer(std::string name, std::string op,
                                         const std::function<void(Draft&)>& write) {
  BuilderAccess::State state(options.scheme, assembly.opset(), size_limits);
  Draft draft(state);
  LayerInfo& info = draft.info;
  info.name = std::move(name);
  info.op = std::move(op);
  write(draft);

  for (Draft::Output& output : draft.outputs) {
    if (output.operand.power > 0) output.term = draft.as_data(output.term);
    state.body->append_output(value_for_output(draft, output.term));
    output.operand.dtype = output.term.dtype();
    output.operand.range = output.term.range();
    const Range whole_type = Range::of_type(output.term.dtype());
    if (output.operand.power == 0 && !whole_type.contains(output.operand.range)) {
      output.operand.range = whole_type;
    }
    info.outputs.push_back(output.operand);
  }
  info.is_index = is_only_indices(draft);
  info.peak = BuilderAccess::peak(state);
  const bool is_proven = range_of_bits(options.scheme.max_bits).contains(info.peak) &&
                         std::ranges::all_of(draft.inputs, &Slot::is_proven);
  info.verdict = is_proven ? Verdict::kProven : Verdict::kUnknown;

  std::vector<Value*> inputs;
  inputs.reserve(draft.inputs.size());
  for (const Slot& input : draft.inputs) inputs.push_back(input.value);
  std::vector<Slot> outputs;
  for (Value* value : assembly.add_layer(info, state.body, inputs)) {
    const Draft::Output& output = draft.outputs[outputs.size()];
    declare(*value, output.operand);
    outputs.push_back({value, output.operand, output.mask, is_proven});
  }
  result.layers.push_back(std::move(info));
  return outputs;
}

void Translation::declare(Value& value, const Operand& operand) {
  value.set_type(Type::tensor(operand.dtype));
  if (!operand.shape) return;
  std::vector<Dim> dims;
  for (const Expr& size : *operand.shape) dims.push_back(write_dim_(size));
  value.set_shape(Shape::create(std::move(dims)));
}

const Slot* Translation::find(const Value& source) const {
  const auto found = slots_.find(&source);
  return found == slots_.end() ? nullptr : &found->second;
}

Slot Translation::at_power(const Value& source, int power, bool takes_infinity) {
  const Slot* found = find(source);
  if (!found) return constant_at(source, power, takes_infinity);
  if (found->operand.power == 0 || found->operand.power == power) return *found;
  const std::tuple key(&source, power, false);
  if (!converted_.contains(key)) converted_.emplace(key, rescaled(source, *found, power));
  return converted_.at(key);
}

Slot Translation::rescaled(const Value& source, const Slot& slot, int power) {
  // An output that was left at S² has kept its name for this.
  const bool takes_name = power == 1 && source.is_graph_output() && !options.float_io;
  const std::string base = strformat("{}_at_s{}", source.name(), power);
  const Operand output{
      .name = takes_name ? std::string(source.name()) : assembly.new_value_name(base),
      .shape = slot.operand.shape,
      .power = power};
  const int64_t scale = options.scheme.scale();
  const auto write = [&](Draft& draft) {
    const Term x = draft.read(slot, "X");
    if (power == 1) draft.info.rescale = scale;
    draft.outputs.push_back(
        {power == 1 ? draft.divide(x, scale) : draft.mul(x, scale), output, slot.mask});
  };
  return add_layer(assembly.new_layer_name(base), "Rescale", write).front();
}

Slot Translation::constant_at(const Value& source, int power, bool takes_infinity) {
  const Tensor& tensor = *source.const_value();
  if (!is_floating_point(tensor.dtype())) power = 0;
  for (const bool is_masked : {false, takes_infinity}) {
    const auto found = converted_.find({&source, power, is_masked});
    if (found != converted_.end()) return found->second;
  }
  // The first form has the name, unless that belongs to an output.
  const bool takes_name = source.is_graph_output() ? power == 0 || (power == 1 && !options.float_io)
                                                   : !named_constants_.contains(&source);
  const bool is_name_free = takes_name && named_constants_.insert(&source).second;
  const std::string name =
      is_name_free ? std::string(source.name())
                   : assembly.new_value_name(strformat("{}_at_s{}", source.name(), power));
  const Slot slot = add_constant(name, tensor, power, takes_infinity);
  converted_.emplace(std::tuple(&source, power, slot.mask == Mask::kInfinite), slot);
  return slot;
}

Slot Translation::add_constant(const std::string& name, const Tensor& tensor, int power,
                               bool takes_infinity) {
  Slot slot{.operand = {.name = name,
                        .shape = Dims(tensor.dims().begin(), tensor.dims().end()),
                        .power = power}};
  Scaled scaled;
  try {
    if (is_floating_point(tensor.dtype())) {
      const auto limit = takes_infinity ? std::optional(mask_limit) : std::nullopt;
      scaled = scale_tensor(tensor, options.scheme, power, limit);
    } else {
      scaled.tensor = Tensor::create(tensor.dtype(), tensor.dims(), tensor.storage());
      scaled.range = range_of_integers(tensor);
    }
  } catch (const ArgumentError& error) {
    throw Unsupported(strformat("its constant {} {}", quote(name), error.what()));
  }
  if (power > 0 && !range_of_bits(options.scheme.max_bits).contains(scaled.range)) {
    throw Unsupported(
        strformat("its constant {} does not fit in {} bits", quote(name), options.scheme.max_bits));
  }
  if (scaled.has_mask) {
    slot.mask = Mask::kInfinite;
  } else if (power > 0 && real_magnitude(scaled.range, options.scheme, power) >= kLeastFiniteMask) {
    slot.mask = Mask::kFinite;
  }
  if (scaled.is_lost) lost_constants_[power].push_back(quote(name));
  slot.value = &assembly.graph().add_initializer(name, scaled.tensor);
  slot.operand.dtype = scaled.tensor->dtype();
  slot.operand.range = scaled.range;
  slot.operand.constant = scaled.tensor;
  return slot;
}

void Translation::warn_of_lost_constants() {
  for (const auto& [power, names] : lost_constants_) {
    const std::string subject =
        names.size() == 1 ? strformat("constant {} is so small that it becomes", names.front())
                          : strformat("constant {} and {} more are so small that they become",
                                      names.front(), names.size() - 1);
    result.warnings.push_back(strformat("{} 0 at scale {}", subject, options.scheme.scale(power)));
  }
}

}  // namespace onnxkit::fixed
