// What a handler sees of its node.

#include <algorithm>

#include "fixed/lowering/node_lowering.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

void require_power(int power) {
  if (power == 1 || power == 2) return;
  throw ArgumentError(strformat("the power of the scale is 1 or 2, and not {}", power));
}

}  // namespace

const OpCall& Layer::call() const noexcept { return context_.call; }

const Fact& Layer::output_fact(size_t index) const {
  if (index < context_.output_facts.size()) return *context_.output_facts[index];
  throw ArgumentError(strformat("it has no output {}", index));
}

const Dims& Layer::input_shape(size_t index) const {
  if (const Dims* shape = call().shape(index)) return *shape;
  throw Unsupported(strformat("the rank of its input {} is not known", index));
}

const Dims& Layer::output_shape(size_t index) const {
  if (const std::optional<Dims>& shape = output_fact(index).shape) return *shape;
  throw Unsupported(strformat("the rank of its output {} is not known", index));
}

int Layer::power() const noexcept { return context_.power; }

bool Layer::is_real(size_t index) const noexcept { return is_floating_point(call().dtype(index)); }

bool Layer::is_masked(size_t index) const noexcept {
  const Value* source = call().node().input(index);
  const Slot* slot = source ? context_.translation.find(*source) : nullptr;
  return slot && slot->mask == Mask::kInfinite;
}

int64_t Layer::mask_limit() const noexcept { return context_.translation.mask_limit; }

Term Layer::input(size_t index) { return input_at(index, power()); }

Term Layer::input_at(size_t index, int power) {
  require_power(power);
  if (!call().has_input(index)) return omitted();
  const Slot slot =
      context_.translation.at_power(*call().node().input(index), power, context_.takes_infinity);
  Draft& draft = context_.draft;
  Argument& argument = draft.info.arguments[index];
  Term term = draft.read(slot, argument.role);
  const auto taken = std::ranges::find(draft.inputs, slot.value, &Slot::value);
  argument.input = static_cast<size_t>(taken - draft.inputs.begin());
  argument.constant = nullptr;
  return term;
}

std::vector<Term> Layer::inputs() {
  std::vector<Term> terms;
  terms.reserve(call().input_count());
  for (size_t i = 0; i < call().input_count(); ++i) terms.push_back(input(i));
  return terms;
}

Term Layer::parameter(std::string_view role, const Ref<Tensor>& tensor, int power) {
  require_power(power);
  if (!is_floating_point(tensor->dtype()) && tensor->dtype() != DataType::kInt64) {
    throw ArgumentError(strformat("a parameter holds floats or int64, not {}", describe(*tensor)));
  }
  Translation& translation = context_.translation;
  const std::string name =
      translation.assembly.new_value_name(strformat("{}_{}", call().node().name(), role));
  return context_.draft.read(
      translation.add_constant(name, *tensor, power, context_.takes_infinity), role);
}

void Layer::set_output(const Term& term, size_t index) {
  const DataType declared = output_fact(index).dtype;
  // Nothing may be known of the outputs of a user's operator. They are then real numbers.
  const bool is_real = is_floating_point(declared) || declared == DataType::kUndefined;
  const DataType wanted = is_real ? DataType::kInt64 : declared;
  if (term.dtype() != wanted) {
    throw ArgumentError(strformat("its handler gives {} for output {}, which must be {}",
                                  onnxkit::to_string(term.dtype()), index,
                                  onnxkit::to_string(wanted)));
  }
  context_.results[index] = {term, is_real ? power() : 0};
  if (index == 0) context_.has_product = false;
}

void Layer::set_product(const Term& term) {
  set_output(term);
  if (context_.results[0]->power == 0) throw ArgumentError("its first output is no real number");
  context_.results[0]->power = 2;
  context_.has_product = true;
}

void Layer::warn(std::string_view message) {
  context_.translation.result.warnings.push_back(
      strformat("{} {}", describe(call().node()), message));
}

}  // namespace onnxkit::fixed
