#include "ops/shapes/assumptions.h"

namespace onnxkit {

void list_as_assumed(ShapeContext& context, const detail::SizeKnowledge::Mark& start) {
  detail::SizeKnowledge& sizes = context.sizes();
  const auto latest = std::span(sizes.conditions()).subspan(start.conditions);
  const std::vector conditions(latest.begin(), latest.end());
  detail::SizeKnowledge::Mark without_them = sizes.mark();
  without_them.conditions = start.conditions;
  sizes.undo(without_them);
  for (const auto& condition : conditions) {
    sizes.set_node(condition.node);
    sizes.record(condition.text, true);
  }
  sizes.set_node(&context.node());
}

bool assume(ShapeContext& context, const std::function<void()>& require) {
  if (!context.sizes().may_assume()) return false;
  const detail::SizeKnowledge::Mark start = context.sizes().mark();
  require();
  list_as_assumed(context, start);
  return true;
}

}  // namespace onnxkit
