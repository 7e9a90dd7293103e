#pragma once

#include <cstdint>
#include <memory>

#include "onnxkit/tensor/data_type.h"
#include "onnxkit/tensor/storage.h"

// The typed fields of TensorProto, which hold the elements when `raw_data` does not. Packed floats
// and doubles are laid out just as raw data is; integers are varints and need decoding.

namespace onnxkit {

/// The number of the field for this element type, or 0 if the type is not known.
uint32_t typed_field_for(DataType dtype) noexcept;

/// Elements that are stored as packed varints, and are decoded only when they are read.
class VarintStorage final : public Storage {
 public:
  /// Reads `encoded` once, and throws ArgumentError unless it has the right number of entries.
  VarintStorage(DataType dtype, uint64_t element_count, std::shared_ptr<const Storage> encoded);

  const std::shared_ptr<const Storage>& encoded() const noexcept { return encoded_; }

  void read(uint64_t offset, MutableBytes out) const override {
    for_random_access()->read(offset, out);
  }
  void write_to(Sink& sink) const override;
  Buffer load() const override;
  std::shared_ptr<const Storage> for_random_access() const override;

 private:
  DataType dtype_;
  std::shared_ptr<const Storage> encoded_;
};

}  // namespace onnxkit
