#include "ops/schema_fit.h"

#include <algorithm>
#include <cstdint>

namespace onnxkit {

CountRange count_range(const std::vector<Parameter>& parameters) noexcept {
  CountRange range;
  for (const Parameter& parameter : parameters) {
    if (parameter.arity == Arity::kVariadic) return {range.most + parameter.min_count, SIZE_MAX};
    ++range.most;
    if (parameter.arity == Arity::kSingle) range.least = range.most;
  }
  return range;
}

const Parameter* required_input(const Schema& schema, size_t index) noexcept {
  const Parameter* parameter = schema.input_at(index);
  if (!parameter || parameter->arity == Arity::kOptional) return nullptr;
  // A mixed list is passed on to a subgraph or the like, which may have no use for one of them.
  return parameter->arity == Arity::kSingle || parameter->is_homogeneous ? parameter : nullptr;
}

bool fits_arity(const Node& node, const Schema& schema) {
  if (!count_range(schema.inputs).contains(node.inputs().size()) || node.outputs().empty() ||
      !count_range(schema.outputs).contains(node.outputs().size())) {
    return false;
  }
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    if (!node.input(i) && schema.input_at(i)->arity != Arity::kOptional) return false;
  }
  return true;
}

bool fits_schema(const Node& node, const Schema& schema) {
  if (schema.is_deprecated || !fits_arity(node, schema)) return false;
  return std::ranges::all_of(node.attrs(), [&](const Attr* attr) {
    const AttrSpec* spec = schema.find_attr(attr->name());
    return spec && spec->type == attr->type() && attr->has_value();
  });
}

}  // namespace onnxkit
