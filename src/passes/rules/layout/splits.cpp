// The readers of one value that together take all of it.

#include <algorithm>
#include <map>

#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/pieces.h"
#include "passes/rules/layout/rules.h"
#include "passes/rules/layout/views.h"

namespace onnxkit {
namespace {

// Each reader looks at all the others.
constexpr size_t kMostSiblings = 128;

struct Sibling {
  const Node* node;
  size_t axis;
  int64_t first;
  int64_t end;
};

std::optional<Sibling> sibling_of(const Node& node, Rewriter& rewriter) {
  const auto piece = piece_of(node, rewriter);
  if (!piece || !piece->first.is_number() || !piece->end.is_number()) return std::nullopt;
  const Sibling sibling{&node, piece->axis, *piece->first.number(), *piece->end.number()};
  return sibling.first < sibling.end ? std::optional(sibling) : std::nullopt;
}

// Readers that cover the axis once, in its order, with `own` among them; none if there are no such.
std::vector<Sibling> partition_with(const Sibling& own, int64_t size, Rewriter& rewriter) {
  std::vector<const Node*> readers;
  for (const Use use : own.node->input(0)->uses()) {
    if (readers.size() == kMostSiblings) return {};
    readers.push_back(use.index == 0 ? use.node : nullptr);
  }
  std::vector<Sibling> siblings = {own};
  for (const Node* reader : readers) {
    const auto other =
        reader && rewriter.can_match(*reader) ? sibling_of(*reader, rewriter) : std::nullopt;
    if (other && other->axis == own.axis && (other->end <= own.first || other->first >= own.end)) {
      siblings.push_back(*other);
    }
  }
  std::ranges::stable_sort(siblings, {}, &Sibling::first);
  std::map<int64_t, Sibling> ending_at;
  for (const Sibling& each : siblings) {
    if (each.first == 0 || ending_at.contains(each.first)) ending_at.emplace(each.end, each);
  }
  std::vector<Sibling> parts;
  for (int64_t end = size; ending_at.contains(end); end = parts.back().first) {
    parts.push_back(ending_at.at(end));
  }
  std::ranges::reverse(parts);
  return parts;
}

bool keeps_rank(const Node& node, const Rewriter& rewriter) {
  return rewriter.shape(node.input(0))->size() == rewriter.shape(node.output())->size();
}

// The view that alone reads a node's output.
const Node* sole_view_of(const Node& node, Rewriter& rewriter) {
  if (!rewriter.has_one_use(node.output())) return nullptr;
  const Use use = *node.output()->uses().begin();
  return use.index == 0 ? view_behind(use.node->output(), rewriter) : nullptr;
}

}  // namespace

// Slice(x, 0, 32), Slice(x, 32, 64)             -> Split(x, [32,32])
// Reshape(Gather(x, 0)), Reshape(Gather(x, 1))  -> Reshape of each of Split(x, [1,1])
//
// A Gather that drops its axis needs a Squeeze, unless a reshape follows it anyway. Only where
// fewer nodes are left. Lists of sizes are left to their own rules.
bool split_siblings(const Node& node, Rewriter& rewriter) {
  const bool selects = node.op().is("Slice") || node.op().is("Gather");
  const Node* last = selects ? &node : rewriter.producer(node.input(0), "Gather");
  if (!last) return false;
  Value* x = last->input(0);
  if (x->has_one_use() || rewriter.fact(x).values || rewriter.constant(x) || is_dequantized(x)) {
    return false;
  }
  const auto own = sibling_of(*last, rewriter);
  const auto size = own ? (*rewriter.shape(x))[own->axis].number() : std::nullopt;
  if (!size) return false;

  const Node* earliest = last;
  std::vector<const Node*> replaced;
  std::vector<int64_t> sizes;
  size_t saved = 0;
  for (const Sibling& part : partition_with(*own, *size, rewriter)) {
    const bool is_plain = keeps_rank(*part.node, rewriter);
    const Node* view = is_plain ? nullptr : sole_view_of(*part.node, rewriter);
    saved += is_plain || view ? 1 : 0;
    replaced.push_back(view ? view : part.node);
    sizes.push_back(part.end - part.first);
    if (rewriter.precedes(*part.node, *earliest)) earliest = part.node;
  }
  if (saved < 2) return false;

  rewriter.insert_before(*earliest);
  const Node& split = add_split(x, static_cast<int64_t>(own->axis), sizes, rewriter);
  std::vector<Value*> results;
  for (const Node* old : replaced) {
    Value* part = split.output(results.size());
    rewriter.insert_before(*old);
    results.push_back(old->op().is("Slice") ? part : viewed_like(*old, part, rewriter));
    if (!results.back()) return false;
  }
  for (size_t i = 0; i < replaced.size(); ++i) rewriter.replace(*replaced[i], results[i]);
  return true;
}

}  // namespace onnxkit
