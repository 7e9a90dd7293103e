// Runs of reshapes and transposes, seen as one permutation of the factors of their sizes.

#include <algorithm>
#include <numeric>

#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/rules.h"
#include "passes/rules/layout/transposes.h"
#include "passes/rules/layout/views.h"

namespace onnxkit {
namespace {

constexpr size_t kLongestShuffle = 8;
// Many runtimes take no more axes than this in a Transpose.
constexpr size_t kMostShuffledAxes = 6;

// The factors that make up an axis, outermost first, as indices. An axis of size 1 has none.
using Factors = std::vector<size_t>;
using FactoredAxes = std::vector<Factors>;

Factors all_factors(const FactoredAxes& axes) {
  Factors all;
  for (const Factors& axis : axes) all.insert(all.end(), axis.begin(), axis.end());
  return all;
}

// Follows a tensor through the run. Where a factor is 0 the tensor is empty, and any order is
// right.
class Shuffle {
 public:
  Shuffle(const Dims& dims, const Rewriter& rewriter) : rewriter_(rewriter) {
    for (const Expr& size : dims) {
      source_.emplace_back();
      if (rewriter.proves_equal(size, 1)) continue;
      source_.back().push_back(sizes_.size());
      sizes_.push_back(size);
    }
    result_ = source_;
  }

  const FactoredAxes& source() const { return source_; }
  const FactoredAxes& result() const { return result_; }

  Dims dims_of(const FactoredAxes& axes) const {
    Dims dims;
    for (const Factors& axis : axes) {
      Expr& size = dims.emplace_back(1);
      for (const size_t factor : axis) size = size * sizes_[factor];
    }
    return dims;
  }

  void transpose(const Permutation& permutation) {
    FactoredAxes moved;
    for (const int64_t axis : permutation) moved.push_back(result_[static_cast<size_t>(axis)]);
    result_ = std::move(moved);
  }

  /// False if a new axis does not end at a factor's end, or at a place that divides it.
  bool reshape(const Dims& dims) {
    Factors left = all_factors(result_);
    std::ranges::reverse(left);
    result_.clear();
    for (Expr size : dims) {
      Factors& axis = result_.emplace_back();
      while (!rewriter_.proves_equal(size, 1)) {
        if (left.empty()) return false;
        const size_t factor = left.back();
        left.pop_back();
        axis.push_back(factor);
        if (rewriter_.proves_equal(size, sizes_[factor])) break;
        if (const auto rest = exact_div(size, sizes_[factor])) {
          size = *rest;
          continue;
        }
        const auto inner = exact_div(sizes_[factor], size);
        if (!inner) return false;
        left.push_back(divide(factor, size, *inner));
        break;
      }
    }
    return left.empty();
  }

 private:
  size_t divide(size_t factor, const Expr& outer, const Expr& inner) {
    const size_t added = sizes_.size();
    sizes_[factor] = outer;
    sizes_.push_back(inner);
    for (Factors& axis : source_) {
      const auto found = std::ranges::find(axis, factor);
      if (found != axis.end()) axis.insert(found + 1, added);
    }
    return added;
  }

