#include "onnxkit/ir/shape.h"

#include <algorithm>

#include "ir/access.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

void require_axis(const Shape& shape, size_t axis) {
  if (axis >= shape.rank()) {
    throw ArgumentError(strformat("a shape of rank {} has no axis {}", shape.rank(), axis));
  }
}

}  // namespace

Shape::Shape(std::vector<Dim> dims) : dims_(std::move(dims)) {}

Shape::~Shape() = default;

Ref<Shape> Shape::create(std::vector<Dim> dims) { return new Shape(std::move(dims)); }

Ref<Shape> Shape::from_sizes(Span<int64_t> sizes) {
  return create(std::vector<Dim>(sizes.begin(), sizes.end()));
}

Ref<Shape> Shape::clone() const {
  Ref<Shape> copy = create(dims_);
  if (rare_) copy->rare() = *rare_;
  return copy;
}

Shape::Rare& Shape::rare() {
  if (!rare_) rare_ = std::make_unique<Rare>(Rare{std::vector<Rare::Axis>(rank()), {}});
  return *rare_;
}

bool Shape::is_static() const noexcept {
  return std::all_of(dims_.begin(), dims_.end(), [](const Dim& dim) { return dim.is_static(); });
}

const Dim& Shape::dim(size_t axis) const {
  require_axis(*this, axis);
  return dims_[axis];
}

void Shape::set_dim(size_t axis, Dim dim) {
  require_axis(*this, axis);
  dims_[axis] = std::move(dim);
}

std::optional<std::string_view> Shape::denotation(size_t axis) const {
  require_axis(*this, axis);
  if (!rare_) return std::nullopt;
  return rare_->axes[axis].denotation;
}

void Shape::set_denotation(size_t axis, std::optional<std::string_view> denotation) {
  require_axis(*this, axis);
  if (denotation || rare_) rare().axes[axis].denotation = denotation;
}

std::string to_string(const Dim& dim) {
  if (dim.is_number()) return std::to_string(dim.number());
  return dim.name().empty() ? "?" : std::string(dim.name());
}

std::string to_string(const Shape& shape) {
  std::string text = "[";
  for (const Dim& dim : shape.dims()) {
    if (text.size() > 1) text += ',';
    text += to_string(dim);
  }
  return text + ']';
}

}  // namespace onnxkit
