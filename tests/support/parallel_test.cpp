#include "support/parallel.h"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <string>
#include <vector>

#include "testing/errors.h"

namespace onnxkit {
namespace {

TEST(ParallelFor, RunsEachTaskOnceAndNeverSharesAWorker) {
  for (const size_t threads : {1, 3}) {
    std::vector<int> runs(5000);
    std::vector<std::atomic<bool>> is_busy(threads);
    parallel_for(runs.size(), threads, [&](size_t index, size_t worker) {
      EXPECT_FALSE(is_busy.at(worker).exchange(true));
      ++runs[index];
      is_busy[worker] = false;
    });
    EXPECT_EQ(runs, std::vector<int>(5000, 1));
  }
}

TEST(ParallelFor, RethrowsTheErrorOfTheLowestIndex) {
  const auto task = [](size_t index, size_t /*worker*/) {
    if (index >= 700) throw std::runtime_error(std::to_string(index));
  };
  EXPECT_EQ(test::message_of<std::runtime_error>([&] { parallel_for(1000, 4, task); }), "700");
}

}  // namespace
}  // namespace onnxkit
