#include "onnxkit/runtime/types.h"

#include <dlpack/dlpack.h>
#include <gtest/gtest.h>

#include "onnxkit/format/text.h"

namespace onnxkit::runtime::types_test {
namespace {

TEST(TypeMaps, EachHasItsInverse) {
  for (int number = 1; is_known(static_cast<DataType>(number)); ++number) {
    const auto dtype = static_cast<DataType>(number);
    SCOPED_TRACE(to_string(dtype));
    EXPECT_EQ(from_numpy_name(numpy_name(dtype).value()), dtype);
    EXPECT_EQ(parse_ort_type_name(ort_type_name(*Type::tensor(dtype)))->dtype(), dtype);
    EXPECT_EQ(from_torch_name(torch_name(dtype).value_or("")),
              bit_width(dtype) >= 8 ? std::optional(dtype) : std::nullopt);
    EXPECT_EQ(from_dlpack_type(dlpack_type(dtype).value_or(DlpackType())),
              dtype != DataType::kString ? std::optional(dtype) : std::nullopt);
  }
  EXPECT_FALSE(numpy_name(DataType::kUndefined));
  EXPECT_FALSE(dlpack_type(static_cast<DataType>(99)));
}

TEST(TypeMaps, FollowDlpacksHeader) {
  EXPECT_EQ(dlpack_type(DataType::kBool), (DlpackType{kDLBool, 8}));
  EXPECT_EQ(dlpack_type(DataType::kComplex64), (DlpackType{kDLComplex, 64}));
  EXPECT_EQ(dlpack_type(DataType::kBfloat16), (DlpackType{kDLBfloat, 16}));
  EXPECT_EQ(dlpack_type(DataType::kFloat4E2M1), (DlpackType{kDLFloat4_e2m1fn, 4}));
  EXPECT_EQ(from_dlpack_type({kDLFloat6_e3m2fn, 6}), DataType::kFloat6E3M2);
  EXPECT_FALSE(from_dlpack_type({kDLFloat8_e4m3, 8}));
  EXPECT_FALSE(from_dlpack_type({kDLFloat, 128}));
}

TEST(TypeMaps, NameNestedTypes) {
  for (const auto& [text, name] :
       {std::pair("seq(map(int64, float))", "seq(map(int64,tensor(float)))"),
        std::pair("optional(seq(bool[2]))", "optional(seq(tensor(bool)))"),
        std::pair("sparse_tensor(double[2])", "sparse_tensor(double)")}) {
    const Ref<Type> type = parse_type(text).type;
    EXPECT_EQ(ort_type_name(*type), name);
    EXPECT_TRUE(*parse_ort_type_name(name) == *type) << name;
  }
}

TEST(TypeMaps, RefuseWhatIsNoName) {
  for (const char* name : {"", "float", "()", ")(", "tensor()", "tensor(float", "tensor(undefined)",
                           "seq(float)", "map(int64)", "map(x,tensor(float))", "tensor(float))"}) {
    EXPECT_FALSE(parse_ort_type_name(name)) << name;
  }
  std::string deep;
  for (int i = 0; i < 100000; ++i) deep += "seq(";
  EXPECT_FALSE(parse_ort_type_name(deep + "tensor(float)" + std::string(100000, ')')));
}

}  // namespace
}  // namespace onnxkit::runtime::types_test
