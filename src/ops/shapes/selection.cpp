// Operators that pick elements by their values.

#include <algorithm>

#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

void top_k_rule(ShapeContext& context) {
  const Expr k = context.opset() < 10 ? Expr(context.int_attr("k")) : size_operand(context, 1, "K");
  context.require_at_least(k, 0, "k");
  const Dims* input = context.shape(0);
  if (!input) return;
  Dims shape = *input;
  Expr& size = shape[normalize_axis(context.int_attr("axis"), shape.size())];
  context.require_at_least(size, k, "the axis, which must hold k elements,");
  size = k;
  context.output(1).shape = shape;
  context.output(0).shape = std::move(shape);
}

void non_zero_rule(ShapeContext& context) {
  const Dims* input = context.shape(0);
  Expr rank;
  if (input && input->empty()) {
    context.explain("runtimes disagree on the indices of a scalar");
  } else if (input) {
    rank = static_cast<int64_t>(input->size());
  }
  context.output().shape = Dims{rank, context.fresh_size("nonzero")};
}

void non_max_suppression_rule(ShapeContext& context) {
  const Dims boxes = match_shape(context, 0, {{}, {}, 4}, "the sizes of the boxes");
  match_shape(context, 1, {boxes[0], {}, boxes[1]}, "the sizes of the boxes and the scores");
  context.output().shape = Dims{context.fresh_size("selected"), 3};
}

/// The first input as a list of candidates along `axis`. Without that attribute it is flattened.
struct Candidates {
  std::optional<Dims> shape;
  size_t axis = 0;

  explicit Candidates(const OpCall& call) : shape(call.input(0).shape) {
    if (!call.attr("axis")) {
      shape = Dims{shape ? product(*shape) : Expr()};
    } else if (shape) {
      axis = normalize_axis(call.int_attr("axis"), shape->size());
    }
  }
  Expr count() const { return shape ? (*shape)[axis] : Expr(); }
  std::optional<Dims> keeping(const Expr& kept) const {
    auto result = shape;
    if (result) (*result)[axis] = kept;
    return result;
  }
};

void unique_rule(ShapeContext& context) {
  const Candidates candidates(context);
  const Expr count = context.fresh_size("unique");
  context.output(0).shape = candidates.keeping(count);
  context.output(1).shape = context.output(3).shape = Dims{count};
  context.output(2).shape = Dims{candidates.count()};
}

void compress_rule(ShapeContext& context) {
  ranked_shape(context, 0, 1);
  const Candidates candidates(context);
  const auto flags = context.ints(1);
  // Flags past the end of the input select nothing.
  const bool is_known =
      flags && context.proves_at_least(candidates.count(), static_cast<int64_t>(flags->size()));
  const auto is_set = [](int64_t flag) { return flag != 0; };
  context.output().shape = candidates.keeping(
      is_known ? Expr(static_cast<int64_t>(std::count_if(flags->begin(), flags->end(), is_set)))
               : context.fresh_size("selected"));
}

void reverse_sequence_rule(ShapeContext& context) {
  const Expr batch = context.shape_of_rank(1, 1)[0];
  const Dims* input = ranked_shape(context, 0, 2);
  if (!input) return;
  Dims shape = *input;
  Expr& size = shape[normalize_axis(context.int_attr("batch_axis"), shape.size())];
  size = context.require_equal(size, batch, "the batch and the sequence lengths");
  context.output().shape = std::move(shape);
}

}  // namespace

void add_selection_rules(ShapeRuleTable& table) {
  table.add({"TopK"}, top_k_rule);
  table.add({"NonZero"}, non_zero_rule);
  table.add({"NonMaxSuppression"}, non_max_suppression_rule);
  table.add({"Unique"}, unique_rule);
  table.add({"Compress"}, compress_rule);
  table.add({"ReverseSequence"}, reverse_sequence_rule);
}

}  // namespace onnxkit
