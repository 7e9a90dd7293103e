#include <gtest/gtest.h>

#include <cstdint>

#include "onnxkit/support/object.h"

namespace {

// Fails any test that an IR object outlives.
class LeakCheck : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    before_ = onnxkit::live_object_count();
  }
  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    EXPECT_EQ(onnxkit::live_object_count(), before_) << "IR objects outlived the test";
  }

  int64_t before_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new LeakCheck);
  return RUN_ALL_TESTS();
}
