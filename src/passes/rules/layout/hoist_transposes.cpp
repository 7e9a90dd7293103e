// Moving a Transpose up to where it meets others.

#include <algorithm>

#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/layout/hoisting.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/rules.h"
#include "passes/rules/layout/transposes.h"

namespace onnxkit {
namespace {

// Before it, Softmax works on all the axes from its `axis` on.
constexpr int64_t kOpsetOfOneAxisSoftmax = 13;

class Transposition final : public LayoutChange {
 public:
  Transposition(Permutation permutation, Rewriter& rewriter)
      : permutation_(std::move(permutation)),
        new_axes_(inverted(permutation_)),
        rewriter_(rewriter) {}

  bool passes(const Node& node) override {
    const Dims* dims = rewriter_.shape(node.output());
    if (!dims || dims->size() != rank() || is_scalar_like(*dims)) return false;
    if (is_pointwise(node) || node.op().is("Concat")) return true;
    if (node.op().is("Softmax") || node.op().is("LogSoftmax")) {
      return rewriter_.opset() >= kOpsetOfOneAxisSoftmax;
    }
    if (node.op().is("Pad")) return constant_pads(node).has_value();
    // With a second reader it is likely part of a normalization, which needs its axis last.
    const bool shrinks = node.op().is("Slice") ? slices_of(rewriter_.call(node)).has_value()
                                               : is_among(node, reductions()) && keeps_axes(node) &&
                                                     rewriter_.has_one_use(node.input(0));
    may_have_shrunk_ |= shrinks;
    return shrinks;
  }

  std::optional<int> cost(const Value* operand, bool is_released) override {
    const Dims* dims = rewriter_.shape(operand);
    if (!dims || is_dequantized(operand)) return std::nullopt;
    if (is_scalar_like(*dims)) return 0;
    if (rewriter_.constant(operand)) {
      return rewriter_.affords_copy(operand) ? std::optional(0) : std::nullopt;
    }
    if (dims->size() != rank() || !has_movable_type(operand, rewriter_)) return std::nullopt;
    const auto first = permutation_behind(operand, rewriter_);
    const int added = first && *first == new_axes_ ? 0 : 1;
    const int cost = added - (first && is_released ? 1 : 0);
    // A further Transpose must not move more data than the one that it stands for.
    return cost > 0 && may_have_shrunk_ ? std::nullopt : std::optional(cost);
  }

  Value* changed(Value* operand) override {
    const Dims& dims = *rewriter_.shape(operand);
    if (is_scalar_like(dims)) return operand;
    if (rewriter_.constant(operand)) {
      std::vector<int64_t> sizes = *rewriter_.fact(operand).static_shape();
      sizes.insert(sizes.begin(), rank() - dims.size(), 1);
      if (std::ranges::count(sizes, 0) > 0) return nullptr;
      Value* full = dims.size() == rank()
                        ? operand
                        : rewriter_.fold("Reshape", {operand, rewriter_.add_ints(sizes)});
      return rewriter_.fold("Transpose", {full}, {Attr::of_ints("perm", permutation_)});
    }
    const auto first = permutation_behind(operand, rewriter_);
    return first ? add_transpose(operand->producer()->input(0), composed(*first, permutation_),
                                 rewriter_)
                 : add_transpose(operand, permutation_, rewriter_);
  }

  Value* rebuilt(const Node& node, std::vector<Value*> inputs) override {
    if (is_pointwise(node)) return rewriter_.add_like(node, inputs).output();
    if (node.op().is("Slice")) return rebuilt_slice(node, std::move(inputs));
    if (node.op().is("Pad")) return add_pad_like(node, inputs[0], *constant_pads(node), rewriter_);
    if (is_among(node, reductions())) {
      const std::vector<bool> reduced = *reduced_axes(rewriter_.call(node));
      std::vector<int64_t> axes;
      for (size_t axis = 0; axis < rank(); ++axis) {
        if (reduced[axis]) axes.push_back(new_axes_[axis]);
      }
      std::ranges::sort(axes);
      return add_reduction_like(node, inputs[0], axes, rewriter_);
    }
    const int64_t axis = new_axes_[axis_of(node, rewriter_)];
    return rewriter_.add_like(node, inputs, {Attr::of_int("axis", axis)}).output();
  }

 private:
  size_t rank() const { return permutation_.size(); }

  static bool is_scalar_like(const Dims& dims) {
    return std::ranges::all_of(dims, [](const Expr& size) { return size == 1; });
  }

  bool keeps_axes(const Node& reduction) {
    const OpCall& call = rewriter_.call(reduction);
    return call.int_attr("keepdims") != 0 && reduced_axes(call);
  }

  // In the new order of the axes.
  std::optional<std::vector<int64_t>> constant_pads(const Node& pad) {
    const auto pads = pads_of(rewriter_.call(pad));
    const auto is_added = [](const Expr& each) { return each.number().value_or(-1) >= 0; };
    if (!pads || !std::ranges::all_of(*pads, is_added)) return std::nullopt;
    std::vector<int64_t> result;
    for (const size_t side : {size_t{0}, rank()}) {
      for (const int64_t axis : permutation_) {
        result.push_back(*(*pads)[side + static_cast<size_t>(axis)].number());
      }
    }
    return result;
  }

  Value* rebuilt_slice(const Node& slice, std::vector<Value*> inputs) {
    const std::vector<AxisSlice> slices = *slices_of(rewriter_.call(slice));
    std::vector<int64_t> axes;
    axes.reserve(slices.size());
    for (const AxisSlice& each : slices) axes.push_back(new_axes_[each.axis]);
    if (inputs.size() == 1) {
      return rewriter_.add_like(slice, inputs, {Attr::of_ints("axes", axes)}).output();
    }
    // All the arguments of a Slice have one type.
    if (rewriter_.dtype(inputs[1]) != DataType::kInt64) return nullptr;
    return rewriter_
        .add_like(slice,
                  {inputs[0], inputs[1], inputs[2], rewriter_.add_ints(axes), slice.input(4)})
        .output();
  }

  Permutation permutation_;
  // Where each axis goes.
  Permutation new_axes_;
  Rewriter& rewriter_;
  bool may_have_shrunk_ = false;
};

}  // namespace

// Transpose(Relu(Add(Transpose(x), c))) -> Relu(Add(x, c transposed))
//
// Only where fewer nodes are left.
bool cancel_transposes(const Node& node, Rewriter& rewriter) {
  const Node* last = rewriter.producer(node.input(0));
  if (!last || !rewriter.has_one_use(node.input(0))) return false;
  auto permutation = permutation_of(rewriter.call(node));
  if (!permutation) return false;
  Transposition change(std::move(*permutation), rewriter);
  Value* result = hoisted(*last, change, 0, rewriter);
  return result && rewriter.replace(node, result);
}

// Add(Transpose(x, p), Transpose(y, p)) -> Transpose(Add(x, y), p)
//
// Not if broadcasting makes the result larger than what was transposed.
bool share_transpose(const Node& node, Rewriter& rewriter) {
  if (!has_movable_type(node.output(), rewriter)) return false;
  for (const Value* input : node.inputs()) {
    const auto permutation = permutation_behind(input, rewriter);
    if (!permutation ||
        !(node.op().is("Concat") || rewriter.proves_same_shape(input, node.output()))) {
      continue;
    }
    Transposition change(inverted(*permutation), rewriter);
    Value* result = hoisted(node, change, -2, rewriter);
    return result && rewriter.replace(node, add_transpose(result, *permutation, rewriter));
  }
  return false;
}

}  // namespace onnxkit
