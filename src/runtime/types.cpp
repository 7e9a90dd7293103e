#include "onnxkit/runtime/types.h"

#include <dlpack/dlpack.h>

#include <algorithm>
#include <array>

#include "onnxkit/support/limits.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

struct ForeignNames {
  DataType dtype;
  std::string_view numpy;
  // Empty for the types narrower than a byte: PyTorch packs two to an element or stores one in a
  // byte, so neither its shapes nor its bytes would be ONNX's.
  std::string_view torch;
  std::optional<DLDataTypeCode> dlpack;
};

constexpr auto kForeignNames = std::to_array<ForeignNames>({
    {DataType::kFloat, "float32", "float32", kDLFloat},
    {DataType::kUint8, "uint8", "uint8", kDLUInt},
    {DataType::kInt8, "int8", "int8", kDLInt},
    {DataType::kUint16, "uint16", "uint16", kDLUInt},
    {DataType::kInt16, "int16", "int16", kDLInt},
    {DataType::kInt32, "int32", "int32", kDLInt},
    {DataType::kInt64, "int64", "int64", kDLInt},
    {DataType::kString, "object", "", std::nullopt},
    {DataType::kBool, "bool", "bool", kDLBool},
    {DataType::kFloat16, "float16", "float16", kDLFloat},
    {DataType::kDouble, "float64", "float64", kDLFloat},
    {DataType::kUint32, "uint32", "uint32", kDLUInt},
    {DataType::kUint64, "uint64", "uint64", kDLUInt},
    {DataType::kComplex64, "complex64", "complex64", kDLComplex},
    {DataType::kComplex128, "complex128", "complex128", kDLComplex},
    {DataType::kBfloat16, "bfloat16", "bfloat16", kDLBfloat},
    {DataType::kFloat8E4M3FN, "float8_e4m3fn", "float8_e4m3fn", kDLFloat8_e4m3fn},
    {DataType::kFloat8E4M3FNUZ, "float8_e4m3fnuz", "float8_e4m3fnuz", kDLFloat8_e4m3fnuz},
    {DataType::kFloat8E5M2, "float8_e5m2", "float8_e5m2", kDLFloat8_e5m2},
    {DataType::kFloat8E5M2FNUZ, "float8_e5m2fnuz", "float8_e5m2fnuz", kDLFloat8_e5m2fnuz},
    {DataType::kUint4, "uint4", "", kDLUInt},
    {DataType::kInt4, "int4", "", kDLInt},
    {DataType::kFloat4E2M1, "float4_e2m1fn", "", kDLFloat4_e2m1fn},
    {DataType::kFloat8E8M0, "float8_e8m0fnu", "float8_e8m0fnu", kDLFloat8_e8m0fnu},
    {DataType::kUint2, "uint2", "", kDLUInt},
    {DataType::kInt2, "int2", "", kDLInt},
    {DataType::kFloat6E2M3, "float6_e2m3fn", "", kDLFloat6_e2m3fn},
    {DataType::kFloat6E3M2, "float6_e3m2fn", "", kDLFloat6_e3m2fn},
});

const ForeignNames* foreign_names_of(DataType dtype) noexcept {
  const auto* row = std::ranges::find(kForeignNames, dtype, &ForeignNames::dtype);
  return row == kForeignNames.end() ? nullptr : row;
}

using NameColumn = std::string_view ForeignNames::*;

std::optional<std::string_view> name_in(NameColumn column, DataType dtype) noexcept {
  const ForeignNames* row = foreign_names_of(dtype);
  if (!row || (row->*column).empty()) return std::nullopt;
  return row->*column;
}

std::optional<DataType> dtype_in(NameColumn column, std::string_view name) noexcept {
  const auto* row = std::ranges::find(kForeignNames, name, column);
  if (name.empty() || row == kForeignNames.end()) return std::nullopt;
  return row->dtype;
}

Ref<Type> parse_nested_type_name(std::string_view name, size_t depth) {
  const size_t open = name.find('(');
  if (open == std::string_view::npos || !name.ends_with(')') || depth > limits::kMaxNesting) {
    return {};
  }
  const std::string_view kind = name.substr(0, open);
  const std::string_view inner = name.substr(open + 1, name.size() - open - 2);
  if (kind == "tensor" || kind == "sparse_tensor") {
    const auto dtype = parse_data_type(inner);
    if (!dtype || !is_known(*dtype)) return {};
    return kind == "tensor" ? Type::tensor(*dtype) : Type::sparse_tensor(*dtype);
  }
  if (kind == "seq" || kind == "optional") {
    Ref<Type> element = parse_nested_type_name(inner, depth + 1);
    if (!element) return {};
    return kind == "seq" ? Type::sequence(std::move(element)) : Type::optional(std::move(element));
  }
  const size_t comma = inner.find(',');
  if (comma == std::string_view::npos) return {};
  if (kind == "opaque") return Type::opaque(inner.substr(0, comma), inner.substr(comma + 1));
  const auto key = parse_data_type(inner.substr(0, comma));
  if (kind != "map" || !key || !is_known(*key)) return {};
  Ref<Type> element = parse_nested_type_name(inner.substr(comma + 1), depth + 1);
  return element ? Type::map(*key, std::move(element)) : Ref<Type>();
}

}  // namespace

std::string ort_type_name(const Type& type) {
  const std::string element = type.element() ? ort_type_name(*type.element()) : "unknown";
  switch (type.kind()) {
    case TypeKind::kTensor:
      return strformat("tensor({})", to_string(type.dtype()));
    case TypeKind::kSparseTensor:
      return strformat("sparse_tensor({})", to_string(type.dtype()));
    case TypeKind::kSequence:
      return strformat("seq({})", element);
    case TypeKind::kOptional:
      return strformat("optional({})", element);
    case TypeKind::kMap:
      return strformat("map({},{})", to_string(type.key_type()), element);
    case TypeKind::kOpaque:
      return strformat("opaque({},{})", type.opaque_domain(), type.opaque_name());
    case TypeKind::kUnknown:
      break;
  }
  return "unknown";
}

Ref<Type> parse_ort_type_name(std::string_view name) {
  try {
    return parse_nested_type_name(name, 0);
  } catch (const LimitError&) {
    return {};
  }
}

std::optional<std::string_view> numpy_name(DataType dtype) noexcept {
  return name_in(&ForeignNames::numpy, dtype);
}

std::optional<DataType> from_numpy_name(std::string_view name) noexcept {
  return dtype_in(&ForeignNames::numpy, name);
}

std::optional<std::string_view> torch_name(DataType dtype) noexcept {
  return name_in(&ForeignNames::torch, dtype);
}

std::optional<DataType> from_torch_name(std::string_view name) noexcept {
  return dtype_in(&ForeignNames::torch, name);
}

std::optional<DlpackType> dlpack_type(DataType dtype) noexcept {
  const ForeignNames* row = foreign_names_of(dtype);
  if (!row || !row->dlpack) return std::nullopt;
  return DlpackType{static_cast<uint8_t>(*row->dlpack), static_cast<uint8_t>(bit_width(dtype))};
}

std::optional<DataType> from_dlpack_type(DlpackType type) noexcept {
  for (const ForeignNames& row : kForeignNames) {
    if (row.dlpack && *row.dlpack == type.code && bit_width(row.dtype) == type.bits) {
      return row.dtype;
    }
  }
  return std::nullopt;
}

}  // namespace onnxkit::runtime
