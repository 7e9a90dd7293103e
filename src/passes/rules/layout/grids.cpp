// Indices that are built from Ranges, as in the attention masks of transformers.

#include <algorithm>
#include <cmath>

#include "onnxkit/tensor/elements.h"
#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/rules.h"
#include "passes/rules/layout/views.h"

namespace onnxkit {
namespace {

constexpr int64_t kOpsetOfRange = 11;
constexpr int kDeepestGrid = 6;
constexpr uint64_t kMostGridElements = 1 << 12;
// Sums of a few numbers up to this do not overflow.
constexpr int64_t kLargestGridNumber = int64_t{1} << 40;

// An int64 tensor whose element at (i, j, ...) is first + i * steps[0] + j * steps[1] + ...
struct Grid {
  Expr first;
  Dims steps;
};

std::optional<Grid> grid_of(const Value* value, int depth, Rewriter& rewriter);

std::optional<Grid> constant_grid(const Tensor& tensor) {
  if (tensor.element_count() == 0 || tensor.element_count() > kMostGridElements) {
    return std::nullopt;
  }
  const std::vector<double> numbers = to_doubles(tensor);
  if (std::ranges::any_of(numbers, [](double x) { return std::abs(x) > kLargestGridNumber; })) {
    return std::nullopt;
  }
  Grid grid{static_cast<int64_t>(numbers[0]), Dims(tensor.dims().size(), 0)};
  size_t stride = 1;
  for (size_t axis = grid.steps.size(); axis-- > 0;) {
    const auto size = static_cast<size_t>(tensor.dims()[axis]);
    if (size == 1) continue;
    const double step = numbers[stride] - numbers[0];
    for (size_t i = stride; i < stride * size; ++i) {
      if (numbers[i] != numbers[i - stride] + step) return std::nullopt;
    }
    grid.steps[axis] = static_cast<int64_t>(step);
    stride *= size;
  }
  return grid;
}

std::optional<Grid> broadcast_grid(const Node& node, size_t index, int depth, Rewriter& rewriter) {
  auto grid = grid_of(node.input(index), depth, rewriter);
  if (!grid) return std::nullopt;
  const Dims& from = *rewriter.shape(node.input(index));
  const Dims& to = *rewriter.shape(node.output());
  const size_t added = to.size() - from.size();
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1) {
      grid->steps[axis] = 0;
    } else if (!rewriter.proves_equal(from[axis], to[added + axis])) {
      return std::nullopt;
    }
  }
  grid->steps.insert(grid->steps.begin(), added, 0);
  return grid;
}

// Only through a view that adds or drops axes of size 1.
std::optional<Grid> viewed_grid(const Node& view, int depth, Rewriter& rewriter) {
  const auto source = grid_of(view.input(0), depth, rewriter);
  if (!source) return std::nullopt;
  const Dims& from = *rewriter.shape(view.input(0));
  Grid grid{source->first, {}};
  size_t next = 0;
  for (const Expr& size : *rewriter.shape(view.output())) {
    while (next < from.size() && from[next] == 1) ++next;
    if (size != 1 && (next == from.size() || !rewriter.proves_equal(size, from[next]))) {
      return std::nullopt;
    }
    grid.steps.push_back(size == 1 ? Expr(0) : source->steps[next++]);
  }
  return grid;
}

bool is_level(const Grid& grid) {
  return std::ranges::all_of(grid.steps, [](const Expr& step) { return step == 0; });
}

void add_multiple(Grid& sum, const Grid& term, const Expr& factor) {
  sum.first = sum.first + term.first * factor;
  for (size_t i = 0; i < sum.steps.size(); ++i)
    sum.steps[i] = sum.steps[i] + term.steps[i] * factor;
}

std::optional<Grid> combined_grid(const Node& node, int depth, Rewriter& rewriter) {
  auto a = broadcast_grid(node, 0, depth, rewriter);
  auto b = a ? broadcast_grid(node, 1, depth, rewriter) : std::nullopt;
  if (!b) return std::nullopt;
  if (node.op().is("Add")) {
    add_multiple(*a, *b, 1);
    return a;
  }
  if (is_level(*a)) std::swap(a, b);
  if (!is_level(*b)) return std::nullopt;
  Grid result{0, Dims(a->steps.size(), 0)};
  add_multiple(result, *a, b->first);
  return result;
}

std::optional<Grid> grid_of(const Value* value, int depth, Rewriter& rewriter) {
  const Fact& fact = rewriter.fact(value);
  if (fact.dtype != DataType::kInt64 || !fact.shape) return std::nullopt;
  if (fact.constant) return constant_grid(*fact.constant);
  if (fact.values && fact.values->size() == 1) {
    return Grid{fact.values->front(), Dims(fact.shape->size(), 0)};
  }
  const Node* node = depth > 0 ? rewriter.producer(value) : nullptr;
  if (!node) return std::nullopt;
  if (node->op().is("Range")) {
    const OpCall& call = rewriter.call(*node);
    return Grid{call.scalar(0), {call.scalar(2)}};
  }
  if (node->op().is("Add") || node->op().is("Mul"))
    return combined_grid(*node, depth - 1, rewriter);
  if (node->op().is("Expand")) return broadcast_grid(*node, 0, depth - 1, rewriter);
  return is_view(*node, rewriter) ? viewed_grid(*node, depth - 1, rewriter) : std::nullopt;
}

