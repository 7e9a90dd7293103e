#include "ops/kernels/context.h"

#include <algorithm>
#include <cstring>

#include "onnxkit/support/limits.h"
#include "onnxkit/tensor/elements.h"
#include "ops/kernels/numbers.h"

namespace onnxkit::kernels {
namespace {

// A read from a file costs about as much as copying this many bytes.
constexpr uint64_t kBytesPerRead = 4096;

bool is_packed(DataType dtype) { return bit_width(dtype) % 8 != 0; }

Sizes with_size(Span<int64_t> dims, size_t axis, size_t size) {
  Sizes result(dims.begin(), dims.end());
  result[axis] = static_cast<int64_t>(size);
  return result;
}

Ref<Tensor> string_tensor(Context& context, const Array& array) {
  const std::span elements(array.elements<const std::string*>(), array.count);
  uint64_t total = 0;
  for (const std::string* text : elements) {
    total += text ? text->size() : 0;
    require_defined(total <= limits::kMaxImpliedBytes, "its strings would take too much memory");
  }
  context.reserve(array.count, sizeof(std::string));
  context.reserve(total, 1);
  std::vector<std::string> strings;
  strings.reserve(array.count);
  for (const std::string* text : elements) strings.push_back(text ? *text : std::string());
  return Tensor::from_strings(array.dims, std::move(strings));
}

}  // namespace

Context::Context(const OpCall& call, Span<const Fact*> outputs, KernelBudget& budget)
    : OpCall(call),
      outputs_(outputs),
      budget_(budget),
      arrays_(call.input_count()),
      results_(outputs.size()) {}

const Tensor& Context::tensor(size_t index) const {
  require(static_cast<bool>(input(index).constant), "an input is missing");
  const Tensor& found = *input(index).constant;
  require_defined(
      !found.sparse() || found.element_count() <= limits::kMaxImpliedBytes / sizeof(double),
      "a large sparse tensor stays sparse");
  return found;
}

const Array& Context::array(size_t index) {
  const Tensor& source = tensor(index);
  if (!arrays_[index]) arrays_[index] = load(source);
  return *arrays_[index];
}

Array Context::load(const Tensor& tensor) {
  const DataType dtype = tensor.dtype();
  if (dtype == DataType::kString) {
    Array result = allocate(dtype, tensor.dims());
    const std::vector<std::string>& strings = *input_strings_.emplace_back(tensor.strings());
    for (size_t i = 0; i < result.count; ++i) result.places<const std::string*>()[i] = &strings[i];
    return result;
  }
  if (is_packed(dtype)) {
    Array result = allocate(dtype, tensor.dims());
    std::ranges::copy(to_unpacked(tensor), result.places<uint8_t>());
    return result;
  }
  const size_t width = width_of(dtype);
  reserve(tensor.element_count(), width);
  Buffer buffer = tensor.load();
  if (reinterpret_cast<uintptr_t>(buffer.bytes.data()) % std::min(width, sizeof(uint64_t)) != 0) {
    Array aligned = allocate(dtype, tensor.dims());
    std::ranges::copy(buffer.bytes, aligned.place(0));
    return aligned;
  }
  return {dtype, Sizes(tensor.dims().begin(), tensor.dims().end()), tensor.element_count(), width,
          std::move(buffer)};
}

Array Context::take_from_input(size_t index, size_t axis, Span<int64_t> positions) {
  const Tensor& source = tensor(index);
  if (source.dtype() == DataType::kString || is_packed(source.dtype()) ||
      source.element_count() == 0 || std::ssize(positions) >= source.dims()[axis]) {
    return take(array(index), axis, positions);
  }
  const AxisSplit split(source.dims(), axis);
  const size_t row_bytes = split.inner * width_of(source.dtype());
  std::vector<std::pair<size_t, size_t>> runs;  // The first position, and how many.
  for (const size_t position : positions) {
    if (runs.empty() || runs.back().first + runs.back().second != position) {
      reserve(1, sizeof(runs.front()));
      runs.emplace_back(position, 0);
    }
    ++runs.back().second;
  }
  if (runs.size() * kBytesPerRead >= (split.size - positions.size()) * row_bytes) {
    return take(array(index), axis, positions);
  }
  Array result = allocate(source.dtype(), with_size(source.dims(), axis, positions.size()));
  const auto storage = source.storage()->for_random_access();
  std::byte* next = result.place(0);
  for (size_t outer = 0; outer < split.outer; ++outer) {
    for (const auto& [first, count] : runs) {
      storage->read((outer * split.size + first) * row_bytes, {next, count * row_bytes});
      next += count * row_bytes;
    }
  }
  return result;
}

Sizes Context::integers(size_t index) {
  require(is_integer(dtype(index)) || dtype(index) == DataType::kBool, kMixedTypes);
  return numbers_of<int64_t>(*this, array(index));
}

int64_t Context::integer(size_t index) {
  require(tensor(index).element_count() == 1, kMisfit);
  return integers(index).front();
}

Array Context::allocate(DataType dtype, Span<int64_t> dims) {
  const size_t count = element_count(dims);
  const size_t width = width_of(dtype);
  reserve(count, width);
  const std::shared_ptr<std::byte[]> bytes(new std::byte[count * width]);
  return {dtype, Sizes(dims.begin(), dims.end()), count, width,
          Buffer{{bytes.get(), count * width}, {bytes, bytes.get()}}};
}

Array Context::zeros(DataType dtype, Span<int64_t> dims) {
  Array result = allocate(dtype, dims);
  std::memset(result.place(0), 0, result.buffer.bytes.size());
  return result;
}

Array Context::extract(const Array& source, Span<int64_t> box, const Layout& from) {
  Array result = allocate(source.dtype, box);
  copy_box(box, source, from, result, row_major(box));
  return result;
}

Array Context::copy(const Array& source) {
  Array result = allocate(source.dtype, source.dims);
  std::ranges::copy(source.buffer.bytes, result.place(0));
  return result;
}

Array Context::broadcast(const Array& source, Span<int64_t> dims) {
  const Layout layout = broadcast_layout(source.dims, dims);
  return source.count == element_count(dims) ? reshape(source, dims)
                                             : extract(source, dims, layout);
}

Array Context::transpose(const Array& source, Span<int64_t> permutation) {
  require(permutation.size() == source.rank(), kMisfit);
  if (std::ranges::is_sorted(permutation)) return source;
  const Layout layout = row_major(source.dims);
  Sizes box;
  Layout from;
  for (const int64_t axis : permutation) {
    box.push_back(source.dims[axis]);
    from.strides.push_back(layout.strides[axis]);
  }
  return extract(source, box, from);
}

Array Context::reshape(Array source, Span<int64_t> dims) {
  require(element_count(dims) == source.count, kMisfit);
  source.dims = Sizes(dims.begin(), dims.end());
  return source;
}

Array Context::take(const Array& source, size_t axis, Span<int64_t> positions) {
  Array result = allocate(source.dtype, with_size(source.dims, axis, positions.size()));
  if (result.count == 0) return result;
  const AxisSplit split(source.dims, axis);
  visit_width(source.width, [&]<typename T>(T) {
    T* next = result.places<T>();
    for (size_t outer = 0; outer < split.outer; ++outer) {
      const T* rows = source.elements<T>() + outer * split.size * split.inner;
      if (split.inner == 1) {
        for (const int64_t position : positions) *next++ = rows[position];
        continue;
      }
      for (const int64_t position : positions) {
        next = std::copy_n(rows + position * split.inner, split.inner, next);
      }
    }
  });
  return result;
}

void Context::spend(uint64_t count, uint64_t each) {
  require_defined(each == 0 || count <= budget_.steps / each, "computing it would take too long");
  budget_.steps -= count * each;
}

void Context::reserve(uint64_t count, uint64_t width) {
  require_defined(count <= budget_.bytes / width, "computing it would take too much memory");
  budget_.bytes -= count * width;
}

Sizes Context::output_dims(size_t index) const {
  std::optional<Sizes> dims = outputs_[index]->static_shape();
  require_defined(dims.has_value(), "the shape of its result is not certain");
  return std::move(*dims);
}

void Context::set_output(const Array& array, size_t index) {
  if (array.dtype == DataType::kString) {
    set_output(string_tensor(*this, array), index);
  } else if (is_packed(array.dtype)) {
    set_output(Tensor::from_unpacked(array.dtype, array.dims, array.buffer.bytes), index);
  } else {
    set_output(Tensor::from_buffer(array.dtype, array.dims, array.buffer), index);
  }
}

void Context::set_output(Ref<Tensor> tensor, size_t index) {
  if (!has_output(index)) return;
  const std::optional<Sizes> dims = outputs_[index]->static_shape();
  require_defined(tensor->dtype() == output_dtype(index) &&
                      (!dims || std::ranges::equal(*dims, tensor->dims())),
                  "its result would not have the type and the shape that were inferred");
  results_[index] = std::move(tensor);
}

}  // namespace onnxkit::kernels
