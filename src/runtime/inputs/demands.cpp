// Follows each input through the nodes that only move its elements, to those that need them to be
// in some range.

#include "runtime/inputs/demands.h"

#include <algorithm>
#include <array>
#include <cmath>
#include "ir/op_queries.h"

namespace onnxkit::runtime::generation {
namespace {

constexpr size_t kMostOrigins = 64;
constexpr double kLargestShift = 1e9;
constexpr int64_t kLargestTable = int64_t{1} << 48;

/// Some elements of a value are those of an input, plus `shift`.
struct Origin {
  size_t input;
  int64_t shift;
  bool operator==(const Origin&) const = default;
};

using Origins = std::vector<Origin>;

// The first and the last input whose elements can come out as they are.
std::optional<std::pair<size_t, size_t>> moved_inputs(OpId op) {
  if (is_one_of(op, {"Abs",
                     "Cast",
                     "CastLike",
                     "Ceil",
                     "Clip",
                     "Compress",
                     "ConcatFromSequence",
                     "Expand",
                     "Flatten",
                     "Floor",
                     "Gather",
                     "GatherElements",
                     "GatherND",
                     "Identity",
                     "OptionalGetElement",
                     "Pad",
                     "ReduceMax",
                     "ReduceMin",
                     "Relu",
                     "Reshape",
                     "ReverseSequence",
                     "Round",
                     "SequenceAt",
                     "Slice",
                     "Split",
                     "SplitToSequence",
                     "Squeeze",
                     "Tile",
                     "Transpose",
                     "Trilu",
                     "Unsqueeze"})) {
    return {{0, 0}};
  }
  if (is_one_of(op, {"Concat", "Max", "Min", "SequenceConstruct"})) return {{0, SIZE_MAX}};
  if (op.is("SequenceInsert")) return {{0, 1}};
  if (op.is("Where")) return {{1, 2}};
  return std::nullopt;
}

std::optional<int64_t> size_of_axis(const OpCall& call, size_t input, int64_t axis) {
  const Dims* shape = call.shape(input);
  return shape ? (*shape)[normalize_axis(axis, shape->size())].number() : std::nullopt;
}

// The indices may name any of these axes.
std::optional<int64_t> least_indexed_size(const OpCall& call, int64_t first_axis) {
  const int64_t count = size_of_axis(call, 1, -1).value_or(1);
  std::optional<int64_t> least;
  for (int64_t i = 0; call.shape(0) && i < count; ++i) {
    const std::optional<int64_t> size = size_of_axis(call, 0, first_axis + i);
    if (size) least = std::min(*size, least.value_or(*size));
  }
  return least;
}

class DemandFinder {
 public:
  explicit DemandFinder(const Plan& plan) : plan_(plan), demands_(plan.inputs.size()) {
    for (size_t i = 0; i < plan.inputs.size(); ++i) origins_[plan.inputs[i].value] = {{i, 0}};
  }

  std::vector<Demands> run() {
    InferenceEngine engine(plan_.model, true);
    engine.set_observer([this](const InferredNode& inferred) {
      if (inferred.is_unreachable) return;
      calls_ = inferred.calls;
      // A function's values are met again at each call.
      for (const Value* output : inferred.call.node().outputs()) origins_.erase(output);
      try {
        follow(inferred);
        note_demands(inferred.call);
      } catch (const ShapeError&) {
        return;  // A malformed node demands nothing, and the runtime will report it.
      }
    });
    infer_plan(plan_, engine, [] { return true; });
    return std::move(demands_);
  }

