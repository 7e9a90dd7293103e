#include "passes.h"

#include "check.h"
#include "define.h"
#include "foreign_tensor.h"
#include "onnxkit/passes/common.h"
#include "sizes.h"
#include "with_model.h"

// Each pass here has the options that make it do what its namesake in onnx_ir does.

namespace onnxkit::python {
namespace {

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
    return nb::make_tuple(to_python(count.function), count.direct);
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

// Only a node that Python has seen can have a `version`.
std::optional<int64_t> noted_version(const Node& node) {
  if (!detail::Ownership::wrapper(node)) return std::nullopt;
  const nb::object version = to_python(&node).attr("version");
  return version.is_none() ? std::nullopt : std::optional(as_integer(version));
}

nb::object rewrite_report_to_python(const RewriteReport& report) {
  const auto rule = [](const RuleStatistics& each) {
    return nb::make_tuple(to_python(each.name), each.rewrites);
  };
  const auto unfolded = [](const UnfoldedNode& each) {
    return nb::make_tuple(to_python(each.node), to_python(each.reason));
  };
  return nb::make_tuple(to_tuple(report.rules, rule), to_tuple(report.unfolded, unfolded),
                        report.stopped_early, text_or_none(report.last_rule),
                        text_or_none(report.last_node));
}

nb::object optimize_model(nb::handle wrapper, nb::handle arguments) {
  const OptimizeOptions options = as_optimize_options(arguments);
  OptimizeResult result;
  with_model(wrapper, false, [&](Model& model) {
    const UnreadableTensorScope scope;
    result = optimize(model, options);
  });
  const nb::object statistics = to_tuple(result.passes, [](const PassStatistics& pass) {
    return nb::make_tuple(to_python(pass.name), pass.runs, pass.changes, pass.seconds);
  });
  return nb::make_tuple(result.changed, statistics, to_tuple(result.warnings, problem_to_python),
                        rewrite_report_to_python(result.rewrite));
}

}  // namespace

OptimizeOptions as_optimize_options(nb::handle arguments) {
  const nb::object passes = arguments[0];
  const nb::object fold_limit = arguments[4];
  const nb::object max_rewrites = arguments[5];
  OptimizeOptions options;
  if (!passes.is_none()) options.passes = as_vector(as_tuple(passes), as_text);
  options.skip = as_vector(as_tuple(arguments[1]), as_text);
  options.pins = as_pins(arguments[2]);
  options.rewrite.enable = as_vector(as_tuple(arguments[3]), as_text);
  if (!fold_limit.is_none()) options.rewrite.fold_limit = as_count(fold_limit);
  if (!max_rewrites.is_none()) options.rewrite.max_rewrites = as_count(max_rewrites);
  return options;
}

void bind_passes(nb::module_& module) {
  module.def("optimize", optimize_model);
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
  module.def("add_default_attributes", [](nb::handle model) {
    return run(model, AddDefaultAttributesPass({.opset_of = noted_version}));
  });
  module.def("clear_metadata", [](nb::handle model) {
    return run(model, ClearMetadataPass({.nodes_and_graphs_only = true}));
  });
}

}  // namespace onnxkit::python
