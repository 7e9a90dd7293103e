#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string_view>

namespace onnxkit {

/// An element type, numbered as in onnx.proto. A number from a newer ONNX is carried along as it
/// is.
enum class DataType : int32_t {
  kUndefined = 0,
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kUint16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kBool = 9,
  kFloat16 = 10,
  kDouble = 11,
  kUint32 = 12,
  kUint64 = 13,
  kComplex64 = 14,
  kComplex128 = 15,
  kBfloat16 = 16,
  kFloat8E4M3FN = 17,
  kFloat8E4M3FNUZ = 18,
  kFloat8E5M2 = 19,
  kFloat8E5M2FNUZ = 20,
  kUint4 = 21,
  kInt4 = 22,
  kFloat4E2M1 = 23,
  kFloat8E8M0 = 24,
  kUint2 = 25,
  kInt2 = 26,
  kFloat6E2M3 = 27,
  kFloat6E3M2 = 28,
};

/// The name in the ONNX text syntax, such as "float" or "int64"; "unknown" for a newer type.
std::string_view to_string(DataType dtype) noexcept;
std::optional<DataType> parse_data_type(std::string_view name) noexcept;

/// False for kUndefined and for a newer type.
bool is_known(DataType dtype) noexcept;
/// The size of an element; 0 for strings and for a type that is not known.
int bit_width(DataType dtype) noexcept;
/// Not true of bool.
bool is_integer(DataType dtype) noexcept;
bool is_floating_point(DataType dtype) noexcept;
bool is_complex(DataType dtype) noexcept;
/// Whether it holds negative numbers.
bool is_signed(DataType dtype) noexcept;

/// The element type that a C++ type stands for.
template <typename T>
inline constexpr DataType kDataTypeOf = DataType::kUndefined;
// clang-format off
template <> inline constexpr DataType kDataTypeOf<float> = DataType::kFloat;
template <> inline constexpr DataType kDataTypeOf<double> = DataType::kDouble;
template <> inline constexpr DataType kDataTypeOf<bool> = DataType::kBool;
template <> inline constexpr DataType kDataTypeOf<int8_t> = DataType::kInt8;
template <> inline constexpr DataType kDataTypeOf<int16_t> = DataType::kInt16;
template <> inline constexpr DataType kDataTypeOf<int32_t> = DataType::kInt32;
template <> inline constexpr DataType kDataTypeOf<int64_t> = DataType::kInt64;
template <> inline constexpr DataType kDataTypeOf<uint8_t> = DataType::kUint8;
template <> inline constexpr DataType kDataTypeOf<uint16_t> = DataType::kUint16;
template <> inline constexpr DataType kDataTypeOf<uint32_t> = DataType::kUint32;
template <> inline constexpr DataType kDataTypeOf<uint64_t> = DataType::kUint64;
template <> inline constexpr DataType kDataTypeOf<std::complex<float>> = DataType::kComplex64;
template <> inline constexpr DataType kDataTypeOf<std::complex<double>> = DataType::kComplex128;
// clang-format on

}  // namespace onnxkit
