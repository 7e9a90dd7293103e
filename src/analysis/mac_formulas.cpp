#include "analysis/mac_formulas.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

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

// A label for each axis: its letter, or for those under "...", -1 for the last and so on down.
std::vector<int> einsum_labels(std::string_view term, size_t rank) {
  const auto letters =
      static_cast<size_t>(std::ranges::count_if(term, [](char c) { return c != '.'; }));
  std::vector<int> labels;
  for (size_t i = 0; i < term.size(); ++i) {
    if (term[i] != '.') {
      labels.push_back(static_cast<unsigned char>(term[i]));
    } else if (i == term.find('.')) {
      for (size_t left = rank - std::min(rank, letters); left > 0; --left) {
        labels.push_back(-static_cast<int>(left));
      }
    }
  }
  if (labels.size() != rank) throw ShapeError("its equation does not fit its inputs");
  return labels;
}

// The operands are multiplied from left to right, and an axis is summed as soon as it can be.
Expr einsum_macs(const OpCall& call, const Dims* /*output*/) {
  std::string equation(call.string_attr("equation"));
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  std::string_view rest = std::string_view(equation).substr(0, arrow);

  std::vector<std::vector<int>> operands;
  std::map<int, Expr> sizes;
  std::map<int, size_t> last_reader;
  for (size_t i = 0; i < call.input_count(); ++i) {
    const Dims* shape = call.shape(i);
    if (!shape) return {};
    const std::string_view term = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(term.size() + 1, rest.size()));
    operands.push_back(einsum_labels(term, shape->size()));
    for (size_t axis = 0; axis < shape->size(); ++axis) {
      const int label = operands[i][axis];
      const Expr& size = (*shape)[axis];
      Expr& known = sizes.emplace(label, 1).first->second;
      if (known == 1 || (size.is_number() && size != 1)) known = size;
      last_reader[label] = i;
    }
  }
  const auto is_in_output = [&](int label) {
    const auto letter = static_cast<char>(label);
    if (arrow == std::string::npos) return label < 0 || std::ranges::count(equation, letter) == 1;
    return equation.find(label < 0 ? '.' : letter, arrow) != std::string::npos;
  };

  Expr macs = 0;
  std::set<int> open;
  for (size_t i = 0; i < operands.size(); ++i) {
    open.insert(operands[i].begin(), operands[i].end());
    if (i == 0) continue;
    Expr step = 1;
    for (const int label : open) step = step * sizes[label];
    macs = macs + step;
    std::erase_if(open, [&](int label) { return last_reader[label] <= i && !is_in_output(label); });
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
