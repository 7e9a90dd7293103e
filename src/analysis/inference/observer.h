#pragma once

#include <functional>
#include <span>

#include "onnxkit/ir/model.h"
#include "onnxkit/ops/call.h"

namespace onnxkit {

/// One node, just after inference has been through it.
struct InferredNode {
  const OpCall& call;
  /// One for each output of the node.
  std::span<const Fact* const> outputs;
  /// The calls that lead to it, outermost first, if it is in a function.
  std::span<const Node* const> calls;
  /// Why it cannot run, escaped; empty if it can. Its outputs then have at most a type.
  std::string_view conflict;
  /// Whether it calls one of the model's functions, whose nodes were shown before it.
  bool is_function_call = false;
  /// Whether it is in a branch or a loop that is known never to run.
  bool is_unreachable = false;
};

/// Infers the model as ShapeAnalysis does, and shows each node once, after those of its subgraphs.
/// The nodes of a function are shown once for each call, and not at all without one.
void observe_inference(const Model& model, const std::function<void(const InferredNode&)>& observe);

}  // namespace onnxkit
