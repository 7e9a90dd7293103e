// Values, ranges and nodes in general. The arithmetic is in builder_arithmetic.cpp.

#include <algorithm>

#include "fixed/builder_state.h"
#include "fixed/scaling.h"
#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "support/endian.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

Ref<Tensor> integer_tensor(DataType dtype, Span<int64_t> dims, int64_t number) {
  if (bit_width(dtype) < 8 || is_floating_point(dtype) ||
      !Range::of_type(dtype).contains(Range::of(number))) {
    throw ArgumentError(strformat("the number {} is no {}", number, onnxkit::to_string(dtype)));
  }
  std::string bytes(bit_width(dtype) / 8, '\0');
  store_little_endian(static_cast<uint64_t>(number), std::as_writable_bytes(std::span(bytes)));
  return Tensor::from_buffer(dtype, dims, Buffer::own(std::move(bytes)));
}

Value* add_constant_node(Graph& body, const Ref<Tensor>& tensor) {
  Node& node = body.add_node("Constant", {});
  const Ref<Tensor> unnamed = tensor->clone();
  unnamed->clear_name();
  node.set_attr(Attr::of_tensor("value", unnamed));
  return node.output();
}

void require_axis(size_t axis, const Dims& shape) {
  if (axis < shape.size()) return;
  throw ArgumentError(strformat("a shape of rank {} has no axis {}", shape.size(), axis));
}

}  // namespace

Term BuilderAccess::add_input(State& state, DataType dtype, const Range& range, bool is_data,
                              Ref<Tensor> constant) {
  Term term(0);
  term.value_ = &state.body->add_input(strformat("input_{}", state.body->inputs().size()));
  term.range_ = range;
  term.dtype_ = dtype;
  term.is_data_ = is_data;
  term.constant_ = std::move(constant);
  if (is_data) state.data_ranges[term.value_] = range;
  return term;
}

Range BuilderAccess::peak(const State& state) {
  Range peak = Range::of(0);
  for (const auto& [value, range] : state.data_ranges) peak = hull(peak, range);
  return peak;
}

const Scheme& Builder::scheme() const noexcept { return state_.scheme; }

int64_t Builder::opset() const noexcept { return state_.opset; }

Value* Builder::value_of(const Term& term, DataType number_type) {
  if (term.value_ && term.value_->graph() != state_.body.get()) {
    throw ArgumentError("a term is of another layer");
  }
  if (term.value_ || term.dtype_ == DataType::kUndefined) return term.value_;
  const auto number = static_cast<int64_t>(term.range_.lower);
  Value*& value = state_.numbers[{number_type, number}];
  if (!value) value = add_constant_node(*state_.body, integer_tensor(number_type, {}, number));
  return value;
}

Term Builder::list(Span<int64_t> values) {
  uint64_t& listed = state_.size_limits.listed;
  if (listed + values.size() > limits::kMaxListedPositions) {
    throw ArgumentError(
        strformat("the layers would list more than {} positions", limits::kMaxListedPositions));
  }
  listed += values.size();
  return constant(Tensor::from_values<int64_t>({static_cast<int64_t>(values.size())}, values));
}

Term Builder::constant(const Ref<Tensor>& tensor) {
  Term term(0);
  term.range_ = range_of_integers(*tensor);
  term.value_ = add_constant_node(*state_.body, tensor);
  term.dtype_ = tensor->dtype();
  term.constant_ = tensor;
  return term;
}

Term Builder::omitted() noexcept {
  Term term(0);
  term.dtype_ = DataType::kUndefined;
  return term;
}

std::vector<Term> Builder::emit_many(OpId op, Span<Term> inputs, Span<Ref<Attr>> attrs,
                                     size_t count, const Range& range, DataType dtype) {
  std::vector<Value*> values;
  for (const Term& input : inputs) values.push_back(value_of(input));
  while (!values.empty() && !values.back()) values.pop_back();
  // A body imports "" alone, and ONNX Runtime does not take "ai.onnx" for that in a function.
  if (op.in_standard_domain() && !op.domain().empty()) op = OpId("", op.type());
  Node& node = state_.body->add_node(op, values, count);
  for (const Ref<Attr>& attr : attrs) node.set_attr(attr);

  Term term(0);
  term.dtype_ = dtype;
  term.is_data_ = dtype == DataType::kInt64 && std::ranges::any_of(inputs, &Term::is_data_);
  // Indices wrap, as they do in the float model.
  const Range whole_type = Range::of_type(dtype);
  term.range_ = term.is_data_ || whole_type.contains(range) ? range : whole_type;
  std::vector<Term> outputs;
  for (Value* output : node.outputs()) {
    term.value_ = output;
    outputs.push_back(term);
    if (term.is_data_) state_.data_ranges[output] = range;
  }
  return outputs;
}

Term Builder::emit(OpId op, Span<Term> inputs, Span<Ref<Attr>> attrs, const Range& range,
                   DataType dtype) {
  return emit_many(op, inputs, attrs, 1, range, dtype).front();
}

Term Builder::move(OpId op, Span<Term> inputs, Span<Ref<Attr>> attrs) {
  if (inputs.empty()) throw ArgumentError("there is no input to move");
  return emit(op, inputs, attrs, inputs[0].range_, inputs[0].dtype_);
}

