#include "onnxkit/tensor/tensor.h"

#include <gmock/gmock.h>

#include <cmath>

#include "onnxkit/support/error.h"
#include "onnxkit/tensor/compare.h"
#include "onnxkit/tensor/elements.h"
#include "testing/errors.h"
#include "testing/temp_dir.h"

namespace onnxkit {
namespace {

using namespace std::string_literals;
using test::message_of;
using testing::ElementsAre;
using testing::HasSubstr;

std::string bytes_of(const Tensor& tensor) {
  StringSink sink;
  tensor.write_to(sink);
  EXPECT_EQ(sink.str(), to_chars(tensor.load().bytes));
  return sink.str();
}

Ref<Tensor> from_bytes(DataType dtype, Span<int64_t> dims, std::string bytes) {
  return Tensor::from_buffer(dtype, dims, Buffer::own(std::move(bytes)));
}

// Any size of content, in no memory.
class Ramp final : public Storage {
 public:
  using Storage::Storage;
  void read(uint64_t offset, MutableBytes out) const override {
    largest_read = std::max(largest_read, out.size());
    for (size_t i = 0; i < out.size(); ++i) out[i] = static_cast<std::byte>(offset + i);
  }
  mutable size_t largest_read = 0;
};

TEST(Tensor, HostValuesAreStoredLittleEndian) {
  EXPECT_EQ(bytes_of(*Tensor::from_values<int16_t>({2}, {0x0102, -2})), "\x02\x01\xFE\xFF");
  const auto complex = Tensor::from_values<std::complex<float>>({}, {{1, -2}});
  EXPECT_EQ(bytes_of(*complex), "\0\0\x80\x3F\0\0\0\xC0"s);
  EXPECT_THAT(complex->values<std::complex<float>>(), ElementsAre(std::complex<float>(1, -2)));
}

TEST(Tensor, RefusesDataThatDoesNotFit) {
  EXPECT_EQ(message_of<ArgumentError>([] { Tensor::from_values<float>({2, 2}, {1, 2, 3}); }),
            "float[2,2] needs 16 bytes of data, but has 12");
  EXPECT_THROW(Tensor::from_strings({2}, {"a"}), ArgumentError);
  EXPECT_THROW(from_bytes(DataType::kString, {0}, ""), ArgumentError);
  EXPECT_THROW(from_bytes(DataType::kFloat, {-1, 0}, ""), ArgumentError);
  EXPECT_THROW(from_bytes(DataType::kFloat, {1LL << 32, 1LL << 32}, ""), LimitError);
  EXPECT_THROW(Tensor::from_values<float>({1}, {1})->values<int32_t>(), ArgumentError);
}

TEST(Tensor, BorrowsWithoutCopyingAndKeepsTheOwnerAlive) {
  auto owner = std::make_shared<std::array<std::byte, 4>>();
  const auto tensor = Tensor::from_buffer(DataType::kUint8, {4}, {*owner, owner});
  EXPECT_EQ(tensor->load().bytes.data(), owner->data());
  EXPECT_EQ(owner.use_count(), 2);
}

TEST(Tensor, ReadsARangeOfAFile) {
  const test::TempDir dir;
  const std::string path = dir.write("data", "..abcd..");
  EXPECT_EQ(bytes_of(*Tensor::from_file(DataType::kUint8, {4}, path, 2)), "abcd");
  EXPECT_THAT(message_of<IoError>([&] { Tensor::from_file(DataType::kUint8, {7}, path, 2); }),
              HasSubstr("too short"));
}

TEST(Tensor, PacksNarrowTypesFromTheLowestBit) {
  const auto pack = [](DataType dtype, const std::string& elements) {
    const auto tensor =
        Tensor::from_unpacked(dtype, {static_cast<int64_t>(elements.size())}, to_bytes(elements));
    EXPECT_EQ(to_unpacked(*tensor), std::vector<uint8_t>(elements.begin(), elements.end()));
    return bytes_of(*tensor);
  };
  EXPECT_EQ(pack(DataType::kUint4, "\x01\x02\x0F"), "\x21\x0F");
  EXPECT_EQ(pack(DataType::kUint2, "\x01\x02\x03\x00\x02"s), "\x39\x02");
  EXPECT_EQ(pack(DataType::kFloat6E2M3, "\x01\x02\x03\x3F\x21"), "\x81\x30\xFC\x21");
}

TEST(Tensor, LazyIsMadeOnlyWhenReadAndCachedOnRequest) {
  for (const bool cache : {false, true}) {
    int calls = 0;
    const auto make = [&] {
      ++calls;
      return Tensor::from_values<int64_t>({2}, {4, 5});
    };
    const auto tensor = Tensor::lazy(DataType::kInt64, {2}, make, cache);
    EXPECT_EQ(tensor->byte_size(), 16);
    EXPECT_EQ(calls, 0);
    EXPECT_THAT(tensor->values<int64_t>(), ElementsAre(4, 5));
    StringSink sink;
    tensor->write_to(sink);
    EXPECT_EQ(calls, cache ? 1 : 2);
  }
}

TEST(Tensor, LazyMustKeepItsPromise) {
  const auto tensor =
      Tensor::lazy(DataType::kInt32, {1}, [] { return Tensor::from_values<float>({1}, {1}); });
  EXPECT_THAT(message_of<ArgumentError>([&] { tensor->load(); }),
              HasSubstr("turned out to be float[1]"));
}

TEST(Tensor, StringsCanBeLazyButHaveNoBytes) {
  const auto tensor =
      Tensor::lazy(DataType::kString, {2}, [] { return Tensor::from_strings({2}, {"ab", "c"}); });
  EXPECT_THAT(*tensor->strings(), ElementsAre("ab", "c"));
  EXPECT_EQ(tensor->byte_size(), 3);
  EXPECT_THROW(tensor->load(), ArgumentError);
}

TEST(Tensor, ComputedStorageIsStreamedInSmallPieces) {
  const auto ramp = std::make_shared<Ramp>(3'000'000);
  StringSink sink;
  Tensor::create(DataType::kUint8, {3'000'000}, ramp)->write_to(sink);
  EXPECT_EQ(sink.str().size(), 3'000'000);
  EXPECT_EQ(sink.str()[2'999'999], static_cast<char>(2'999'999 % 256));
  EXPECT_LE(ramp->largest_read, 1 << 20);
}

TEST(SparseTensor, ReadsAsItsDenseForm) {
  const auto values = Tensor::from_values<int16_t>({2}, {7, -8});
  for (const auto& indices : {Tensor::from_values<int64_t>({2}, {1, 5}),
                              Tensor::from_values<int64_t>({2, 2}, {0, 1, 1, 2})}) {
    const auto tensor = Tensor::from_sparse({2, 3}, {values, indices});
    EXPECT_THAT(tensor->values<int16_t>(), ElementsAre(0, 7, 0, 0, 0, -8));
    std::array<std::byte, 1> last{};
    tensor->storage()->read(11, last);
    EXPECT_EQ(last[0], std::byte{0xFF});
  }
  const auto narrow = Tensor::from_unpacked(DataType::kFloat6E3M2, {2}, to_bytes("\x3F\x15"));
  EXPECT_THAT(
      to_unpacked(*Tensor::from_sparse({4}, {narrow, Tensor::from_values<int64_t>({2}, {1, 2})})),
      ElementsAre(0, 0x3F, 0x15, 0));
}

TEST(SparseTensor, RefusesBadIndices) {
  const auto values = Tensor::from_values<float>({2}, {1, 2});
  const auto with = [&](Span<int64_t> indices) {
    Tensor::from_sparse({4}, {values, Tensor::from_values<int64_t>(
                                          {static_cast<int64_t>(indices.size())}, indices)})
        ->load();
  };
  EXPECT_THROW(with({0}), ArgumentError);
  EXPECT_THAT(message_of<FormatError>([&] { with({0, 4}); }), HasSubstr("out of range"));
  EXPECT_THAT(message_of<FormatError>([&] { with({2, 2}); }), HasSubstr("out of order"));
}

TEST(Elements, SignExtendsNarrowIntegers) {
  EXPECT_THAT(to_int64s(*from_bytes(DataType::kInt4, {3}, "\x87\x0F")), ElementsAre(7, -8, -1));
  EXPECT_THAT(to_int64s(*from_bytes(DataType::kInt2, {4}, "\xE4")), ElementsAre(0, 1, -2, -1));
  EXPECT_THAT(to_int64s(*from_bytes(DataType::kUint2, {4}, "\xE4")), ElementsAre(0, 1, 2, 3));
  EXPECT_THROW(to_int64s(*Tensor::from_values<float>({1}, {1})), ArgumentError);
}

// The largest and the smallest positive value of each format, from its specification.
TEST(Elements, DecodesTheLimitsOfEachSmallFloat) {
  struct Case {
    DataType dtype;
    uint64_t largest_bits;
    double largest;
    double smallest;
  };
  for (const Case& each : std::vector<Case>{{DataType::kFloat16, 0x7BFF, 65504, 0x1p-24},
                                            {DataType::kBfloat16, 0x7F7F, 0x1.FEp127, 0x1p-133},
                                            {DataType::kFloat8E4M3FN, 0x7E, 448, 0x1p-9},
                                            {DataType::kFloat8E4M3FNUZ, 0x7F, 240, 0x1p-10},
                                            {DataType::kFloat8E5M2, 0x7B, 57344, 0x1p-16},
                                            {DataType::kFloat8E5M2FNUZ, 0x7F, 57344, 0x1p-17},
                                            {DataType::kFloat6E2M3, 0x1F, 7.5, 0.125},
                                            {DataType::kFloat6E3M2, 0x1F, 28, 0.0625},
                                            {DataType::kFloat4E2M1, 0x7, 6, 0.5}}) {
    SCOPED_TRACE(to_string(each.dtype));
    const uint64_t sign = uint64_t{1} << (bit_width(each.dtype) - 1);
    EXPECT_EQ(element_to_double(each.dtype, each.largest_bits), each.largest);
    EXPECT_EQ(element_to_double(each.dtype, sign | each.largest_bits), -each.largest);
    EXPECT_EQ(element_to_double(each.dtype, 1), each.smallest);
  }
  EXPECT_EQ(element_to_double(DataType::kFloat8E8M0, 0), 0x1p-127);
  EXPECT_EQ(element_to_double(DataType::kFloat8E5M2, 0xFC), -INFINITY);
  EXPECT_TRUE(std::isnan(element_to_double(DataType::kFloat8E8M0, 0xFF)));
  EXPECT_TRUE(std::isnan(element_to_double(DataType::kFloat8E4M3FN, 0x7F)));
  EXPECT_TRUE(std::isnan(element_to_double(DataType::kFloat8E5M2FNUZ, 0x80)));
}

TEST(Compare, GoesByContentNotByStorage) {
  const test::TempDir dir;
  const auto computed =
      Tensor::create(DataType::kUint8, {400'000}, std::make_shared<Ramp>(400'000));
  std::string content = bytes_of(*computed);
  const auto filed = Tensor::from_file(DataType::kUint8, {400'000}, dir.write("data", content));
  EXPECT_TRUE(same_content(*computed, *filed));
  EXPECT_EQ(content_hash(*computed), content_hash(*filed));
  EXPECT_EQ(sample_hash(*computed), sample_hash(*filed));

  content[333'333] ^= 1;
  const auto changed = from_bytes(DataType::kUint8, {400'000}, content);
  EXPECT_FALSE(same_content(*filed, *changed));
  EXPECT_NE(content_hash(*filed), content_hash(*changed));
}

TEST(Compare, TellsApartWhatOnlyLooksEqual) {
  EXPECT_FALSE(same_content(*Tensor::from_values<float>({}, {0.0F}),
                            *Tensor::from_values<float>({}, {-0.0F})));
  EXPECT_FALSE(
      same_content(*Tensor::from_values<float>({}, {0}), *Tensor::from_values<int32_t>({}, {0})));
  EXPECT_FALSE(
      same_content(*Tensor::from_values<float>({}, {0}), *Tensor::from_values<float>({1}, {0})));
  EXPECT_FALSE(same_content(*Tensor::from_strings({2}, {"ab", "c"}),
                            *Tensor::from_strings({2}, {"a", "bc"})));
}

}  // namespace
}  // namespace onnxkit
