#include <algorithm>

#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

void string_split_rule(ShapeContext& context) {
  context.copy_shape(0, 0);
  context.copy_shape(0, 1);
  if (auto& shape = context.output().shape) shape->push_back(context.fresh_size("pieces"));
}

void string_normalizer_rule(ShapeContext& context) {
  const Dims* input = ranked_shape(context, 0, 1, 2);
  if (!input) return;
  Dims shape = *input;
  if (shape.size() == 2) shape[0] = context.require_equal(shape[0], 1, "the rows and one row");
  const auto* stop_words = context.strings_attr("stopwords");
  // A result with no words is one empty string.
  if ((stop_words && !stop_words->empty()) || !context.proves_at_least(shape.back(), 1)) {
    shape.back() = context.fresh_size("words");
  }
  context.output().shape = std::move(shape);
}

void tf_idf_vectorizer_rule(ShapeContext& context) {
  const auto* indexes = context.ints_attr("ngram_indexes");
  if (!indexes || indexes->empty() || *std::min_element(indexes->begin(), indexes->end()) < 0) {
    throw ShapeError("attribute 'ngram_indexes' must hold indices, none of them negative");
  }
  if (!ranked_shape(context, 0, 1, 2)) return;
  context.copy_shape();
  context.output().shape->back() = Expr(*std::max_element(indexes->begin(), indexes->end())) + 1;
}

}  // namespace

void add_text_rules(ShapeRuleTable& table) {
  table.add({"RegexFullMatch"}, first_input_shape_rule);
  table.add({"StringConcat"}, broadcast_inputs_rule<0, 1>);
  table.add({"StringSplit"}, string_split_rule);
  table.add({"StringNormalizer"}, string_normalizer_rule);
  table.add({"TfIdfVectorizer"}, tf_idf_vectorizer_rule);
}

}  // namespace onnxkit
