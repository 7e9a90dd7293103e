// Sequences and optionals.

#include <algorithm>

#include "onnxkit/support/limits.h"
#include "ops/facts.h"
#include "ops/shape_rules.h"
#include "ops/shapes/concatenation.h"
#include "ops/shapes/tracked_values.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

void require_item_type(const Fact& item, DataType dtype) {
  if (!may_have_same_type(item, Fact::tensor(dtype))) {
    throw ShapeError(strformat("a sequence of {} cannot hold {}", to_string(dtype),
                               escape(to_string(type_only(item)))));
  }
}

// Where input `index` points in a sequence of known items, or `fallback` if it is omitted.
std::optional<std::ptrdiff_t> position_in(const OpCall& call, size_t index, int64_t fallback,
                                          bool may_be_end) {
  if (!call.input(0).items) return std::nullopt;
  const auto count = static_cast<int64_t>(call.input(0).items->size());
  const auto position = call.has_input(index) ? call.scalar(index).number() : fallback;
  if (!position || *position < -count || *position >= count + (may_be_end ? 1 : 0)) {
    return std::nullopt;
  }
  return *position < 0 ? *position + count : *position;
}

void sequence_construct_rule(ShapeContext& context) {
  std::vector<Fact> items;
  DataType dtype = DataType::kUndefined;
  for (size_t i = 0; i < context.input_count(); ++i) {
    require_item_type(context.input(i), dtype);
    if (dtype == DataType::kUndefined) dtype = context.dtype(i);
    items.push_back(context.input(i).container ? Fact() : context.input(i));
  }
  context.output() = sequence_of(dtype, std::move(items));
}

void sequence_insert_rule(ShapeContext& context) {
  const Fact& sequence = context.input(0);
  const Fact& item = context.input(1);
  require_item_type(item, sequence.dtype);
  if (item.container) return;
  const DataType dtype = item.has_type() ? item.dtype : sequence.dtype;
  if (const auto at = position_in(context, 2, sequence.length.number().value_or(0), true)) {
    std::vector<Fact> items = *sequence.items;
    items.insert(items.begin() + *at, item);
    context.output() = sequence_of(dtype, std::move(items));
  } else {
    const Fact common = sequence.length == 0 ? item : either(item_of(sequence), item);
    context.output() = sequence_like(Fact::tensor(dtype, common.shape), sequence.length + 1);
  }
}

void sequence_erase_rule(ShapeContext& context) {
  const Fact& sequence = context.input(0);
  if (const auto at = position_in(context, 1, -1, false)) {
    std::vector<Fact> items = *sequence.items;
    items.erase(items.begin() + *at);
    context.output() = sequence_of(sequence.dtype, std::move(items));
  } else {
    context.output() = sequence_like(item_of(sequence), maximum(sequence.length - 1, 0));
  }
}

void sequence_at_rule(ShapeContext& context) {
  const auto at = position_in(context, 1, 0, false);
  context.output() = at ? (*context.input(0).items)[*at] : item_of(context.input(0));
  context.explain("the tensors of its sequence may differ in shape");
}

void sequence_length_rule(ShapeContext& context) {
  context.output().shape.emplace();
  context.output().values = Dims{context.input(0).length};
}

void concat_from_sequence_rule(ShapeContext& context) {
  const Fact& sequence = context.input(0);
  context.output().dtype = sequence.dtype;
  context.explain("the length of its sequence, or the shapes in it, are not known");
  const int64_t new_axis = context.int_attr("new_axis");
  if (new_axis != 0 && new_axis != 1) throw ShapeError("new_axis must be 0 or 1");
  if (!sequence.shape) return;
  Dims dims = *sequence.shape;
  const size_t axis = normalize_axis(context.int_attr("axis"), dims.size() + new_axis);
  Expr total = new_axis != 0 ? sequence.length : sequence.length * dims[axis];
  if (sequence.items && new_axis == 0) total = 0;
  std::vector<Dims> parts;
  for (size_t i = 0; sequence.items && i < sequence.items->size(); ++i) {
    const std::optional<Dims>& own = (*sequence.items)[i].shape;
    if (!own || own->size() != dims.size()) return;
    parts.push_back(*own);
    if (new_axis == 0) total = total + (*own)[axis];
  }
  if (!parts.empty()) {
    dims = concatenated_sizes(context, parts, new_axis == 0 ? std::optional(axis) : std::nullopt);
  }
  if (new_axis != 0) dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  dims[axis] = total;
  context.output().shape = std::move(dims);
}

// The sizes of the parts of `total`, if their number is known and small.
std::optional<Dims> parts_of_size(const Expr& total, const Expr& part) {
  const int64_t count = ceil_div(total, part).number().value_or(-1);
  if (count < 0 || static_cast<size_t>(count) > limits::kMaxTrackedElements) return std::nullopt;
  Dims sizes(count, part);
  if (count > 0) sizes.back() = total - part * (count - 1);
  return sizes;
}

