#include "onnxkit/tensor/array.h"

#include <gmock/gmock.h>

#include "testing/errors.h"

namespace onnxkit::array_test {
namespace {

using testing::ElementsAre;

TEST(Array, IsAlignedAndPacksNarrowTypes) {
  const Array array = Array::allocate(DataType::kInt4, {3, 3});
  EXPECT_EQ(array.element_count(), 9);
  EXPECT_EQ(array.bytes().size(), 5);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(array.data()) % 64, 0);
  EXPECT_EQ(Array::allocate(DataType::kDouble, {}).byte_size(), 8);
  EXPECT_EQ(Array::allocate(DataType::kDouble, {2, 0}).byte_size(), 0);
  EXPECT_EQ(Array().element_count(), 0);
}

TEST(Array, CopiesShareMemoryAndClonesDoNot) {
  const Array array = Array::from_values<int32_t>({2}, {1, 2});
  const Datum copy = array;
  const Array clone = array.clone();
  array.values<int32_t>()[0] = 9;
  EXPECT_THAT(copy.array.values<int32_t>(), ElementsAre(9, 2));
  EXPECT_THAT(clone.values<int32_t>(), ElementsAre(1, 2));
}

TEST(Array, KeepsItsOwnerAliveThroughATensor) {
  auto owner = std::make_shared<float>(1.5F);
  const std::weak_ptr<float> watch = owner;
  Ref<Tensor> tensor = Array::borrow(DataType::kFloat, {1}, owner.get(), owner).to_tensor();
  owner.reset();
  EXPECT_FALSE(watch.expired());
  EXPECT_THAT(Array::from_tensor(*tensor).values<float>(), ElementsAre(1.5F));
  tensor = {};
  EXPECT_TRUE(watch.expired());
}

TEST(Array, HoldsStrings) {
  const Array array = Array::allocate(DataType::kString, {2});
  array.strings()[1] = "b";
  const Array clone = array.clone();
  array.strings()[0] = "a";
  EXPECT_THAT(clone.strings(), ElementsAre("", "b"));
  EXPECT_THAT(Array::from_tensor(*array.to_tensor()).strings(), ElementsAre("a", "b"));
  EXPECT_THROW(array.bytes(), ArgumentError);
}

TEST(Array, RefusesWhatDoesNotFit) {
  EXPECT_THROW(Array::from_values<float>({3}, {1, 2}), ArgumentError);
  EXPECT_THROW(Array::from_strings({2}, {"a"}), ArgumentError);
  EXPECT_THROW(Array::allocate(DataType::kFloat, {-1}), ArgumentError);
  EXPECT_THROW(Array::allocate(DataType::kFloat, {INT64_MAX, 4}), LimitError);
  EXPECT_THROW(Array::allocate(DataType::kUndefined, {1}), ArgumentError);
  EXPECT_THROW(Array::borrow(DataType::kFloat, {1}, nullptr), ArgumentError);
  EXPECT_THROW(Array::allocate(DataType::kFloat, {1}).values<int32_t>(), ArgumentError);
  EXPECT_THROW(Datum::map(Array::from_strings({1}, {"a"}), Array::allocate(DataType::kFloat, {2})),
               ArgumentError);
}

TEST(Array, DeviceMemoryIsNotReadFromTheCpu) {
  float stand_in = 0;
  const Array array = Array::borrow(DataType::kFloat, {1}, &stand_in, nullptr, Place::cuda(1));
  EXPECT_EQ(test::message_of<ArgumentError>([&] { array.clone(); }),
            "float[1] on cuda:1 cannot be read from the CPU");
}

}  // namespace
}  // namespace onnxkit::array_test
