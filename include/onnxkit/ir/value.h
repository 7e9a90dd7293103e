#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "onnxkit/ir/edges.h"
#include "onnxkit/ir/shape.h"
#include "onnxkit/ir/type.h"
#include "onnxkit/support/annotated.h"
#include "onnxkit/support/name.h"
#include "onnxkit/support/object.h"
#include "onnxkit/tensor/tensor.h"

namespace onnxkit {

class Graph;

/// An edge of a graph: a graph input, an initializer, or an output of a node. It can also exist on
/// its own, before its producer does or because nothing in a broken model defines it.
///
/// Edges are pointers, so names matter only in a saved model. An output of a node that is named ""
/// is an omitted optional output. An edit that is refused throws ArgumentError and changes nothing.
class Value final : public Object, public Annotated {
 public:
  static Ref<Value> create();
  static Ref<Value> create(std::string_view name, Ref<Type> type = {}, Ref<Shape> shape = {});

  /// Empty if it has none. Valid until the value is renamed.
  std::string_view name() const noexcept { return name_.view(); }
  bool has_name() const noexcept { return name_.has_value(); }
  /// Also renames its constant, its entry among the initializers, and the quantization annotations
  /// and sharding specifications that cite it. An initializer refuses "" and another one's name.
  void set_name(std::string_view name);
  /// An initializer refuses.
  void clear_name();

  /// Each is null if not known.
  Type* type() const noexcept { return type_.get(); }
  Shape* shape() const noexcept { return shape_.get(); }
  void set_type(Ref<Type> type) noexcept { type_ = std::move(type); }
  void set_shape(Ref<Shape> shape) noexcept { shape_ = std::move(shape); }
  DataType dtype() const noexcept { return type_ ? type_->dtype() : DataType::kUndefined; }

  /// The data of an initializer. On any other value it is a note that is not saved. An initializer
  /// that is also a graph input is only a default, from IR version 4 on.
  Tensor* const_value() const noexcept { return const_value_.get(); }
  void set_const_value(Ref<Tensor> tensor) noexcept { const_value_ = std::move(tensor); }

  Node* producer() const noexcept { return producer_; }
  /// Which output of its producer it is. Meaningless without one.
  size_t index() const noexcept { return index_; }
  /// The graph that lists it as an input, output or initializer, else its producer's graph.
  Graph* graph() const noexcept;
  bool is_graph_input() const noexcept { return input_listings_ > 0; }
  bool is_graph_output() const noexcept { return output_listings_ > 0; }
  bool is_initializer() const noexcept { return is_initializer_; }

  /// The nodes that read it, those in subgraphs included. Being a graph output is not a use.
  UseRange uses() const noexcept { return UseRange(first_use_); }
  bool has_uses() const noexcept { return first_use_ != nullptr; }
  bool has_one_use() const noexcept { return first_use_ && !first_use_->next; }

  /// Makes every reader read `replacement`, in time linear in their number.
  ///
  /// A graph output is refused unless `replace_graph_outputs` is set. No name changes, so the graph
  /// output is then called what `replacement` is.
  void replace_all_uses_with(Value& replacement, bool replace_graph_outputs = false);

 private:
  friend class Graph;
  friend class Node;
  friend struct IrAccess;

  Value() = default;
  ~Value() override;
  static void* operator new(size_t size);
  static void operator delete(void* value) noexcept;
  static Value& create_beside(const Object* neighbour);

  void add_use(detail::InputSlot& slot) noexcept;
  void remove_use(detail::InputSlot& slot) noexcept;

  uint32_t index_ = 0;  // Among its producer's outputs, or among the graph's initializers.
  detail::Name name_;
  Node* producer_ = nullptr;
  Graph* owner_ = nullptr;
  detail::InputSlot* first_use_ = nullptr;
  Ref<Type> type_;
  Ref<Shape> shape_;
  Ref<Tensor> const_value_;
  uint32_t output_listings_ = 0;
  uint32_t input_listings_ : 31 = 0;
  bool is_initializer_ : 1 = false;
  uint32_t value_info_position_ = 0;  // From 1, in the `value_info` that it was read from.
};

/// How a message cites a value, escaped: "value 'x'".
std::string describe(const Value& value);

}  // namespace onnxkit