 private:
  Origins origins_of(const Value* value) const {
    std::span<const Node* const> calls = calls_;
    while (value) {
      if (const auto found = origins_.find(value); found != origins_.end()) return found->second;
      if (!value->is_graph_input() || value->graph() == &plan_.model.graph()) break;
      // Loop, Scan and a call all hand their inputs to a graph by position.
      const auto formals = value->graph()->inputs();
      const auto index = static_cast<size_t>(std::ranges::find(formals, value) - formals.begin());
      const Node* holder = value->graph()->parent();
      if (!holder && calls.empty()) break;
      if (!holder) {
        holder = calls.back();
        calls = calls.first(calls.size() - 1);
      }
      const Value* actual = holder->input(index);
      value = actual && actual->graph() != value->graph() ? actual : nullptr;
      if (value && holder->graph() && !encloses(value->graph(), holder->graph())) break;
    }
    return {};
  }

  // In a broken model, an edge may lead inwards and so around in a circle.
  static bool encloses(const Graph* outer, const Graph* inner) {
    while (inner && inner != outer) inner = inner->parent() ? inner->parent()->graph() : nullptr;
    return inner != nullptr;
  }

  void pass(const Value* from, const Value* to, int64_t shift = 0) {
    for (Origin origin : to ? origins_of(from) : Origins()) {
      origin.shift += shift;
      Origins& known = origins_[to];
      if (known.size() < kMostOrigins && std::ranges::count(known, origin) == 0) {
        known.push_back(origin);
      }
    }
  }

  void pass_results(const Graph& graph, const Node& node, size_t first) {
    for (size_t i = first; i < graph.outputs().size(); ++i) {
      const Value* result = graph.outputs()[i];
      pass(result, node.output(i - first));
    }
  }

  // Adding a constant list, as several tables in one do, is followed at both of its extremes.
  void pass_shifted(const OpCall& call, size_t from, double sign) {
    const Node& node = call.node();
    if (origins_of(node.input(from)).empty()) return;
    const std::optional<std::vector<double>> shifts = call.reals(1 - from);
    if (!shifts || shifts->empty()) {
      if (is_integer(call.dtype(from))) pass(node.input(from), node.output());
      return;
    }
    const auto [least, most] = std::ranges::minmax(*shifts);
    for (const double shift : {least, most}) {
      if (std::abs(shift) <= kLargestShift && shift == std::floor(shift)) {
        pass(node.input(from), node.output(), static_cast<int64_t>(sign * shift));
      }
    }
  }

  void follow(const InferredNode& inferred) {
    const OpCall& call = inferred.call;
    const Node& node = call.node();
    if (inferred.is_function_call) {
      std::vector<const Node*> inside(calls_.begin(), calls_.end());
      inside.push_back(&node);
      calls_ = inside;
      const std::optional<size_t> function = functions_.find(node.op());
      if (function) pass_results(plan_.model.functions[*function]->body(), node, 0);
      calls_ = inferred.calls;
    } else if (const auto moved = moved_inputs(node.op())) {
      for (size_t i = moved->first; i < call.input_count() && i <= moved->second; ++i) {
        for (const Value* output : node.outputs()) pass(node.input(i), output);
      }
    } else if (node.op().is("Add")) {
      for (const size_t from : {0, 1}) pass_shifted(call, from, 1);
    } else if (node.op().is("Sub")) {
      pass_shifted(call, 0, -1);
    } else if (node.op().is("Mul") && is_integer(call.dtype(0))) {
      for (const size_t from : {0, 1}) {
        if (is_masked(node.input(1 - from))) pass(node.input(from), node.output());
      }
    } else {
      for (const Attr* attr : call.attrs()) {
        for (const Graph* graph : attr->graphs()) {
          pass_results(*graph, node, node.op().is("Loop") ? 1 : 0);
        }
      }
    }
  }

  bool is_masked(const Value* value) const {
    return std::ranges::any_of(origins_of(value), [&](const Origin& origin) {
      return plan_.inputs[origin.input].is_mask();
    });
  }

