#include "onnxkit/tensor/tensor.h"

#include <algorithm>
#include <typeinfo>

#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "support/strings.h"
#include "tensor/bits.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

std::string signature(DataType dtype, Span<int64_t> dims) {
  return std::string(to_string(dtype)) + dims_to_string(dims);
}

// For a final class this is quicker than dynamic_cast.
template <typename Final>
const Final* storage_as(const Storage& storage) noexcept {
  return typeid(storage) == typeid(Final) ? static_cast<const Final*>(&storage) : nullptr;
}

MutableBytes writable(std::string& text) { return std::as_writable_bytes(std::span(text)); }

}  // namespace

uint64_t element_count(Span<int64_t> dims) {
  // Zeros are set aside, so that the product of any subset of the dimensions is in range too.
  uint64_t count = 1;
  bool empty = false;
  for (const int64_t dim : dims) {
    if (dim < 0) {
      throw ArgumentError(
          strformat("the dimensions {} include a negative one", dims_to_string(dims)));
    }
    if (dim == 0) {
      empty = true;
    } else if (__builtin_mul_overflow(count, dim, &count) || count > limits::kMaxTensorElements) {
      throw LimitError(strformat("the dimensions {} are too large", dims_to_string(dims)));
    }
  }
  return empty ? 0 : count;
}

uint64_t byte_size(DataType dtype, uint64_t element_count) noexcept {
  return ((element_count * bit_width(dtype)) + 7) / 8;
}

std::string describe(const Tensor& tensor) { return signature(tensor.dtype(), tensor.dims()); }

Tensor::Tensor(DataType dtype, Span<int64_t> dims, std::shared_ptr<const Storage> storage)
    : dtype_(dtype),
      place_(Place::kOther),
      dims_(dims.begin(), dims.end()),
      storage_(std::move(storage)) {
  if (storage_as<ExternalStorage>(*storage_)) place_ = Place::kExternal;
  if (storage_as<SparseStorage>(*storage_)) place_ = Place::kSparse;
}

Tensor::~Tensor() = default;

Ref<Tensor> Tensor::create(DataType dtype, Span<int64_t> dims,
                           std::shared_ptr<const Storage> storage) {
  if (!storage) throw ArgumentError("a tensor needs a storage");
  const uint64_t count = onnxkit::element_count(dims);
  if (dtype == DataType::kString) {
    const auto* text = storage_as<StringStorage>(*storage);
    if (!text && !dynamic_cast<const DeferredStorage*>(storage.get())) {
      throw ArgumentError("a tensor of strings cannot be made from raw bytes");
    }
    if (text && text->strings().size() != count) {
      throw ArgumentError(strformat("{} needs {} strings, but has {}", signature(dtype, dims),
                                    count, text->strings().size()));
    }
  } else if (is_known(dtype) && storage->size() != onnxkit::byte_size(dtype, count)) {
    throw ArgumentError(strformat("{} needs {} bytes of data, but has {}", signature(dtype, dims),
                                  onnxkit::byte_size(dtype, count), storage->size()));
  }
  return new Tensor(dtype, dims, std::move(storage));
}

Ref<Tensor> Tensor::from_buffer(DataType dtype, Span<int64_t> dims, Buffer buffer) {
  return create(dtype, dims, std::make_shared<MemoryStorage>(std::move(buffer)));
}

Ref<Tensor> Tensor::from_host_bytes(DataType dtype, Span<int64_t> dims, Bytes bytes) {
  std::string copy(to_chars(bytes));
  return from_buffer(dtype, dims, Buffer::own(std::move(copy)));
}

Ref<Tensor> Tensor::from_unpacked(DataType dtype, Span<int64_t> dims, Bytes elements) {
  const int bits = bit_width(dtype);
  if (bits == 0 || bits >= 8) {
    throw ArgumentError(strformat("{} is not narrower than a byte", to_string(dtype)));
  }
  if (const uint64_t count = onnxkit::element_count(dims); elements.size() != count) {
    throw ArgumentError(strformat("{} needs {} elements, but has {}", signature(dtype, dims), count,
                                  elements.size()));
  }
  std::string packed(onnxkit::byte_size(dtype, elements.size()), '\0');
  for (size_t i = 0; i < elements.size(); ++i) {
    put_element(writable(packed), i, bits, std::to_integer<uint64_t>(elements[i]));
  }
  return from_buffer(dtype, dims, Buffer::own(std::move(packed)));
}