  const Rewriter& rewriter_;
  Dims sizes_;
  FactoredAxes source_;
  FactoredAxes result_;
};

// The permutation that puts the factors of `axes` in the order `wanted`, if no axis has to be cut.
std::optional<Permutation> arrangement(const FactoredAxes& axes, const Factors& wanted) {
  std::vector<std::ptrdiff_t> places;
  for (const Factors& axis : axes) {
    const auto found = std::ranges::search(wanted, axis);
    if (found.size() != axis.size()) return std::nullopt;
    places.push_back(axis.empty() && !places.empty() ? places.back()
                                                     : found.begin() - wanted.begin());
    if (axis.empty() && places.size() == 1) places.back() = -1;
  }
  Permutation permutation(axes.size());
  std::iota(permutation.begin(), permutation.end(), 0);
  std::ranges::stable_sort(permutation, {},
                           [&](int64_t axis) { return places[static_cast<size_t>(axis)]; });
  return permutation;
}

// The permutation that turns the axes `from` into `to`, which are the same in another order.
Permutation matching(const FactoredAxes& from, const FactoredAxes& to) {
  Permutation permutation;
  for (const Factors& axis : to) {
    int64_t index = 0;
    while (from[static_cast<size_t>(index)] != axis || std::ranges::count(permutation, index) > 0) {
      ++index;
    }
    permutation.push_back(index);
  }
  return permutation;
}

// The longest runs of factors that are neighbours in both orders.
FactoredAxes common_runs(const Factors& order, const Factors& other) {
  FactoredAxes runs;
  for (const size_t factor : order) {
    const auto found = std::ranges::find(other, factor);
    if (runs.empty() || found == other.begin() || *(found - 1) != runs.back().back()) {
      runs.emplace_back();
    }
    runs.back().push_back(factor);
  }
  return runs;
}

// What `last` gives, from `x` with fewer than `count` nodes; or null.
Value* shuffled(Value* x, const Shuffle& shuffle, const Node& last, size_t count,
                Rewriter& rewriter) {
  const FactoredAxes& source = shuffle.source();
  const FactoredAxes& result = shuffle.result();
  const Factors before = all_factors(source);
  const Factors after = all_factors(result);
  if (before == after) return viewed_like(last, x, rewriter);
  if (std::ranges::is_permutation(source, result)) {
    return add_transpose(x, matching(source, result), rewriter);
  }
  const FactoredAxes runs = common_runs(before, after);
  if (count <= 2 || runs.size() > kMostShuffledAxes) return nullptr;
  if (const auto permutation = arrangement(source, after)) {
    Value* done = viewed_like(last, add_transpose(x, *permutation, rewriter), rewriter);
    if (done) return done;
  }
  if (const auto back = arrangement(result, before); back && result.size() <= kMostShuffledAxes) {
    const Dims& dims = *rewriter.shape(last.output());
    Dims unmoved;
    for (const int64_t axis : *back) unmoved.push_back(dims[static_cast<size_t>(axis)]);
    if (Value* view = reshaped(x, unmoved, rewriter)) {
      return add_transpose(view, inverted(*back), rewriter);
    }
  }
  Value* view = count > 3 ? reshaped(x, shuffle.dims_of(runs), rewriter) : nullptr;
  if (!view) return nullptr;
  return viewed_like(last, add_transpose(view, *arrangement(runs, after), rewriter), rewriter);
}

// `run` lists the last node first.
std::optional<Shuffle> shuffle_of(const std::vector<const Node*>& run, Rewriter& rewriter) {
  Shuffle shuffle(*rewriter.shape(run.back()->input(0)), rewriter);
  for (auto node = run.rbegin(); node != run.rend(); ++node) {
    if ((*node)->op().is("Transpose")) {
      shuffle.transpose(*permutation_of(rewriter.call(**node)));
    } else if (!shuffle.reshape(*rewriter.shape((*node)->output()))) {
      return std::nullopt;
    }
  }
  return shuffle;
}

}  // namespace

// Reshape(Transpose(Reshape(Transpose(x)))) -> Transpose(x), with a Reshape before or after it only
// where that is needed
bool shorten_shuffle(const Node& node, Rewriter& rewriter) {
  if (!rewriter.shape(node.output()) || !has_movable_type(node.output(), rewriter)) return false;
  const auto is_transpose = [](const Node* each) { return each->op().is("Transpose"); };
  std::vector<const Node*> run;
  for (const Node* each = &node; each && run.size() < kLongestShuffle;
       each = rewriter.producer(each->input(0))) {
    if (!(is_transpose(each) || is_view(*each, rewriter)) || !rewriter.shape(each->input(0)) ||
        (each != &node && !rewriter.has_one_use(each->output()))) {
      break;
    }
    run.push_back(each);
  }
  for (; run.size() > 1 && std::ranges::any_of(run, is_transpose); run.pop_back()) {
    const auto shuffle = shuffle_of(run, rewriter);
    Value* result =
        shuffle ? shuffled(run.back()->input(0), *shuffle, node, run.size(), rewriter) : nullptr;
    if (result) return rewriter.replace(node, result);
  }
  return false;
}

}  // namespace onnxkit
