#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "onnxkit/passes/pass.h"

// The built-in passes. The default options are those of optimize(), and keep a model's results. The
// others make a pass do what its counterpart in onnx_ir does.
//
// Each pass goes through subgraphs and functions. None removes, merges or renames a value that a
// quantization annotation, a training graph or a Gradient node cites by name. After a change, a
// subgraph's values are renamed where an enclosing graph has the same name, so that the saved model
// reads back as the same graph.

namespace onnxkit {

struct EliminateIdentitiesOptions {
  /// Lets a graph output gain what is declared for the value that takes its place, which may be
  /// stale.
  bool refine_outputs = false;
};

/// Removes Identity nodes, except those that the names of a graph's interface need.
class EliminateIdentitiesPass final : public Pass {
 public:
  explicit EliminateIdentitiesPass(EliminateIdentitiesOptions options = {}) : options_(options) {}
  std::string name() const override { return "eliminate-identities"; }

 private:
  size_t apply(Model& model) override;
  EliminateIdentitiesOptions options_;
};

struct EliminateCommonSubexpressionsOptions {
  /// A node with a larger tensor in an attribute is left alone.
  uint64_t max_elements = UINT64_MAX;
  /// Leaves subgraphs and functions alone.
  bool main_graph_only = false;
  /// Takes operators of unknown domains to have no state and no randomness.
  bool merge_unknown_operators = false;
  /// Merges QuantizeLinear and DequantizeLinear too, which can keep a runtime from fusing them.
  bool merge_quantization = false;
};

/// Merges nodes that compute the same thing from the same values.
class EliminateCommonSubexpressionsPass final : public Pass {
 public:
  explicit EliminateCommonSubexpressionsPass(EliminateCommonSubexpressionsOptions options = {})
      : options_(options) {}
  std::string name() const override { return "eliminate-common-subexpressions"; }

 private:
  size_t apply(Model& model) override;
  EliminateCommonSubexpressionsOptions options_;
};

struct DeduplicateInitializersOptions {
  /// Larger initializers are left alone.
  uint64_t max_elements = UINT64_MAX;
  /// Lets a subgraph read an equal initializer of an enclosing graph.
  bool across_graphs = true;
  /// Leaves functions alone.
  bool skip_functions = false;
  /// Leaves an initializer alone if its data file does not exist, in place of throwing IoError.
  bool skip_missing_files = false;
  /// Also merges the weights and the lists of scales that DequantizeLinear reads. ONNX Runtime then
  /// no longer fuses those nodes, which changes its speed and its results.
  bool merge_quantization = false;
};

/// Merges small initializers with the same type, dimensions and bytes.
class DeduplicateInitializersPass final : public Pass {
 public:
  explicit DeduplicateInitializersPass(
      DeduplicateInitializersOptions options = {.max_elements = 1024})
      : options_(options) {}
  std::string name() const override { return "deduplicate-initializers"; }

 private:
  size_t apply(Model& model) override;
  DeduplicateInitializersOptions options_;
};

/// The same with no limit on their size. Hashes find the candidates, and their bytes are compared.
class DeduplicateHashedInitializersPass final : public Pass {
 public:
  explicit DeduplicateHashedInitializersPass(DeduplicateInitializersOptions options = {})
      : options_(options) {}
  std::string name() const override { return "deduplicate-hashed-initializers"; }

 private:
  size_t apply(Model& model) override;
  DeduplicateInitializersOptions options_;
};

struct LiftConstantsOptions {
  /// Also lifts those given as `value_int`, `value_floats` and the like.
  bool lift_all_constants = true;
  /// Smaller constants stay nodes.
  uint64_t min_elements = 0;
  /// Leaves the subgraphs of functions alone. A function's body cannot hold initializers.
  bool skip_functions = false;
  /// If set, it is told of each initializer and the output that it replaces. It must not edit the
  /// model.
  std::function<void(const Value& output, const Value& initializer)> on_lift;
};

/// Turns Constant nodes into initializers, from IR version 4 on.
class LiftConstantsPass final : public Pass {
 public:
  explicit LiftConstantsPass(LiftConstantsOptions options = {}) : options_(std::move(options)) {}
  std::string name() const override { return "lift-constants"; }

