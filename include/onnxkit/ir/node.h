#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/attr.h"
#include "onnxkit/ir/device.h"
#include "onnxkit/ir/edges.h"
#include "onnxkit/ir/op_id.h"
#include "onnxkit/ir/value.h"
#include "onnxkit/support/annotated.h"
#include "onnxkit/support/name.h"
#include "onnxkit/support/object.h"
#include "onnxkit/support/span.h"

namespace onnxkit {

class Graph;

/// A call of an operator or a function. It can exist outside any graph, and counts as a use of its
/// inputs even then. An edit that is refused throws ArgumentError and changes nothing.
class Node final : public Object, public Annotated {
 public:
  /// A node in no graph, with new unnamed outputs. A null input is an omitted optional one.
  static Ref<Node> create(OpId op, Span<Value*> inputs, size_t output_count = 1);
  /// The same with given outputs, none of which may have a producer or be a graph input or an
  /// initializer.
  static Ref<Node> create_with_outputs(OpId op, Span<Value*> inputs, Span<Value*> outputs);

  OpId op() const noexcept { return op_; }
  void set_op(OpId op) noexcept { op_ = op; }

  /// Empty if it has none. Valid until the node is renamed.
  std::string_view name() const noexcept { return name_.view(); }
  bool has_name() const noexcept { return name_.has_value(); }
  void set_name(std::string_view name) { name_ = detail::Name(name); }
  void clear_name() noexcept { name_ = {}; }

  Graph* graph() const noexcept { return graph_; }
  /// Its neighbours in the graph's order; null at the ends.
  Node* next() const noexcept { return next_; }
  Node* previous() const noexcept { return previous_; }

  InputRange inputs() const noexcept { return InputRange({inputs_.get(), input_count_}); }
  /// Null if omitted, or past the last.
  Value* input(size_t index) const noexcept {
    return index < input_count_ ? inputs_[index].value : nullptr;
  }
  void set_input(size_t index, Value* value);
  /// Drops inputs from the end, or adds omitted ones.
  void resize_inputs(size_t count);

  std::span<Value* const> outputs() const noexcept { return outputs_.items(); }
  /// Null past the last.
  Value* output(size_t index = 0) const noexcept {
    return index < outputs().size() ? outputs()[index] : nullptr;
  }
  /// Adds unnamed outputs, or drops some from the end; refused if those are read or are graph
  /// outputs.
  void resize_outputs(size_t count);

  std::span<Attr* const> attrs() const noexcept { return attrs_.items(); }
  /// Null if there is none of that name. Linear in their number.
  Attr* find_attr(std::string_view name) const noexcept;
  /// Replaces the attribute of the same name, or adds it at the end.
  void set_attr(const Ref<Attr>& attr);
  bool remove_attr(std::string_view name);
  bool has_subgraphs() const noexcept;

  std::span<const NodeDeviceConfiguration> device_configurations() const noexcept;
  void set_device_configurations(std::vector<NodeDeviceConfiguration> configurations);

 private:
  friend class Graph;
  friend class Value;
  friend class UseRange::Iterator;
  friend struct IrAccess;

  explicit Node(OpId op) : op_(op) {}
  ~Node() override;
  static void* operator new(size_t size);
  static void operator delete(void* node) noexcept;
  static Node& create_beside(const Object* neighbour, OpId op);

  void connect(Span<Value*> inputs, size_t output_count);
  void adopt_output(Value& value);
  void append_attr(Attr& attr);
  void hold(Attr& attr);
  void let_go(Attr& attr) noexcept;
  bool is_connected_to(std::string_view value_name) const noexcept;
  void rename_in_sharding(std::string_view from, std::string_view to);
  void drop_from_sharding(std::string_view name);

  uint32_t input_count_ = 0;
  OpId op_;
  detail::Name name_;
  Graph* graph_ = nullptr;
  Node* previous_ = nullptr;
  Node* next_ = nullptr;
  std::unique_ptr<detail::InputSlot[]> inputs_;
  detail::PointerList<Value> outputs_;
  detail::PointerList<Attr> attrs_;
  std::unique_ptr<std::vector<NodeDeviceConfiguration>> device_configurations_;
};

/// How a message cites a node, escaped: "Relu node 'act'", or "Relu node producing 'y'".
std::string describe(const Node& node);

}  // namespace onnxkit
