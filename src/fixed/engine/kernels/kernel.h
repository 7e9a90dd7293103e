#pragma once

#include <vector>

#include "analysis/inference/operators.h"
#include "fixed/engine/kernels/chunks.h"
#include "ops/evaluate.h"

namespace onnxkit::fixed::exact {

/// A true result does not fit its type. The message completes the name of the node.
class Overflow : public Error {
 public:
  using Error::Error;
};

/// One node with its operands, while it runs. A kernel throws Overflow, ShapeError or
/// CannotEvaluate.
struct Call {
  Workspace& space;
  /// It has the attributes and the number of outputs, and reads no values.
  const Node& node;
  const Operator& op;
  /// Null for one that is omitted. Those that the schema requires are there.
  std::vector<const View*> inputs;
  /// The inputs that nothing else will read, whose memory a result may take.
  std::vector<const View*> expiring;
  std::vector<View> outputs;

  const View& input(size_t index) const { return *inputs[index]; }
  bool has_input(size_t index) const noexcept { return index < inputs.size() && inputs[index]; }
  /// Sets the only output, for a kernel to return.
  bool give(View result) {
    outputs.front() = std::move(result);
    return true;
  }
  /// For attributes only.
  OpCall attrs() const noexcept { return {node, op.opset, op.schema, {}, node.attrs()}; }
};

/// Sets every output and returns true, or leaves the node to the general kernels.
using Kernel = bool (*)(Call&);

struct KernelEntry {
  std::string_view type;
  Kernel kernel;
};

/// Those of arithmetic take only int64, and are given narrower integers widened.
Span<KernelEntry> arithmetic_kernels();
Span<KernelEntry> choice_kernels();
Span<KernelEntry> indexing_kernels();
Span<KernelEntry> movement_kernels();
bool matmul(Call& call);
bool cumulative_sum(Call& call);

/// Whether run_node() knows the operator.
bool can_run(OpId op);
/// Whether its result is a new number, and not one of its inputs' or a position.
bool is_arithmetic(const Node& node);
/// With the engine's own kernel if that takes it, else with run_general().
void run_node(Call& call);
/// With the kernels that fold constants. It refuses what they would let wrap.
void run_general(Call& call);

/// Throws what a loop met, or else notes the width of its results.
void conclude(const Tally& tally, View& result);
/// Of an integer type, as dense int64. Throws ShapeError for any other.
View widen(Workspace& space, const View& view);

/// The shape rule of a node, applied to its operands.
class Inference {
 public:
  /// The inputs from `first_read` on are known by their elements, and the others by their shapes.
  Inference(const Call& call, size_t first_read);

  OpCall call() const noexcept;
  std::vector<const Fact*> outputs() const;
  /// Nothing if the rule cannot tell.
  std::optional<Sizes> dims(size_t output = 0) const { return outputs_[output].static_shape(); }

 private:
  const Call& call_;
  std::vector<Fact> facts_;
  std::vector<const Fact*> inputs_;
  std::vector<Fact> outputs_;
};

}  // namespace onnxkit::fixed::exact
