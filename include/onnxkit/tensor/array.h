#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "onnxkit/support/error.h"
#include "onnxkit/tensor/tensor.h"

// The values that a model is run on. Unlike a Tensor, they are in memory and can be written to.

namespace onnxkit {

/// Where memory is.
struct Place {
  enum class Kind : uint8_t { kCpu, kCuda };

  Kind kind = Kind::kCpu;
  int32_t id = 0;

  static Place cuda(int32_t id = 0) noexcept { return {Kind::kCuda, id}; }
  bool is_cpu() const noexcept { return kind == Kind::kCpu; }
  bool operator==(const Place&) const = default;
};

/// "cpu" or "cuda:0".
std::string to_string(Place place);

/// A dense, row-major tensor in the host's byte order, with elements narrower than a byte packed as
/// in `raw_data`. Copies share the memory, and keep it alive.
class Array {
 public:
  /// Holds nothing, and has no type.
  Array() = default;

  /// On the CPU, aligned to 64 bytes and not initialized; strings are empty.
  static Array allocate(DataType dtype, Span<int64_t> dims);
  /// Over memory that `owner` keeps alive. Without an owner, the caller does. Not for strings.
  static Array borrow(DataType dtype, Span<int64_t> dims, void* data,
                      std::shared_ptr<const void> owner = nullptr, Place place = {});
  /// These copy.
  template <typename T>
  static Array from_values(Span<int64_t> dims, Span<T> values) {
    static_assert(kDataTypeOf<T> != DataType::kUndefined);
    return from_bytes(kDataTypeOf<T>, dims, std::as_bytes(values));
  }
  static Array from_bytes(DataType dtype, Span<int64_t> dims, Bytes bytes);
  static Array from_strings(Span<int64_t> dims, std::vector<std::string> strings);
  static Array from_tensor(const Tensor& tensor);

  DataType dtype() const noexcept { return dtype_; }
  std::span<const int64_t> dims() const noexcept { return dims_; }
  Place place() const noexcept { return place_; }
  uint64_t element_count() const noexcept;
  /// 0 for strings.
  uint64_t byte_size() const noexcept;
  /// It may be null if there are no elements. For strings it points to std::string.
  void* data() const noexcept { return data_; }
  const std::shared_ptr<const void>& owner() const noexcept { return owner_; }

  /// The rest throw ArgumentError for another type, and for memory that is not on the CPU.
  template <typename T>
  std::span<T> values() const {
    return {static_cast<T*>(checked_data(kDataTypeOf<T>)), static_cast<size_t>(element_count())};
  }
  std::span<std::string> strings() const;
  MutableBytes bytes() const;
  /// With memory of its own.
  Array clone() const;
  /// It shares the memory, which must then not be written to.
  Ref<Tensor> to_tensor() const;

 private:
  void* checked_data(DataType dtype) const;

  DataType dtype_ = DataType::kUndefined;
  Place place_;
  std::vector<int64_t> dims_;
  void* data_ = nullptr;
  std::shared_ptr<const void> owner_;
};

/// Any input or output of a model.
struct Datum {
  enum class Kind : uint8_t {
    /// An optional that is empty. One that is not is its content.
    kNone,
    kTensor,
    kSequence,
    kMap,
  };

  Datum() = default;
  Datum(Array tensor) noexcept : kind(Kind::kTensor), array(std::move(tensor)) {}
  static Datum sequence(std::vector<Datum> items);
  /// Two lists of one length.
  static Datum map(Array keys, Array values);

  Kind kind = Kind::kNone;
  Array array;
  /// Of a map: its keys, then its values.
  std::vector<Datum> items;
};

/// Such as "float[2,3]" or "a sequence of 4".
std::string describe(const Array& array);
std::string describe(const Datum& datum);

/// By name.
using Feeds = std::map<std::string, Datum, std::less<>>;

}  // namespace onnxkit
