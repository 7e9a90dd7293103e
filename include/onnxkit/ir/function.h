#pragma once

#include <string_view>
#include <vector>

#include "onnxkit/ir/attr.h"
#include "onnxkit/ir/graph.h"
#include "onnxkit/ir/op_id.h"
#include "onnxkit/support/object.h"

namespace onnxkit {

/// An operator defined by a graph. Several models may share one.
///
/// Its opset imports, doc string and metadata are those of its body. The body itself can have no
/// initializers when saved, though its subgraphs can.
class Function final : public Object {
 public:
  static Ref<Function> create(OpId id, Ref<Graph> body);

  /// Nodes with this operator call it.
  OpId id() const noexcept { return id_; }
  void set_id(OpId id) noexcept { id_ = id; }

  Graph& body() const noexcept { return *body_; }

  /// The attributes that it takes. One with a value is a default; for the others, see
  /// Attr::declaration().
  const std::vector<Ref<Attr>>& attrs() const noexcept { return attrs_; }
  std::vector<Ref<Attr>>& attrs() noexcept { return attrs_; }
  Attr* find_attr(std::string_view name) const noexcept;

 private:
  Function(OpId id, Ref<Graph> body) : id_(id), body_(std::move(body)) {}
  ~Function() override = default;

  OpId id_;
  Ref<Graph> body_;
  std::vector<Ref<Attr>> attrs_;
};

}  // namespace onnxkit
