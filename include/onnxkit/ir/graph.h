#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/node.h"
#include "onnxkit/ir/value.h"
#include "onnxkit/support/annotated.h"
#include "onnxkit/support/name.h"
#include "onnxkit/support/object.h"
#include "onnxkit/support/span.h"

namespace onnxkit {

struct OpsetImport {
  std::string domain;
  int64_t version = 0;
  Residue residue;
};

/// The tensors that hold the quantization parameters of a value, all by name.
struct QuantizationAnnotation {
  std::string tensor_name;
  Metadata parameter_tensor_names;
  Residue residue;
};

/// A place in a graph's list of nodes that survives any edit, and keeps the graph alive.
///
/// A node inserted ahead of it is visited. If the current node is removed, erased or moved, the
/// next step goes to the node that followed it.
class NodeIterator {
 public:
  using value_type = Node;
  using difference_type = std::ptrdiff_t;

  NodeIterator(const Graph& graph, bool reversed) noexcept;
  NodeIterator(const NodeIterator& other) noexcept;
  NodeIterator& operator=(const NodeIterator& other) noexcept;
  ~NodeIterator();

  /// Null at the end, and when the current node has left its place.
  Node* current() const noexcept { return displaced_ ? nullptr : node_; }
  Node& operator*() const noexcept { return *node_; }
  Node* operator->() const noexcept { return node_; }
  NodeIterator& operator++() noexcept {
    if (!displaced_ && node_) node_ = following(*node_);
    displaced_ = false;
    return *this;
  }
  void operator++(int) noexcept { ++*this; }
  bool operator==(std::default_sentinel_t /*end*/) const noexcept { return node_ == nullptr; }

 private:
  friend class Graph;

  Node* following(const Node& node) const noexcept {
    return reversed_ ? node.previous() : node.next();
  }
  void attach() noexcept;
  void detach() noexcept;

  Ref<const Graph> graph_;
  Node* node_;
  NodeIterator* previous_ = nullptr;  // The graph lists its iterators, to tell them of removals.
  NodeIterator* next_ = nullptr;
  bool reversed_;
  bool displaced_ = false;  // If so, node_ is already the next node.
};

/// An ordered list of nodes, with inputs, outputs and initializers.
///
/// It need not be valid: it can be unsorted or cyclic and can read values that nothing defines. A
/// value is listed by one graph at most. An edit that is refused throws ArgumentError and changes
/// nothing.
class Graph final : public Object, public Annotated {
 public:
  static Ref<Graph> create();
  static Ref<Graph> create(std::string_view name);

  /// Empty if it has none.
  std::string_view name() const noexcept { return name_.view(); }
  bool has_name() const noexcept { return name_.has_value(); }
  void set_name(std::string_view name) { name_ = detail::Name(name); }
  void clear_name() noexcept { name_ = {}; }

  /// The node that holds it in an attribute, the earliest if several do; else null.
  Node* parent() const noexcept;

  // --- Nodes. Each edit takes constant time for each node and each live iterator. ---

  size_t node_count() const noexcept { return node_count_; }
  Node* first_node() const noexcept { return first_; }
  Node* last_node() const noexcept { return last_; }
  NodeIterator begin() const noexcept { return {*this, false}; }
  static std::default_sentinel_t end() noexcept { return {}; }

  struct Reversed {
    const Graph& graph;
    NodeIterator begin() const noexcept { return {graph, true}; }
    static std::default_sentinel_t end() noexcept { return {}; }
  };
  Reversed reversed() const noexcept { return {*this}; }

  /// Creates a node at the end, with unnamed outputs.
  Node& add_node(OpId op, Span<Value*> inputs, size_t output_count = 1);

  /// A node that is in this graph already is moved. One in another graph is refused.
  void append(Node& node);
  void insert_before(Node& position, Node& node);
  void insert_after(Node& position, Node& node);

  /// Takes a node out of the list and nothing more: it still reads its inputs, and can be inserted
  /// again, here or elsewhere.
  void remove(Node& node);

