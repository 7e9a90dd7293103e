// Moving a reshape up to where it meets others.

#include <algorithm>

#include "passes/rules/layout/hoisting.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/rules.h"
#include "passes/rules/layout/views.h"

namespace onnxkit {
namespace {

class Reshaping final : public LayoutChange {
 public:
  Reshaping(const Node& view, Rewriter& rewriter)
      : view_(view),
        from_(*rewriter.shape(view.input(0))),
        to_(*rewriter.shape(view.output())),
        rewriter_(rewriter) {}

  bool passes(const Node& node) override {
    if (!is_whole(node.output())) return false;
    if (is_pointwise(node)) return true;
    return (node.op().is("Softmax") || node.op().is("LogSoftmax")) &&
           axis_of(node, rewriter_) + 1 == from_.size() && !to_.empty() &&
           rewriter_.proves_equal(from_.back(), to_.back());
  }

  std::optional<int> cost(const Value* operand, bool is_released) override {
    if (is_dequantized(operand)) return std::nullopt;
    if (fits_both(operand)) return 0;
    if (!is_whole(operand) || rewriter_.constant(operand)) return std::nullopt;
    const Node* inner = view_behind(operand, rewriter_);
    if (!inner) return 1;
    const int added = rewriter_.proves_same_shape(inner->input(0), view_.output()) ? 0 : 1;
    return added - (is_released ? 1 : 0);
  }

  Value* changed(Value* operand) override {
    if (fits_both(operand)) return operand;
    const Node* inner = view_behind(operand, rewriter_);
    return viewed_like(view_, inner ? inner->input(0) : operand, rewriter_);
  }

  Value* rebuilt(const Node& node, std::vector<Value*> inputs) override {
    if (is_pointwise(node)) return rewriter_.add_like(node, inputs).output();
    const auto last_axis = static_cast<int64_t>(to_.size()) - 1;
    return rewriter_.add_like(node, inputs, {Attr::of_int("axis", last_axis)}).output();
  }

 private:
  bool is_whole(const Value* value) const {
    return rewriter_.proves_same_shape(value, view_.input(0));
  }

  // A scalar, or a bias over the last axes where the reshape leaves those alone.
  bool fits_both(const Value* operand) const {
    const Dims* dims = rewriter_.shape(operand);
    if (!dims || dims->size() > to_.size() || dims->size() > from_.size()) return false;
    const auto count = static_cast<size_t>(
        dims->end() - std::ranges::find_if(*dims, [](const Expr& size) { return size != 1; }));
    return (count == 0 || !is_whole(operand)) &&
           proves_equal_dims(std::span(from_).last(count), std::span(to_).last(count), rewriter_);
  }

  const Node& view_;
  const Dims& from_;
  const Dims& to_;
  Rewriter& rewriter_;
};

}  // namespace

// Reshape(Gelu(Add(Reshape(x), bias))) -> Gelu(Add(x, bias)), or the same of one Reshape of x
//
// Only where fewer nodes are left.
bool cancel_reshapes(const Node& node, Rewriter& rewriter) {
  const Node* last = rewriter.producer(node.input(0));
  if (!last || !rewriter.shape(node.input(0)) || !rewriter.shape(node.output()) ||
      !rewriter.has_one_use(node.input(0))) {
    return false;
  }
  Reshaping change(node, rewriter);
  Value* result = hoisted(*last, change, 0, rewriter);
  // Operands that all stayed as they were may not broadcast to the new shape.
  return result && rewriter.proves_same_shape(result, node.output()) &&
         rewriter.replace(node, result);
}

}  // namespace onnxkit
