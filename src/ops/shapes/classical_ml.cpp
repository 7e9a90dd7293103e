// The domain ai.onnx.ml. Where its specification is silent on a shape, this follows ONNX Runtime.

#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

template <typename T>
int64_t list_length(const std::vector<T>* list) {
  return list ? static_cast<int64_t>(list->size()) : 0;
}

struct LabelList {
  DataType dtype = DataType::kUndefined;
  int64_t count = 0;
};

/// The one list that is given among attributes of these names. An empty name is skipped.
LabelList label_list(const OpCall& call, std::string_view strings, std::string_view ints,
                     std::string_view floats = {}, std::string_view tensor = {}) {
  std::vector<LabelList> given;
  const auto add = [&](DataType dtype, int64_t count) {
    if (count > 0) given.push_back({dtype, count});
  };
  add(DataType::kString, list_length(call.strings_attr(strings)));
  add(DataType::kInt64, list_length(call.ints_attr(ints)));
  if (!floats.empty()) add(DataType::kFloat, list_length(call.floats_attr(floats)));
  if (const Tensor* list = tensor.empty() ? nullptr : call.tensor_attr(tensor)) {
    if (list->dims().size() != 1) {
      throw ShapeError(strformat("attribute '{}' must have rank 1", tensor));
    }
    add(list->dtype(), list->dims()[0]);
  }
  if (given.size() != 1) {
    throw ShapeError(strformat("exactly one of the attributes '{}', '{}'{} must hold values",
                               strings, ints, floats.empty() ? "" : " and the like"));
  }
  return given[0];
}

/// An input of rank 1 is one example.
Expr example_count(const OpCall& call) {
  const Dims* shape = ranked_shape(call, 0, 1);
  if (!shape) return {};
  return shape->size() == 1 ? Expr(1) : shape->front();
}

void set_predictions(ShapeContext& context, const LabelList& labels, const Expr& scores) {
  ranked_shape(context, 0, 1, 2);
  const Expr examples = example_count(context);
  context.output(0) = Fact::tensor(labels.dtype, Dims{examples});
  context.output(1).shape = Dims{examples, scores};
}

void linear_classifier_rule(ShapeContext& context) {
  const LabelList labels = label_list(context, "classlabels_strings", "classlabels_ints");
  const int64_t intercepts = list_length(context.floats_attr("intercepts"));
  // One score stands for both of two classes.
  const int64_t scores = intercepts == 1 && labels.count == 2 ? 2 : intercepts;
  if (scores == 0) context.explain("it has no intercepts to tell the number of scores");
  set_predictions(context, labels, scores > 0 ? Expr(scores) : Expr());
}

void svm_classifier_rule(ShapeContext& context) {
  const LabelList labels = label_list(context, "classlabels_strings", "classlabels_ints");
  const bool scores_pairs = list_length(context.floats_attr("support_vectors")) > 0 &&
                            list_length(context.floats_attr("prob_a")) == 0 && labels.count > 2;
  const Expr classes = labels.count;
  set_predictions(context, labels, scores_pairs ? floor_div(classes * (classes - 1), 2) : classes);
}

void tree_classifier_rule(ShapeContext& context) {
  const LabelList labels = label_list(context, "classlabels_strings", "classlabels_int64s");
  set_predictions(context, labels, labels.count);
}

void set_regression(ShapeContext& context, const Expr& targets) {
  ranked_shape(context, 0, 1, 2);
  context.output().shape = Dims{example_count(context), targets};
}

void linear_regressor_rule(ShapeContext& context) {
  set_regression(context, positive_attr(context, "targets"));
}

void svm_regressor_rule(ShapeContext& context) { set_regression(context, 1); }

void tree_regressor_rule(ShapeContext& context) {
  const bool is_stated = context.attr("n_targets") != nullptr;
  if (!is_stated) context.explain("it has no attribute 'n_targets'");
  set_regression(context, is_stated ? Expr(positive_attr(context, "n_targets")) : Expr());
}

void tree_ensemble_rule(ShapeContext& context) {
  context.shape_of_rank(0, 2);
  const auto check = [&](std::string_view name, std::initializer_list<std::string_view> lists) {
    const Tensor* tensor = context.tensor_attr(name);
    if (!tensor || tensor->dims().size() != 1 ||
        (context.dtype(0) != DataType::kUndefined && tensor->dtype() != context.dtype(0))) {
      throw ShapeError(strformat("attribute '{}' must have rank 1 and the input's type", name));
    }
    for (const std::string_view list : lists) {
      if (list_length(context.ints_attr(list)) != tensor->dims()[0]) {
        throw ShapeError(strformat("attributes '{}' and '{}' differ in length", name, list));
      }
    }
  };
  check("nodes_splits", {"nodes_featureids", "nodes_truenodeids", "nodes_falsenodeids",
                         "nodes_trueleafs", "nodes_falseleafs"});
  check("leaf_weights", {"leaf_targetids"});
  tree_regressor_rule(context);
}

