#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "onnxkit/ir/type.h"

// What other libraries call ONNX's types. Each gives nothing where the other has no such type. None
// needs ONNX Runtime.

namespace onnxkit::runtime {

/// Such as "tensor(float)" and "seq(map(int64,tensor(float)))".
std::string ort_type_name(const Type& type);
/// Null if it is no such name.
Ref<Type> parse_ort_type_name(std::string_view name);

/// Such as "float32". Those that NumPy itself lacks are named as in ml_dtypes: "bfloat16".
std::optional<std::string_view> numpy_name(DataType dtype) noexcept;
std::optional<DataType> from_numpy_name(std::string_view name) noexcept;

/// Without "torch.".
std::optional<std::string_view> torch_name(DataType dtype) noexcept;
std::optional<DataType> from_torch_name(std::string_view name) noexcept;

/// A DLDataType of one lane.
struct DlpackType {
  uint8_t code = 0;
  uint8_t bits = 0;
  bool operator==(const DlpackType&) const = default;
};

std::optional<DlpackType> dlpack_type(DataType dtype) noexcept;
std::optional<DataType> from_dlpack_type(DlpackType type) noexcept;

}  // namespace onnxkit::runtime
