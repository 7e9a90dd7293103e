#include "cli/fixed_inputs.h"

#include "cli/console.h"
#include "support/strings.h"

namespace onnxkit::cli {

std::optional<fixed::Description> try_to_describe(const Model& model) {
  try {
    return fixed::read_description(model);
  } catch (const FormatError& error) {
    Console::warn(strformat("the model's fixed-point scheme is passed over: {}", error.what()));
    return std::nullopt;
  }
}

Feeds complete_fixed_inputs(const Model& model, const fixed::Description& description,
                            const runtime::InputOptions& options, const Feeds& given) {
  Feeds feeds = runtime::generate_inputs(model, options, fixed::to_fixed(given, description));
  if (description.float_io) return feeds;

  // As int64, real inputs were made up like counts, which at this scale are all but zero. So they
  // are made up again, at the sizes that were chosen, for a model that has only those as floats.
  const Ref<Model> ports = Model::create(Graph::create(), model.ir_version);
  for (const fixed::RealPort& port : description.inputs) {
    const auto made = feeds.find(port.name);
    if (made == feeds.end() || given.contains(port.name)) continue;
    ports->graph().add_input(port.name, Type::tensor(DataType::kFloat),
                             Shape::from_sizes(made->second.array.dims()));
    feeds.erase(made);
  }
  feeds.merge(fixed::to_fixed(runtime::generate_inputs(*ports, {options.seed}), description));
  return feeds;
}

}  // namespace onnxkit::cli