  /// Removes a node, disconnects it from its inputs, and frees it and its outputs unless a Ref pins
  /// one of them. Its subgraphs are emptied, except those that another node or a Ref holds. Refused
  /// while an output is read or is a graph output.
  void erase(Node& node);

  // --- Inputs and outputs. An edit invalidates the spans. ---

  std::span<Value* const> inputs() const noexcept { return inputs_; }
  std::span<Value* const> outputs() const noexcept { return outputs_; }

  Value& add_input(std::string_view name, Ref<Type> type = {}, Ref<Shape> shape = {});
  /// A value with a producer cannot be an input.
  void append_input(Value& value);
  void set_inputs(Span<Value*> values);
  void append_output(Value& value);
  void set_output(size_t index, Value& value);
  void set_outputs(Span<Value*> values);

  // --- Initializers, dense and sparse, in the order they were added. Edits take constant time. ---

  size_t initializer_count() const noexcept;
  /// A snapshot.
  std::vector<Value*> initializers() const;
  Value* find_initializer(std::string_view name) const noexcept;

  /// Creates an initializer with the tensor's type and shape, and gives the tensor its name.
  Value& add_initializer(std::string_view name, Ref<Tensor> tensor);
  /// The value needs a name that no other initializer has, and no producer. It needs a constant
  /// only by the time it is saved.
  void register_initializer(Value& value);
  /// The value keeps its constant and its readers.
  void remove_initializer(Value& value);
  /// Removes an initializer, and frees it and its tensor unless a Ref pins it. Refused while it is
  /// read, or is an input or an output.
  void erase_initializer(Value& value);

  // --- The rest. ---

  /// Saved only for a model's main graph and for a function's body. Subgraphs inherit them.
  const std::vector<OpsetImport>& opset_imports() const noexcept { return opset_imports_; }
  std::vector<OpsetImport>& opset_imports() noexcept { return opset_imports_; }
  std::optional<int64_t> opset_version(std::string_view domain = {}) const noexcept;
  void set_opset_version(std::string_view domain, int64_t version);

  const std::vector<QuantizationAnnotation>& quantization_annotations() const noexcept {
    return quantization_annotations_;
  }
  /// Ask for it anew after renaming a value, or later renames may miss what is then added.
  std::vector<QuantizationAnnotation>& quantization_annotations() noexcept;

  /// Forgets the entries of `value_info` that were read with the graph but describe no value of it,
  /// and returns their number. Until then they are saved as they came.
  size_t drop_unmatched_value_info();

 private:
  friend class Node;
  friend class NodeIterator;
  friend class Value;
  friend struct IrAccess;
  struct State;

  Graph();
  ~Graph() override;

  void require_member(const Node& node) const;
  void insert(Node* before, Node& node);
  void unlink(Node& node) noexcept;
  void require_listable(const Value* value, bool as_input) const;
  void list_input(Value& value) noexcept;
  void list_output(Value& value) noexcept;
  static void unlist_input(Value& value) noexcept;
  static void unlist_output(Value& value) noexcept;
  static void disown_if_unlisted(Value& value) noexcept;
  void require_initializer_name(const Value* value, std::string_view name) const;
  void rename_initializer(Value& value, detail::Name name);
  void rename_in_annotations(std::string_view from, std::string_view to);
  static void disconnect(Node& node, std::vector<Graph*>& orphans);
  static void free_if_unreferenced(Node& node) noexcept;
  static void free_if_unreferenced(Value& value) noexcept;
  void free_content();

  detail::Name name_;
  Node* first_ = nullptr;
  Node* last_ = nullptr;
  size_t node_count_ = 0;
  mutable NodeIterator* iterators_ = nullptr;
  std::vector<Value*> inputs_;
  std::vector<Value*> outputs_;
  std::vector<OpsetImport> opset_imports_;
  std::vector<QuantizationAnnotation> quantization_annotations_;
  std::unique_ptr<State> state_;
};

/// How a message cites a graph, escaped: "graph 'main'".
std::string describe(const Graph& graph);

}  // namespace onnxkit
