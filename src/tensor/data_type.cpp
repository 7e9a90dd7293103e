#include "onnxkit/tensor/data_type.h"

#include <array>

namespace onnxkit {
namespace {

enum class Family : uint8_t { kOther, kInteger, kFloat, kComplex };

struct Traits {
  std::string_view name;
  int bits;
  Family family;
  bool is_signed;
};

// In the order of their numbers.
constexpr auto kTraits = std::to_array<Traits>({
    {"undefined", 0, Family::kOther, false},     {"float", 32, Family::kFloat, true},
    {"uint8", 8, Family::kInteger, false},       {"int8", 8, Family::kInteger, true},
    {"uint16", 16, Family::kInteger, false},     {"int16", 16, Family::kInteger, true},
    {"int32", 32, Family::kInteger, true},       {"int64", 64, Family::kInteger, true},
    {"string", 0, Family::kOther, false},        {"bool", 8, Family::kOther, false},
    {"float16", 16, Family::kFloat, true},       {"double", 64, Family::kFloat, true},
    {"uint32", 32, Family::kInteger, false},     {"uint64", 64, Family::kInteger, false},
    {"complex64", 64, Family::kComplex, true},   {"complex128", 128, Family::kComplex, true},
    {"bfloat16", 16, Family::kFloat, true},      {"float8e4m3fn", 8, Family::kFloat, true},
    {"float8e4m3fnuz", 8, Family::kFloat, true}, {"float8e5m2", 8, Family::kFloat, true},
    {"float8e5m2fnuz", 8, Family::kFloat, true}, {"uint4", 4, Family::kInteger, false},
    {"int4", 4, Family::kInteger, true},         {"float4e2m1", 4, Family::kFloat, true},
    {"float8e8m0", 8, Family::kFloat, false},    {"uint2", 2, Family::kInteger, false},
    {"int2", 2, Family::kInteger, true},         {"float6e2m3", 6, Family::kFloat, true},
    {"float6e3m2", 6, Family::kFloat, true},
});
constexpr Traits kNewerType{"unknown", 0, Family::kOther, false};

const Traits& traits(DataType dtype) noexcept {
  const auto number = static_cast<size_t>(dtype);
  return number < kTraits.size() ? kTraits[number] : kNewerType;
}

}  // namespace

std::string_view to_string(DataType dtype) noexcept { return traits(dtype).name; }

std::optional<DataType> parse_data_type(std::string_view name) noexcept {
  for (size_t number = 0; number < kTraits.size(); ++number) {
    if (kTraits[number].name == name) return static_cast<DataType>(number);
  }
  return std::nullopt;
}

bool is_known(DataType dtype) noexcept {
  return dtype == DataType::kString || bit_width(dtype) > 0;
}
int bit_width(DataType dtype) noexcept { return traits(dtype).bits; }
bool is_integer(DataType dtype) noexcept { return traits(dtype).family == Family::kInteger; }
bool is_floating_point(DataType dtype) noexcept { return traits(dtype).family == Family::kFloat; }
bool is_complex(DataType dtype) noexcept { return traits(dtype).family == Family::kComplex; }
bool is_signed(DataType dtype) noexcept { return traits(dtype).is_signed; }

}  // namespace onnxkit
