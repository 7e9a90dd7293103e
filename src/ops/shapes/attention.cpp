#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

constexpr std::string_view kAttentionBatches = "the batch sizes";

struct HeadLayout {
  Expr batch;
  Expr heads;
  Expr length;
  Expr head_size;
};

/// Of [batch, heads, length, head_size], or [batch, length, heads*head_size] with that attribute.
HeadLayout head_layout(ShapeContext& context, size_t index, std::string_view heads_attr) {
  const Dims* shape = ranked_shape(context, index, 3, 4);
  if (!shape) return {};
  const Dims& dims = *shape;
  if (dims.size() == 4) return {dims[0], dims[1], dims[2], dims[3]};
  const int64_t heads = positive_attr(context, heads_attr);
  return {dims[0], heads, dims[1],
          context.require_divisible(dims[2], heads, "the hidden size, for its heads,")};
}

/// The shape of `fresh` after the cache in input `past`, if there is one.
Dims extended_cache(ShapeContext& context, size_t past, const HeadLayout& fresh) {
  Dims shape = match_shape(context, past, {fresh.batch, fresh.heads, {}, fresh.head_size},
                           "the sizes of the cache and of what is added to it");
  shape[2] = context.has_input(past) ? shape[2] + fresh.length : fresh.length;
  return shape;
}

/// Makes a query, a key and a value agree on what they share.
void match_attention_operands(ShapeContext& context, HeadLayout& query, HeadLayout& key,
                              HeadLayout& value) {
  query.batch = context.require_equal(query.batch, key.batch, kAttentionBatches);
  query.batch = context.require_equal(query.batch, value.batch, kAttentionBatches);
  key.batch = value.batch = query.batch;
  key.head_size = context.require_equal(query.head_size, key.head_size,
                                        "the head sizes of the query and the key");
  key.heads = value.heads =
      context.require_equal(key.heads, value.heads, "the heads of the key and the value");
  key.length = value.length =
      context.require_equal(key.length, value.length, "the lengths of the key and the value");
  context.require_divisible(query.heads, key.heads, "the number of query heads");
}

void check_attention_form(const OpCall& call) {
  if (call.has_input(4) != call.has_input(5)) {
    throw ShapeError("past_key and past_value must be given together");
  }
  if (call.opset() < 25) return;
  if (call.has_output(1) != call.has_output(2)) {
    throw ShapeError("present_key and present_value must be asked for together");
  }
  if (call.has_input(6) && (call.has_input(4) || call.has_output(1))) {
    throw ShapeError("nonpad_kv_seqlen cannot be used with a past or a present cache");
  }
  if (call.int_attr("left_window_size") < -1 || call.int_attr("right_window_size") < -1) {
    throw ShapeError("a window size must be at least -1");
  }
  const Dims* query = call.shape(0);
  if (query && query->size() == 4 && (call.attr("q_num_heads") || call.attr("kv_num_heads"))) {
    throw ShapeError("q_num_heads and kv_num_heads are only for inputs of rank 3");
  }
}

void attention_rule(ShapeContext& context) {
  check_attention_form(context);
  HeadLayout query = head_layout(context, 0, "q_num_heads");
  HeadLayout key = head_layout(context, 1, "kv_num_heads");
  HeadLayout value = head_layout(context, 2, "kv_num_heads");
  match_attention_operands(context, query, key, value);
  Dims keys = extended_cache(context, 4, key);
  Dims values = extended_cache(context, 5, value);
  if (const Dims* shape = context.shape(0)) {
    context.output(0).shape = shape->size() == 4
                                  ? Dims{query.batch, query.heads, query.length, values[3]}
                                  : Dims{query.batch, query.length, query.heads * values[3]};
  }
  context.output(3).shape = Dims{query.batch, query.heads, query.length, keys[2]};
  context.output(1).shape = std::move(keys);
  context.output(2).shape = std::move(values);
}

void flex_attention_rule(ShapeContext& context) {
  const auto layout = [&](size_t index) {
    const Dims dims = context.shape_of_rank(index, 4);
    return HeadLayout{dims[0], dims[1], dims[2], dims[3]};
  };
  HeadLayout query = layout(0);
  HeadLayout key = layout(1);
  HeadLayout value = layout(2);
  match_attention_operands(context, query, key, value);
  context.output().shape = Dims{query.batch, query.heads, query.length, value.head_size};
}

