#include <algorithm>
#include <map>
#include <string>

#include "ops/einsum.h"
#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

/// The dimensions that each label stands for: one, except for the ellipsis.
using LabelSizes = std::map<char, Dims>;

LabelSizes einsum_operand(ShapeContext& context, size_t index, const std::string& term) {
  const bool has_ellipsis = term.find(kEllipsisLabel) != std::string::npos;
  const size_t letters = term.size() - has_ellipsis;
  const Dims* known = ranked_shape(context, index, letters, has_ellipsis ? SIZE_MAX : letters);
  const Dims shape = known ? *known : Dims(letters);
  LabelSizes sizes;
  auto next = shape.begin();
  for (const char label : term) {
    const size_t count = label == kEllipsisLabel ? shape.size() - letters : 1;
    const auto [entry, is_new] = sizes.try_emplace(label, next, next + count);
    if (!is_new) {
      entry->second[0] = context.require_equal(entry->second[0], *next, "the sides of a diagonal");
    }
    next += count;
  }
  return sizes;
}

void einsum_rule(ShapeContext& context) {
  const EinsumEquation equation = parse_einsum(std::string(context.string_attr("equation")));
  if (equation.inputs.size() != context.input_count()) {
    throw ShapeError(strformat("the equation has {} operands, but the node has {}",
                               equation.inputs.size(), context.input_count()));
  }
  LabelSizes sizes;
  bool knows_ellipsis = true;
  for (size_t i = 0; i < equation.inputs.size(); ++i) {
    for (const auto& [label, dims] : einsum_operand(context, i, equation.inputs[i])) {
      if (label == kEllipsisLabel && !context.shape(i)) knows_ellipsis = false;
      // Between operands even a letter is broadcast, in numpy and in ONNX Runtime.
      sizes[label] = context.broadcast(sizes[label], dims);
    }
  }
  Dims shape;
  for (const char label : equation.output) {
    if (label == kEllipsisLabel && !knows_ellipsis) return;
    shape.insert(shape.end(), sizes[label].begin(), sizes[label].end());
  }
  context.output().shape = std::move(shape);
}

}  // namespace

void add_einsum_rules(ShapeRuleTable& table) { table.add({"Einsum"}, einsum_rule); }

}  // namespace onnxkit
