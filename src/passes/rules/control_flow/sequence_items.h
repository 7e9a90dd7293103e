#pragma once

#include <optional>
#include <vector>

#include "onnxkit/passes/rewriter.h"

// Finding the tensors that a sequence was made of.

namespace onnxkit {

inline bool lists_items(const Node& node) {
  return node.op().is("SequenceConstruct") || node.op().is("SequenceEmpty");
}

inline bool edits_sequence(const Node& node) {
  return node.op().is("SequenceInsert") || node.op().is("SequenceErase");
}

/// Like Rewriter::producer(), but it may also be in an enclosing graph.
const Node* visible_producer(const Value* value, Rewriter& rewriter);

/// Null if a SequenceAt, a SequenceInsert or a SequenceErase has none.
inline Value* position_input(const Node& node) {
  return node.input(node.op().is("SequenceInsert") ? 2 : 1);
}

/// Where such a node works, counted from the front. Nothing unless that is known and in range.
std::optional<size_t> position_of(const Node& node, const Rewriter& rewriter);

/// Linear in the nodes that go with the sequence. Those that other readers keep count against a
/// limit, since each reader would pay for them again.
std::optional<std::vector<Value*>> items_of(const Value* sequence, Rewriter& rewriter);

/// Joins at least one tensor along a new axis, with an Unsqueeze for each.
Value* add_stack(Span<Value*> items, int64_t axis, Rewriter& rewriter);

}  // namespace onnxkit