// Whether it is 0, 1, 2, ... up to `count`, in row-major order.
bool counts_up(const Grid& grid, const Dims& dims, const Expr& count, const Rewriter& rewriter) {
  Expr stride = 1;
  for (size_t axis = dims.size(); axis-- > 0;) {
    if (dims[axis] != 1 && !rewriter.proves_equal(grid.steps[axis], stride)) return false;
    stride = stride * dims[axis];
  }
  return grid.first == 0 && rewriter.proves_equal(stride, count);
}

bool has_unit_steps(const Grid& grid) {
  return std::ranges::all_of(grid.steps, [](const Expr& step) { return step == 0 || step == 1; });
}

bool gathers_in_order(const Node& node, Rewriter& rewriter) {
  const auto grid = grid_of(node.input(1), kDeepestGrid, rewriter);
  const Expr size = (*rewriter.shape(node.input(0)))[axis_of(node, rewriter)];
  return grid && counts_up(*grid, *rewriter.shape(node.input(1)), size, rewriter);
}

bool gathers_coordinates_in_order(const Node& node, Rewriter& rewriter) {
  const Node* concat = rewriter.producer(node.input(1), "Concat");
  const Dims* dims = concat ? rewriter.shape(concat->input(0)) : nullptr;
  const Dims& data = *rewriter.shape(node.input(0));
  if (!dims || concat->inputs().size() > data.size() ||
      rewriter.call(node).int_attr("batch_dims", 0) != 0 ||
      axis_of(*concat, rewriter) + 1 != dims->size()) {
    return false;
  }
  Grid places{0, Dims(dims->size(), 0)};
  Expr stride = 1;
  for (size_t axis = concat->inputs().size(); axis-- > 0;) {
    const Value* part = concat->input(axis);
    const auto grid = grid_of(part, kDeepestGrid, rewriter);
    if (!grid || grid->first != 0 || !has_unit_steps(*grid) || dims->back() != 1 ||
        !rewriter.proves_same_shape(part, concat->input(0))) {
      return false;
    }
    add_multiple(places, *grid, stride);
    stride = stride * data[axis];
  }
  return counts_up(places, *dims, stride, rewriter);
}

// The r of an r >= c or an r > c that nothing else reads, and that is true everywhere.
Value* passing_grid(const Value* value, Rewriter& rewriter) {
  const Node* test = rewriter.producer(value);
  if (!test || !(test->op().is("GreaterOrEqual") || test->op().is("Greater"))) return nullptr;
  Value* positions = test->input(0);
  const auto grid = grid_of(positions, kDeepestGrid, rewriter);
  const auto bound = grid ? grid_of(test->input(1), 0, rewriter) : std::nullopt;
  const bool holds =
      bound && is_level(*bound) && has_unit_steps(*grid) &&
      rewriter.proves_at_least(grid->first, bound->first + (test->op().is("Greater") ? 1 : 0)) &&
      rewriter.proves_at_least(kLargestGridNumber, grid->first);
  return holds && broadcasts_into(test->input(1), positions, rewriter) &&
                 rewriter.has_one_use(value)
             ? positions
             : nullptr;
}

}  // namespace

// Gather(Flatten(x[b,s]), Range(b)[:,None] * s + Range(s)), or the same by GatherND -> x, reshaped
bool remove_ordered_gather(const Node& node, Rewriter& rewriter) {
  const Dims* result = rewriter.shape(node.output());
  if (!result || !rewriter.shape(node.input(0)) || !has_movable_type(node.output(), rewriter) ||
      !(node.op().is("Gather") ? gathers_in_order(node, rewriter)
                               : gathers_coordinates_in_order(node, rewriter))) {
    return false;
  }
  const Node* view = view_behind(node.input(0), rewriter);
  Value* x = view ? reshaped(view->input(0), *result, rewriter) : nullptr;
  if (!x) x = reshaped(node.input(0), *result, rewriter);
  return x && rewriter.replace(node, x);
}

// And(Range(0, n) >= 0, m) -> Expand(m, Shape(Range(0, n))), and so for Where and Expand
//
// As many nodes are left, but the Expand can move on, and vanish into a broadcast.
bool settle_range_test(const Node& node, Rewriter& rewriter) {
  if (rewriter.opset() < kOpsetOfRange) return false;
  const bool is_and = node.op().is("And");
  for (size_t side = 0; side < (is_and ? 2U : 1U); ++side) {
    Value* test = node.input(side);
    // A test of a fixed Range has been folded. One that enlarges nothing is a neutral operand.
    if (is_and && uniform_value(test, rewriter) == 1 &&
        !broadcasts_into(test, node.input(1 - side), rewriter)) {
      Value* target = rewriter.add_ints(rewriter.constant(test)->dims());
      return rewriter.replace(node, "Expand", {node.input(1 - side), target});
    }
    Value* positions = passing_grid(test, rewriter);
    if (!positions) continue;
    if (node.op().is("Expand")) {
      const auto target = rewriter.call(node).elements(1);
      const Dims* result = rewriter.shape(node.output());
      if (!target || !result || !proves_equal_dims(*target, *result, rewriter)) return false;
      return update_input(node, rewriter, 0,
                          rewriter.add_constant(from_doubles(DataType::kBool, {}, {1.0}), "true"));
    }
    Value* kept = node.input(1 - side);
    if (!is_expandable(rewriter.dtype(kept)) ||
        (!is_and && !broadcasts_into(node.input(2), kept, rewriter))) {
      return false;
    }
    return rewriter.replace(node, "Expand", {kept, rewriter.add("Shape", {positions})});
  }
  return false;
}

}  // namespace onnxkit
