#include "runtime/port_checks.h"

#include <algorithm>
#include <map>

#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

bool fits_type(const Type& declared, const Shape* shape, const Array& array) {
  const Type& type = *without_optional(&declared);
  return type.kind() == TypeKind::kTensor && type.dtype() == array.dtype() &&
         fits_shape(shape, array.dims());
}

// The innermost part of the datum that does not fit, or null.
const Datum* find_misfit(const Type& declared, const Shape* shape, const Datum& datum) {
  const Type& type = *without_optional(&declared);
  bool fits = false;
  switch (datum.kind) {
    case Datum::Kind::kNone:
      fits = declared.kind() == TypeKind::kOptional;
      break;
    case Datum::Kind::kTensor:
      fits = fits_type(type, shape, datum.array);
      break;
    case Datum::Kind::kSequence:
      fits = type.kind() == TypeKind::kSequence && type.element();
      for (size_t i = 0; fits && i < datum.items.size(); ++i) {
        // As in ONNX Runtime, the items are not held to the declared shape.
        if (const Datum* part = find_misfit(*type.element(), nullptr, datum.items[i])) return part;
      }
      break;
    case Datum::Kind::kMap:
      fits = type.kind() == TypeKind::kMap && datum.items.size() == 2 &&
             datum.items[0].array.dtype() == type.key_type() &&
             datum.items[1].array.dtype() == type.dtype();
      break;
  }
  return fits ? nullptr : &datum;
}

std::string describe_given(const Datum& datum) {
  if (datum.kind != Datum::Kind::kMap || datum.items.size() != 2) return describe(datum);
  return strformat("a map from {} to {}", to_string(datum.items[0].array.dtype()),
                   to_string(datum.items[1].array.dtype()));
}

std::string declared_type_of(const Port& port) {
  return escape(to_string(port.type.get(), port.shape.get()));
}

[[noreturn]] void throw_misfit(const Port& port, const std::string& given) {
  throw ArgumentError(
      strformat("input {} must be {}, not {}", quote(port.name), declared_type_of(port), given));
}

}  // namespace

const Type* without_optional(const Type* type) {
  return type->kind() == TypeKind::kOptional && type->element() ? type->element() : type;
}

bool fits_shape(const Shape* shape, std::span<const int64_t> sizes) {
  return !shape || std::ranges::equal(shape->dims(), sizes, [](const Dim& dim, int64_t size) {
    return !dim.is_static() || dim.number() == size;
  });
}

void check_input(const Port& port, const Array& array) {
  if (!fits_type(*port.type, port.shape.get(), array)) throw_misfit(port, describe(array));
}

void check_input(const Port& port, const Datum& datum) {
  const Datum* misfit = find_misfit(*port.type, port.shape.get(), datum);
  if (!misfit) return;
  throw_misfit(port, (misfit == &datum ? "" : "a sequence with ") + describe_given(*misfit));
}

bool is_required(const Port& port) noexcept {
  return !port.has_default && port.type->kind() != TypeKind::kOptional;
}

void throw_missing_input(const Port& port) {
  throw ArgumentError(
      strformat("input {} ({}) is missing", quote(port.name), declared_type_of(port)));
}

NamedSizes::NamedSizes(std::span<const Port> inputs) : inputs_(inputs) {
  std::map<std::string_view, std::vector<Axis>> by_name;
  for (size_t input = 0; input < inputs.size(); ++input) {
    const Port& port = inputs[input];
    if (!port.shape || without_optional(port.type.get())->kind() != TypeKind::kTensor) continue;
    for (size_t index = 0; index < port.shape->rank(); ++index) {
      const Dim& dim = port.shape->dim(index);
      if (dim.is_name() && !dim.is_unknown()) by_name[dim.name()].push_back({input, index});
    }
  }
  for (auto& [name, axes] : by_name) {
    if (axes.size() > 1) groups_.push_back(std::move(axes));
  }
}

void NamedSizes::throw_disagreement(Axis a, int64_t a_size, Axis b, int64_t b_size) const {
  throw ArgumentError(strformat(
      "the size {} is {} in input {} (axis {}), but {} in input {} (axis {})",
      quote(inputs_[a.input].shape->dim(a.index).name()), a_size, quote(inputs_[a.input].name),
      a.index, b_size, quote(inputs_[b.input].name), b.index));
}

}  // namespace onnxkit::runtime
