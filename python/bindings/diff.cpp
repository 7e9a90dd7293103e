#include "onnxkit/analysis/diff.h"

#include "define.h"
#include "native_call.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

nb::object property_diffs(const std::vector<PropertyDiff>& list) {
  return to_tuple(list, [](const PropertyDiff& each) {
    return nb::make_tuple(to_python(to_string(each.change())), to_python(each.what),
                          to_python(each.a), to_python(each.b));
  });
}

nb::object text_unless(bool is_absent, const std::string& text) {
  return is_absent ? nb::none() : to_python(text);
}

nb::object node_diff(const NodeDiff& node) {
  const bool is_added = node.change == Change::kAdded;
  const bool is_removed = node.change == Change::kRemoved;
  return nb::make_tuple(to_python(to_string(node.change)), to_python(node.where),
                        text_unless(is_added, node.op_a), text_unless(is_added, node.name_a),
                        text_unless(is_removed, node.op_b), text_unless(is_removed, node.name_b),
                        property_diffs(node.details));
}

nb::object weight_diff(const WeightDiff& weight) {
  const bool is_added = weight.change == Change::kAdded;
  const bool is_removed = weight.change == Change::kRemoved;
  return nb::make_tuple(to_python(to_string(weight.change)), to_python(weight.where),
                        text_unless(is_added, weight.name_a), text_unless(is_added, weight.type_a),
                        text_unless(is_removed, weight.name_b),
                        text_unless(is_removed, weight.type_b), weight.elements, weight.differing,
                        to_python(weight.largest_difference),
                        weight.differing > 0 ? to_python(weight.largest_at) : nb::none());
}

nb::object diff_models(nb::handle a, nb::handle b, nb::handle tolerance, nb::handle metadata) {
  const DiffOptions options{.absolute_tolerance = as_optional_real(tolerance),
                            .count_metadata = as_flag(metadata)};
  const HeldModel first(a);
  const HeldModel second(b);
  const NativeCall call(false);
  const ModelDiff result = diff(first.get(), second.get(), options);
  return nb::make_tuple(result.is_same, property_diffs(result.signature),
                        property_diffs(result.properties), to_tuple(result.nodes, node_diff),
                        to_tuple(result.weights, weight_diff), property_diffs(result.metadata),
                        result.same_nodes, result.same_weights, result.tolerated_weights,
                        result.largest_difference);
}

}  // namespace

void bind_diff(nb::module_& module) {
  module.def("diff", diff_models, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace onnxkit::python
