// The Gather and Scatter families.

#include <algorithm>

#include "ops/shape_rules.h"
#include "ops/shapes/tracked_values.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

// An index that is out of range is a fault of the data, so it only leaves an element unknown.
std::optional<int64_t> index_within(const Expr& index, int64_t size) {
  const auto number = index.number();
  if (!number || *number < -size || *number >= size) return std::nullopt;
  return *number < 0 ? *number + size : *number;
}

void gather_elements_of(ShapeContext& context, size_t axis) {
  const Fact& data = context.input(0);
  const Fact& indices = context.input(1);
  if (!data.values || !indices.values) return;
  const auto sizes = trackable_sizes(data.shape);
  if (!sizes || !trackable_sizes(context.output().shape)) return;
  const size_t outer = element_count(std::span(*sizes).first(axis));
  const size_t inner = element_count(std::span(*sizes).subspan(axis + 1));
  std::vector<Expr>& values = context.output().values.emplace();
  for (size_t row = 0; row < outer; ++row) {
    for (const Expr& index : *indices.values) {
      const auto at = index_within(index, (*sizes)[axis]);
      for (size_t i = 0; i < inner; ++i) {
        values.push_back(at ? (*data.values)[(row * (*sizes)[axis] + *at) * inner + i] : Expr());
      }
    }
  }
  context.output().denominator = data.denominator;
}

void gather_rule(ShapeContext& context) {
  const Dims* data = context.shape(0);
  const Dims* indices = context.shape(1);
  if (!data) return;
  const size_t axis = normalize_axis(context.int_attr("axis"), data->size());
  if (!indices) return;
  const auto at = data->begin() + static_cast<std::ptrdiff_t>(axis);
  Dims& result = context.output().shape.emplace();
  result.reserve(data->size() + indices->size());
  result.insert(result.end(), data->begin(), at);
  result.insert(result.end(), indices->begin(), indices->end());
  result.insert(result.end(), at + 1, data->end());
  gather_elements_of(context, axis);
}

void gather_elements_rule(ShapeContext& context) {
  if (const Dims* data = context.shape(0)) {
    normalize_axis(context.int_attr("axis"), data->size());
    context.output().shape = context.shape_of_rank(1, data->size());
  } else {
    context.copy_shape(1);
  }
}

void gather_nd_rule(ShapeContext& context) {
  const Dims* data = context.shape(0);
  const Dims* indices = context.shape(1);
  if (!data || !indices) return;
  const int64_t batch = context.int_attr("batch_dims", 0);
  if (batch < 0 || static_cast<size_t>(batch) >= std::min(data->size(), indices->size())) {
    throw ShapeError(strformat("both inputs need more axes than its batch_dims of {}", batch));
  }
  const auto depth = context.simplify(indices->back()).number();
  if (!depth) {
    context.explain("the last size of its indices is not a number");
    return;
  }
  // What is learned of the sizes after the indices were made can leave this one negative.
  if (*depth < 0 || *depth > static_cast<int64_t>(data->size()) - batch) {
    throw ShapeError(strformat("its indices have {} parts, which does not fit the shape {}", *depth,
                               escape(to_string(*data))));
  }
  Dims& result = context.output().shape.emplace(indices->begin(), indices->end() - 1);
  result.insert(result.end(), data->begin() + batch + *depth, data->end());
}

// Exporters set one entry of a shape in this way.
void scatter_into_list(ShapeContext& context) {
  const Fact& data = context.input(0);
  const auto indices = context.elements(1);
  const auto updates = context.elements(2);
  if (!data.values || data.denominator != 1 || !data.shape || data.shape->size() != 1 || !indices ||
      !updates || indices->size() != updates->size() ||
      context.string_attr("reduction", "none") != "none") {
    return;
  }
  std::vector<Expr> values = *data.values;
  std::vector<bool> is_written(values.size());
  for (size_t i = 0; i < indices->size(); ++i) {
    const auto at = index_within((*indices)[i], static_cast<int64_t>(values.size()));
    if (!at || is_written[*at]) return;
    is_written[*at] = true;
    values[*at] = (*updates)[i];
  }
  context.output().values = std::move(values);
}

void scatter_rule(ShapeContext& context) {
  context.copy_shape();
  if (context.input(0).values) scatter_into_list(context);
}

}  // namespace

void add_indexing_rules(ShapeRuleTable& table) {
  table.add({"Gather"}, gather_rule);
  table.add({"GatherElements"}, gather_elements_rule);
  table.add({"GatherND"}, gather_nd_rule);
  table.add({"Scatter", "ScatterElements", "ScatterND"}, scatter_rule);
}

}  // namespace onnxkit
