#include "tensor/recipes/read_ahead.h"

#include "onnxkit/support/error.h"
#include "tensor/recipes/concat.h"
#include "tensor/recipes/elementwise.h"
#include "tensor/recipes/keep.h"
#include "tensor/recipes/view.h"
#include "testing/recipes.h"

namespace onnxkit::read_ahead_test {

using Saving = recipe_testing::RecipeTest;

std::string written(const std::vector<StoragePtr>& storages, size_t threads) {
  ReadAhead ahead(threads);
  for (const StoragePtr& storage : storages) ahead.expect(storage);
  StringSink sink;
  for (const StoragePtr& storage : storages) ahead.write(*storage, sink);
  return sink.str();
}

TEST_P(Saving, GivesTheSameBytesOnAnyNumberOfThreads) {
  const StoragePtr file = in_file(random_bytes(400 * 400 * 8));
  std::vector<StoragePtr> storages;
  std::string expected;
  for (int i = 0; i < 40; ++i) {
    View view(file, 8, {400, 400});
    view.slice(0, 0, 1, between(1, 400));
    if (i % 3 == 0) view.transpose({1, 0});
    if (i % 3 == 1) view.slice(1, 0, 1, between(1, 399));
    storages.push_back(i % 10 == 9 ? concatenated({}, 1) : view.storage());
    expected += to_chars(storages.back()->load().bytes);
  }
  for (const size_t threads : {1, 2, 7}) EXPECT_TRUE(written(storages, threads) == expected);
}

TEST_P(Saving, ReportsAnErrorFromAnyThread) {
  const StoragePtr negated =
      combined(FloatOp::kNeg, DataType::kFloat, in_file(std::string(4 << 20, 'a')), nullptr);
  folder.write("0", "shorter");
  EXPECT_THROW(written({negated, negated, negated}, 4), IoError);
}

TEST_P(Saving, KeepsResultsInAFileOnceMemoryIsSpent) {
  const StoragePtr filler =
      keep(MemoryStorage(Buffer::own(std::string(kKeptMemoryBytes, 'a'))), false);
  EXPECT_TRUE(Recipe::of(*filler)->is_plain_copy());
  const std::string first = random_bytes(300'001);
  const std::string second = random_bytes(77);
  const StoragePtr kept_first = keep(*in_file(first), false);
  const StoragePtr kept_second = keep(*in_file(second), false);
  EXPECT_FALSE(Recipe::of(*kept_second)->is_plain_copy());
  expect_bytes(*kept_first, first);
  expect_bytes(*kept_second, second);
}

TEST_P(Saving, BoundsLongChainsAndDiamonds) {
  const auto filled = [](float value) {
    return std::string(to_chars(std::as_bytes(Span<float>(std::vector<float>(64, value)))));
  };
  StoragePtr chain = in_file(filled(3));
  for (int i = 0; i < 50'001; ++i) chain = combined(FloatOp::kNeg, DataType::kFloat, chain, {});
  expect_bytes(*chain, filled(-3));

  StoragePtr sums = in_file(filled(1));
  StoragePtr halves = sums;
  for (int i = 0; i < 60; ++i) {
    sums = combined(FloatOp::kAdd, DataType::kFloat, sums, sums);
    halves = View(concatenated({halves, halves}, 1), 4, {128}).slice(0, 0, 2, 64).storage();
  }
  expect_bytes(*sums, filled(0x1p60F));
  expect_bytes(*halves, filled(1));
}

INSTANTIATE_TEST_SUITE_P(Recipes, Saving, testing::Values(best_instruction_set()));

}  // namespace onnxkit::read_ahead_test
