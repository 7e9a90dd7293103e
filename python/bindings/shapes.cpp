// Shape inference.

#include "onnxkit/passes/shapes.h"

#include <algorithm>

#include "define.h"
#include "foreign_tensor.h"
#include "onnxkit/ir/traversal.h"
#include "sizes.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

nb::object condition_to_python(const SizeCondition& condition) {
  return nb::make_tuple(to_python(condition.text), to_python(condition.node), condition.is_assumed);
}

nb::object gap_to_python(const ShapeGap& gap) {
  return nb::make_tuple(to_python(gap.value), to_python(gap.node), to_python(gap.reason),
                        gap.affected);
}

nb::object conflict_to_python(const ShapeConflict& conflict) {
  return nb::make_tuple(to_python(conflict.node), to_tuple(conflict.calls),
                        to_python(conflict.message));
}

nb::object infer_model_shapes(nb::handle wrapper, nb::handle sizes) {
  const SizePins pins = as_pins(sizes);
  nb::object result;
  with_model(wrapper, true, [&](Model& model) {
    const UnreadableTensorScope scope;
    size_t changes = pin_sizes(model, pins);
    const ShapeAnalysis analysis(model);
    changes += store_shapes(model, analysis);
    result = nb::make_tuple(changes > 0, analysis.activation_count(), analysis.resolved_count(),
                            to_tuple(analysis.conditions(), condition_to_python),
                            to_tuple(analysis.gaps(), gap_to_python),
                            to_tuple(analysis.conflicts(), conflict_to_python),
                            to_tuple(analysis.fresh_names()));
  });
  return result;
}

// What a value was declared as before store_shapes(), which replaces these objects to change them.
struct Declaration {
  // Returns whether the value is still declared otherwise.
  bool restore_lost_sizes() const {
    Shape* stored = value->shape();
    if (stored && shape && stored != shape.get() && stored->rank() == shape->rank()) {
      for (size_t axis = 0; axis < shape->rank(); ++axis) {
        if (stored->dim(axis).is_unknown()) stored->set_dim(axis, shape->dim(axis));
      }
      if (std::ranges::equal(stored->dims(), shape->dims())) value->set_shape(shape);
    }
    return value->shape() != shape.get() || value->type() != type.get();
  }

  Value* value;
  Ref<Type> type;
  Ref<Shape> shape;
};

// store_shapes(), but as in onnx_ir a declared size is never given up for an unknown one.
bool merge_shapes(Model& model, const ShapeAnalysis& analysis) {
  std::vector<Declaration> declarations;
  const auto note = [&](const auto& values) {
    for (Value* value : values) declarations.push_back({value, value->type(), value->shape()});
  };
  for_each_graph(model.graph(), [&](const Graph& graph) {
    note(graph.inputs());
    note(graph.initializers());
    for (const Node& node : graph) note(node.outputs());
  });
  store_shapes(model, analysis);
  bool changed = false;
  for (const Declaration& each : declarations) changed |= each.restore_lost_sizes();
  return changed;
}

// Gives whether the model changed, and the conflict that kept it from changing.
nb::object refine_shapes(nb::handle wrapper, nb::handle strict) {
  const bool is_strict = as_flag(strict);
  bool changed = false;
  std::optional<std::string> failure;
  with_model(wrapper, true, [&](Model& model) {
    const UnreadableTensorScope scope;
    const ShapeAnalysis analysis(model);
    if (is_strict && !analysis.conflicts().empty()) {
      const ShapeConflict& first = analysis.conflicts().front();
      failure = first.node ? describe(*first.node) + ": " + first.message : first.message;
    } else {
      changed = merge_shapes(model, analysis);
    }
  });
  return nb::make_tuple(changed, to_python(failure));
}

}  // namespace

void bind_shapes(nb::module_& module) {
  module.def("infer_shapes", infer_model_shapes);
  module.def("refine_shapes", refine_shapes);
}

}  // namespace onnxkit::python
