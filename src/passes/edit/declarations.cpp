#include "passes/edit/declarations.h"

#include <algorithm>

#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "passes/dim_writer.h"

namespace onnxkit {

void for_each_declared(Model& model, const std::function<void(Value&)>& visit) {
  for_each_graph(model.graph(), [&](const Graph& graph) {
    for (Value* input : graph.inputs()) {
      if (input->shape()) visit(*input);
    }
    for (const Node& node : graph) {
      for (Value* output : node.outputs()) {
        if (output->shape()) visit(*output);
      }
    }
  });
}

void replace_dim(Value& value, size_t axis, const Dim& dim) {
  if (value.shape()->dim(axis) == dim) return;
  value.set_shape(value.shape()->clone());
  value.shape()->set_dim(axis, dim);
}

Dim renamed_dim(const Dim& dim, const DimChanges& names) {
  if (!dim.is_name()) return dim;
  if (const auto found = names.find(dim.name()); found != names.end()) return found->second;
  try {
    const Expr before = Expr::parse(dim.name());
    const Expr after = before.substitute([&](std::string_view name) -> std::optional<Expr> {
      const auto found = names.find(name);
      if (found == names.end()) return std::nullopt;
      const Dim& to = found->second;
      return to.is_static() ? Expr(to.number()) : Expr::symbol(to.name());
    });
    if (after == before || after.is_unknown()) return dim;
    return after.is_number() ? Dim(*after.number()) : Dim(to_string(after));
  } catch (const FormatError&) {
    return dim;  // It is a plain name.
  }
}

void forget_sizes_after(std::vector<Value*> values) {
  HashSet<const Value*> seen(values.begin(), values.end());
  const auto reach = [&](Value* value) {
    if (!seen.insert(value).second) return;
    values.push_back(value);
    for (size_t axis = 0; value->shape() && axis < value->shape()->rank(); ++axis) {
      if (value->shape()->dim(axis).is_static()) replace_dim(*value, axis, Dim());
    }
  };
  while (!values.empty()) {
    const Value* value = values.back();
    values.pop_back();
    for (const auto use : value->uses()) {
      for (const Node* node = use.node; node;
           node = node->graph() ? node->graph()->parent() : nullptr) {
        std::ranges::for_each(node->outputs(), reach);
        for (const Attr* attr : node->attrs()) {
          for (const Graph* graph : attr->graphs()) {
            // The first two inputs of a loop's body are its counter and its condition.
            const size_t own =
                node->op().is("Loop") ? std::min<size_t>(2, graph->inputs().size()) : 0;
            std::ranges::for_each(graph->inputs().subspan(own), reach);
          }
        }
      }
    }
  }
}

void redeclare(Model& model, const ShapeAnalysis& analysis) {
  DimWriter write(model.graph(), analysis);
  for_each_declared(model, [&](Value& value) {
    const std::optional<Dims>& shape = analysis[value].shape;
    if (!shape || (value.is_graph_input() && value.graph() == &model.graph())) return;
    if (shape->size() != value.shape()->rank()) {
      if (!value.producer()) return;
      value.set_shape(Shape::create(std::vector<Dim>(shape->size())));
    }
    for (size_t axis = 0; axis < shape->size(); ++axis) {
      const Expr& size = (*shape)[axis];
      const Dim& old = value.shape()->dim(axis);
      const bool is_open_to_names = old.is_unknown() || old.is_static();
      if (size.is_number() ||
          (is_open_to_names && size.is_resolved() && !write.has_made_up_name(size))) {
        replace_dim(value, axis, write(size));
      }
    }
  });
}

}  // namespace onnxkit