  void note_demands(const OpCall& call) {
    const Node& node = call.node();
    const OpId op = node.op();
    const auto for_origins = [&](size_t input, const auto& note) {
      for (const Origin& origin : origins_of(node.input(input))) {
        note(demands_[origin.input], origin.shift);
      }
    };
    // Of a table whose size is not known, only the first row is safe.
    const auto indexes = [&](size_t input, std::optional<int64_t> rows) {
      for_origins(input, [&](Demands& demands, int64_t shift) {
        const Bounds old = demands.indices.value_or(Bounds{.lower = 0});
        const int64_t last = std::clamp<int64_t>(rows.value_or(1), 0, kLargestTable) - 1;
        demands.indices = {std::max(old.lower, -shift), std::min(old.upper, last - shift)};
      });
    };
    const auto measures = [&](size_t input, std::optional<int64_t> size) {
      for_origins(input, [&](Demands& demands, int64_t shift) {
        const int64_t length = std::min(size.value_or(1), kLargestTable) - shift;
        demands.length = std::min(demands.length.value_or(length), length);
      });
    };
    const auto is_positive = [&](size_t input) {
      for_origins(input, [](Demands& demands, int64_t /*shift*/) { demands.is_positive = true; });
    };
    const auto is_contrib = [&](std::string_view type) {
      return op.domain() == "com.microsoft" && op.type() == type;
    };

    if (is_one_of(op, {"Gather", "GatherElements", "Scatter", "ScatterElements"})) {
      indexes(1, size_of_axis(call, 0, call.int_attr("axis", 0)));
    } else if (is_one_of(op, {"GatherND", "ScatterND"})) {
      indexes(1, least_indexed_size(call, call.int_attr("batch_dims", 0)));
    } else if (op.is("OneHot")) {
      indexes(0, call.scalar(1).number());
    } else if (is_one_of(op, {"NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"})) {
      indexes(1, size_of_axis(call, 0, 1));
    } else if (op.is("RoiAlign")) {
      indexes(2, size_of_axis(call, 0, 0));
    } else if (op.is("RotaryEmbedding")) {
      indexes(3, size_of_axis(call, 1, 0));
    } else if (is_contrib("RotaryEmbedding")) {
      indexes(1, size_of_axis(call, 2, 0));
    } else if (is_contrib("GatherBlockQuantized")) {
      indexes(1, size_of_axis(call, 0, call.int_attr("gather_axis", 0)));
    } else if (is_contrib("EmbedLayerNormalization")) {
      indexes(0, size_of_axis(call, 2, 0));
      indexes(1, size_of_axis(call, 4, 0));
      indexes(8, size_of_axis(call, 3, 0));
    } else if (is_one_of(op, {"LSTM", "GRU", "RNN"})) {
      measures(4, size_of_axis(call, 0, call.int_attr("layout", 0)));
    } else if (op.is("ReverseSequence")) {
      measures(1, size_of_axis(call, 0, call.int_attr("time_axis", 0)));
    } else if (op.is("TopK")) {
      measures(1,
               std::min<int64_t>(size_of_axis(call, 0, call.int_attr("axis", -1)).value_or(1), 3));
    } else if (is_one_of(op, {"Log", "Pow", "Reciprocal", "Sqrt"})) {
      if (!op.is("Pow") || call.scalar(1).is_unknown()) is_positive(0);
    } else if (is_one_of(op, {"Div", "Mod", "QuantizeLinear"})) {
      is_positive(1);
    } else if (op.is("BatchNormalization")) {
      is_positive(4);
    } else if (op.is("Reshape")) {
      for (const Origin& origin : origins_of(node.input(1))) {
        if (plan_.inputs[origin.input].value == node.input(1))
          demands_[origin.input].is_shape = true;
      }
    }
  }

  const Plan& plan_;
  FunctionIndex functions_{plan_.model};
  std::vector<Demands> demands_;
  HashMap<const Value*, Origins> origins_;
  std::span<const Node* const> calls_;
};

}  // namespace

std::vector<Demands> find_demands(const Plan& plan) { return DemandFinder(plan).run(); }

}  // namespace onnxkit::runtime::generation
