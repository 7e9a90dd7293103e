#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/support/annotated.h"
#include "onnxkit/support/name.h"
#include "onnxkit/support/object.h"
#include "onnxkit/support/sink.h"
#include "onnxkit/support/span.h"
#include "onnxkit/tensor/data_type.h"
#include "onnxkit/tensor/storage.h"

namespace onnxkit {

class Tensor;

/// Where a model says that a tensor's bytes are.
struct ExternalData {
  /// Relative to the model's folder.
  std::string location;
  uint64_t offset = 0;
  /// Every entry of `external_data`, as the model spelled it.
  Metadata entries;
};

/// The elements of a sparse tensor that are not zero.
struct SparseData {
  /// Of shape [N].
  Ref<Tensor> values;
  /// Of shape [N] (positions in the flattened tensor) or [N, rank]. May be null if N is 0.
  Ref<Tensor> indices;
};

/// An element type, dimensions, and a description of where the bytes come from.
///
/// Creating, copying and saving a tensor never needs all of its bytes in memory. Its name and
/// annotations can change; its content cannot. A factory throws ArgumentError if the data does not
/// fit the type and the dimensions.
class Tensor final : public Object, public Annotated {
 public:
  static Ref<Tensor> create(DataType dtype, Span<int64_t> dims,
                            std::shared_ptr<const Storage> storage);

  /// Over bytes laid out as Storage describes, without a copy: owned with Buffer::own(), or
  /// borrowed from whatever `buffer.owner` keeps alive.
  static Ref<Tensor> from_buffer(DataType dtype, Span<int64_t> dims, Buffer buffer);

  /// Copies host values: `Tensor::from_values<float>({2}, {1, 2})`.
  template <typename T>
  static Ref<Tensor> from_values(Span<int64_t> dims, Span<T> values) {
    static_assert(kDataTypeOf<T> != DataType::kUndefined);
    return from_host_bytes(kDataTypeOf<T>, dims, std::as_bytes(values));
  }

  /// Packs a type narrower than a byte, given with one element in the low bits of each byte.
  static Ref<Tensor> from_unpacked(DataType dtype, Span<int64_t> dims, Bytes elements);

  static Ref<Tensor> from_strings(Span<int64_t> dims, std::vector<std::string> strings);

  /// Over a range of a file, which is opened now and read on demand. Throws IoError.
  static Ref<Tensor> from_file(DataType dtype, Span<int64_t> dims, const std::string& path,
                               uint64_t offset = 0);

  /// Calls `make` whenever the content is needed, or only the first time with `cache`. It must
  /// return a tensor of this type and these dimensions. For a tensor that can be computed piece by
  /// piece, derive from Storage instead.
  static Ref<Tensor> lazy(DataType dtype, Span<int64_t> dims, std::function<Ref<Tensor>()> make,
                          bool cache = false);

  /// A tensor that reads as its dense form and is saved as a sparse one.
  static Ref<Tensor> from_sparse(Span<int64_t> dims, SparseData data);

  /// A tensor with the same storage, and with a name and annotations of its own.
  Ref<Tensor> clone() const;

  /// Empty if it has none.
  std::string_view name() const noexcept { return name_.view(); }
  bool has_name() const noexcept { return name_.has_value(); }
  void set_name(std::string_view name) { name_ = detail::Name(name); }
  void clear_name() noexcept { name_ = {}; }

  DataType dtype() const noexcept { return dtype_; }
  std::span<const int64_t> dims() const noexcept { return dims_; }
  uint64_t element_count() const noexcept;
  /// The size of the dense data. For strings, their total length, which needs their content.
  uint64_t byte_size() const;

  /// Null unless the tensor was read from a model that keeps it in a data file.
  const ExternalData* external() const noexcept;
  /// Null unless the tensor is sparse.
  const SparseData* sparse() const noexcept;

  /// The rest need the content, so they may read a file or compute, and throw what that throws.
  /// Those that deal in bytes throw ArgumentError for strings.
  const std::shared_ptr<const Storage>& storage() const;
  void write_to(Sink& sink) const { storage()->write_to(sink); }
  Buffer load() const { return storage()->load(); }

  /// A copy of the elements as host values. `T` must be the tensor's own type, and not bool.
  template <typename T>
  std::vector<T> values() const {
    require_dtype(kDataTypeOf<T>);
    std::vector<T> result(element_count());
    read_host_bytes(std::as_writable_bytes(std::span(result)));
    return result;
  }

  std::shared_ptr<const std::vector<std::string>> strings() const;

 private:
  friend struct TensorAccess;

  Tensor(DataType dtype, Span<int64_t> dims, std::shared_ptr<const Storage> storage);
  ~Tensor() override;

  static Ref<Tensor> from_host_bytes(DataType dtype, Span<int64_t> dims, Bytes bytes);
  void read_host_bytes(MutableBytes out) const;
  void require_dtype(DataType dtype) const;

  DataType dtype_;
  enum class Place : uint8_t { kOther, kExternal, kSparse };
  Place place_;  // Known without following `storage_`, which counts where every tensor is asked.
  detail::Name name_;
  std::vector<int64_t> dims_;
  std::shared_ptr<const Storage> storage_;
};

/// The product of `dims`. Throws ArgumentError for a negative one, and LimitError if it is too
/// large.
uint64_t element_count(Span<int64_t> dims);

/// The size of that many packed elements; 0 if bit_width() is.
uint64_t byte_size(DataType dtype, uint64_t element_count) noexcept;

/// Such as "float[2,3]".
std::string describe(const Tensor& tensor);

}  // namespace onnxkit
