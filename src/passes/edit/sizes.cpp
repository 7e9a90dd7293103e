// x: float[1,3], y: float[1,8]   ->   x: float[batch,3], y: float[batch,8]

#include <algorithm>
#include <set>

#include "onnxkit/passes/common.h"
#include "passes/edit/batch_plan.h"
#include "passes/edit/declarations.h"
#include "passes/edit/parts.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

struct AxisChange {
  Value* input = nullptr;
  size_t axis = 0;
  Dim from;
  Dim to;
};

void require_definite(const Dim& dim) {
  if (dim.is_unknown()) throw ArgumentError("a size must be a name, or a number from 0 on");
}

// Gives a shape to an input that had none.
std::vector<AxisChange> requested_axes(Graph& graph, const EditOptions& options) {
  std::vector<AxisChange> changes;
  const auto request = [&](Value& input, size_t axis, const Dim& to) {
    const Dim& from = input.shape()->dim(axis);
    if (to.is_unknown() || from == to) return;
    if (input.is_initializer() && to.is_static()) {
      throw ArgumentError(
          strformat("input {} has a default, which would not fit", quote(input.name())));
    }
    changes.push_back({&input, axis, from, to});
  };
  for (const auto& [name, dims] : options.input_shapes) {
    Value& input = value_to_edit(graph.inputs(), name, "input");
    if (input.dtype() == DataType::kUndefined ||
        (input.shape() && input.shape()->rank() != dims.size())) {
      throw ArgumentError(strformat("input {} is {}, so it cannot have {} axes", quote(name),
                                    escape(to_string(input.type(), input.shape())), dims.size()));
    }
    if (!input.shape()) input.set_shape(Shape::create(std::vector<Dim>(dims.size())));
    for (size_t axis = 0; axis < dims.size(); ++axis) request(input, axis, dims[axis]);
  }
  if (!options.batch) return changes;
  require_definite(*options.batch);
  const Value* fixed = nullptr;
  bool has_batch = false;
  for (Value* input : graph.inputs()) {
    if (input->is_initializer() || !input->shape() || input->shape()->rank() == 0) continue;
    has_batch = true;
    if (options.input_shapes.contains(std::string(input->name()))) continue;
    if (input->shape()->dim(0).is_static()) {
      if (fixed && fixed->shape()->dim(0) != input->shape()->dim(0)) {
        throw ArgumentError(
            strformat("inputs {} and {} differ in their first axis; give the shape "
                      "of the one that has no batch there",
                      quote(fixed->name()), quote(input->name())));
      }
      fixed = input;
    }
    request(*input, 0, *options.batch);
  }
  if (!has_batch) throw ArgumentError("no input has a first axis to be the batch");
  return changes;
}

// Equal names mean equal sizes, so a name that changes in one place changes everywhere.
DimChanges requested_names(const Graph& graph, const EditOptions& options,
                           const std::vector<AxisChange>& axes) {
  std::vector<std::string_view> known;
  for (const auto values : {graph.inputs(), graph.outputs()}) {
    for (const Value* value : values) {
      if (!value->shape()) continue;
      for (const Dim& dim : value->shape()->dims()) {
        if (dim.is_name()) known.push_back(dim.name());
      }
    }
  }
  DimChanges names;
  for (const auto& [name, to] : options.dims) {
    require_definite(to);
    if (std::ranges::count(known, name) == 0) {
      throw ArgumentError(unknown_name_message("dimension", name, known));
    }
    names.emplace(name, to);
  }
  for (const AxisChange& change : axes) {
    if (change.from.is_static() || change.from.is_unknown()) continue;
    if (names.emplace(change.from.name(), change.to).first->second != change.to) {
      throw ArgumentError(quote(change.from.name()) + " is given two different sizes");
    }
  }
  return names;
}

// The batch is a fixed first axis, else a fixed 1, and whatever changes in the same way.
std::optional<BatchChange> find_batch(const std::vector<AxisChange>& axes) {
  auto lead = std::ranges::find_if(
      axes, [](const AxisChange& change) { return change.axis == 0 && change.from.number() > 0; });
  if (lead == axes.end()) lead = std::ranges::find(axes, Dim(1), &AxisChange::from);
  if (lead == axes.end() || lead->to == Dim(0)) return std::nullopt;
  BatchChange batch{lead->from.number(), lead->to, {}};
  for (const AxisChange& change : axes) {
    const bool is_listed = !batch.inputs.empty() && batch.inputs.back().first == change.input;
    if (change.from == lead->from && change.to == lead->to && !is_listed) {
      batch.inputs.emplace_back(change.input, change.axis);
    }
  }
  return batch;
}