// A number takes the type of the other operand.
Term Builder::binary(OpId op, const Term& a, const Term& b, const Range& range, bool gives_bool) {
  Term left = a;
  Term right = b;
  const DataType dtype = a.value_ ? a.dtype_ : b.dtype_;
  if (dtype == DataType::kUndefined || a.dtype_ == DataType::kUndefined ||
      b.dtype_ == DataType::kUndefined || (a.value_ && b.value_ && a.dtype_ != b.dtype_)) {
    throw ArgumentError(strformat("{} cannot take {} and {}", op.type(),
                                  onnxkit::to_string(a.dtype_), onnxkit::to_string(b.dtype_)));
  }
  left.value_ = value_of(a, dtype);
  right.value_ = value_of(b, dtype);
  return emit(op, {left, right}, {}, range, gives_bool ? DataType::kBool : dtype);
}

Term Builder::where(const Term& condition, const Term& if_true, const Term& if_false) {
  Term first = if_true;
  Term second = if_false;
  const DataType dtype = if_true.value_ ? if_true.dtype_ : if_false.dtype_;
  first.value_ = value_of(if_true, dtype);
  second.value_ = value_of(if_false, dtype);
  return emit("Where", {condition, first, second}, {}, hull(first.range_, second.range_), dtype);
}

Term Builder::assume(Term x, const Range& range) {
  if (!x.value_) return x;
  x.range_ = fixed::clamp(x.range_, range);
  if (x.is_data_) state_.data_ranges[x.value_] = x.range_;
  return x;
}

Term Builder::as_data(Term x) {
  x.value_ = value_of(x);
  x.is_data_ = true;
  state_.data_ranges[x.value_] = x.range_;
  return x;
}

Term Builder::as_index(Term x) {
  x.is_data_ = false;
  state_.data_ranges.erase(x.value_);
  x.range_ = fixed::clamp(x.range_, Range::of_type(x.dtype_));
  return x;
}

Range Builder::size_range(const Expr& size) const {
  SizeLimits& limits = state_.size_limits;
  const Expr limited = size.substitute([&](std::string_view name) -> std::optional<Expr> {
    const auto found = limits.known.find(std::string(name));
    if (found == limits.known.end()) return std::nullopt;
    limits.used.insert(*found);
    return onnxkit::minimum(Expr::symbol(name), found->second);
  });
  const Bounds bounds = limited.bounds();
  return fixed::clamp({bounds.lower, bounds.upper}, {0, INT64_MAX});
}

Term Builder::count(const Term& x, const Dims& shape, Span<size_t> axes) {
  Term known = 1;
  Term open = 1;
  for (const size_t axis : axes) {
    require_axis(axis, shape);
    if (const std::optional<int64_t> size = shape[axis].number()) {
      known = mul(known, *size);
      continue;
    }
    const Term sizes = as_index(emit("Shape", {x}, {}, {0, INT64_MAX}));
    const Term size =
        emit("Gather", {sizes, static_cast<int64_t>(axis)}, {}, size_range(shape[axis]));
    open = assume(mul(open, size), {0, INT64_MAX});
  }
  return assume(mul(open, known), {0, INT64_MAX});
}

// ONNX Runtime's ReduceSum of int64 rounds past 2^53, and its MatMul does not.
Term Builder::sum_along(const Term& x, const Dims& shape, size_t axis) {
  require_axis(axis, shape);
  const Range range = x.range_ * size_range(shape[axis]);
  const bool is_last = axis + 1 == shape.size();
  const Term length = move("Reshape", {count(x, shape, {axis}), list({1})});
  const Term one = list({1});
  const Term sizes = emit("Concat", {is_last ? length : one, is_last ? one : length},
                          {Attr::of_int("axis", 0)}, {0, INT64_MAX});
  const Term ones =
      emit("ConstantOfShape", {sizes}, {Attr::of_tensor("value", integer_tensor(x.dtype_, {1}, 1))},
           Range::of(1), x.dtype_);
  if (is_last) return emit("MatMul", {x, ones}, {}, range, x.dtype_);
  if (axis + 2 == shape.size()) return emit("MatMul", {ones, x}, {}, range, x.dtype_);

  std::vector<int64_t> swapped(shape.size());
  for (size_t i = 0; i < swapped.size(); ++i) swapped[i] = static_cast<int64_t>(i);
  std::swap(swapped[axis], swapped[swapped.size() - 2]);
  const Ref<Attr> perm = Attr::of_ints("perm", swapped);
  const Term sums = emit("MatMul", {ones, move("Transpose", {x}, {perm})}, {}, range, x.dtype_);
  return move("Transpose", {sums}, {perm});
}

// ONNX Runtime's ReduceMax and ReduceMin of int64 have been wrong from 2^31.
Term Builder::extreme_along(OpId op, const Term& x, size_t axis) {
  const Ref<Attr> along = Attr::of_int("axis", static_cast<int64_t>(axis));
  return move("GatherElements", {x, as_index(emit(op, {x}, {along}, {0, INT64_MAX}))}, {along});
}

Term Builder::max_along(const Term& x, size_t axis) { return extreme_along("ArgMax", x, axis); }

Term Builder::min_along(const Term& x, size_t axis) { return extreme_along("ArgMin", x, axis); }

}  // namespace onnxkit::fixed
