#include "support/slab_pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace onnxkit {
namespace {

TEST(SlabPool, ObjectsNeverOverlapAsSlabsFillAndEmpty) {
  constexpr size_t kWords = 4096;  // So that a slab holds few.
  SlabPool pool(kWords * sizeof(size_t));
  std::mt19937 random(3);
  std::vector<std::pair<size_t*, size_t>> live;
  size_t serial = 0;
  for (const size_t target : {300, 20, 200, 0, 70, 0}) {
    while (live.size() < target) {
      auto* object = static_cast<size_t*>(pool.allocate());
      std::fill_n(object, kWords, ++serial);
      live.emplace_back(object, serial);
    }
    std::shuffle(live.begin(), live.end(), random);
    for (; live.size() > target; live.pop_back()) {
      const auto [object, mark] = live.back();
      ASSERT_EQ(std::count(object, object + kWords, mark), kWords);
      pool.free(object);
    }
  }
}

}  // namespace
}  // namespace onnxkit
