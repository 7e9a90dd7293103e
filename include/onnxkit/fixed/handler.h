#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/fixed/builder.h"
#include "onnxkit/ops/call.h"
#include "onnxkit/support/error.h"

namespace onnxkit::fixed {

/// A handler cannot lower its node. The message is escaped, and completes "because": "its axes are
/// not constant".
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// The scale at which a layer takes its real inputs. Inputs at another one are converted first.
enum class ScalePlan : uint8_t {
  /// S.
  kUnit,
  /// The largest at which any of them arrives: S, or S² after a rescale that was switched off.
  kCommon,
};

/// One node of the float model, while it is lowered.
class Layer final : public Builder {
 public:
  /// The node, with the types, shapes and constants that its inputs have in the float model.
  const OpCall& call() const noexcept;
  const Fact& output_fact(size_t index = 0) const;
  /// These throw Unsupported if the rank is not known.
  const Dims& input_shape(size_t index) const;
  const Dims& output_shape(size_t index = 0) const;

  // --- Inputs. ---

  /// The power of S that the plan gave: 1 or 2.
  int power() const noexcept;
  /// Whether it is a float in the float model.
  bool is_real(size_t index) const noexcept;
  /// Whether it may hold an attention mask, whose infinities have become mask_limit().
  bool is_masked(size_t index) const noexcept;
  /// As a real number.
  int64_t mask_limit() const noexcept;

  /// A real input as int64 at S^power(), any other as it is, and omitted() for one that is absent.
  /// Only inputs that are asked for become inputs of the layer, in that order. So ask for each, and
  /// for each parameter, in a statement of its own: compilers differ in the order of arguments.
  Term input(size_t index);
  Term input_at(size_t index, int power);
  /// input() of each.
  std::vector<Term> inputs();

  /// A further input of the layer, for a constant that is derived from the node's. Floats of any
  /// type are scaled by S^power, and int64 is taken to be at that scale already. `role` ends its
  /// name.
  Term parameter(std::string_view role, const Ref<Tensor>& tensor, int power = 1);

  // --- Outputs. Each that is read must be set. ---

  /// A real output as int64 at S^power(), and any other with its own type.
  void set_output(const Term& term, size_t index = 0);
  /// The first output at S². It is rescaled by S, unless that is switched off for this node.
  void set_product(const Term& term);

  /// Adds a line to the report's warnings. It is escaped, and completes the node's name.
  void warn(std::string_view message);

 private:
  friend class NodeLowering;
  struct Context;

  Layer(State& state, Context& context) noexcept : Builder(state), context_(context) {}

  Context& context_;
};

/// How one operator becomes integer arithmetic. It is for every version of the operator.
struct Handler {
  OpId op;
  ScalePlan plan = ScalePlan::kUnit;
  /// Writes the layer, and thereby its bounds. It throws Unsupported for a node that it cannot
  /// lower, and may be called several times for one node.
  std::function<void(Layer&)> lower;
  /// Whether it also takes nodes with no float input or output.
  bool takes_integers = false;
};

/// Adds a handler for all later calls of quantize(). It hides a built-in or an earlier one of the
/// same operator. These three are thread-safe.
void register_handler(Handler handler);
/// False if none was registered for that operator.
bool unregister_handler(OpId op);
/// The operators that have a handler, sorted by name.
std::vector<OpId> supported_operators();

}  // namespace onnxkit::fixed
