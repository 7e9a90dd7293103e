// Sequences and optionals whose content is known become plain tensors. Their lengths, and whether
// an optional is filled, are sizes like any other, and fold with those.

#include <algorithm>

#include "onnxkit/support/limits.h"
#include "ops/evaluate.h"
#include "passes/rewrite/state.h"
#include "passes/rules/building.h"
#include "passes/rules/control_flow/rules.h"
#include "passes/rules/control_flow/sequence_items.h"

namespace onnxkit {
namespace {

// Null unless it is known which value a SequenceAt reads.
Value* item_read_by(const Node& node, Rewriter& rewriter) {
  auto index = position_of(node, rewriter);
  const Node* source = &node;
  for (size_t step = 0; index && step < limits::kMaxSequenceSteps; ++step) {
    source = visible_producer(source->input(0), rewriter);
    if (!source) break;
    if (lists_items(*source)) return source->input(*index);
    const auto edited = edits_sequence(*source) ? position_of(*source, rewriter) : std::nullopt;
    if (!edited) break;
    const bool inserts = source->op().is("SequenceInsert");
    if (inserts && *index == *edited) return source->input(1);
    if (*index >= *edited) index = inserts ? *index - 1 : *index + 1;
  }
  return nullptr;
}

// ONNX ignores this where there is a `split`, and ONNX Runtime only where that is a list.
bool drops_axis(const Node& split, Rewriter& rewriter) {
  return rewriter.call(split).int_attr("keepdims") == 0;
}

// The SplitToSequence behind a sequence, if every runtime agrees on what it does.
const Node* split_behind(const Value* sequence, Rewriter& rewriter) {
  const Node* split = rewriter.producer(sequence, "SplitToSequence");
  if (!split || !split->input(1) || !drops_axis(*split, rewriter)) return split;
  return nullptr;
}

// What a ConcatFromSequence puts together again as it was before a split; else null.
Value* rejoined_tensor(const Node& node, Rewriter& rewriter) {
  const Node* split = split_behind(node.input(0), rewriter);
  const Dims* dims = split ? rewriter.shape(split->input(0)) : nullptr;
  if (!dims || !node.op().is("ConcatFromSequence")) return nullptr;
  const auto axis_of = [&](const Node& each) {
    return normalize_axis(rewriter.call(each).int_attr("axis"), dims->size());
  };
  const bool stacks = rewriter.call(node).int_attr("new_axis") != 0;
  return stacks == drops_axis(*split, rewriter) && axis_of(node) == axis_of(*split)
             ? split->input(0)
             : nullptr;
}

// The sizes of the parts, if each is a number.
std::optional<std::vector<int64_t>> part_sizes(const Node& split, Rewriter& rewriter) {
  const OpCall& call = rewriter.call(split);
  const Dims* given = call.shape(1);
  if (given && given->size() == 1) return call.ints(1);
  const Dims* dims = call.shape(0);
  if (!dims || (call.has_input(1) && (!given || !given->empty()))) return std::nullopt;
  const auto total = (*dims)[normalize_axis(call.int_attr("axis"), dims->size())].number();
  const auto part = call.has_input(1) ? call.scalar(1).number() : 1;
  if (!total || !part || *part < 1 ||
      static_cast<size_t>(*total / *part) > limits::kMaxSequenceSteps) {
    return std::nullopt;
  }
  std::vector<int64_t> sizes(*total / *part, *part);
  if (*total % *part != 0) sizes.push_back(*total % *part);
  return sizes;
}

struct SequenceReaders {
  size_t items = 0;
  size_t edits = 0;
  bool concatenates = false;
};

// Nothing unless the sequence would dissolve, with all that is made from it, if its tensors were
// known. These readers come later, so only positions that are constants already count.
std::optional<SequenceReaders> dissolving_readers(const Value& sequence, Rewriter& rewriter) {
  SequenceReaders readers;
  for (std::vector pending{&sequence}; !pending.empty();) {
    const Value& value = *pending.back();
    pending.pop_back();
    if (value.is_graph_output()) return std::nullopt;
    for (const Use use : value.uses()) {
      const Node& reader = *use.node;
      const Attr* new_axis = reader.find_attr("new_axis");
      const bool has_position =
          !position_input(reader) || rewriter.constant(position_input(reader));
      if (reader.op().is("ConcatFromSequence") &&
          (!new_axis || (new_axis->type() == AttrType::kInt && new_axis->as_int() == 0))) {
        readers.concatenates = true;
      } else if (reader.op().is("SequenceAt") && has_position) {
        ++readers.items;
      } else if (edits_sequence(reader) && has_position && reader.output() &&
                 ++readers.edits < limits::kMaxSequenceSteps / 4) {
        pending.push_back(reader.output());
      } else if (!reader.op().is("SequenceLength")) {
        return std::nullopt;
      }
    }
  }
  return readers;
}

// Concat(items, axis) holds the elements in the order of the stack, unless the new axis is the
// last.
Value* add_stack_by_reshape(const Node& node, Span<Value*> items, int64_t axis,
                            Rewriter& rewriter) {
  const Dims* dims = rewriter.shape(node.output());
  const size_t index = dims ? normalize_axis(axis, dims->size()) : 0;
  if (!dims || index + 1 == dims->size()) return nullptr;
  Value* joined =
      rewriter.add("Concat", items, {Attr::of_int("axis", static_cast<int64_t>(index))});
  return reshaped(joined, *dims, rewriter);
}

}  // namespace

// SequenceInsert(SequenceInsert(SequenceEmpty(), a), b) -> SequenceConstruct(a, b)
//
// Only the last edit of a chain does it, which keeps the time linear.
bool merge_sequence_edits(const Node& node, Rewriter& rewriter) {
  for (const Use use : node.output()->uses()) {
    if (!edits_sequence(*use.node)) continue;
    rewriter.state().watch(*node.output());
    return false;
  }
  const auto items = items_of(node.output(), rewriter);
  const DataType dtype = rewriter.dtype(node.output());
  if (!items || dtype == DataType::kUndefined) return false;
  if (!items->empty()) return rewriter.replace(node, "SequenceConstruct", *items);
  return rewriter.replace(node, "SequenceEmpty", {},
                          {Attr::of_int("dtype", static_cast<int64_t>(dtype))});
}

// SequenceAt([a, b], -1)                            -> b
// SequenceAt(SplitToSequence(x, keepdims = 0), i)   -> Gather(x, i)
bool read_sequence_item(const Node& node, Rewriter& rewriter) {
  if (Value* item = item_read_by(node, rewriter)) return rewriter.replace(node, item);
  const Node* split = split_behind(node.input(0), rewriter);
  const Dims* position = rewriter.shape(node.input(1));
  if (!split || !drops_axis(*split, rewriter) || !position || !position->empty()) return false;
  return rewriter.replace(node, "Gather", {split->input(0), node.input(1)},
                          {Attr::of_int("axis", rewriter.call(*split).int_attr("axis"))});
}

// ConcatFromSequence([a, b])                 -> Concat(a, b)
// ConcatFromSequence([a, b], new_axis = 1)   -> Reshape(Concat(a, b))
// ConcatFromSequence(SplitToSequence(x))     -> x, along the same axis
bool concat_sequence_items(const Node& node, Rewriter& rewriter) {
  const int64_t axis = rewriter.call(node).int_attr("axis");
  const bool stacks = rewriter.call(node).int_attr("new_axis") != 0;
  if (Value* whole = rejoined_tensor(node, rewriter)) return rewriter.replace(node, whole);
  const auto items = items_of(node.input(0), rewriter);
  if (!items || items->empty()) return false;
  if (!stacks) return rewriter.replace(node, "Concat", *items, {Attr::of_int("axis", axis)});

  const auto is_open = [&](const Value* item) { return !rewriter.affords_copy(item); };
  const auto open = std::ranges::count_if(*items, is_open);
  const bool takes_one_node = open == 0 || items->size() == 1;
  if (!takes_one_node && !rewriter.sole_producer(node.input(0), "SequenceConstruct")) return false;
  Value* stack = open <= 1 ? add_stack(*items, axis, rewriter)
                           : add_stack_by_reshape(node, *items, axis, rewriter);
  return stack && rewriter.replace(node, stack);
}

// SplitToSequence(x[4], 2) -> SequenceConstruct(Split(x, [2, 2]))
//
// Only if the Split folds, or the other rules then remove the sequence.
bool split_to_tensors(const Node& node, Rewriter& rewriter) {
  for (const Use use : node.output()->uses()) {
    if (rejoined_tensor(*use.node, rewriter)) return false;  // That comes first.
  }
  const auto sizes = part_sizes(node, rewriter);
  if (!sizes || sizes->empty() || sizes->size() > limits::kMaxSequenceSteps / 2) return false;
  const Dims* given = rewriter.shape(node.input(1));
  if (given && given->empty() && drops_axis(node, rewriter)) return false;
  const bool squeezes = !node.input(1) && drops_axis(node, rewriter);
  if (!has_kernel("Split") || !rewriter.affords_copy(node.input(0))) {
    const auto readers = dissolving_readers(*node.output(), rewriter);
    if (!readers) return false;
    const size_t read =
        readers->concatenates ? sizes->size() : std::min(sizes->size(), readers->items);
    // A tie is left to read-sequence-item, which needs no Split.
    if (squeezes && read >= readers->items + readers->edits) return false;
  }
  const int64_t axis = rewriter.call(node).int_attr("axis");
  std::vector<Value*> items;
  for (Value* part : add_split(node.input(0), axis, *sizes, rewriter).outputs()) {
    items.push_back(squeezes ? add_with_axes("Squeeze", part, {axis}, rewriter) : part);
  }
  return rewriter.replace(node, rewriter.add("SequenceConstruct", items));
}

// OptionalGetElement(Optional(x)) -> x
//
// From opset 18 it also takes, and passes on, what is no optional.
bool unwrap_optional(const Node& node, Rewriter& rewriter) {
  const Fact& input = rewriter.fact(node.input(0));
  if (input.has_type() && !has_kind(input, TypeKind::kOptional)) return bypass(node, rewriter);
  const Node* source = visible_producer(node.input(0), rewriter);
  return source && source->op().is("Optional") && source->input(0) &&
         rewriter.replace(node, source->input(0));
}

}  // namespace onnxkit
