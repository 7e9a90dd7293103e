#include "onnxkit/tensor/array.h"

#include <algorithm>
#include <bit>
#include <new>

#include "support/strings.h"

namespace onnxkit {
namespace {

constexpr std::align_val_t kArrayAlignment{64};

void require_sized_type(DataType dtype) {
  if (bit_width(dtype) > 0) return;
  throw ArgumentError(strformat("an array of {} has no layout in bytes", to_string(dtype)));
}

}  // namespace

std::string to_string(Place place) {
  return place.is_cpu() ? "cpu" : strformat("cuda:{}", place.id);
}

Array Array::allocate(DataType dtype, Span<int64_t> dims) {
  const uint64_t count = onnxkit::element_count(dims);
  if (dtype == DataType::kString) return from_strings(dims, std::vector<std::string>(count));
  require_sized_type(dtype);
  void* data =
      ::operator new(std::max<uint64_t>(onnxkit::byte_size(dtype, count), 1), kArrayAlignment);
  const auto release = [](void* block) { ::operator delete(block, kArrayAlignment); };
  return borrow(dtype, dims, data, std::shared_ptr<void>(data, release));
}

Array Array::borrow(DataType dtype, Span<int64_t> dims, void* data,
                    std::shared_ptr<const void> owner, Place place) {
  require_sized_type(dtype);
  if (onnxkit::element_count(dims) > 0 && !data) {
    throw ArgumentError("an array with elements needs memory");
  }
  Array array;
  array.dtype_ = dtype;
  array.place_ = place;
  array.dims_.assign(dims.begin(), dims.end());
  array.data_ = data;
  array.owner_ = std::move(owner);
  return array;
}

Array Array::from_bytes(DataType dtype, Span<int64_t> dims, Bytes bytes) {
  require_sized_type(dtype);
  const uint64_t size = onnxkit::byte_size(dtype, onnxkit::element_count(dims));
  if (size != bytes.size()) {
    throw ArgumentError(strformat("{}{} takes {} bytes, not {}", to_string(dtype),
                                  dims_to_string(dims), size, bytes.size()));
  }
  Array array = allocate(dtype, dims);
  std::ranges::copy(bytes, array.bytes().begin());
  return array;
}

Array Array::from_strings(Span<int64_t> dims, std::vector<std::string> strings) {
  if (onnxkit::element_count(dims) != strings.size()) {
    throw ArgumentError(
        strformat("{} strings do not fill the shape {}", strings.size(), dims_to_string(dims)));
  }
  auto owner = std::make_shared<std::vector<std::string>>(std::move(strings));
  Array array;
  array.dtype_ = DataType::kString;
  array.dims_.assign(dims.begin(), dims.end());
  array.data_ = owner->data();
  array.owner_ = std::move(owner);
  return array;
}

Array Array::from_tensor(const Tensor& tensor) {
  if (tensor.dtype() == DataType::kString) return from_strings(tensor.dims(), *tensor.strings());
  Array array = allocate(tensor.dtype(), tensor.dims());
  if (array.byte_size() > 0) tensor.storage()->read(0, array.bytes());
  return array;
}

uint64_t Array::element_count() const noexcept {
  uint64_t count = dtype_ == DataType::kUndefined ? 0 : 1;
  for (const int64_t size : dims_) count *= static_cast<uint64_t>(size);
  return count;
}

uint64_t Array::byte_size() const noexcept { return onnxkit::byte_size(dtype_, element_count()); }

void* Array::checked_data(DataType dtype) const {
  if (dtype != dtype_) {
    throw ArgumentError(strformat("{} cannot be read as {}", describe(*this), to_string(dtype)));
  }
  if (!place_.is_cpu()) throw ArgumentError(describe(*this) + " cannot be read from the CPU");
  return data_;
}

std::span<std::string> Array::strings() const {
  return {static_cast<std::string*>(checked_data(DataType::kString)),
          static_cast<size_t>(element_count())};
}

MutableBytes Array::bytes() const {
  require_sized_type(dtype_);
  return {static_cast<std::byte*>(checked_data(dtype_)), static_cast<size_t>(byte_size())};
}

Array Array::clone() const {
  if (dtype_ != DataType::kString) return from_bytes(dtype_, dims_, bytes());
  return from_strings(dims_, {strings().begin(), strings().end()});
}

Ref<Tensor> Array::to_tensor() const {
  if (dtype_ != DataType::kString) return Tensor::from_buffer(dtype_, dims_, {bytes(), owner_});
  return Tensor::from_strings(dims_, {strings().begin(), strings().end()});
}

Datum Datum::sequence(std::vector<Datum> items) {
  Datum datum;
  datum.kind = Kind::kSequence;
  datum.items = std::move(items);
  return datum;
}

Datum Datum::map(Array keys, Array values) {
  if (keys.dims().size() != 1 || !std::ranges::equal(keys.dims(), values.dims())) {
    throw ArgumentError(strformat("a map needs two lists of one length, not {} and {}",
                                  describe(keys), describe(values)));
  }
  Datum datum = sequence({std::move(keys), std::move(values)});
  datum.kind = Kind::kMap;
  return datum;
}

std::string describe(const Array& array) {
  return strformat("{}{}{}", to_string(array.dtype()), dims_to_string(array.dims()),
                   array.place().is_cpu() ? "" : " on " + to_string(array.place()));
}

std::string describe(const Datum& datum) {
  switch (datum.kind) {
    case Datum::Kind::kTensor:
      return describe(datum.array);
    case Datum::Kind::kSequence:
      return strformat("a sequence of {}", datum.items.size());
    case Datum::Kind::kMap:
      return "a map";
    case Datum::Kind::kNone:
      break;
  }
  return "nothing";
}

}  // namespace onnxkit
