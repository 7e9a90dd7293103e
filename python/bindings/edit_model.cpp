// Edits of a model's interface.

#include "onnxkit/passes/edit_model.h"

#include "define.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

template <typename Convert>
auto as_edit_settings(nb::handle pairs, const Convert& convert) {
  std::map<std::string, decltype(convert(nb::handle()))> settings;
  for (const nb::handle pair : as_tuple(pairs)) {
    settings[as_text(nb::object(pair[0]))] = convert(nb::object(pair[1]));
  }
  return settings;
}

nb::object edit_note_to_python(const EditNote& note) {
  return nb::make_tuple(to_python(note.node), to_python(note.message));
}

nb::object edit_whole_model(nb::handle wrapper, const nb::dict& given) {
  const auto get = [&](const char* key) { return nb::object(given[key]); };
  EditOptions options;
  options.rename = as_edit_settings(get("rename"), as_text);
  options.add_outputs = as_vector(as_tuple(get("add_outputs")), as_text);
  options.drop_outputs = as_vector(as_tuple(get("drop_outputs")), as_text);
  options.metadata = as_edit_settings(get("metadata"), as_optional_text);
  options.strip_docs = as_flag(get("strip_docs"));
  options.input_shapes = as_edit_settings(
      get("input_shapes"), [](nb::handle shape) { return as_vector(as_tuple(shape), as_dim); });
  options.dims = as_edit_settings(get("dims"), as_dim);
  if (!get("batch").is_none()) options.batch = as_dim(get("batch"));
  options.force = as_flag(get("force"));

  EditResult result;
  with_model(wrapper, true, [&](Model& model) { result = onnxkit::edit(model, options); });
  return nb::make_tuple(result.applied, to_tuple(result.repaired, edit_note_to_python),
                        to_tuple(result.unrepaired, edit_note_to_python),
                        to_tuple(result.warnings));
}

}  // namespace

void bind_edit_model(nb::module_& module) { module.def("edit_model", edit_whole_model); }

}  // namespace onnxkit::python
