// Made-up inputs, and comparing models by running them.

#include "onnxkit/runtime/verify.h"

#include "define.h"
#include "feeds.h"
#include "foreign_tensor.h"
#include "native_call.h"
#include "passes.h"
#include "sizes.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

// From an onnxkit.runtime._verify.Settings.
runtime::VerifyOptions as_verify_options(nb::handle settings, const Model& model) {
  return {.inputs = as_vector(as_tuple(settings.attr("inputs")),
                              [&](nb::handle feeds) { return as_feeds(feeds, model); }),
          .generated_sets = as_count(settings.attr("sets")),
          .generation = {as_count(settings.attr("seed")), as_pins(settings.attr("pins"))},
          .relative_tolerance = as_optional_real(settings.attr("rtol")),
          .absolute_tolerance = as_optional_real(settings.attr("atol")),
          .session = as_session_options(settings.attr("session"))};
}

nb::object comparison_to_python(const runtime::Comparison& value) {
  return nb::make_tuple(to_python(value.name), value.agrees, value.largest_difference,
                        to_python(value.detail), value.by_value);
}

nb::object verdict_to_python(const runtime::VerifyResult& result) {
  const nb::object runs = to_tuple(result.runs, [](const runtime::VerifiedRun& run) {
    return nb::make_tuple(to_python(run.sizes), to_tuple(run.outputs, comparison_to_python),
                          text_or_none(run.failure));
  });
  nb::object divergence = nb::none();
  if (const auto& first = result.divergence) {
    divergence = nb::make_tuple(comparison_to_python(first->value), to_python(first->first_node),
                                to_python(first->second_node), to_python(first->first_name),
                                text_or_none(first->constant));
  }
  return nb::make_tuple(result.is_same, to_tuple(result.interface_differences), runs, divergence,
                        to_tuple(result.not_compared), to_tuple(result.notes),
                        result.has_compared_values());
}

nb::dict generate_feeds(nb::handle wrapper, nb::handle seed, nb::handle pins, nb::handle variant,
                        nb::handle given) {
  const runtime::InputOptions options{as_count(seed), as_pins(pins), as_count(variant)};
  const HeldModel model(wrapper);
  const Feeds known = as_feeds(given, model.get());
  const NativeCall call(false);
  const UnreadableTensorScope scope;
  nb::dict made;
  for (const auto& [name, datum] : runtime::generate_inputs(model.get(), options, known)) {
    if (!known.contains(name)) made[to_python(name)] = datum_to_python(datum);
  }
  return made;
}

nb::object verify_models(nb::handle first_wrapper, nb::handle second_wrapper, nb::handle settings) {
  const HeldModel first(first_wrapper);
  const HeldModel second(second_wrapper);
  const runtime::VerifyOptions options = as_verify_options(settings, first.get());
  const NativeCall call(false);
  return verdict_to_python(runtime::verify(first.get(), second.get(), options));
}

nb::object verify_optimization(nb::handle wrapper, nb::handle arguments, nb::handle settings) {
  const OptimizeOptions optimization = as_optimize_options(arguments);
  const HeldModel model(wrapper);
  const runtime::VerifyOptions options = as_verify_options(settings, model.get());
  const NativeCall call(false);
  const auto result = runtime::optimize_and_verify(model.get(), optimization, options);
  nb::object culprit = nb::none();
  if (const auto& found = result.culprit)
    culprit = nb::make_tuple(to_python(found->name), to_python(found->rewrite),
                             text_or_none(found->node));
  return nb::make_tuple(verdict_to_python(result.verification), culprit);
}

}  // namespace

void bind_verify(nb::module_& module) {
  module.def("generate_inputs", generate_feeds);
  module.def("verify", verify_models);
  module.def("verify_optimization", verify_optimization);
}

}  // namespace onnxkit::python
