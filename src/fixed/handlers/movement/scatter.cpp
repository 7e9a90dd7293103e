#include "fixed/handlers/elementwise/integers.h"
#include "fixed/handlers/movement/movement.h"
#include "support/strings.h"

namespace onnxkit::fixed::movement {
namespace {

// How many updates can land on one element.
Expr most_collisions(const OpCall& call) {
  const Dims* indices = call.shape(1);
  if (!indices || indices->empty()) return {};
  if (call.node().op().is("ScatterND")) return product({indices->data(), indices->size() - 1});
  return (*indices)[normalize_axis(call.int_attr("axis"), indices->size())];
}

// It holds after each update, in any order.
Range scattered_range(const Layer& layer, const Term& x, const Term& updates) {
  const std::string_view reduction = layer.call().string_attr("reduction", "none");
  if (reduction == "none" || reduction == "max" || reduction == "min") {
    return hull(x.range(), updates.range());
  }
  if (reduction != "add") {
    throw Unsupported(
        strformat("its reduction is {}, and not 'add', 'max' or 'min'", quote(reduction)));
  }
  const Range collisions = hull(layer.size_range(most_collisions(layer.call())), Range::of(0));
  return x.range() + updates.range() * collisions;
}

void lower_scatter_elements(Layer& layer) {
  const std::vector<Term> inputs = layer.inputs();
  const Range range = scattered_range(layer, inputs.at(0), inputs.at(2));
  layer.set_output(
      layer.emit("ScatterElements", inputs, all_attrs(layer), range, inputs[0].dtype()));
}

// ONNX Runtime may share the indices of a ScatterND among threads, so equal ones can lose updates.
// A reduction therefore becomes a ScatterElements on the flattened tensor.
void lower_scatter_nd(Layer& layer) {
  const Term x = layer.input(0);
  const Term indices = cast_integer(layer, layer.input(1), DataType::kInt64);
  const Term updates = layer.input(2);
  const Range range = scattered_range(layer, x, updates);
  if (layer.call().string_attr("reduction", "none") == "none") {
    layer.set_output(layer.emit("ScatterND", {x, indices, updates}, {}, range, x.dtype()));
    return;
  }
  const auto flat = [&](const Term& term) {
    return layer.move("Reshape", {term, layer.list({-1})});
  };
  const Term sizes = all_sizes_of(layer, x);
  const Term count = layer.as_index(layer.emit("Size", {x}, {}, layer.size_range({})));
  const Term places = reshaped(layer, positions_below(layer, count), sizes);
  const Term targets = layer.move("GatherND", {places, indices});
  const Term result = layer.emit("ScatterElements", {flat(x), flat(targets), flat(updates)},
                                 all_attrs(layer), range, x.dtype());
  layer.set_output(reshaped(layer, result, sizes));
}

}  // namespace

void add_scatters(std::vector<Handler>& handlers) {
  handlers.push_back(handler_of("Scatter", lower_scatter_elements));
  handlers.push_back(handler_of("ScatterElements", lower_scatter_elements));
  handlers.push_back(handler_of("ScatterND", lower_scatter_nd));
}

}  // namespace onnxkit::fixed::movement
