// Operators that rearrange, select or surround elements. Each stays what it is, spelled for the
// opset that is written.

#include <algorithm>

#include "fixed/handlers/elementwise/integers.h"
#include "fixed/handlers/movement/movement.h"

namespace onnxkit::fixed::movement {
namespace {

// A size that is picked from a shape has its own range, and not that of the whole shape.
Term narrowed(Layer& layer, const Term& picked) {
  const Fact& fact = layer.output_fact();
  const auto is_size = [](const Expr& value) { return value.bounds().lower >= 0; };
  if (fact.dtype != DataType::kInt64 || !fact.values || fact.values->empty() ||
      !std::ranges::all_of(*fact.values, is_size)) {
    return picked;
  }
  Range range = layer.size_range(fact.values->front());
  for (const Expr& size : *fact.values) range = hull(range, layer.size_range(size));
  return layer.assume(picked, range);
}

void lower_unchanged(Layer& layer) {
  const Term moved = layer.move(layer.call().node().op(), layer.inputs(), all_attrs(layer));
  layer.set_output(narrowed(layer, moved));
}

// Only the newest opset takes other indices than int64.
void lower_gather_nd(Layer& layer) {
  const Term x = layer.input(0);
  const Term indices = cast_integer(layer, layer.input(1), DataType::kInt64);
  layer.set_output(layer.move("GatherND", {x, indices}, all_attrs(layer)));
}

void lower_with_axes(Layer& layer) {
  // An empty attribute squeezes every axis of size 1, as no attribute does.
  const auto* listed = layer.call().ints_attr("axes");
  const OpId op = layer.call().node().op();
  const Term x = layer.input(0);
  const bool takes_all = op.is("Squeeze") && listed && listed->empty();
  layer.set_output(takes_all ? layer.move(op, {x})
                             : layer.move(op, {x, list_argument(layer, "axes", 1)}));
}

void lower_slice(Layer& layer) {
  const Term part = layer.move(
      "Slice", {layer.input(0), list_argument(layer, "starts", 1), list_argument(layer, "ends", 2),
                list_argument(layer, "axes", 3), layer.input(4)});
  layer.set_output(narrowed(layer, part));
}

void lower_concat(Layer& layer) {
  const std::vector<Term> parts = layer.inputs();
  Range range = parts.at(0).range();
  for (const Term& part : parts) range = hull(range, part.range());
  layer.set_output(layer.emit("Concat", parts, all_attrs(layer), range, parts[0].dtype()));
}

// With `num_outputs`, ONNX Runtime refuses an empty axis, which the older opsets divide.
Term equal_parts(Layer& layer, const Term& x, int64_t axis, int64_t count) {
  const Term size = layer.move("Gather", {all_sizes_of(layer, x), axis});
  return layer.move("Expand", {layer.truncated_div(size, count), layer.list({count})});
}

void lower_split(Layer& layer) {
  const OpCall& call = layer.call();
  const int64_t axis = call.int_attr("axis", 0);
  const auto count = static_cast<int64_t>(call.output_count());
  std::vector<Term> inputs{layer.input(0)};
  std::vector<Ref<Attr>> attrs{Attr::of_int("axis", axis)};
  if (call.attr("split") || call.has_input(1)) {
    inputs.push_back(list_argument(layer, "split", 1));
  } else if (call.attr("num_outputs")) {
    attrs.push_back(Attr::of_int("num_outputs", count));
  } else {
    inputs.push_back(equal_parts(layer, inputs[0], axis, count));
  }
  const std::vector<Term> parts = layer.emit_many("Split", inputs, attrs, call.output_count(),
                                                  inputs[0].range(), inputs[0].dtype());
  for (size_t i = 0; i < parts.size(); ++i) {
    if (call.has_output(i)) layer.set_output(parts[i], i);
  }
}

void lower_pad(Layer& layer) {
  const OpCall& call = layer.call();
  const std::string mode(call.string_attr("mode"));
  const Term x = layer.input(0);
  const Term pads = list_argument(layer, "pads", 1);
  Term value = Layer::omitted();
  Range range = x.range();
  if (mode == "constant") {
    const bool is_given = call.has_input(2) || call.attr("value");
    if (is_given)
      value = call.has_input(2) ? layer.input(2) : filler(layer, call.float_attr("value"));
    range = hull(range, is_given ? value.range() : Range::of(0));
  }
  layer.set_output(layer.emit("Pad", {x, pads, value, layer.input(3)},
                              {Attr::of_string("mode", mode)}, range, x.dtype()));
}

void lower_trilu(Layer& layer) {
  const std::vector<Term> inputs = layer.inputs();
  const Range range = hull(inputs[0].range(), Range::of(0));
  layer.set_output(layer.emit("Trilu", inputs, all_attrs(layer), range, inputs[0].dtype()));
}

}  // namespace

void add_layout(std::vector<Handler>& handlers) {
  for (const OpId op : {"Compress", "Expand", "Flatten", "Gather", "GatherElements", "Identity",
                        "Reshape", "ReverseSequence", "Tile", "Transpose"}) {
    handlers.push_back(handler_of(op, lower_unchanged));
  }
  handlers.push_back(handler_of("GatherND", lower_gather_nd));
  handlers.push_back(handler_of("Squeeze", lower_with_axes));
  handlers.push_back(handler_of("Unsqueeze", lower_with_axes));
  handlers.push_back(handler_of("Slice", lower_slice));
  handlers.push_back(handler_of("Concat", lower_concat));
  handlers.push_back(handler_of("Split", lower_split));
  handlers.push_back(handler_of("Pad", lower_pad));
  handlers.push_back(handler_of("Trilu", lower_trilu));
}

}  // namespace onnxkit::fixed::movement
