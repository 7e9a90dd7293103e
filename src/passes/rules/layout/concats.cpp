// A Concat with what it reads, and with what reads it.

#include <algorithm>

#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/pieces.h"
#include "passes/rules/layout/rules.h"

namespace onnxkit {
namespace {

// Flattening a long chain, and looking up a part for each reader, are quadratic in this.
constexpr size_t kMostConcatParts = 256;
constexpr uint64_t kMostJoinedElements = 4096;
// A Gather copies one block for each index, which is as fast as a Concat if the blocks are long.
constexpr int64_t kShortestGatheredBlock = 32;
constexpr int64_t kMostGatheredIndices = 1024;

// Where each part starts, and where the last ends. Empty if a rank is not known.
Dims offsets_of(Span<Value*> parts, size_t axis, const Rewriter& rewriter) {
  Dims offsets = {0};
  for (const Value* part : parts) {
    const Dims* dims = rewriter.shape(part);
    if (!dims) return {};
    offsets.push_back(offsets.back() + (*dims)[axis]);
  }
  return offsets;
}

// How many of `parts` at the front are all the outputs of a Split, in order; else 0.
size_t count_split_parts(Span<Value*> parts, size_t axis, Rewriter& rewriter) {
  const Node* split = rewriter.producer(parts.front(), "Split");
  const size_t count = split ? split->outputs().size() : 0;
  const bool is_whole = split && count <= parts.size() &&
                        std::ranges::equal(split->outputs(), parts.first(count)) &&
                        axis_of(*split, rewriter) == axis;
  return is_whole ? count : 0;
}

// The same for Slices of one value. Each starts where the last ended, and if their lengths add up
// to the whole, none runs backwards.
size_t count_sliced_parts(Span<Value*> parts, size_t axis, Rewriter& rewriter) {
  Expr end = 0;
  Expr length = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Node* slice = rewriter.producer(parts[i], "Slice");
    if (!slice || slice->input(0) != parts.front()->producer()->input(0)) break;
    const auto piece = piece_of(*slice, rewriter);
    if (!piece || piece->axis != axis || !rewriter.proves_equal(piece->first, end)) break;
    end = piece->end;
    length = length + (*rewriter.shape(parts[i]))[axis];
    const Expr& size = (*rewriter.shape(slice->input(0)))[axis];
    // One cut is right wherever it lies.
    if (rewriter.proves_equal(end, size) && (i == 1 || rewriter.proves_equal(length, size))) {
      return i + 1;
    }
  }
  return 0;
}

}  // namespace

// Concat(x, y[0,8], z) -> Concat(x, z)
bool remove_empty_parts(const Node& node, Rewriter& rewriter) {
  const size_t axis = axis_of(node, rewriter);
  std::vector<Value*> parts = inputs_of(node);
  const size_t removed = std::erase_if(parts, [&](const Value* part) {
    return rewriter.shape(part) && rewriter.proves_equal((*rewriter.shape(part))[axis], 0);
  });
  if (parts.empty()) return bypass(node, rewriter);
  return removed > 0 && rewriter.update(node, parts);
}

// Concat(Concat(x, y), z) -> Concat(x, y, z), along one axis
bool flatten_concats(const Node& node, Rewriter& rewriter) {
  std::vector<Value*> parts;
  for (Value* part : node.inputs()) {
    const Node* inner = rewriter.sole_producer(part, "Concat");
    if (inner && inner->inputs().size() + node.inputs().size() <= kMostConcatParts &&
        (rewriter.call(*inner).int_attr("axis") == rewriter.call(node).int_attr("axis") ||
         axis_of(*inner, rewriter) == axis_of(node, rewriter))) {
      for (Value* each : inner->inputs()) parts.push_back(each);
    } else {
      parts.push_back(part);
    }
  }
  return parts.size() > node.inputs().size() && rewriter.update(node, parts);
}

// Concat(x, c, d) -> Concat(x, e), for small constants
bool join_constant_parts(const Node& node, Rewriter& rewriter) {
  const auto is_small = [&](const Value* part) {
    const Tensor* tensor = rewriter.constant(part);
    return tensor && tensor->element_count() <= kMostJoinedElements && rewriter.affords_copy(part);
  };
  const std::vector<Value*> old = inputs_of(node);
  std::vector<Value*> parts;
  for (auto first = old.begin(); first != old.end();) {
    const auto end = std::max(std::find_if_not(first, old.end(), is_small), first + 1);
    Value* part = end - first == 1
                      ? *first
                      : rewriter.fold("Concat", std::span(first, end),
                                      {Attr::of_int("axis", rewriter.call(node).int_attr("axis"))});
    if (!part) return false;
    parts.push_back(part);
    first = end;
  }
  return parts.size() < old.size() && rewriter.update(node, parts);
}

