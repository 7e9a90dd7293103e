#pragma once

#include <optional>
#include <vector>

#include "onnxkit/passes/rewriter.h"

namespace onnxkit {

/// A change of layout that can be made to the operands of some operators instead of their result.
class LayoutChange {
 public:
  LayoutChange() = default;
  LayoutChange(const LayoutChange&) = delete;
  LayoutChange& operator=(const LayoutChange&) = delete;
  virtual ~LayoutChange() = default;

  /// Whether the change can be moved from the node's one output to its operands.
  virtual bool passes(const Node& node) = 0;
  /// The nodes that changing `operand` adds, less those that go; nothing if it cannot be changed.
  /// `is_released` says that nothing will read `operand` any more.
  virtual std::optional<int> cost(const Value* operand, bool is_released) = 0;
  /// Both give null if that turns out not to be possible.
  virtual Value* changed(Value* operand) = 0;
  virtual Value* rebuilt(const Node& node, std::vector<Value*> inputs) = 0;
};

/// The result of `last` with the change made to it, by new nodes that make it further up, where it
/// costs least. Null if that is more than `most_cost`. The old nodes go when `last` does.
Value* hoisted(const Node& last, LayoutChange& change, int most_cost, Rewriter& rewriter);

}  // namespace onnxkit