void check_update_rule(const OpCall& call) {
  const std::string_view rule = call.string_attr("update_rule");
  const bool is_gated = rule == "gated" || rule == "gated_delta";
  const bool is_delta = rule == "delta" || rule == "gated_delta";
  if (!is_gated && !is_delta && rule != "linear") {
    throw ShapeError(strformat("there is no update_rule {}", quote(rule)));
  }
  if (call.has_input(4) != is_gated || call.has_input(5) != is_delta) {
    throw ShapeError(strformat("update_rule '{}' takes {} decay and {} beta", rule,
                               is_gated ? "a" : "no", is_delta ? "a" : "no"));
  }
}

void linear_attention_rule(ShapeContext& context) {
  check_update_rule(context);
  const int64_t query_heads = positive_attr(context, "q_num_heads");
  const int64_t key_heads = positive_attr(context, "kv_num_heads");
  const bool has_value_heads = context.int_attr("v_num_heads", 0) != 0;
  const int64_t value_heads = has_value_heads ? positive_attr(context, "v_num_heads") : key_heads;
  context.require_divisible(has_value_heads ? value_heads : query_heads, key_heads,
                            "the number of heads");
  if (has_value_heads) context.require_equal(query_heads, key_heads, "the query and key heads");

  Dims tokens(3);
  const auto head_size = [&](size_t index, int64_t heads) {
    tokens = match_shape(context, index, {tokens[0], tokens[1], {}}, "the batches and lengths");
    return context.require_divisible(tokens[2], heads, "the hidden size, for its heads,");
  };
  const Expr query_size = head_size(0, query_heads);
  const Expr key_size = context.require_equal(query_size, head_size(1, key_heads),
                                              "the head sizes of the query and the key");
  const Expr value_size = head_size(2, value_heads);
  head_size(4, value_heads);
  head_size(5, 1);
  const Dims state =
      match_shape(context, 3, {tokens[0], value_heads, key_size, value_size}, "the state's sizes");

  const DataType state_dtype = context.dtype(context.has_input(3) ? 3 : 0);
  context.output(0).shape =
      Dims{state[0], tokens[1], state[3] * (has_value_heads ? value_heads : query_heads)};
  context.output(1) = Fact::tensor(state_dtype, state);
  context.output(2) =
      Fact::tensor(state_dtype, Dims{state[0], tokens[1], state[1], state[2], state[3]});
}

void rotary_embedding_rule(ShapeContext& context) {
  head_layout(context, 0, "num_heads");
  context.copy_shape();
}

void tensor_scatter_rule(ShapeContext& context) {
  const Dims* cache = ranked_shape(context, 0, 2);
  if (!cache) return;
  const size_t axis = normalize_axis(context.int_attr("axis"), cache->size());
  if (axis == 0) throw ShapeError("attribute 'axis' cannot be the batch's");
  Dims shape = *cache;
  shape[axis] = {};
  shape = match_shape(context, 1, std::move(shape), "the sizes of the cache and the update");
  shape[0] = match_shape(context, 2, {shape[0]}, "the batch and the write indices")[0];
  shape[axis] = (*cache)[axis];
  context.output().shape = std::move(shape);
}

// --- com.microsoft ---

void projecting_attention_rule(ShapeContext& context) {
  const Dims input = context.shape_of_rank(0, 3);
  const Dims weights = match_shape(context, 1, {input[2], {}}, "the hidden size and the weights");
  const int64_t heads = positive_attr(context, "num_heads");
  Expr key_hidden;
  Expr value_hidden;
  if (const auto* sizes = context.ints_attr("qkv_hidden_sizes"); sizes && !sizes->empty()) {
    const Dims hidden = sizes_attr(context, "qkv_hidden_sizes");
    if (hidden.size() != 3) throw ShapeError("attribute 'qkv_hidden_sizes' needs 3 values");
    key_hidden = hidden[1];
    value_hidden = hidden[2];
  } else {
    key_hidden = value_hidden =
        context.require_divisible(weights[1], 3, "the width of the weights");
  }
  const Expr head_size =
      context.require_divisible(key_hidden, heads, "the width of the keys, for its heads,");
  Dims cache = match_shape(context, 4, {2, input[0], heads, {}, head_size}, "the cache's sizes");
  if (context.int_attr("past_present_share_buffer", 0)) {
    context.explain("only some execution providers share the cache's buffer");
    cache[3] = {};
  } else {
    cache[3] = context.has_input(4) ? cache[3] + input[1] : input[1];
  }
  context.output(0) = Fact::tensor(context.dtype(0), Dims{input[0], input[1], value_hidden});
  context.output(1) = Fact::tensor(context.dtype(0), std::move(cache));
}

