// Where sizes are read from, and how many nodes that takes.

#include <algorithm>

#include "passes/rewrite/state.h"
#include "passes/rules/building.h"
#include "passes/rules/sizes/rules.h"

namespace onnxkit {
namespace {

// How many values a search for a source looks at.
constexpr size_t kMostCandidates = 24;
constexpr int64_t kOpsetOfShapeRanges = 15;

// The elements of a list or a scalar of int64, if all are known and some are no numbers.
const Dims* computed_sizes(const Value* value, const Rewriter& rewriter) {
  const Fact& fact = rewriter.fact(value);
  const bool is_known = fact.dtype == DataType::kInt64 && fact.values && fact.shape->size() <= 1 &&
                        std::ranges::none_of(*fact.values, &Expr::is_unknown) &&
                        !std::ranges::all_of(*fact.values, &Expr::is_number);
  return is_known ? &*fact.values : nullptr;
}

// Where one Shape node can read `sizes` in the shape of `tensor`.
std::optional<int64_t> start_of_range(const Dims& sizes, const Value* tensor, Rewriter& rewriter) {
  const Dims* dims = rewriter.shape(tensor);
  if (!dims || (rewriter.opset() < kOpsetOfShapeRanges && dims->size() != sizes.size())) {
    return std::nullopt;
  }
  const auto found = std::ranges::search(
      *dims, sizes, [&](const Expr& a, const Expr& b) { return rewriter.proves_equal(a, b); });
  return found.empty() ? std::nullopt : std::optional(found.begin() - dims->begin());
}

Value* add_shape(Value* tensor, int64_t start, size_t count, Rewriter& rewriter) {
  const int64_t end = start + static_cast<int64_t>(count);
  std::vector<Ref<Attr>> attrs;
  if (start > 0) attrs.push_back(Attr::of_int("start", start));
  if (std::cmp_less(end, rewriter.shape(tensor)->size())) attrs.push_back(Attr::of_int("end", end));
  return rewriter.add("Shape", {tensor}, attrs);
}

// The values that `node` is computed from, nearest first, through producers that `passes` accepts.
template <typename Passes>
std::vector<Value*> ancestors_of(const Node& node, const Rewriter& rewriter, const Passes& passes) {
  std::vector<Value*> values;
  const auto add_inputs = [&](const Node& reader) {
    for (Value* input : reader.inputs()) {
      if (values.size() < kMostCandidates && input && !rewriter.constant(input) &&
          std::ranges::count(values, input) == 0) {
        values.push_back(input);
      }
    }
  };
  add_inputs(node);
  for (size_t done = 0; done < values.size();) {
    const Node* producer = rewriter.producer(values[done++]);
    if (producer && passes(*producer)) add_inputs(*producer);
  }
  return values;
}

// Whether Shape takes its type in every opset.
bool has_common_type(const Value* value, const Rewriter& rewriter) {
  const DataType dtype = rewriter.dtype(value);
  return dtype != DataType::kUndefined && dtype <= DataType::kUint64;
}

}  // namespace

// Shape(Relu(Conv(x))) -> Shape(x), if that has the same sizes
//
// The value that was read then has one reader fewer, so that it can be fused, or goes altogether.
bool take_shape_earlier(const Node& node, Rewriter& rewriter) {
  const Dims* sizes = computed_sizes(node.output(), rewriter);
  const Graph& main = rewriter.state().model().graph();
  if (!sizes || !node.input(0)->producer()) return false;
  const auto inputs = main.inputs().first(std::min(main.inputs().size(), kMostCandidates));
  std::vector<Value*> sources(inputs.begin(), inputs.end());
  const auto ancestors = ancestors_of(node, rewriter, [](const Node& each) {
    return !each.op().is("Shape") && !each.has_subgraphs();
  });
  sources.insert(sources.end(), ancestors.rbegin(), ancestors.rend());
  for (Value* source : sources) {
    const auto start = start_of_range(*sizes, source, rewriter);
    if (start && source != node.input(0) && has_common_type(source, rewriter)) {
      return rewriter.replace(node, add_shape(source, *start, sizes->size(), rewriter));
    }
  }
  return false;
}

// Concat(Unsqueeze(Gather(s, 0)), Unsqueeze(Gather(s, 2))) -> Gather(s, [0,2]), where s = Shape(x)
// Slice(Shape(x), 1, 3)                                    -> Shape<start = 1, end = 3>(x)
bool select_sizes(const Node& node, Rewriter& rewriter) {
  const Dims* sizes = computed_sizes(node.output(), rewriter);
  if (!sizes) return false;
  const bool is_list = !rewriter.shape(node.output())->empty();
  const auto is_arithmetic = [&](const Node& each) {
    return !each.op().is("Shape") && computed_sizes(each.output(), rewriter);
  };
  for (Value* source : ancestors_of(node, rewriter, is_arithmetic)) {
    const Node* shape = rewriter.producer(source, "Shape");
    const Dims* all = shape ? computed_sizes(source, rewriter) : nullptr;
    if (!all) continue;
    if (const auto start =
            is_list ? start_of_range(*sizes, shape->input(0), rewriter) : std::nullopt) {
      return rewriter.replace(node, add_shape(shape->input(0), *start, sizes->size(), rewriter));
    }
    if (node.input(0) == source && !node.op().is("Concat")) continue;  // It is one node already.
    std::vector<int64_t> indices;
    for (const Expr& size : *sizes) {
      const auto found = std::ranges::find(*all, size);
      if (found != all->end()) indices.push_back(found - all->begin());
    }
    if (indices.size() < sizes->size()) continue;
    Value* picks = is_list
                       ? rewriter.add_ints(indices)
                       : rewriter.add_constant(Tensor::from_values<int64_t>({}, indices), "index");
    return rewriter.replace(node, "Gather", {source, picks});
  }
  return false;
}

}  // namespace onnxkit
