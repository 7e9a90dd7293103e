#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "onnxkit/ir/type.h"
#include "onnxkit/support/annotated.h"
#include "onnxkit/support/name.h"
#include "onnxkit/support/object.h"
#include "onnxkit/support/span.h"
#include "onnxkit/tensor/tensor.h"

namespace onnxkit {

class Graph;

/// Numbered as in onnx.proto.
enum class AttrType : int32_t {
  kUndefined = 0,
  kFloat = 1,
  kInt = 2,
  kString = 3,
  kTensor = 4,
  kGraph = 5,
  kFloats = 6,
  kInts = 7,
  kStrings = 8,
  kTensors = 9,
  kGraphs = 10,
  kSparseTensor = 11,
  kSparseTensors = 12,
  kTypeProto = 13,
  kTypeProtos = 14,
};

/// The name in the ONNX text syntax, such as "ints".
std::string_view to_string(AttrType type) noexcept;

/// A named constant of a node. Its name and doc string can change; to change its value, give the
/// node another attribute. Nodes may share one.
///
/// Floats are held as doubles and rounded when saved.
class Attr final : public Object, public Annotated {
 public:
  static Ref<Attr> of_float(std::string_view name, double value);
  static Ref<Attr> of_int(std::string_view name, int64_t value);
  static Ref<Attr> of_string(std::string_view name, std::string value);
  /// Of type kSparseTensor if the tensor is sparse.
  static Ref<Attr> of_tensor(std::string_view name, Ref<Tensor> value);
  static Ref<Attr> of_graph(std::string_view name, Graph& value);
  static Ref<Attr> of_type(std::string_view name, TypeAndShape value);
  static Ref<Attr> of_floats(std::string_view name, std::vector<double> values);
  static Ref<Attr> of_ints(std::string_view name, std::vector<int64_t> values);
  static Ref<Attr> of_strings(std::string_view name, std::vector<std::string> values);
  static Ref<Attr> of_tensors(std::string_view name, std::vector<Ref<Tensor>> values);
  static Ref<Attr> of_sparse_tensors(std::string_view name, std::vector<Ref<Tensor>> values);
  static Ref<Attr> of_graphs(std::string_view name, Span<Graph*> values);
  static Ref<Attr> of_types(std::string_view name, std::vector<TypeAndShape> values);

  /// Inside a function: stands for the function's attribute `target`.
  static Ref<Attr> reference(std::string_view name, std::string_view target, AttrType type);
  /// An attribute without a value, which is how a function declares one that has no default.
  static Ref<Attr> declaration(std::string_view name, AttrType type = AttrType::kUndefined);

  /// A new attribute with the same value. Tensors and graphs are shared, not copied.
  Ref<Attr> renamed(std::string_view name) const;

  std::string_view name() const noexcept { return name_.view(); }
  /// Does not look at the other attributes of the nodes that hold this one.
  void set_name(std::string_view name) { name_ = detail::Name(name); }

  AttrType type() const noexcept { return type_; }
  /// False for a reference and for a declaration.
  bool has_value() const noexcept { return value_.index() > 1; }
  bool is_reference() const noexcept { return value_.index() == 1; }
  /// Empty unless this is a reference.
  std::string_view reference_target() const noexcept;

  /// These throw ArgumentError unless there is a value of that type. Tensors may be sparse.
  double as_float() const;
  int64_t as_int() const;
  const std::string& as_string() const;
  Tensor& as_tensor() const;
  Graph& as_graph() const;
  const TypeAndShape& as_type() const;
  const std::vector<double>& as_floats() const;
  const std::vector<int64_t>& as_ints() const;
  const std::vector<std::string>& as_strings() const;
  const std::vector<Ref<Tensor>>& as_tensors() const;
  const std::vector<Graph*>& as_graphs() const;
  const std::vector<TypeAndShape>& as_types() const;

  /// Whatever graphs or tensors it holds: none, one or a list.
  std::span<Graph* const> graphs() const noexcept;
  std::span<const Ref<Tensor>> tensors() const noexcept;

 private:
  using Content =
      std::variant<std::monostate, detail::Name, double, int64_t, std::string, Ref<Tensor>, Graph*,
                   TypeAndShape, std::vector<double>, std::vector<int64_t>,
                   std::vector<std::string>, std::vector<Ref<Tensor>>, std::vector<Graph*>,
                   std::vector<TypeAndShape>>;

  Attr(std::string_view name, AttrType type, Content value);
  ~Attr() override;
  static Ref<Attr> make(std::string_view name, AttrType type, Content value);
  template <typename T>
  const T& get(AttrType wanted) const;

  AttrType type_;
  detail::Name name_;
  Content value_;
};

}  // namespace onnxkit
