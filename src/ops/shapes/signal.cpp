#include <algorithm>

#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

/// The spectrum of a real signal is symmetric, and this much of it is kept.
Expr one_sided_bins(const Expr& length) { return floor_div(length, 2) + 1; }

std::optional<int64_t> dft_axis(const OpCall& call) {
  if (call.opset() < 20) return call.int_attr("axis");
  return call.has_input(2) ? call.scalar(2).number() : -2;
}

void dft_rule(ShapeContext& context) {
  const Dims* input = ranked_shape(context, 0, 2);
  if (!input) return;
  const bool is_one_sided = context.int_attr("onesided") != 0;
  const bool gives_real = is_one_sided && context.int_attr("inverse") != 0;
  Dims shape = *input;
  if (is_one_sided) {
    context.require_equal(shape.back(), gives_real ? 2 : 1, "the parts of each number");
  }
  shape.back() = gives_real ? 1 : 2;

  if (const auto stated_axis = dft_axis(context)) {
    const size_t axis = normalize_axis(*stated_axis, shape.size());
    if (axis == shape.size() - 1) throw ShapeError("the last axis cannot be transformed");
    Expr& length = shape[axis];
    if (context.has_input(1)) {
      length = size_operand(context, 1, "dft_length");
    } else if (gives_real) {
      context.require_at_least(length, 1, "the length of the spectrum");
      length = (length - 1) * 2;
    }
    if (is_one_sided && !gives_real) length = one_sided_bins(length);
  } else if (is_one_sided || context.has_input(1)) {
    context.explain("its axis is not constant");
    std::fill(shape.begin(), shape.end() - 1, Expr());
  }
  context.output().shape = std::move(shape);
}

void stft_rule(ShapeContext& context) {
  // PyTorch exports a real signal without its last axis, and ONNX Runtime takes that.
  const Dims* known = ranked_shape(context, 0, 2, 3);
  const Dims signal = known ? *known : Dims(2);
  const bool is_one_sided = context.int_attr("onesided") != 0;
  if (is_one_sided && signal.size() == 3) {
    context.require_equal(signal[2], 1, "the parts of each number");
  }
  const Expr step = size_operand(context, 1, "frame_step", 1);
  Expr length = signal[1];
  Expr frames = 1;
  if (context.has_input(2) || context.has_input(3)) {
    length = context.has_input(3) ? size_operand(context, 3, "frame_length", 1) : Expr();
    length = match_shape(context, 2, {length}, "the frame and the window")[0];
    context.require_at_least(signal[1], length, "the signal, which must hold a frame,");
    frames = floor_div(signal[1] - length, step) + 1;
  }
  context.output().shape =
      Dims{signal[0], frames, is_one_sided ? one_sided_bins(length) : length, 2};
}

void window_function_rule(ShapeContext& context) {
  context.output() =
      Fact::tensor(context.dtype_attr("output_datatype"), Dims{size_operand(context, 0, "size")});
}

void mel_weight_matrix_rule(ShapeContext& context) {
  context.output() = Fact::tensor(context.dtype_attr("output_datatype"),
                                  Dims{one_sided_bins(size_operand(context, 1, "dft_length")),
                                       size_operand(context, 0, "num_mel_bins")});
}

}  // namespace

void add_signal_rules(ShapeRuleTable& table) {
  table.add({"DFT"}, dft_rule);
  table.add({"STFT"}, stft_rule);
  table.add({"BlackmanWindow", "HammingWindow", "HannWindow"}, window_function_rule);
  table.add({"MelWeightMatrix"}, mel_weight_matrix_rule);
}

}  // namespace onnxkit