Ref<Tensor> Tensor::from_strings(Span<int64_t> dims, std::vector<std::string> strings) {
  return create(DataType::kString, dims, std::make_shared<StringStorage>(std::move(strings)));
}

Ref<Tensor> Tensor::from_file(DataType dtype, Span<int64_t> dims, const std::string& path,
                              uint64_t offset) {
  const uint64_t size = onnxkit::byte_size(dtype, onnxkit::element_count(dims));
  return create(dtype, dims,
                std::make_shared<FileStorage>(std::make_shared<InputFile>(path), offset, size));
}

Ref<Tensor> Tensor::lazy(DataType dtype, Span<int64_t> dims, std::function<Ref<Tensor>()> make,
                         bool cache) {
  if (!is_known(dtype)) throw ArgumentError("a lazy tensor needs a known element type");
  auto make_checked = [make = std::move(make), promised = signature(dtype, dims)] {
    const Ref<Tensor> made = make();
    if (!made || describe(*made) != promised) {
      throw ArgumentError(strformat("a lazy tensor declared as {} turned out to be {}", promised,
                                    made ? describe(*made) : "null"));
    }
    return made->storage_;
  };
  const uint64_t size = onnxkit::byte_size(dtype, onnxkit::element_count(dims));
  return create(dtype, dims,
                std::make_shared<DeferredStorage>(size, std::move(make_checked), cache));
}

Ref<Tensor> Tensor::from_sparse(Span<int64_t> dims, SparseData data) {
  auto storage = std::make_shared<SparseStorage>(dims, std::move(data));
  const Tensor& values = *storage->data().values;
  Ref<Tensor> tensor = create(values.dtype(), dims, std::move(storage));
  tensor->name_ = values.name_;
  return tensor;
}

Ref<Tensor> Tensor::clone() const {
  Ref<Tensor> copy = new Tensor(dtype_, dims_, storage_);
  copy->name_ = name_;
  copy->copy_annotations_from(*this);
  return copy;
}

uint64_t Tensor::byte_size() const {
  if (dtype_ != DataType::kString) return storage_->size();
  const auto content = sparse() ? sparse()->values->strings() : strings();
  uint64_t total = 0;
  for (const std::string& text : *content) total += text.size();
  return total;
}

uint64_t Tensor::element_count() const noexcept {
  uint64_t count = 1;
  for (const int64_t dim : dims_) count *= dim;
  return count;
}

const ExternalData* Tensor::external() const noexcept {
  if (place_ != Place::kExternal) return nullptr;
  return &static_cast<const ExternalStorage&>(*storage_).reference();
}

const SparseData* Tensor::sparse() const noexcept {
  if (place_ != Place::kSparse) return nullptr;
  return &static_cast<const SparseStorage&>(*storage_).data();
}

const std::shared_ptr<const Storage>& Tensor::storage() const {
  if (dtype_ == DataType::kString) throw ArgumentError("a tensor of strings has no raw bytes");
  return storage_;
}

std::shared_ptr<const std::vector<std::string>> Tensor::strings() const {
  require_dtype(DataType::kString);
  const auto resolved = storage_->for_random_access();
  const auto* text = storage_as<StringStorage>(*resolved);
  if (!text) throw ArgumentError("a tensor of strings cannot be made from raw bytes");
  return {resolved, &text->strings()};
}

void Tensor::read_host_bytes(MutableBytes out) const { storage_->read(0, out); }

void Tensor::require_dtype(DataType dtype) const {
  if (dtype != dtype_ || !is_known(dtype)) {
    throw ArgumentError(
        strformat("a {} tensor cannot be read as {}", describe(*this), to_string(dtype)));
  }
}

}  // namespace onnxkit
