#include "onnxkit/ir/function.h"

#include "onnxkit/support/error.h"

namespace onnxkit {

Ref<Function> Function::create(OpId id, Ref<Graph> body) {
  if (!body) throw ArgumentError("a function needs a body");
  return new Function(id, std::move(body));
}

Attr* Function::find_attr(std::string_view name) const noexcept {
  for (const Ref<Attr>& attr : attrs_) {
    if (attr->name() == name) return attr.get();
  }
  return nullptr;
}

}  // namespace onnxkit
