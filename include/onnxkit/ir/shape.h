#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "onnxkit/support/annotated.h"
#include "onnxkit/support/name.h"
#include "onnxkit/support/object.h"
#include "onnxkit/support/span.h"

namespace onnxkit {

/// One dimension as a model declares it: a number, a name, or neither.
class Dim {
 public:
  Dim() noexcept = default;
  Dim(int64_t number) noexcept : value_(number) {}
  Dim(int number) noexcept : value_(int64_t{number}) {}
  Dim(std::string_view name) : value_(detail::Name(name)) {}
  Dim(const char* name) : Dim(std::string_view(name)) {}

  bool is_number() const noexcept { return std::holds_alternative<int64_t>(value_); }
  bool is_name() const noexcept { return std::holds_alternative<detail::Name>(value_); }
  /// -1 unless is_number(). Exporters also write negative numbers for sizes that they do not know.
  int64_t number() const noexcept { return is_number() ? *std::get_if<int64_t>(&value_) : -1; }
  /// Empty unless is_name().
  std::string_view name() const noexcept {
    return is_name() ? std::get_if<detail::Name>(&value_)->view() : std::string_view();
  }

  /// Whether it is a number that is not negative.
  bool is_static() const noexcept { return number() >= 0; }
  /// Whether it says nothing about the size: unset, negative, or named "", "?" or "-1". The last
  /// is what a converter leaves when it turns each open size into text.
  bool is_unknown() const noexcept {
    return !is_static() && (name().empty() || name() == "?" || name() == "-1");
  }

  /// Equal as written. Two unknown dimensions can be equal here and still differ in size.
  friend bool operator==(const Dim& a, const Dim& b) noexcept {
    return a.value_.index() == b.value_.index() && a.number() == b.number() && a.name() == b.name();
  }

 private:
  std::variant<std::monostate, int64_t, detail::Name> value_;
};

/// A list of dimensions. It is shared: a change shows in every value that holds it. A value of
/// unknown rank has no Shape.
class Shape final : public Object {
 public:
  static Ref<Shape> create(std::vector<Dim> dims);
  static Ref<Shape> from_sizes(Span<int64_t> sizes);
  Ref<Shape> clone() const;

  size_t rank() const noexcept { return dims_.size(); }
  std::span<const Dim> dims() const noexcept { return dims_; }
  bool is_static() const noexcept;

  /// These throw ArgumentError for an axis that the shape does not have.
  const Dim& dim(size_t axis) const;
  void set_dim(size_t axis, Dim dim);
  /// What the axis means, such as "DATA_BATCH".
  std::optional<std::string_view> denotation(size_t axis) const;
  void set_denotation(size_t axis, std::optional<std::string_view> denotation);

  /// Compares the dimensions as written.
  friend bool operator==(const Shape& a, const Shape& b) noexcept { return a.dims_ == b.dims_; }

 private:
  friend struct IrAccess;
  struct Rare;

  explicit Shape(std::vector<Dim> dims);
  ~Shape() override;
  Rare& rare();

  std::vector<Dim> dims_;
  std::unique_ptr<Rare> rare_;
};

/// "3", "batch" or "?", and "[batch,3,?]". Not escaped.
std::string to_string(const Dim& dim);
std::string to_string(const Shape& shape);

}  // namespace onnxkit
