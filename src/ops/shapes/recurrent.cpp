#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

int64_t direction_count(const OpCall& call) {
  const std::string_view direction = call.string_attr("direction");
  if (direction == "forward" || direction == "reverse") return 1;
  if (direction == "bidirectional") return 2;
  throw ShapeError(
      strformat("attribute 'direction' is {}, but must be forward, reverse or bidirectional",
                quote(direction)));
}

template <int Gates>
void recurrent_rule(ShapeContext& context) {
  const bool is_batch_first = context.int_attr("layout", 0) != 0;
  const Dims input = context.shape_of_rank(0, 3);
  const Expr& steps = input[is_batch_first ? 1 : 0];
  const Expr directions = direction_count(context);
  Expr hidden = context.attr("hidden_size") ? positive_attr(context, "hidden_size") : Expr();
  hidden = match_shape(context, 2, {directions, hidden * Gates, hidden}, "the sizes of R")[2];
  match_shape(context, 1, {directions, hidden * Gates, input[2]}, "the sizes of W");
  const Expr batch = match_shape(context, 4, {input[is_batch_first ? 0 : 1]},
                                 "the batch and the sequence lengths")[0];

  context.output(0).shape = is_batch_first ? Dims{batch, steps, directions, hidden}
                                           : Dims{steps, directions, batch, hidden};
  const Dims state =
      is_batch_first ? Dims{batch, directions, hidden} : Dims{directions, batch, hidden};
  context.output(1).shape = match_shape(context, 5, state, "the sizes of the initial state");
  context.output(2).shape = match_shape(context, 6, state, "the sizes of the initial cell");
}

}  // namespace

void add_recurrent_rules(ShapeRuleTable& table) {
  table.add({"RNN"}, recurrent_rule<1>);
  table.add({"GRU"}, recurrent_rule<3>);
  table.add({"LSTM"}, recurrent_rule<4>);
}

}  // namespace onnxkit
