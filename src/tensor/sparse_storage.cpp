#include <algorithm>

#include "onnxkit/support/error.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"
#include "tensor/bits.h"
#include "tensor/sparse_positions.h"
#include "tensor/storages.h"

namespace onnxkit {

std::vector<uint64_t> flat_positions(Span<int64_t> dims, const SparseData& data) {
  std::vector<uint64_t> positions(data.values->element_count());
  if (positions.empty()) return positions;
  const std::vector<int64_t> indices = to_int64s(*data.indices);
  const std::vector<int64_t> flat{static_cast<int64_t>(element_count(dims))};
  const Span<int64_t> bounds = data.indices->dims().size() == 1 ? Span<int64_t>(flat) : dims;

  auto index = indices.begin();
  for (size_t i = 0; i < positions.size(); ++i) {
    for (const int64_t bound : bounds) {
      if (*index < 0 || *index >= bound) {
        throw FormatError(strformat("index {} of a sparse tensor is out of range", i));
      }
      positions[i] = (positions[i] * bound) + *index++;
    }
    if (i > 0 && positions[i] <= positions[i - 1]) {
      throw FormatError(strformat("index {} of a sparse tensor is out of order", i));
    }
  }
  return positions;
}

namespace {

class ScatteredStorage final : public Storage {
 public:
  ScatteredStorage(Span<int64_t> dims, const SparseData& data)
      : Storage(byte_size(data.values->dtype(), element_count(dims))),
        bits_(bit_width(data.values->dtype())),
        positions_(flat_positions(dims, data)),
        values_(data.values->load()) {}

  void read(uint64_t offset, MutableBytes out) const override {
    std::fill(out.begin(), out.end(), std::byte{0});
    const uint64_t first_bit = offset * 8;
    const uint64_t end_bit = first_bit + (out.size() * 8);
    // The range may cut through an element, so copy in units that never straddle a byte.
    const unsigned unit = bits_ % 8 == 0 ? 8 : 2;
    auto position = std::lower_bound(positions_.begin(), positions_.end(), first_bit / bits_);
    for (; position != positions_.end() && *position * bits_ < end_bit; ++position) {
      const uint64_t source_bit = static_cast<uint64_t>(position - positions_.begin()) * bits_;
      for (unsigned bit = 0; bit < bits_; bit += unit) {
        const uint64_t target_bit = (*position * bits_) + bit;
        if (target_bit < first_bit || target_bit >= end_bit) continue;
        put_element(out, (target_bit - first_bit) / unit, unit,
                    get_element(values_.bytes, (source_bit + bit) / unit, unit));
      }
    }
  }

 private:
  unsigned bits_;
  std::vector<uint64_t> positions_;
  Buffer values_;
};

std::shared_ptr<const Storage> densify(Span<int64_t> dims, const SparseData& data) {
  if (!is_known(data.values->dtype())) {
    throw ArgumentError("a sparse tensor of an unknown element type cannot be made dense");
  }
  if (data.values->dtype() != DataType::kString) {
    return std::make_shared<ScatteredStorage>(dims, data);
  }
  const std::vector<uint64_t> positions = flat_positions(dims, data);
  const auto values = data.values->strings();
  std::vector<std::string> dense(element_count(dims));
  for (size_t i = 0; i < positions.size(); ++i) dense[positions[i]] = (*values)[i];
  return std::make_shared<StringStorage>(std::move(dense));
}

uint64_t checked_size(Span<int64_t> dims, const SparseData& data) {
  if (!data.values || data.values->sparse() || data.values->dims().size() != 1) {
    throw ArgumentError("the values of a sparse tensor must be a dense tensor of rank 1");
  }
  const int64_t count = data.values->dims()[0];
  bool fits = count == 0;
  if (data.indices) {
    const auto shape = data.indices->dims();
    const bool flat = shape.size() == 1;
    const bool by_axis = shape.size() == 2 && shape[1] == static_cast<int64_t>(dims.size());
    fits = (flat || by_axis) && shape[0] == count && is_integer(data.indices->dtype()) &&
           !data.indices->sparse();
  }
  if (!fits) {
    throw ArgumentError(strformat(
        "a sparse tensor with {0} values needs integer indices of shape [{0}] or [{0},{1}]", count,
        dims.size()));
  }
  return byte_size(data.values->dtype(), element_count(dims));
}

}  // namespace

SparseStorage::SparseStorage(Span<int64_t> dims, SparseData data)
    : DeferredStorage(
          checked_size(dims, data),
          [this, shape = std::vector(dims.begin(), dims.end())] { return densify(shape, data_); },
          false),
      data_(std::move(data)) {}

}  // namespace onnxkit
