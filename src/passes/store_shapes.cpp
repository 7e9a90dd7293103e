// y = Relu(x: float[N,3])   ->   y: float[N,3]
//
// Inference states only what holds in every run, so it overrules a declaration. Where it does not
// know the type or the rank it has nothing against what is declared, and that stays.

#include <algorithm>

#include "onnxkit/ir/traversal.h"
#include "onnxkit/passes/shapes.h"
#include "passes/dim_writer.h"

namespace onnxkit {
namespace {

bool is_complete(const Type* type) noexcept {
  while (type && type->element()) type = type->element();
  return type && (type->dtype() != DataType::kUndefined || type->kind() == TypeKind::kOpaque);
}

// ONNX Runtime gives a Loop's counter and condition the rank that the body declares for them.
bool declaration_sets_rank(const Graph& graph, size_t input) noexcept {
  return input < 2 && graph.parent() && graph.parent()->op().is("Loop") &&
         graph.inputs()[input]->shape();
}

bool contradicts_its_tensor(const Value& initializer) {
  const Tensor* tensor = initializer.const_value();
  if (!tensor || tensor->sparse() || !initializer.type()) return false;
  const Shape* shape = initializer.shape();
  return initializer.dtype() != tensor->dtype() ||
         (shape && !std::equal(shape->dims().begin(), shape->dims().end(), tensor->dims().begin(),
                               tensor->dims().end()));
}

class ShapeStore {
 public:
  ShapeStore(const Graph& main_graph, const ShapeAnalysis& analysis)
      : main_graph_(main_graph), analysis_(analysis), write_(main_graph, analysis) {}

  size_t store(const Graph& graph) {
    size_t changes = 0;
    for (size_t i = 0; &graph != &main_graph_ && i < graph.inputs().size(); ++i) {
      if (!declaration_sets_rank(graph, i)) changes += store(*graph.inputs()[i]);
    }
    for (Value* value : graph.initializers()) {
      if (!value->is_graph_input() && contradicts_its_tensor(*value)) changes += store(*value);
    }
    for (const Node& node : graph) {
      for (Value* value : node.outputs()) {
        const bool is_omitted = value->has_name() && value->name().empty();
        if (!is_omitted) changes += store(*value);
      }
    }
    return changes;
  }

 private:
  bool store(Value& value) {
    const Fact& fact = analysis_[value];
    const bool is_interface = value.is_graph_output() && value.graph() == &main_graph_;

    bool changed = false;
    const Ref<Type> type = fact.type();
    if (is_complete(type.get()) && !(value.type() && *value.type() == *type)) {
      // Callers rely on the type of an output. That it is wrong is for check() to say.
      if (is_interface && is_complete(value.type())) return false;
      if (value.type()) type->set_denotation(value.type()->denotation());
      if (is_complete(value.type())) value.set_shape(nullptr);  // It was of something else.
      value.set_type(type);
      changed = true;
    }
    // A file has no place for a shape without a tensor type.
    if (!fact.shape || value.dtype() == DataType::kUndefined) return changed;
    return store_shape(value, *fact.shape, is_interface) || changed;
  }

  bool store_shape(Value& value, const Dims& sizes, bool is_interface) {
    std::vector<Dim> dims;
    dims.reserve(sizes.size());
    for (const Expr& size : sizes) {
      dims.push_back(is_interface ? write_.for_interface(size) : write_(size));
    }

    const Shape* declared = value.shape();
    if (!declared || declared->rank() != dims.size()) {
      value.set_shape(Shape::create(std::move(dims)));
      return true;
    }
    Ref<Shape> copy;  // Other values may share the shape. A copy has its denotations.
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      const Dim& old = declared->dim(axis);
      const bool is_named = old.is_name() && !old.is_unknown();
      if (old == dims[axis] || (is_interface && (is_named || dims[axis].is_unknown()))) continue;
      if (!copy) copy = declared->clone();
      copy->set_dim(axis, std::move(dims[axis]));
    }
    if (!copy) return false;
    value.set_shape(std::move(copy));
    return true;
  }

  const Graph& main_graph_;
  const ShapeAnalysis& analysis_;
  DimWriter write_;
};

}  // namespace

size_t store_shapes(Model& model, const ShapeAnalysis& analysis) {
  ShapeStore shapes(model.graph(), analysis);
  size_t changes = 0;
  for_each_graph(model.graph(), [&](const Graph& graph) { changes += shapes.store(graph); });
  return changes;
}

size_t InferShapesPass::apply(Model& model) { return store_shapes(model, ShapeAnalysis(model)); }

}  // namespace onnxkit
