// The walk over the float model, which goes on past a node that fails so as to list them all.

#include <algorithm>

#include "fixed/description.h"
#include "fixed/lowering/boundary.h"
#include "fixed/lowering/node_lowering.h"
#include "fixed/registry.h"
#include "onnxkit/ops/schema.h"
#include "ops/schema_fit.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

// The nodes that failed, by operator and cause.
class Refusals {
 public:
  void add(const Node& node, const std::string& cause) {
    groups_[strformat("{}: {}", escape(onnxkit::to_string(node.op())), cause)].push_back(
        quote(node.name()));
    ++count_;
  }

  void throw_if_any() const {
    if (count_ == 0) return;
    std::string message =
        strformat("{} {} cannot be quantized:", count_, count_ == 1 ? "node" : "nodes");
    for (const auto& [cause, names] : groups_) {
      message += strformat("\n  {} ({}", cause, names.size() == 1 ? "node " : "nodes ");
      for (const std::string& name : names) message += name + (&name == &names.back() ? ")" : ", ");
    }
    throw QuantizeError(message);
  }

 private:
  HashMap<std::string, std::vector<std::string>> groups_;
  size_t count_ = 0;
};

// Sqrt(ReduceMean(...) + epsilon), or a Pow in place of the Sqrt.
bool is_root_of_mean(const Node& node) {
  const auto producer_if = [](const Value* value, std::string_view type) {
    const Node* producer = value ? value->producer() : nullptr;
    return producer && producer->op().is(type) ? producer : nullptr;
  };
  if (!node.op().is("Sqrt") && !node.op().is("Pow")) return false;
  const Node* sum = producer_if(node.input(0), "Add");
  return sum &&
         (producer_if(sum->input(0), "ReduceMean") || producer_if(sum->input(1), "ReduceMean"));
}

// A variance at S keeps half the digits that the fused operators give it.
void warn_of_expanded_normalizations(const Graph& source, std::vector<std::string>& warnings) {
  for (const Node& node : source) {
    if (!is_root_of_mean(node)) continue;
    warnings.push_back(
        strformat("normalizations that are written out, first at {}, lose accuracy where the "
                  "variance is small; `onnxkit optimize` fuses them from opset 23",
                  describe(node)));
    return;
  }
}

class ModelLowering {
 public:
  ModelLowering(const Model& source, const LoweringOptions& options)
      : source_(source.graph()),
        facts_(source),
        handlers_(handler_table(options.handlers)),
        translation_(source, options) {
    for (const ShapeConflict& conflict : facts_.conflicts()) {
      conflicts_.emplace(conflict.node, conflict.message);
    }
  }

  QuantizeResult run() && {
    const LoweringOptions& options = translation_.options;
    require_arities();
    Description description{options.scheme, options.float_io};
    lower_inputs(source_, facts_, translation_, description);
    for (const Node& node : source_) {
      if (options.checkpoint) options.checkpoint();
      visit(node);
    }
    refusals_.throw_if_any();
    check_no_rescale();
    lower_outputs(source_, facts_, translation_, description);
    translation_.warn_of_lost_constants();
    warn_of_expanded_normalizations(source_, translation_.result.warnings);

    QuantizeResult& result = translation_.result;
    result.model = translation_.assembly.model();
    write_description(*result.model, description);
    result.scheme = options.scheme;
    result.max_sizes = translation_.size_limits.used;
    return std::move(result);
  }

 private:
  // Handlers count on these, for the nodes around their own too.
  void require_arities() {
    for (const Node& node : source_) {
      const Schema* schema = find_schema(node.op(), opset_of(node));
      if (!schema || fits_arity(node, *schema)) continue;
      refusals_.add(node,
                    "it lacks an input or an output, or has too many; `onnxkit check` says which");
    }
    refusals_.throw_if_any();
  }

  int64_t opset_of(const Node& node) const {
    return source_.opset_version(node.op().domain()).value_or(0);
  }

  void visit(const Node& node) {
    try {
      translate(node);
      return;
    } catch (const Unsupported& error) {
      refusals_.add(node, error.what());
    } catch (const ShapeError& error) {
      refusals_.add(node, error.what());
    } catch (const ArgumentError& error) {
      refusals_.add(node, error.what());
    }
    stand_in_for(node);
  }

  void translate(const Node& node) {
    const auto handler = handlers_.find(node.op());
    if (handler == handlers_.end()) throw Unsupported("the operator is not supported");
    // What fails for want of what an earlier failure hides is no fault of its own.
    if (std::ranges::any_of(node.inputs(),
                            [&](Value* input) { return unknown_.contains(input); })) {
      stand_in_for(node);
      return;
    }
    if (const auto conflict = conflicts_.find(&node); conflict != conflicts_.end()) {
      throw Unsupported(conflict->second);
    }
    std::vector<const Fact*> inputs;
    std::vector<const Fact*> outputs;
    for (const Value* input : node.inputs()) inputs.push_back(input ? &fact_of(*input) : nullptr);
    for (const Value* output : node.outputs()) outputs.push_back(&facts_[*output]);
    require_supported_types(handler->second, inputs, outputs);

    const int64_t opset = opset_of(node);
    const OpCall call(node, opset, find_schema(node.op(), opset), inputs, node.attrs());
    if (lower_node(call, outputs, handler->second, translation_)) products_.push_back(node.name());
  }

  const Fact& fact_of(const Value& value) const {
    if (translation_.find(value) || value.const_value()) return facts_[value];
    throw Unsupported("it reads a value that nothing defines");
  }

  static void require_supported_types(const Handler& handler, Span<const Fact*> inputs,
                                      Span<const Fact*> outputs) {
    bool has_real = false;
    for (const auto& facts : {inputs, outputs}) {
      for (const Fact* fact : facts) {
        if (!fact || !fact->has_type()) continue;
        has_real |= is_floating_point(fact->dtype);
        if (fact->container || fact->dtype == DataType::kString || is_complex(fact->dtype)) {
          throw Unsupported(strformat("it takes or gives {}", escape(onnxkit::to_string(*fact))));
        }
      }
    }
    if (!has_real && !handler.takes_integers) throw Unsupported("it is not supported for integers");
  }

  void stand_in_for(const Node& node) {
    for (const Value* output : node.outputs()) {
      const Fact& fact = facts_[*output];
      if (!fact.has_type() || !fact.shape || fact.container) unknown_.insert(output);
      const bool is_real = is_floating_point(fact.dtype);
      Value& value = translation_.assembly.graph().add_input(output->name());
      translation_.bind(*output, {&value,
                                  {.dtype = is_real ? DataType::kInt64 : fact.dtype,
                                   .power = is_real ? 1 : 0,
                                   .range = Range::of_type(fact.dtype)}});
    }
  }

  void check_no_rescale() const {
    for (const std::string& name : translation_.options.no_rescale) {
      if (std::ranges::count(products_, name) > 0) continue;
      throw ArgumentError(unknown_name_message("node with a rescale", name, products_));
    }
  }

  const Graph& source_;
  ShapeAnalysis facts_;
  HandlerTable handlers_;
  Translation translation_;
  HashMap<const Node*, std::string> conflicts_;
  HashSet<const Value*> unknown_;
  std::vector<std::string_view> products_;
  Refusals refusals_;
};

}  // namespace

QuantizeResult lower(const Model& prepared, const LoweringOptions& options) {
  return ModelLowering(prepared, options).run();
}

}  // namespace onnxkit::fixed
