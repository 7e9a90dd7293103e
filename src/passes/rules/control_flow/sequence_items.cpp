#include "passes/rules/control_flow/sequence_items.h"

#include <algorithm>
#include <deque>

#include "onnxkit/support/limits.h"
#include "passes/rewrite/state.h"
#include "passes/rules/building.h"

namespace onnxkit {

const Node* visible_producer(const Value* value, Rewriter& rewriter) {
  const Node* node = value ? value->producer() : nullptr;
  const detail::Agenda::Entry* entry = node ? rewriter.state().agenda().find(*node) : nullptr;
  return entry && entry->can_match && node->op().in_standard_domain() ? node : nullptr;
}

std::optional<size_t> position_of(const Node& node, const Rewriter& rewriter) {
  const auto length = rewriter.fact(node.input(0)).length.number();
  if (!length) return std::nullopt;
  const int64_t last = node.op().is("SequenceInsert") ? *length : *length - 1;
  std::optional<int64_t> position = last;
  if (const Value* given = position_input(node)) {
    const auto& values = rewriter.fact(given).values;
    position = values && values->size() == 1 ? values->front().number() : std::nullopt;
  }
  if (!position || *position < -*length || *position > last) return std::nullopt;
  return static_cast<size_t>(*position < 0 ? *position + *length : *position);
}

std::optional<std::vector<Value*>> items_of(const Value* sequence, Rewriter& rewriter) {
  std::vector<std::pair<const Node*, size_t>> edits;
  const Node* source = nullptr;
  for (size_t shared = 0;; sequence = source->input(0)) {
    source = visible_producer(sequence, rewriter);
    if (!source) return std::nullopt;
    if (shared > 0 || !rewriter.has_one_use(sequence)) shared += source->inputs().size();
    if (shared > limits::kMaxSequenceSteps) return std::nullopt;
    if (lists_items(*source)) break;
    const auto position = edits_sequence(*source) ? position_of(*source, rewriter) : std::nullopt;
    if (!position) return std::nullopt;
    edits.emplace_back(source, *position);
  }
  std::deque<Value*> items(source->inputs().begin(), source->inputs().end());
  std::ranges::reverse(edits);
  for (const auto& [edit, position] : edits) {
    const auto at = items.begin() + static_cast<std::ptrdiff_t>(position);
    if (edit->op().is("SequenceInsert")) {
      items.insert(at, edit->input(1));
    } else {
      items.erase(at);
    }
  }
  return std::vector(items.begin(), items.end());
}

Value* add_stack(Span<Value*> items, int64_t axis, Rewriter& rewriter) {
  std::vector<Value*> parts;
  for (Value* item : items) parts.push_back(add_with_axes("Unsqueeze", item, {axis}, rewriter));
  return parts.size() == 1 ? parts[0] : rewriter.add("Concat", parts, {Attr::of_int("axis", axis)});
}

}  // namespace onnxkit
