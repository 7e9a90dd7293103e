#include "fixed/lowering/masks.h"

#include <algorithm>

#include "ir/op_queries.h"
#include "onnxkit/fixed/range.h"

namespace onnxkit::fixed {
namespace {

bool adds(const Node& node) { return is_one_of(node, {"Add", "Sub", "Sum"}); }

bool passes_infinity_on(const Node& node) {
  if (node.op().is("Div")) return node.input(1) && node.input(1)->const_value();
  return adds(node) || is_one_of(node, {"Mul",
                                        "Neg",
                                        "Where",
                                        "Min",
                                        "Max",
                                        "Clip",
                                        "Cast",
                                        "Identity",
                                        "Reshape",
                                        "Flatten",
                                        "Squeeze",
                                        "Unsqueeze",
                                        "Expand",
                                        "Tile",
                                        "Transpose",
                                        "Concat",
                                        "Split",
                                        "Slice",
                                        "Gather",
                                        "GatherND",
                                        "Pad",
                                        "Trilu",
                                        "ScatterND",
                                        "GatherElements",
                                        "ConstantOfShape"});
}

bool casts_to_bool(const Node& node) {
  const Attr* to = node.op().is("Cast") ? node.find_attr("to") : nullptr;
  return to && to->type() == AttrType::kInt &&
         to->as_int() == static_cast<int64_t>(DataType::kBool);
}

}  // namespace

bool is_comparison(const Node& node) {
  return is_one_of(node, {"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"});
}

bool is_softmax(const Node& node) { return is_one_of(node, {"Softmax", "LogSoftmax"}); }

MaskPaths::MaskPaths(const Graph& graph) {
  const auto visit = [&](const Value* value) {
    bool reaches_softmax = false;
    bool is_added_later = false;
    for (const Use use : value->uses()) {
      const Node& reader = *use.node;
      if (takes_infinity(reader)) {
        reaches_softmax = true;
        is_added_later |= adds(reader) || is_added(*reader.output());
      } else if (reader.op().is("Equal")) {
        // Decoders find the padding that is left to mask by `causal + padding == 0`.
        reaches_softmax |= value->producer() && adds(*value->producer()) && reader.output() &&
                           may_be_infinite(*reader.output());
      } else if (!is_comparison(reader) && !casts_to_bool(reader) &&
                 !is_one_of(reader, {"Shape", "Size"})) {
        return;
      }
    }
    if (reaches_softmax && !value->is_graph_output()) is_added_[value] = is_added_later;
  };
  for (const Node& node : graph.reversed()) std::ranges::for_each(node.outputs(), visit);
  std::ranges::for_each(graph.inputs(), visit);
}

bool MaskPaths::is_added(const Value& value) const {
  const auto found = is_added_.find(&value);
  return found != is_added_.end() && found->second;
}

bool MaskPaths::takes_infinity(const Node& node) const {
  if (!node.output()) return false;
  return is_softmax(node) ||
         (passes_infinity_on(node) && std::ranges::all_of(node.outputs(), [&](const Value* output) {
            return may_be_infinite(*output);
          }));
}

int64_t mask_limit_of(const Scheme& scheme) {
  const int room = scheme.max_bits - Range::of(scheme.scale(2)).bits() - 2;
  return int64_t{1} << std::clamp(room, 10, 20);
}

}  // namespace onnxkit::fixed