 private:
  size_t apply(Model& model) override;
  LiftConstantsOptions options_;
};

struct LiftSubgraphInitializersOptions {
  /// Also lifts from the subgraphs of operators other than If, Loop, Scan and SequenceMap.
  bool include_unknown_operators = false;
};

/// Moves initializers from the main graph's subgraphs to the main graph.
class LiftSubgraphInitializersPass final : public Pass {
 public:
  explicit LiftSubgraphInitializersPass(LiftSubgraphInitializersOptions options = {})
      : options_(options) {}
  std::string name() const override { return "lift-subgraph-initializers"; }

 private:
  size_t apply(Model& model) override;
  LiftSubgraphInitializersOptions options_;
};

struct RemoveUnusedNodesOptions {
  /// Treats operators of unknown domains like any other: drops their trailing omitted inputs, and
  /// removes those that have no outputs, which can only be there for an effect.
  bool include_unknown_operators = false;
  /// Drops entries of `value_info` that describe no value or contradict an initializer's tensor.
  bool drop_stale_value_info = true;
  /// Also drops the unread outputs of MaxPool and Attention. A runtime may then pick a faster
  /// kernel, which rounds or treats NaN in another way.
  bool allow_other_kernels = false;
};

/// Removes nodes that nothing reads, optional outputs that nothing reads, and trailing omitted
/// inputs.
class RemoveUnusedNodesPass final : public Pass {
 public:
  explicit RemoveUnusedNodesPass(RemoveUnusedNodesOptions options = {}) : options_(options) {}
  std::string name() const override { return "remove-unused-nodes"; }

 private:
  size_t apply(Model& model) override;
  RemoveUnusedNodesOptions options_;
};

struct RemoveUnusedInitializersOptions {
  /// Leaves subgraphs and functions alone.
  bool main_graph_only = false;
  /// Keeps those that are inputs even before IR version 4, where a caller cannot feed them.
  bool keep_inputs = false;
};

/// Removes initializers that nothing reads.
class RemoveUnusedInitializersPass final : public Pass {
 public:
  explicit RemoveUnusedInitializersPass(RemoveUnusedInitializersOptions options = {})
      : options_(options) {}
  std::string name() const override { return "remove-unused-initializers"; }

 private:
  size_t apply(Model& model) override;
  RemoveUnusedInitializersOptions options_;
};

/// Removes functions that neither the main graph nor a training graph can reach.
class RemoveUnusedFunctionsPass final : public Pass {
 public:
  std::string name() const override { return "remove-unused-functions"; }

 private:
  size_t apply(Model& model) override;
};

struct RemoveUnusedOpsetsOptions {
  /// Whether functions lose their unused imports too.
  bool process_functions = true;
};

/// Removes opset imports that no node needs. The standard domain stays.
class RemoveUnusedOpsetsPass final : public Pass {
 public:
  explicit RemoveUnusedOpsetsPass(RemoveUnusedOpsetsOptions options = {}) : options_(options) {}
  std::string name() const override { return "remove-unused-opsets"; }

 private:
  size_t apply(Model& model) override;
  RemoveUnusedOpsetsOptions options_;
};

struct InlineFunctionsOptions {
  /// If set, only functions that it accepts are inlined. It is asked once for each, before any
  /// change, and must not edit the model.
  std::function<bool(Function&)> criteria;
  /// Also inlines functions in the domains of ONNX and ONNX Runtime, where a runtime would use its
  /// own operator of that name.
  bool include_runtime_domains = false;
  /// Gives each copy of a body the types and shapes that the function declares, though they may
  /// have been recorded for another call.
  bool keep_value_info = false;
  /// If set, it is told of each node of a body and its new copy. It must not edit the model.
  std::function<void(const Node& original, const Node& copy)> on_copy;
};

/// Replaces calls of the model's functions with their bodies, and removes the functions that this
/// leaves unused. It requires that none is recursive, and that the model would not grow by more
/// than limits::kMaxInlinedNodes.
class InlineFunctionsPass final : public Pass {
 public:
  struct CallCount {
    OpId function;
    /// The calls that stood directly in the main graph, or in a function that was kept.
    size_t direct = 0;
    /// The calls that were replaced, at any depth.
    size_t inlined = 0;
  };

  explicit InlineFunctionsPass(InlineFunctionsOptions options = {})
      : options_(std::move(options)) {}
  std::string name() const override { return "inline-functions"; }

