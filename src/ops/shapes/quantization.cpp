#include <algorithm>
#include <array>
#include <bit>

#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

/// kUndefined if the attribute is absent or 0.
DataType stated_output_dtype(const OpCall& call) {
  return call.int_attr("output_dtype", 0) ? call.dtype_attr("output_dtype") : DataType::kUndefined;
}

void quantize_rule(ShapeContext& context) {
  const DataType stated = stated_output_dtype(context);
  DataType dtype = context.has_input(2) ? context.dtype(2) : DataType::kUint8;
  if (stated != DataType::kUndefined) {
    if (context.dtype(2) != DataType::kUndefined && dtype != stated) {
      throw ShapeError(strformat("output_dtype is {}, but the zero point is {}", to_string(stated),
                                 to_string(dtype)));
    }
    dtype = stated;
  }
  context.output() = Fact::tensor(dtype, context.input(0).shape);
}

void dequantize_rule(ShapeContext& context) {
  const DataType stated = stated_output_dtype(context);
  context.output() = Fact::tensor(stated != DataType::kUndefined ? stated : context.dtype(1),
                                  context.input(0).shape);
}

void dynamic_quantize_rule(ShapeContext& context) {
  context.copy_shape();
  context.output(1).shape = context.output(2).shape = Dims{};
}

/// Pack and Unpack store each `group_size` codes in `group_bits` bits.
struct CodePacking {
  int64_t group_size = 1;
  int64_t group_bits = 0;

  Expr words(const Expr& codes, DataType word) const {
    return ceil_div(ceil_div(codes, group_size) * group_bits, bit_width(word));
  }
};

CodePacking read_code_packing(const OpCall& call) {
  if (call.attr("bits")) {
    if (call.attr("radix") || call.attr("group_size")) {
      throw ShapeError("attribute 'bits' excludes 'radix' and 'group_size'");
    }
    const int64_t bits = positive_attr(call, "bits");
    if (bits > 8) throw ShapeError("attribute 'bits' must be at most 8");
    return {1, bits};
  }
  const int64_t radix = call.int_attr("radix");
  const int64_t group_size = positive_attr(call, "group_size");
  if (radix < 2 || radix > 256) throw ShapeError("attribute 'radix' must be from 2 to 256");
  int64_t states = 1;
  for (int64_t i = 0; i < group_size; ++i) {
    if (states > INT64_MAX / radix) throw ShapeError("a group of codes must fit in an int64");
    states *= radix;
  }
  return {group_size, static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(states - 1)))};
}

/// Null if the rank is not known.
Expr* packed_axis(ShapeContext& context) {
  context.copy_shape();
  auto& shape = context.output().shape;
  return shape ? &(*shape)[normalize_axis(context.int_attr("axis"), shape->size())] : nullptr;
}

void pack_rule(ShapeContext& context) {
  const CodePacking packing = read_code_packing(context);
  const DataType word = context.output().dtype = context.dtype_attr("output_type");
  if (Expr* size = packed_axis(context)) *size = packing.words(*size, word);
}

void unpack_rule(ShapeContext& context) {
  const CodePacking packing = read_code_packing(context);
  context.shape_of_rank(1, 0);
  const Expr count = size_operand(context, 1, "count");
  Expr* size = packed_axis(context);
  if (!size) return;
  context.require_equal(*size, packing.words(count, context.dtype(0)),
                        "the words that are there and those that the count needs");
  const bool is_word_per_code =
      packing.group_size == 1 && packing.group_bits == bit_width(context.dtype(0));
  if (!is_word_per_code || !count.is_unknown()) *size = count;
}

struct PackedFormat {
  std::string_view name;
  int64_t block_elements;
  int64_t block_bytes;
};

