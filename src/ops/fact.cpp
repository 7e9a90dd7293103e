#include "onnxkit/ops/fact.h"

#include <algorithm>

namespace onnxkit {

Fact Fact::tensor(DataType dtype, std::optional<Dims> shape) {
  return {.dtype = dtype, .shape = std::move(shape)};
}

Ref<Type> Fact::type() const {
  if (container) return container->clone();
  return dtype == DataType::kUndefined ? nullptr : Type::tensor(dtype);
}

bool Fact::is_resolved() const noexcept {
  if (container) return true;
  return has_type() && shape && std::ranges::all_of(*shape, &Expr::is_resolved);
}

std::optional<std::vector<int64_t>> Fact::static_shape() const {
  if (!shape || !std::ranges::all_of(*shape, &Expr::is_number)) return std::nullopt;
  std::vector<int64_t> sizes;
  sizes.reserve(shape->size());
  for (const Expr& size : *shape) sizes.push_back(*size.number());
  return sizes;
}

Expr product(Span<Expr> dims) {
  // The numbers go first, since multiplying by a symbol allocates.
  Expr result = 1;
  for (const Expr& size : dims) {
    if (size == 0) return 0;
    if (size.is_number()) result = result * size;
  }
  for (const Expr& size : dims) {
    if (!size.is_number()) result = result * size;
  }
  return result;
}

std::string to_string(const Dims& dims) {
  std::string text = "[";
  for (const Expr& size : dims) {
    if (&size != dims.data()) text += ',';
    text += size.is_resolved() ? to_string(size) : "?";
  }
  return text + ']';
}

std::string to_string(const Fact& fact) {
  Ref<Shape> shape;
  if (fact.shape) {
    std::vector<Dim> dims;
    for (const Expr& size : *fact.shape) {
      dims.push_back(size.is_resolved() ? Dim(std::string_view(to_string(size))) : Dim());
    }
    shape = Shape::create(std::move(dims));
  }
  return to_string(fact.type().get(), shape.get());
}

}  // namespace onnxkit