void array_feature_extractor_rule(ShapeContext& context) {
  const Dims* input = ranked_shape(context, 0, 1);
  if (!input) return;
  Dims shape = input->size() == 1 ? Dims{1, 1} : *input;
  shape.back() = context.shape(1) ? product(*context.shape(1)) : Expr();
  context.output().shape = std::move(shape);
}

void feature_vectorizer_rule(ShapeContext& context) {
  Expr features = 0;
  for (const Expr& size : sizes_attr(context, "inputdimensions")) features = features + size;
  context.output().shape = Dims{example_count(context), features};
}

void one_hot_encoder_rule(ShapeContext& context) {
  const LabelList categories = label_list(context, "cats_strings", "cats_int64s");
  context.copy_shape();
  if (auto& shape = context.output().shape) shape->emplace_back(categories.count);
}

/// Strings become integers, and integers strings.
void swap_strings_and_ints(ShapeContext& context) {
  context.copy_shape();
  if (context.dtype(0) == DataType::kString) context.output().dtype = DataType::kInt64;
  if (context.dtype(0) == DataType::kInt64) context.output().dtype = DataType::kString;
}

void category_mapper_rule(ShapeContext& context) {
  const auto* strings = context.strings_attr("cats_strings");
  const auto* ints = context.ints_attr("cats_int64s");
  if (!strings || !ints || strings->size() != ints->size()) {
    throw ShapeError("attributes 'cats_strings' and 'cats_int64s' must be lists of one length");
  }
  swap_strings_and_ints(context);
}

void label_encoder_rule(ShapeContext& context) {
  if (context.opset() < 2) return swap_strings_and_ints(context);
  const LabelList keys =
      label_list(context, "keys_strings", "keys_int64s", "keys_floats", "keys_tensor");
  const LabelList values =
      label_list(context, "values_strings", "values_int64s", "values_floats", "values_tensor");
  if (context.dtype(0) != DataType::kUndefined && context.dtype(0) != keys.dtype) {
    throw ShapeError(strformat("the keys are {}, but the input is {}", to_string(keys.dtype),
                               to_string(context.dtype(0))));
  }
  context.require_equal(keys.count, values.count, "the numbers of keys and of values");
  context.output() = Fact::tensor(values.dtype, context.input(0).shape);
}

void cast_map_rule(ShapeContext& context) {
  const std::string_view target = context.string_attr("cast_to");
  DataType dtype = DataType::kFloat;
  if (target == "TO_INT64") {
    dtype = DataType::kInt64;
  } else if (target == "TO_STRING") {
    dtype = DataType::kString;
  } else if (target != "TO_FLOAT") {
    throw ShapeError(strformat("there is no cast_to {}", quote(target)));
  }
  const Expr width = context.string_attr("map_form") == "SPARSE"
                         ? Expr(positive_attr(context, "max_map"))
                         : context.fresh_size("entries");
  context.output() = Fact::tensor(dtype, Dims{1, width});
}

void dict_vectorizer_rule(ShapeContext& context) {
  const LabelList words = label_list(context, "string_vocabulary", "int64_vocabulary");
  const Type* map = context.input(0).container.get();
  const DataType dtype = map && map->element() ? map->element()->dtype() : DataType::kUndefined;
  context.output() = Fact::tensor(dtype, Dims{1, words.count});
}

void zip_map_rule(ShapeContext& context) {
  const LabelList labels = label_list(context, "classlabels_strings", "classlabels_int64s");
  ranked_shape(context, 0, 1, 2);
  Fact& maps = context.output() = Fact::tensor(DataType::kFloat, Dims{});
  maps.container = Type::sequence(Type::map(labels.dtype, Type::tensor(DataType::kFloat)));
  maps.length = example_count(context);
}

}  // namespace

void add_classical_ml_rules(ShapeRuleTable& table) {
  constexpr std::string_view kMl = "ai.onnx.ml";
  table.add({"Binarizer", "Imputer", "Normalizer", "Scaler"}, first_input_shape_rule, kMl);
  table.add({"ArrayFeatureExtractor"}, array_feature_extractor_rule, kMl);
  table.add({"FeatureVectorizer"}, feature_vectorizer_rule, kMl);
  table.add({"OneHotEncoder"}, one_hot_encoder_rule, kMl);
  table.add({"CategoryMapper"}, category_mapper_rule, kMl);
  table.add({"LabelEncoder"}, label_encoder_rule, kMl);
  table.add({"CastMap"}, cast_map_rule, kMl);
  table.add({"DictVectorizer"}, dict_vectorizer_rule, kMl);
  table.add({"ZipMap"}, zip_map_rule, kMl);
  table.add({"LinearClassifier"}, linear_classifier_rule, kMl);
  table.add({"SVMClassifier"}, svm_classifier_rule, kMl);
  table.add({"TreeEnsembleClassifier"}, tree_classifier_rule, kMl);
  table.add({"LinearRegressor"}, linear_regressor_rule, kMl);
  table.add({"SVMRegressor"}, svm_regressor_rule, kMl);
  table.add({"TreeEnsembleRegressor"}, tree_regressor_rule, kMl);
  table.add({"TreeEnsemble"}, tree_ensemble_rule, kMl);
}

}  // namespace onnxkit
