#include "analysis/mac_formulas.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "ops/einsum.h"

namespace onnxkit {
namespace {

// These give an unknown for a shape that is not known or has no such axis.
Expr volume(const Dims* dims, size_t from_axis = 0) {
  if (!dims || from_axis > dims->size()) return {};
  Expr result = 1;
  for (size_t axis = from_axis; axis < dims->size(); ++axis) result = result * (*dims)[axis];
  return result;
}

Expr extent(const Dims* dims, int64_t axis) {
  const auto rank = static_cast<int64_t>(dims ? dims->size() : 0);
  if (axis < -rank || axis >= rank) return {};
  return (*dims)[static_cast<size_t>(axis < 0 ? axis + rank : axis)];
}

template <size_t kWeights>
Expr conv_macs(const OpCall& call, const Dims* output) {
  return volume(output) * volume(call.shape(kWeights), 1);
}

Expr conv_transpose_macs(const OpCall& call, const Dims* /*output*/) {
  return volume(call.shape(0)) * volume(call.shape(1), 1);
}

Expr matmul_macs(const OpCall& call, const Dims* output) {
  return volume(output) * extent(call.shape(0), -1);
}

Expr gemm_macs(const OpCall& call, const Dims* output) {
  if (call.int_attr("transBatchA", 0) != 0) throw ShapeError("its batch axes are transposed");
  return volume(output) * extent(call.shape(0), call.int_attr("transA", 0) != 0 ? -2 : -1);
}

// Each weight is used once for each step of each sequence.
Expr recurrent_macs(const OpCall& call, const Dims* /*output*/) {
  return extent(call.shape(0), 0) * extent(call.shape(0), 1) *
         (volume(call.shape(1)) + volume(call.shape(2)));
}

// The operands are multiplied from left to right, and an axis is summed as soon as it can be.
Expr einsum_macs(const OpCall& call, const Dims* /*output*/) {
  const EinsumEquation equation = parse_einsum(std::string(call.string_attr("equation")));
  if (equation.inputs.size() != call.input_count()) return {};
  std::vector<std::vector<int64_t>> operands;
  std::map<int64_t, Expr> sizes;
  std::map<int64_t, size_t> last_reader;
  for (size_t i = 0; i < call.input_count(); ++i) {
    const Dims* shape = call.shape(i);
    if (!shape) return {};
    operands.push_back(einsum_labels(equation.inputs[i], shape->size()));
    for (size_t axis = 0; axis < shape->size(); ++axis) {
      const int64_t label = operands[i][axis];
      const Expr& size = (*shape)[axis];
      Expr& known = sizes.emplace(label, 1).first->second;
      if (known == 1 || (size.is_number() && size != 1)) known = size;
      last_reader[label] = i;
    }
  }
  const auto is_in_output = [&](int64_t label) {
    return equation.output.find(label < 0 ? kEllipsisLabel : static_cast<char>(label)) !=
           std::string::npos;
  };

  Expr macs = 0;
  std::set<int64_t> open;
  for (size_t i = 0; i < operands.size(); ++i) {
    open.insert(operands[i].begin(), operands[i].end());
    if (i == 0) continue;
    Expr step = 1;
    for (const int64_t label : open) step = step * sizes[label];
    macs = macs + step;
    std::erase_if(open,
                  [&](int64_t label) { return last_reader[label] <= i && !is_in_output(label); });
  }
  return macs;
}

// In attention, each element of the queries meets every key, and each of the output every value.

Expr cached_length(const OpCall& call, size_t cache) {
  return call.has_input(cache) ? extent(call.shape(cache), -2) : 0;
}

Expr attention_macs(const OpCall& call, const Dims* output) {
  const Expr keys = extent(call.shape(1), -2) + cached_length(call, 4);
  return keys * (volume(call.shape(0)) + volume(output));
}

// It projects its input to queries, keys and values first.
template <size_t kCache>
Expr projected_attention_macs(const OpCall& call, const Dims* output) {
  const Dims* input = call.shape(0);
  const Expr projected = extent(call.shape(1), 1);
  const std::vector<int64_t>* widths = call.ints_attr("qkv_hidden_sizes");
  const Expr query_width = widths && !widths->empty() ? widths->front() : floor_div(projected, 3);
  const bool shares_buffer = call.int_attr("past_present_share_buffer", 0) != 0;
  const Expr keys =
      extent(input, 1) + (shares_buffer ? call.scalar(kCache + 2) : cached_length(call, kCache));
  return volume(input) * projected +
         keys * (extent(input, 0) * extent(input, 1) * query_width + volume(output));
}

Expr multi_head_attention_macs(const OpCall& call, const Dims* output) {
  const Dims* query = call.shape(0);
  const Dims* key = call.has_input(1) ? call.shape(1) : query;
  if (!query || !key) return {};
  const Expr past = call.has_input(8) ? call.scalar(8) : cached_length(call, 6);
  const Expr keys = extent(key, key->size() == 4 ? 2 : 1) + past;
  // Packed with the keys and the values, the queries are as wide as the output.
  return keys * (volume(call.has_input(1) ? query : output) + volume(output));
}

Expr group_query_attention_macs(const OpCall& call, const Dims* output) {
  const Expr keys = call.scalar(6);
  if (keys.is_unknown()) throw ShapeError("its total sequence length depends on the data");
  return keys * volume(output) * 2;
}

struct NamedFormula {
  std::string_view type;
  MacFormula formula;
};

constexpr auto kStandardFormulas = std::to_array<NamedFormula>({
    {"Attention", attention_macs},
    {"Conv", conv_macs<1>},
    {"ConvInteger", conv_macs<1>},
    {"ConvTranspose", conv_transpose_macs},
    {"DeformConv", conv_macs<1>},
    {"Einsum", einsum_macs},
    {"GRU", recurrent_macs},
    {"Gemm", gemm_macs},
    {"LSTM", recurrent_macs},
    {"MatMul", matmul_macs},
    {"MatMulInteger", matmul_macs},
    {"QLinearConv", conv_macs<3>},
    {"QLinearMatMul", matmul_macs},
    {"RNN", recurrent_macs},
});

constexpr auto kMicrosoftFormulas = std::to_array<NamedFormula>({
    {"Attention", projected_attention_macs<4>},
    {"DynamicQuantizeLSTM", recurrent_macs},
    {"DynamicQuantizeMatMul", matmul_macs},
    {"FusedConv", conv_macs<1>},
    {"FusedGemm", gemm_macs},
    {"FusedMatMul", gemm_macs},
    {"GroupQueryAttention", group_query_attention_macs},
    {"MatMulBnb4", matmul_macs},
    {"MatMulIntegerToFloat", matmul_macs},
    {"MatMulNBits", matmul_macs},
    {"MultiHeadAttention", multi_head_attention_macs},
    {"QAttention", projected_attention_macs<8>},
    {"QGemm", gemm_macs},
});

}  // namespace

MacFormula find_mac_formula(OpId op) {
  std::span<const NamedFormula> formulas;
  if (op.in_standard_domain()) formulas = kStandardFormulas;
  if (op.domain() == "com.microsoft") formulas = kMicrosoftFormulas;
  const auto found = std::ranges::find(formulas, op.type(), &NamedFormula::type);
  return found == formulas.end() ? nullptr : found->formula;
}

}  // namespace onnxkit
