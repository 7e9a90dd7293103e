#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "onnxkit/ir/node.h"
#include "onnxkit/ops/fact.h"
#include "onnxkit/ops/schema.h"
#include "onnxkit/support/error.h"

namespace onnxkit {

/// A node cannot run with the inputs or the attributes that it has.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// A node, with its attributes resolved and with what is known of its inputs. It borrows all that
/// it is made from.
///
/// The node need not be valid. An accessor that meets something malformed throws ShapeError.
class OpCall {
 public:
  /// `schema` may be null. `inputs` has an entry for each input of the node, which is null for one
  /// that is omitted. `attrs` holds no references.
  OpCall(const Node& node, int64_t opset, const Schema* schema, std::span<const Fact* const> inputs,
         std::span<Attr* const> attrs) noexcept
      : node_(node), opset_(opset), schema_(schema), inputs_(inputs), attrs_(attrs) {}

  const Node& node() const noexcept { return node_; }
  /// The version of the operator's domain that is imported.
  int64_t opset() const noexcept { return opset_; }
  const Schema* schema() const noexcept { return schema_; }

  // --- Inputs. Of one that is omitted or past the last, nothing is known. ---

  size_t input_count() const noexcept { return inputs_.size(); }
  bool has_input(size_t index) const noexcept { return index < inputs_.size() && inputs_[index]; }
  const Fact& input(size_t index) const noexcept;
  DataType dtype(size_t index) const noexcept { return input(index).dtype; }

  /// Null if the rank is not known.
  const Dims* shape(size_t index) const noexcept;
  /// The shape of an input that must have this rank; as many unknowns if its rank is not known.
  Dims shape_of_rank(size_t index, size_t rank) const;

  /// The elements as expressions, some of which may be unknown. All are, if only their number is
  /// known and it is small; nothing if even that is not.
  std::optional<std::vector<Expr>> elements(size_t index) const;
  /// The one element of an input; unknown if it is not known to be a whole number.
  Expr scalar(size_t index) const;
  /// Nothing unless every element is a known number.
  std::optional<std::vector<int64_t>> ints(size_t index) const;
  std::optional<std::vector<double>> reals(size_t index) const;

  // --- Outputs. ---

  size_t output_count() const noexcept { return node_.outputs().size(); }
  /// False for one that is omitted or past the last.
  bool has_output(size_t index) const noexcept;

  // --- Attributes. One that the node lacks has its schema's default, else `fallback`. ---

  std::span<Attr* const> attrs() const noexcept { return attrs_; }
  /// Null if the node lacks it.
  const Attr* attr(std::string_view name) const noexcept;
  int64_t int_attr(std::string_view name, std::optional<int64_t> fallback = std::nullopt) const;
  double float_attr(std::string_view name, std::optional<double> fallback = std::nullopt) const;
  std::string_view string_attr(std::string_view name,
                               std::optional<std::string_view> fallback = std::nullopt) const;
  /// Null if there is neither a value nor a default.
  const std::vector<int64_t>* ints_attr(std::string_view name) const;
  const std::vector<double>* floats_attr(std::string_view name) const;
  const std::vector<std::string>* strings_attr(std::string_view name) const;
  Tensor* tensor_attr(std::string_view name) const;
  /// An attribute that holds the number of an element type.
  DataType dtype_attr(std::string_view name, std::optional<DataType> fallback = std::nullopt) const;

 private:
  const Attr* typed_attr(std::string_view name, AttrType type) const;
  template <typename T>
  const T* default_of(std::string_view name) const;

  const Node& node_;
  int64_t opset_;
  const Schema* schema_;
  std::span<const Fact* const> inputs_;
  std::span<Attr* const> attrs_;
};

/// An axis that may count from the end, as an index. Throws ShapeError if there is no such axis.
size_t normalize_axis(int64_t axis, size_t rank);

}  // namespace onnxkit