void change_batch(Model& model, const BatchChange& change, EditResult& result) {
  bool has_calls = false;
  for (const Node& node : model.graph()) has_calls = has_calls || model.find_function(node.op());
  SortTopologicallyPass().run(model);
  if (has_calls) {
    InlineFunctionsPass().run(model);
    result.warnings.emplace_back("functions were inlined, to follow the batch through them");
  }
  const BatchPlan plan = plan_batch(model, change);
  for (const auto& [node, reason] : plan.faults) {
    result.unrepaired.push_back({describe(*node), reason});
  }
  for (const Value* output : model.graph().outputs()) {
    const auto found = plan.places.find(output);
    if (found == plan.places.end()) continue;
    const BatchPlace& place = found->second;
    const bool is_alone = output->shape() && output->shape()->rank() > 0 &&
                          output->shape()->dim(0).number() == change.old_size;
    if (place.is_added) {
      result.warnings.push_back("output " + quote(output->name()) + " gains the batch's axis");
    } else if (is_alone && place.axis != 0 && place.axis < output->shape()->rank() &&
               output->shape()->dim(place.axis).number() != change.old_size) {
      // A caller would look for the samples in the first axis, and read them mixed.
      result.unrepaired.push_back(
          {output->producer() ? describe(*output->producer()) : describe(*output),
           strformat("output {} would have the samples within its axis {}, and not in its first",
                     quote(output->name()), place.axis)});
    } else if (place.axis != 0 || (output->shape() && !is_alone)) {
      result.warnings.push_back(strformat("output {} has the samples within its axis {}",
                                          quote(output->name()), place.axis));
    }
  }
  result.repaired = repair_batch(model, change, plan);
  if (!result.repaired.empty()) sweep_after_edit(model);
}

// What inference finds at the new sizes and did not find at the old.
void report_new_conflicts(const ShapeAnalysis& analysis, const std::set<std::string>& old_faults,
                          const std::set<std::string>& opened, EditResult& result) {
  for (const ShapeConflict& conflict : analysis.conflicts()) {
    const std::string node = describe(*conflict.node);
    if (!old_faults.contains(node)) result.unrepaired.push_back({node, conflict.message});
  }
  for (const SizeCondition& condition : analysis.conditions()) {
    for (const std::string& name : opened) {
      const std::string start = name + " == ";
      const bool pins =
          condition.text.starts_with(start) &&
          condition.text.find_first_not_of("0123456789", start.size()) == std::string::npos;
      if (pins && condition.node) {
        result.unrepaired.push_back(
            {describe(*condition.node), "it needs " + escape(condition.text)});
      }
    }
  }
}

}  // namespace

void edit_sizes(Model& model, const EditOptions& options, EditResult& result) {
  const std::vector<AxisChange> axes = requested_axes(model.graph(), options);
  const DimChanges names = requested_names(model.graph(), options, axes);
  if (axes.empty() && names.empty()) return;
  std::set<std::string> old_faults;
  for (const ShapeAnalysis old(model); const ShapeConflict& conflict : old.conflicts()) {
    old_faults.insert(describe(*conflict.node));
  }
  const std::optional<BatchChange> batch = find_batch(axes);
  if (batch) change_batch(model, *batch, result);

  for_each_declared(model, [&](Value& value) {
    for (size_t axis = 0; !names.empty() && axis < value.shape()->rank(); ++axis) {
      replace_dim(value, axis, renamed_dim(value.shape()->dim(axis), names));
    }
  });
  std::vector<Value*> resized;
  std::set<std::string> opened;
  for (const auto& [input, axis, from, to] : axes) {
    replace_dim(*input, axis, to);
    if (!from.is_static()) continue;
    resized.push_back(input);
    if (to.is_name()) opened.emplace(to.name());
    if (batch && std::ranges::count(batch->inputs, std::pair(input, axis)) > 0) continue;
    result.warnings.push_back(
        strformat("axis {} of input {} is not the batch, so constants that rely on its old size "
                  "are not repaired",
                  axis, quote(input->name())));
  }
  forget_sizes_after(std::move(resized));
  const ShapeAnalysis analysis(model);
  const bool has_faults = !result.unrepaired.empty();
  if (!has_faults) report_new_conflicts(analysis, old_faults, opened, result);
  // Behind a fault, inference would conclude that the batch is still the old one.
  if (result.unrepaired.empty() || opened.empty()) redeclare(model, analysis);
}

}  // namespace onnxkit
