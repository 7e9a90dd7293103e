#include "onnxkit/ops/schema.h"

#include <algorithm>

namespace onnxkit {
namespace {

const Parameter* parameter_at(const std::vector<Parameter>& parameters, size_t index) noexcept {
  if (index < parameters.size()) return &parameters[index];
  const bool repeats = !parameters.empty() && parameters.back().arity == Arity::kVariadic;
  return repeats ? &parameters.back() : nullptr;
}

template <typename T>
const T* find_in_schema(const std::vector<T>& items, std::string_view name) noexcept {
  const auto found = std::ranges::find(items, name, &T::name);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

const Parameter* Schema::input_at(size_t index) const noexcept {
  return parameter_at(inputs, index);
}

const Parameter* Schema::output_at(size_t index) const noexcept {
  return parameter_at(outputs, index);
}

const AttrSpec* Schema::find_attr(std::string_view name) const noexcept {
  return find_in_schema(attrs, name);
}

const TypeConstraint* Schema::find_constraint(std::string_view name) const noexcept {
  return find_in_schema(constraints, name);
}

}  // namespace onnxkit