void split_to_sequence_rule(ShapeContext& context) {
  const DataType dtype = context.dtype(0);
  context.output() = sequence_like(Fact::tensor(dtype), Expr());
  const Dims* dims = context.shape(0);
  if (!dims) return;
  const size_t axis = normalize_axis(context.int_attr("axis"), dims->size());
  const Expr& total = (*dims)[axis];
  const bool keeps_axis = context.int_attr("keepdims") != 0;
  const Dims* split = context.shape(1);
  // ONNX ignores keepdims when there is a split, and ONNX Runtime only when that is a list.
  if (context.has_input(1) && !keeps_axis && (!split || split->empty())) return;
  const auto part_of = [&](const Expr& size) {
    Dims shape = *dims;
    shape[axis] = size;
    if (!keeps_axis && !context.has_input(1)) {
      shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
    }
    return Fact::tensor(dtype, std::move(shape));
  };

  std::optional<Dims> sizes;
  if (!context.has_input(1) || (split && split->empty())) {
    const Expr part = context.has_input(1) ? context.scalar(1) : 1;
    context.require_at_least(part, 1, "the size of a part");
    sizes = parts_of_size(total, part);
    context.output() =
        sequence_like(part_of(exact_div(total, part) ? part : Expr()), ceil_div(total, part));
  } else {
    context.output() = sequence_like(part_of(Expr()), split ? product(*split) : Expr());
    if (split) sizes = sizes_from_input(context, 1, "the sizes of its parts");
  }
  if (!sizes || sizes->empty()) return;
  Expr sum = 0;
  for (const Expr& size : *sizes) sum = sum + size;
  context.require_equal(total, sum, "the size that is split and the sum of its parts");
  if (sizes->size() > limits::kMaxTrackedElements) {
    const bool is_even = std::ranges::count(*sizes, sizes->front()) == std::ssize(*sizes);
    context.output() =
        sequence_like(part_of(is_even ? sizes->front() : Expr()), std::ssize(*sizes));
    return;
  }
  std::vector<Fact> items;
  for (const Expr& size : *sizes) items.push_back(part_of(size));
  context.output() = sequence_of(dtype, std::move(items));
}

void optional_rule(ShapeContext& context) {
  std::vector<Fact> items;
  Fact content = context.input(0);
  if (context.has_input(0)) {
    items.push_back(content);
  } else if (const Attr* type = context.attr("type");
             type && type->type() == AttrType::kTypeProto && type->has_value()) {
    content = fact_of_type(type->as_type().type.get());
    if (const Shape* shape = type->as_type().shape.get()) {
      Dims& dims = content.shape.emplace();
      for (const Dim& dim : shape->dims()) dims.push_back(dim.is_static() ? dim.number() : Expr());
    }
  } else {
    throw ShapeError("it needs an input or a type");
  }
  context.output() = {.dtype = content.dtype,
                      .container = Type::optional(content.type()),
                      .shape = content.shape,
                      .length = static_cast<int64_t>(items.size()),
                      .items = std::make_shared<const std::vector<Fact>>(std::move(items))};
}

void optional_get_element_rule(ShapeContext& context) {
  const Fact& input = context.input(0);
  context.output() = has_kind(input, TypeKind::kOptional) ? item_of(input) : input;
}

void optional_has_element_rule(ShapeContext& context) {
  const Fact& input = context.input(0);
  Expr has_element = context.has_input(0) ? Expr() : 0;
  if (input.has_type()) has_element = has_kind(input, TypeKind::kOptional) ? input.length : 1;
  context.output().shape.emplace();
  context.output().values = Dims{has_element.is_number() ? has_element : Expr()};
}

}  // namespace

void add_sequence_rules(ShapeRuleTable& table) {
  table.add({"SequenceEmpty"}, [](ShapeContext& context) {
    context.output() = sequence_of(context.dtype_attr("dtype", DataType::kFloat), {});
  });
  table.add({"SequenceConstruct"}, sequence_construct_rule);
  table.add({"SequenceInsert"}, sequence_insert_rule);
  table.add({"SequenceErase"}, sequence_erase_rule);
  table.add({"SequenceAt"}, sequence_at_rule);
  table.add({"SequenceLength"}, sequence_length_rule);
  table.add({"ConcatFromSequence"}, concat_from_sequence_rule);
  table.add({"SplitToSequence"}, split_to_sequence_rule);
  table.add({"Optional"}, optional_rule);
  table.add({"OptionalGetElement"}, optional_get_element_rule);
  table.add({"OptionalHasElement"}, optional_has_element_rule);
}

}  // namespace onnxkit
