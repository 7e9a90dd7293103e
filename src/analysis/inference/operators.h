#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "analysis/call_graph.h"
#include "onnxkit/ops/shape_context.h"
#include "ops/shape_rules.h"
#include "support/hash_map.h"

namespace onnxkit {

class InferenceEngine;

using ControlFlowRule = void (*)(InferenceEngine&, ShapeContext&);

/// What an OpId means under some opset imports. Of `function` and the rules, one at most is set.
struct Operator {
  /// Where the type of an output follows from.
  struct TypeSource {
    Fact fixed;
    std::vector<size_t> inputs;
  };

  int64_t opset = 0;
  const Schema* schema = nullptr;
  const Function* function = nullptr;
  BuiltinShapeRule rule = nullptr;
  ControlFlowRule control_flow = nullptr;
  /// One for each output of the schema.
  std::vector<TypeSource> output_types;

  /// Sets the type of output `index`, if it has none and the schema tells.
  void complete_type(const OpCall& call, size_t index, Fact& output) const;
};

/// The operators of the main graph or of one function, each looked up once.
class OperatorTable {
 public:
  OperatorTable(const Model& model, const FunctionIndex& functions, const Graph& root)
      : model_(model), functions_(functions), root_(root) {}

  /// It lives as long as the table.
  const Operator& operator[](OpId op);

 private:
  const Model& model_;
  const FunctionIndex& functions_;
  const Graph& root_;
  HashMap<OpId, std::unique_ptr<Operator>> operators_;
};

/// Null unless `op` is If, Loop, Scan or SequenceMap.
ControlFlowRule find_control_flow_rule(OpId op);

}  // namespace onnxkit
