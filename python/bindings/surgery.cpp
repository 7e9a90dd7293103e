// Cutting and joining models.

#include "define.h"
#include "onnxkit/passes/extract.h"
#include "onnxkit/passes/merge.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

std::optional<std::vector<std::string>> as_value_names(nb::handle names) {
  if (names.is_none()) return std::nullopt;
  return as_vector(as_tuple(names), as_text);
}

nb::object extract_part(nb::handle wrapper, nb::handle inputs, nb::handle outputs,
                        nb::handle allow_unknown_rank) {
  const ExtractOptions options{as_value_names(inputs), as_value_names(outputs),
                               as_flag(allow_unknown_rank)};
  free_dead_graphs();
  const HeldModel model(wrapper);
  const UnreadableTensorScope scope;
  return to_python(extract(model.get(), options));
}

Connection as_connection(nb::handle pair) {
  const std::vector<std::string> names = as_vector(as_tuple(pair), as_text);
  if (names.size() != 2) throw_wrong_type("a pair of names", pair);
  return {names[0], names[1]};
}

nb::object merge_models(nb::handle first, nb::handle second, nb::handle pairs,
                        nb::handle keep_connected, nb::handle share_inputs) {
  MergeOptions options{std::nullopt, as_flag(keep_connected), as_flag(share_inputs)};
  if (!pairs.is_none()) options.connections = as_vector(as_tuple(pairs), as_connection);
  free_dead_graphs();
  const HeldModel a(first);
  const HeldModel b(second);
  const UnreadableTensorScope scope;
  return to_python(merge(a.get(), b.get(), options));
}

}  // namespace

void bind_surgery(nb::module_& module) {
  module.def("extract", extract_part, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg());
  module.def("merge", merge_models, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace onnxkit::python