// Concat(w, Slice(x, 0, k), Slice(x, k, end)) -> Concat(w, x), and the same for a Split
bool rejoin_parts(const Node& node, Rewriter& rewriter) {
  const size_t axis = axis_of(node, rewriter);
  const std::vector<Value*> old = inputs_of(node);
  std::vector<Value*> parts;
  for (std::span<Value* const> rest = old; !rest.empty();) {
    const size_t count =
        std::max(count_split_parts(rest, axis, rewriter), count_sliced_parts(rest, axis, rewriter));
    parts.push_back(count > 1 ? rest.front()->producer()->input(0) : rest.front());
    rest = rest.subspan(std::max<size_t>(count, 1));
  }
  if (parts.size() == old.size()) return false;
  return parts.size() == 1 ? rewriter.replace(node, parts.front()) : rewriter.update(node, parts);
}

// a, b = Split(x); Concat(b, a) -> Gather(x, the positions of b and then of a), as for torch.roll
bool gather_parts(const Node& node, Rewriter& rewriter) {
  const Node* split = rewriter.producer(node.input(0), "Split");
  if (!split || split->outputs().size() != node.inputs().size()) return false;
  const size_t axis = axis_of(node, rewriter);
  const auto is_own = [&](const Value* part) {
    return part->producer() == split && rewriter.has_one_use(part);
  };
  if (axis_of(*split, rewriter) != axis || !std::ranges::all_of(node.inputs(), is_own)) {
    return false;
  }
  const Dims offsets = offsets_of(split->outputs(), axis, rewriter);
  const Expr block = product(std::span(*rewriter.shape(split->input(0))).subspan(axis + 1));
  if (offsets.empty() || !std::ranges::all_of(offsets, &Expr::is_number) ||
      *offsets.back().number() > kMostGatheredIndices ||
      block.number().value_or(0) < kShortestGatheredBlock) {
    return false;
  }
  std::vector<int64_t> indices;
  for (const Value* part : node.inputs()) {
    const int64_t end = *offsets[part->index() + 1].number();
    for (int64_t at = *offsets[part->index()].number(); at < end; ++at) indices.push_back(at);
  }
  return rewriter.replace(node, "Gather", {split->input(0), rewriter.add_ints(indices)},
                          {Attr::of_int("axis", static_cast<int64_t>(axis))});
}

// Slice(Concat(x, y, z), from y on) -> Concat(y, z)
// Gather(Concat(x[1], y[1]), 1)     -> Squeeze(y)
// Split(Concat(x, y), at y)         -> x, y
bool take_parts(const Node& node, Rewriter& rewriter) {
  const Node* concat = rewriter.producer(node.input(0), "Concat");
  if (!concat || concat->inputs().size() > kMostConcatParts) return false;
  const size_t axis = axis_of(*concat, rewriter);
  const std::vector<Value*> parts = inputs_of(*concat);
  if (node.op().is("Split")) {
    const auto is_same = [&](const Value* a, const Value* b) {
      return rewriter.proves_same_shape(a, b);
    };
    return axis_of(node, rewriter) == axis && std::ranges::equal(parts, node.outputs(), is_same) &&
           rewriter.replace(node, parts);
  }
  const auto piece = piece_of(node, rewriter);
  if (!piece || piece->axis != axis) return false;
  const Dims offsets = offsets_of(parts, axis, rewriter);
  const auto index_of = [&](const Expr& position) {
    const auto is_there = [&](const Expr& each) { return rewriter.proves_equal(each, position); };
    return static_cast<size_t>(std::ranges::find_if(offsets, is_there) - offsets.begin());
  };
  const size_t first = index_of(piece->first);
  const size_t end = index_of(piece->end);
  if (first >= end || end == offsets.size()) return false;
  const bool keeps_rank = rewriter.shape(node.output())->size() == rewriter.shape(parts[0])->size();
  if (end - first > 1) {
    return keeps_rank &&
           rewriter.replace(node, "Concat", std::span(parts).subspan(first, end - first),
                            {Attr::of_int("axis", static_cast<int64_t>(axis))});
  }
  Value* result =
      keeps_rank ? parts[first] : reshaped(parts[first], *rewriter.shape(node.output()), rewriter);
  return result && rewriter.replace(node, result);
}

}  // namespace onnxkit