// clang-format off
constexpr auto kPackedFormats = std::to_array<PackedFormat>({
    {"gguf:iq1_m", 256, 56},   {"gguf:iq1_s", 256, 50},   {"gguf:iq2_s", 256, 82},
    {"gguf:iq2_xs", 256, 74},  {"gguf:iq2_xxs", 256, 66}, {"gguf:iq3_s", 256, 110},
    {"gguf:iq3_xxs", 256, 98}, {"gguf:iq4_nl", 32, 18},   {"gguf:iq4_xs", 256, 136},
    {"gguf:mxfp4", 32, 17},    {"gguf:nvfp4", 64, 36},    {"gguf:q1_0", 128, 18},
    {"gguf:q2_0", 64, 18},     {"gguf:q2_k", 256, 84},    {"gguf:q3_k", 256, 110},
    {"gguf:q4_0", 32, 18},     {"gguf:q4_1", 32, 20},     {"gguf:q4_k", 256, 144},
    {"gguf:q5_0", 32, 22},     {"gguf:q5_1", 32, 24},     {"gguf:q5_k", 256, 176},
    {"gguf:q6_k", 256, 210},   {"gguf:q8_0", 32, 34},     {"gguf:q8_1", 32, 36},
    {"gguf:q8_k", 256, 292},   {"gguf:tq1_0", 256, 54},   {"gguf:tq2_0", 256, 66},
});
// clang-format on

void dequantize_packed_rule(ShapeContext& context) {
  const std::string_view name = context.string_attr("format");
  const auto format = std::find_if(kPackedFormats.begin(), kPackedFormats.end(),
                                   [&](const PackedFormat& known) { return known.name == name; });
  if (format == kPackedFormats.end()) {
    throw ShapeError(strformat("there is no format {}", quote(name)));
  }
  Dims shape = sizes_attr(context, "shape");
  if (shape.empty()) throw ShapeError("attribute 'shape' is empty");
  context.require_divisible(shape.back(), format->block_elements, "the last size, for its format,");
  const Expr bytes = floor_div(product(shape), format->block_elements) * format->block_bytes;
  match_shape(context, 0, {bytes}, "the bytes that the shape needs and those that are there");
  context.output() = Fact::tensor(context.dtype_attr("output_dtype"), std::move(shape));
}

void gather_block_quantized_rule(ShapeContext& context) {
  context.output().dtype = context.dtype(2);
  const Dims* data = ranked_shape(context, 0, 2);
  const Dims* indices = context.shape(1);
  if (!data || !indices) return;
  Dims shape = *data;
  const size_t axis = normalize_axis(context.int_attr("gather_axis", 0), shape.size());
  if (context.dtype(0) == DataType::kUint8) {
    shape.back() = shape.back() * context.require_divisible(8, positive_attr(context, "bits", 4),
                                                            "the width of a byte, for its bits,");
  } else if (context.dtype(0) == DataType::kUndefined) {
    shape.back() = {};
  }
  shape.insert(shape.erase(shape.begin() + axis), indices->begin(), indices->end());
  context.output().shape = std::move(shape);
}

void quantized_concat_rule(ShapeContext& context) {
  // The output's scale and zero point come first, then each tensor with its own two.
  const Dims* first = context.shape(2);
  if (!first) return;
  Dims shape = *first;
  const size_t axis = normalize_axis(context.int_attr("axis"), shape.size());
  for (size_t i = 5; i < context.input_count(); i += 3) {
    const Dims next = context.shape_of_rank(i, shape.size());
    shape[axis] = shape[axis] + next[axis];
  }
  context.output().shape = std::move(shape);
}

}  // namespace

void add_quantization_rules(ShapeRuleTable& table) {
  for (const std::string_view domain : {std::string_view(), kMicrosoftDomain}) {
    table.add({"QuantizeLinear"}, quantize_rule, domain);
    table.add({"DequantizeLinear"}, dequantize_rule, domain);
  }
  table.add({"DynamicQuantizeLinear"}, dynamic_quantize_rule);
  table.add({"Pack"}, pack_rule);
  table.add({"Unpack"}, unpack_rule);
  table.add({"DequantizePacked"}, dequantize_packed_rule);

  table.add({"GatherBlockQuantized"}, gather_block_quantized_rule, kMicrosoftDomain);
  table.add({"QLinearLeakyRelu", "QLinearSigmoid", "QLinearSoftmax"},
            typed_like_input<first_input_shape_rule>, kMicrosoftDomain);
  table.add({"QLinearAdd", "QLinearMul"}, typed_like_input<broadcast_inputs_rule<0, 3>>,
            kMicrosoftDomain);
  table.add({"QLinearWhere"}, typed_like_input<broadcast_inputs_rule<0, 1, 4>, 1>,
            kMicrosoftDomain);
  table.add({"QLinearConcat"}, typed_like_input<quantized_concat_rule, 1>, kMicrosoftDomain);
}

}  // namespace onnxkit