  /// Of the latest run, for each function that the model had.
  const std::vector<CallCount>& call_counts() const noexcept { return call_counts_; }

 private:
  size_t apply(Model& model) override;
  void check_precondition(const Model& model) const override;
  InlineFunctionsOptions options_;
  std::vector<CallCount> call_counts_;
};

/// Applies sort_topologically() to every graph. A cycle is an error.
class SortTopologicallyPass final : public Pass {
 public:
  std::string name() const override { return "sort-topologically"; }

 private:
  size_t apply(Model& model) override;
};

struct FixNamesOptions {
  /// If set, these propose the name for something that needs a new one; a suffix makes it unique.
  /// They must not edit the model.
  std::function<std::string(Value&)> value_name;
  std::function<std::string(Node&)> node_name;
  /// Also names the nodes that have none, which ONNX does not require.
  bool name_all_nodes = false;
  /// Renames inputs and outputs of the main graph that clash with each other. Otherwise they are
  /// left for check_structure() to report.
  bool rename_interface = false;
  /// Lets a subgraph keep a name that an enclosing graph defines after it. That is valid, but ONNX
  /// Runtime reorders nodes and then refuses some such models.
  bool keep_later_names = false;
};

/// Gives each value a name that is unique in its graph and the enclosing ones, and makes the node
/// names of each graph unique. Omitted outputs stay omitted.
class FixNamesPass final : public Pass {
 public:
  explicit FixNamesPass(FixNamesOptions options = {}) : options_(std::move(options)) {}
  std::string name() const override { return "fix-names"; }

 private:
  size_t apply(Model& model) override;
  FixNamesOptions options_;
};

struct FixOutputsOptions {
  /// Copies every output that is an input or a repeat, even where runtimes need no copy, and
  /// renames such an input to `NAME_orig` so that the output keeps its name. This changes the main
  /// graph's interface.
  bool rename_inputs = false;
};

/// Adds an Identity node where a subgraph or a function returns an outer value, an input, an
/// initializer, or one value twice.
class FixOutputsPass final : public Pass {
 public:
  explicit FixOutputsPass(FixOutputsOptions options = {}) : options_(options) {}
  std::string name() const override { return "fix-outputs"; }

 private:
  size_t apply(Model& model) override;
  FixOutputsOptions options_;
};

/// Lists the main graph's dense initializers as inputs, so that a caller can override them. Before
/// IR version 4, which requires it, those of subgraphs are listed too.
class AddInitializersToInputsPass final : public Pass {
 public:
  std::string name() const override { return "add-initializers-to-inputs"; }

 private:
  size_t apply(Model& model) override;
};

/// Takes initializers out of the inputs, which makes them constants. It raises the IR version to 4
/// if that is needed.
class RemoveInitializersFromInputsPass final : public Pass {
 public:
  std::string name() const override { return "remove-initializers-from-inputs"; }

 private:
  size_t apply(Model& model) override;
};

struct AddDefaultAttributesOptions {
  /// If set, it is asked for each node, and a version that it gives counts in place of the one that
  /// is imported. It must not edit the model.
  std::function<std::optional<int64_t>(const Node&)> opset_of;
};

/// Gives each node the attributes that it omits and for which its schema has a default, unless
/// stating one would change what the node means.
class AddDefaultAttributesPass final : public Pass {
 public:
  explicit AddDefaultAttributesPass(AddDefaultAttributesOptions options = {})
      : options_(std::move(options)) {}
  std::string name() const override { return "add-default-attributes"; }

 private:
  size_t apply(Model& model) override;
  AddDefaultAttributesOptions options_;
};

struct ClearMetadataOptions {
  /// Clears only nodes, graphs and functions: not values, attributes, tensors or the model.
  bool nodes_and_graphs_only = false;
};

/// Clears doc strings and metadata. The model's own `metadata_props` stay, since applications read
/// their settings from them.
class ClearMetadataPass final : public Pass {
 public:
  explicit ClearMetadataPass(ClearMetadataOptions options = {}) : options_(options) {}
  std::string name() const override { return "clear-metadata"; }

 private:
  size_t apply(Model& model) override;
  ClearMetadataOptions options_;
};

}  // namespace onnxkit
