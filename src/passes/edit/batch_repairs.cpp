// Builds the repairs of a plan. A constant may be shared, so none is changed: the reader gets a new
// one.

#include <algorithm>

#include "onnxkit/ir/unique_names.h"
#include "passes/edit/batch_plan.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

class BatchRepairer {
 public:
  BatchRepairer(Model& model, const BatchChange& change)
      : model_(model), graph_(model.graph()), change_(change) {
    names_.reserve_value_names(graph_);
  }

  EditNote apply(const BatchRepair& repair) {
    node_ = repair.node;
    input_ = repair.input;
    EditNote note{describe(*node_), {}};
    note.message = std::visit([&](const auto& action) { return build(action); }, repair.action);
    return note;
  }

 private:
  using Ints = std::vector<int64_t>;

  std::string build(const SetEntries& action) {
    Ints fixed = action.known.value_or(Ints(action.length));
    Ints kept(action.length, action.known ? 0 : 1);
    Ints per_sample(action.length);
    for (const auto& [index, number, is_per_sample] : action.entries) {
      kept.at(index) = 0;
      const bool is_open = is_per_sample && !change_.size.is_static();
      per_sample[index] = is_open ? number : 0;
      fixed[index] = is_open ? 0 : number * (is_per_sample ? change_.size.number() : 1);
    }
    Value* list = constant(fixed);
    std::string message = "its sizes are now " + dims_to_string(fixed);
    for (const Ints* factors : {&kept, &per_sample}) {
      if (std::ranges::all_of(*factors, [](int64_t factor) { return factor == 0; })) continue;
      Value* source = factors == &kept ? node_->input(input_) : batch_size();
      list = add("Add", {list, add("Mul", {source, constant(*factors)})});
      message = "its sizes now follow the batch";
    }
    node_->set_input(input_, list);
    return message;
  }

  std::string build(const RepeatOperand& action) {
    Value* value = node_->input(input_);
    const std::string message = quote(value->name()) + " is repeated for each sample";
    Ints shape = action.shape;
    const size_t axis = action.axis;
    const int64_t outer = shape[axis] / (change_.old_size * action.inner);
    const bool is_folded = shape[axis] != change_.old_size;
    if (is_folded) {
      shape[axis] = action.inner;
      shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), {outer, change_.old_size});
      value = add("Reshape", {value, constant(shape)});
    }
    const size_t own_axis = axis + (is_folded ? 1 : 0);
    if (change_.old_size > 1) {
      value = add("Gather", {value, constant({0})});
      value->producer()->set_attr(Attr::of_int("axis", static_cast<int64_t>(own_axis)));
    }
    value = add("Expand", {value, batch_then_ones(shape.size() - own_axis)});
    if (is_folded) {
      shape = action.shape;
      shape[axis] = -1;
      value = add("Reshape", {value, constant(shape)});
    }
    node_->set_input(input_, value);
    return message;
  }

  std::string build(const MoveBatch& action) {
    const auto size_from = [&](size_t axis) {
      return static_cast<int64_t>(element_count(std::span(action.shape).subspan(axis)));
    };
    const int64_t total = size_from(0);
    const int64_t old_stride = action.inner * size_from(action.from + 1);
    const int64_t new_stride = size_from(action.to);
    Value* value = node_->input(input_);
    const std::string message =
        strformat("the batch moves to axis {} of {}", action.to, quote(value->name()));
    const auto swap_first_axes = [&](const Ints& shape) {
      value = add("Transpose", {add("Reshape", {value, constant(shape)})});
      value->producer()->set_attr(Attr::of_ints("perm", {1, 0, 2}));
    };
    if (old_stride != total) swap_first_axes({total / old_stride, -1, old_stride});
    if (new_stride != total) swap_first_axes({-1, total / new_stride, new_stride});
    Ints shape = action.shape;
    shape[action.to] = -1;
    node_->set_input(input_, add("Reshape", {value, constant(shape)}));
    return message;
  }

  std::string build(const OffsetIndices& action) {
    Value* count = add("Squeeze", {batch_size()});
    Value* samples = add("Range", {scalar(0), count, scalar(1)});
    Ints column(action.rank, 1);
    column[0] = -1;
    Value* offsets =
        add("Mul", {add("Reshape", {samples, constant(column)}), constant(action.step)});
    node_->set_input(input_, add("Add", {node_->input(input_), offsets}));
    return "each sample now picks from its own part";
  }

  std::string build(const SetSqueezeAxes& action) {
    node_->remove_attr("axes");
    node_->resize_inputs(1);
    if (action.axes.empty()) {
      node_->set_op("Identity");
    } else if (graph_.opset_version().value_or(0) < 13) {
      node_->set_attr(Attr::of_ints("axes", action.axes));
    } else {
      node_->resize_inputs(2);
      node_->set_input(1, constant(action.axes));
    }
    return "it keeps the batch's axis";
  }

  std::string build(const BecomeReshape& action) {
    node_->set_op("Reshape");
    node_->remove_attr("axes");
    node_->remove_attr("axis");
    node_->resize_inputs(2);
    node_->set_input(1, constant(action.target));
    return "it is now a Reshape to " + dims_to_string(action.target);
  }

  // Of shape [1]. The repairs come in the graph's order, so the first one builds it for all.
  Value* batch_size() {
    if (batch_size_) return batch_size_;
    if (change_.size.is_static()) return batch_size_ = constant({change_.size.number()});
    const auto& [input, axis] = change_.inputs.front();
    Value* shape = add("Shape", {input});
    return batch_size_ = add("Gather", {shape, constant({static_cast<int64_t>(axis)})});
  }

  Value* batch_then_ones(size_t length) {
    if (length == 1) return batch_size();
    Value* list = add("Concat", {batch_size(), constant(Ints(length - 1, 1))});
    list->producer()->set_attr(Attr::of_int("axis", 0));
    return list;
  }

  Value* add(OpId op, const std::vector<Value*>& inputs) {
    Node& node = graph_.add_node(op, inputs);
    graph_.insert_before(*node_, node);
    node.output()->set_name(names_.generate(strformat("batch_{}", op.type())));
    return node.output();
  }

  Value* constant(const Ints& numbers) {
    Value*& value = constants_[numbers];
    if (!value) value = initializer({static_cast<int64_t>(numbers.size())}, numbers);
    return value;
  }

  Value* scalar(int64_t number) { return initializer({}, {number}); }

  Value* initializer(const Ints& dims, const Ints& numbers) {
    Value& value = graph_.add_initializer(names_.generate("batch_constant"),
                                          Tensor::from_values<int64_t>(dims, numbers));
    if (model_.ir_version < 4) graph_.append_input(value);
    return &value;
  }

  Model& model_;
  Graph& graph_;
  const BatchChange& change_;
  UniqueNames names_;
  std::map<Ints, Value*> constants_;
  Value* batch_size_ = nullptr;
  Node* node_ = nullptr;
  size_t input_ = 0;
};

}  // namespace

std::vector<EditNote> repair_batch(Model& model, const BatchChange& change, const BatchPlan& plan) {
  BatchRepairer repairer(model, change);
  std::vector<EditNote> notes;
  notes.reserve(plan.repairs.size());
  for (const BatchRepair& repair : plan.repairs) notes.push_back(repairer.apply(repair));
  return notes;
}

}  // namespace onnxkit
