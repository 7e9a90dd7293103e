#include "ir/scopes.h"

namespace onnxkit {

bool is_copy_of(const Value& value, const Value& original) noexcept {
  constexpr int kLongestChain = 16;  // They may form a cycle.
  const Value* source = &value;
  for (int i = 0; i < kLongestChain && source && source != &original; ++i) {
    const Node* producer = source->producer();
    source = producer && producer->op().is("Identity") ? producer->input(0) : nullptr;
  }
  return source == &original;
}

bool declaration_fits(const Value& value, const Tensor& tensor) {
  if (const Type* type = value.type(); type && type->kind() != TypeKind::kUnknown) {
    // Runtimes expand a sparse initializer, so it may be declared as either kind.
    const bool is_tensor = type->kind() == TypeKind::kTensor ||
                           (type->kind() == TypeKind::kSparseTensor && tensor.sparse());
    if (!is_tensor) return false;
    if (type->dtype() != DataType::kUndefined && type->dtype() != tensor.dtype()) return false;
  }
  if (!value.shape()) return true;
  const auto dims = value.shape()->dims();
  if (dims.size() != tensor.dims().size()) return false;
  for (size_t i = 0; i < dims.size(); ++i) {
    if (dims[i].is_static() && dims[i].number() != tensor.dims()[i]) return false;
  }
  return true;
}

}  // namespace onnxkit
