#include <exception>

#include "define.h"
#include "edits.h"
#include "foreign_tensor.h"
#include "native_call.h"
#include "onnxkit/passes/common.h"
#include "onnxkit/passes/optimize.h"

// Each pass here has the options that make it do what its namesake in onnx_ir does.

namespace onnxkit::python {
namespace {

// What Python code raised is never wrapped. Nor, if `bare`, is any other cause of a failure.
[[noreturn]] void rethrow_cause(const PassError& error, bool bare) {
  try {
    std::rethrow_if_nested(error);
  } catch (const nb::python_error&) {
    throw;
  } catch (const std::exception&) {
    if (bare && !dynamic_cast<const PreconditionError*>(&error) &&
        !dynamic_cast<const PostconditionError*>(&error))
      throw;
  }
  throw;
}

void with_model(nb::handle wrapper, bool bare_errors, const std::function<void(Model&)>& work) {
  auto& model = edit<Model>(wrapper);
  const EditLock lock(model);
  refresh_adapters(model);
  try {
    const NativeCall call(false);
    try {
      work(model);
    } catch (const PassError& error) {
      rethrow_cause(error, bare_errors);
    }
  } catch (...) {
    AutoNames::invalidate_all();
    publish_names(model);
    throw;
  }
  AutoNames::invalidate_all();
  publish_names(model);
}

bool run(nb::handle wrapper, Pass&& pass) {
  size_t changes = 0;
  with_model(wrapper, true, [&](Model& model) { changes = pass.run(model); });
  return changes > 0;
}

// Pairs each original that Python has seen with what a pass made of it.
class Heirs {
 public:
  void note(const Object& original, const Object& heir) {
    if (!detail::Ownership::wrapper(original)) return;
    const PauseCollector pause;
    pairs_.append(nb::make_tuple(to_python(&original), to_python(&heir)));
  }

  void note_copy(const Node& original, const Node& copy) {
    note(original, copy);
    for (const Value* value : original.outputs()) note(*value, *copy.outputs()[value->index()]);
    for (const Attr* attr : original.attrs()) {
      for (size_t i = 0; i < attr->graphs().size(); ++i) {
        const Node* twin = copy.find_attr(attr->name())->graphs()[i]->first_node();
        for (const Node* node = attr->graphs()[i]->first_node(); node; node = node->next()) {
          note_copy(*node, *std::exchange(twin, twin->next()));
        }
      }
    }
  }

  const nb::list& pairs() const noexcept { return pairs_; }

 private:
  nb::list pairs_;
};

nb::object lift_constants(nb::handle model, nb::handle lift_all, nb::handle min_elements) {
  Heirs heirs;
  const bool changed =
      run(model,
          LiftConstantsPass({
              .lift_all_constants = as_flag(lift_all),
              .min_elements = as_count(min_elements),
              .skip_functions = true,
              .on_lift = [&](const Value& output, const Value& heir) { heirs.note(output, heir); },
          }));
  return nb::make_tuple(changed, heirs.pairs());
}

nb::object inline_functions(nb::handle model, nb::handle criteria) {
  Heirs heirs;
  InlineFunctionsOptions options{.include_runtime_domains = true, .keep_value_info = true};
  options.on_copy = [&](const Node& node, const Node& copy) { heirs.note_copy(node, copy); };
  if (!criteria.is_none()) {
    options.criteria = [&](Function& function) { return as_flag(criteria(to_python(&function))); };
  }
  InlineFunctionsPass pass(std::move(options));
  size_t changes = 0;
  with_model(model, true, [&](Model& native) { changes = pass.run(native); });
  const nb::object counts = to_tuple(pass.call_counts(), [](const auto& count) {
    const OpId id = count.function;
    return nb::make_tuple(to_python(canonical_domain(id.domain())), to_python(id.type()),
                          to_python(id.overload()), count.direct);
  });
  return nb::make_tuple(changes > 0, heirs.pairs(), counts);
}

bool fix_names(nb::handle model, nb::handle generator) {
  FixNamesOptions options{
      .name_all_nodes = true, .rename_interface = true, .keep_later_names = true};
  if (!generator.is_none()) {
    options.value_name = [&](Value& value) {
      return as_text(generator.attr("generate_value_name")(to_python(&value)));
    };
    options.node_name = [&](Node& node) {
      return as_text(generator.attr("generate_node_name")(to_python(&node)));
    };
  }
  return run(model, FixNamesPass(std::move(options)));
}

bool remove_unused_nodes(nb::handle wrapper) {
  RemoveUnusedNodesPass nodes({.include_unknown_operators = true,
                               .drop_stale_value_info = false,
                               .allow_other_kernels = true});
  RemoveUnusedInitializersPass initializers({.main_graph_only = true, .keep_inputs = true});
  size_t changes = 0;
  with_model(wrapper, true, [&](Model& model) {
    changes = nodes.run(model);
    changes += initializers.run(model);
  });
  return changes > 0;
}

nb::object optimize_model(nb::handle wrapper, nb::handle passes, nb::handle skip) {
  OptimizeOptions options;
  if (!passes.is_none()) options.passes = as_vector(as_tuple(passes), as_text);
  options.skip = as_vector(as_tuple(skip), as_text);
  OptimizeResult result;
  with_model(wrapper, false, [&](Model& model) { result = optimize(model, options); });
  return nb::make_tuple(result.changed, to_tuple(result.passes, [](const PassStatistics& pass) {
                          return nb::make_tuple(to_python(pass.name), pass.runs, pass.changes,
                                                pass.seconds);
                        }));
}

}  // namespace

void bind_passes(nb::module_& module) {
  module.def("optimize", optimize_model, nb::arg(), nb::arg().none(), nb::arg());
  module.def("lift_constants", lift_constants);
  module.def("inline_functions", inline_functions, nb::arg(), nb::arg().none());
  module.def("fix_names", fix_names, nb::arg(), nb::arg().none());
  module.def("remove_unused_nodes", remove_unused_nodes);
  // For those that have no options.
  module.def("run_pass", [](nb::handle model, nb::handle name) {
    return run(model, std::move(*make_pass(as_text(name))));
  });
  module.def("eliminate_identities", [](nb::handle model) {
    return run(model, EliminateIdentitiesPass({.refine_outputs = true}));
  });
  module.def("eliminate_common_subexpressions", [](nb::handle model, nb::handle max_elements) {
    return run(model, EliminateCommonSubexpressionsPass({.max_elements = as_count(max_elements),
                                                         .main_graph_only = true,
                                                         .merge_unknown_operators = true,
                                                         .merge_quantization = true}));
  });
  module.def("deduplicate_initializers", [](nb::handle model, nb::handle max_elements) {
    return run(model, DeduplicateInitializersPass({.max_elements = as_count(max_elements),
                                                   .across_graphs = false,
                                                   .skip_functions = true,
                                                   .skip_missing_files = true}));
  });
  module.def("lift_subgraph_initializers", [](nb::handle model) {
    return run(model, LiftSubgraphInitializersPass({.include_unknown_operators = true}));
  });
  module.def("remove_unused_opsets", [](nb::handle model, nb::handle process_functions) {
    return run(model, RemoveUnusedOpsetsPass({.process_functions = as_flag(process_functions)}));
  });
  module.def("fix_outputs",
             [](nb::handle model) { return run(model, FixOutputsPass({.rename_inputs = true})); });
  module.def("clear_metadata", [](nb::handle model) {
    return run(model, ClearMetadataPass({.nodes_and_graphs_only = true}));
  });
}

}  // namespace onnxkit::python