/// Also takes [batch, length, heads, parts, head_size], in which operands are packed together.
HeadLayout packed_head_layout(ShapeContext& context, size_t index) {
  const Dims* shape = context.shape(index);
  if (shape && shape->size() == 5) return {(*shape)[0], (*shape)[2], (*shape)[1], (*shape)[4]};
  return head_layout(context, index, "num_heads");
}

void multi_head_attention_rule(ShapeContext& context) {
  HeadLayout query = packed_head_layout(context, 0);
  HeadLayout key = context.has_input(1) ? packed_head_layout(context, 1) : query;
  HeadLayout value = context.has_input(2) ? packed_head_layout(context, 2) : key;
  const DataType dtype = context.dtype(0);
  query.heads = positive_attr(context, "num_heads");
  if (context.has_input(8)) {
    // A beam search, which may reuse one key for several queries and the past's buffer.
    context.explain("only some execution providers share the cache's buffer");
    key.batch = value.batch = key.length = value.length = {};
  } else {
    match_attention_operands(context, query, key, value);
  }
  const Dims* key_shape = context.shape(1);
  if (context.has_input(6) && key_shape && key_shape->size() == 4) {
    context.explain("it has both a past and a key that is a cache");
    key.length = value.length = {};
  }
  const Dims keys = extended_cache(context, 6, key);
  const Dims values = extended_cache(context, 7, value);
  context.output(0) = Fact::tensor(dtype, Dims{query.batch, query.length, query.heads * values[3]});
  context.output(1) = Fact::tensor(dtype, keys);
  context.output(2) = Fact::tensor(dtype, values);
  // The model chooses the type of the scores.
  context.output(3).shape = Dims{query.batch, query.heads, query.length, keys[2]};
}

/// A past that is long enough is a buffer, which is filled in place. A shorter one grows.
Expr grouped_cache_length(ShapeContext& context, size_t past, const Expr& total) {
  Expr capacity = context.has_input(past) ? context.shape_of_rank(past, 4)[2] : 0;
  if (context.int_attr("sliding_window_cache", 0)) return capacity;
  if (context.has_input(16)) {
    context.explain("with query_seqlens, total_sequence_length is only a bound");
    return {};
  }
  return maximum(capacity, total);
}

void group_query_attention_rule(ShapeContext& context) {
  const Dims query = context.shape_of_rank(0, 3);
  const int64_t heads = positive_attr(context, "num_heads");
  const int64_t cache_heads = positive_attr(context, "kv_num_heads");
  context.require_divisible(heads, cache_heads, "the number of query heads");
  const Expr packed_heads = context.has_input(1) ? Expr(heads) : Expr(cache_heads) * 2 + heads;
  const Expr head_size =
      context.require_divisible(query[2], packed_heads, "the hidden size, for its heads,");
  const Expr total = size_operand(context, 6, "total_sequence_length");

  context.output(0) = Fact::tensor(context.dtype(0), Dims{query[0], query[1], head_size * heads});
  for (const size_t output : {1, 2}) {
    const size_t past = output + 2;
    // A quantized cache may pack its elements, so only the past tells its last size.
    const Expr width = context.int_attr("kv_cache_bit_width", 0) ? Expr() : head_size;
    Dims cache =
        match_shape(context, past, {query[0], cache_heads, {}, width}, "the cache's sizes");
    cache[2] = grouped_cache_length(context, past, total);
    context.output(output) =
        Fact::tensor(context.dtype(context.has_input(past) ? past : 0), std::move(cache));
  }
  const Expr scored = context.int_attr("sliding_window_cache", 0) ? Expr() : total;
  context.output(3) = Fact::tensor(context.dtype(0), Dims{query[0], heads, query[1], scored});
}

}  // namespace

void add_attention_rules(ShapeRuleTable& table) {
  table.add({"Attention"}, attention_rule);
  table.add({"LinearAttention"}, linear_attention_rule);
  table.add({"RotaryEmbedding"}, rotary_embedding_rule);
  table.add({"TensorScatter"}, tensor_scatter_rule);
  table.add({"FlexAttention"}, flex_attention_rule, "ai.onnx.preview");

  table.add({"Attention"}, projecting_attention_rule, kMicrosoftDomain);
  table.add({"MultiHeadAttention"}, multi_head_attention_rule, kMicrosoftDomain);
  table.add({"GroupQueryAttention"}, group_query_attention_rule, kMicrosoftDomain);
  table.add({"RotaryEmbedding"}, typed_like_input<first_input_shape_rule>, kMicrosoftDomain);
}

}  // namespace onnxkit
