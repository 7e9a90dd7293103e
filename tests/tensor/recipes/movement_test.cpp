#include <algorithm>
#include <numeric>

#include "onnxkit/tensor/compare.h"
#include "tensor/duplicates.h"
#include "tensor/recipes/concat.h"
#include "tensor/recipes/view.h"
#include "testing/recipes.h"

namespace onnxkit::movement_test {

using Sizes = std::vector<int64_t>;

// A recipe, and its bytes as naive loops give them.
struct Pair {
  StoragePtr storage;
  std::string bytes;
  Sizes dims;
  size_t width;
};

// Element `at` of the result is element `source_of(at)` of the input.
Pair moved(const Pair& in, const View& view, const std::function<Sizes(const Sizes&)>& source_of) {
  Pair out{view.storage(), {}, view.dims(), in.width};
  Sizes at(out.dims.size());
  for (uint64_t left = element_count(out.dims); left > 0; --left) {
    const Sizes from = source_of(at);
    int64_t index = 0;
    for (size_t i = 0; i < from.size(); ++i) index = (index * in.dims[i]) + from[i];
    out.bytes.append(in.bytes, index * in.width, in.width);
    for (size_t i = at.size(); i-- > 0;) {
      at[i] = (at[i] + 1) % out.dims[i];
      if (at[i] != 0) break;
    }
  }
  return out;
}

View view_of(const Pair& in) { return {in.storage, in.width, in.dims}; }

Pair transposed(const Pair& in, const Sizes& order) {
  return moved(in, view_of(in).transpose(order), [&](const Sizes& at) {
    Sizes from(at.size());
    for (size_t i = 0; i < at.size(); ++i) from[order[i]] = at[i];
    return from;
  });
}

Pair sliced(const Pair& in, size_t axis, int64_t first, int64_t step, int64_t count) {
  return moved(in, view_of(in).slice(axis, first, step, count), [&](Sizes at) {
    at[axis] = first + (at[axis] * step);
    return at;
  });
}

Pair repeated(Pair in, size_t axis, int64_t count) {
  Sizes dims = in.dims;
  dims.insert(dims.begin() + static_cast<int64_t>(axis), 1);
  in.dims = dims;
  dims[axis] = count;
  return moved(in, view_of(in).broadcast(dims), [&](Sizes at) {
    at[axis] = 0;
    return at;
  });
}

Pair joined(const std::vector<Pair>& parts, size_t axis) {
  Pair out{nullptr, {}, parts[0].dims, parts[0].width};
  const uint64_t rows = element_count(std::span(out.dims).first(axis));
  std::vector<StoragePtr> storages;
  out.dims[axis] = 0;
  for (const Pair& part : parts) {
    storages.push_back(part.storage);
    out.dims[axis] += part.dims[axis];
  }
  for (uint64_t row = 0; row < rows; ++row) {
    for (const Pair& part : parts) {
      out.bytes.append(part.bytes, row * part.bytes.size() / rows, part.bytes.size() / rows);
    }
  }
  out.storage = concatenated(storages, rows);
  return out;
}

class Movement : public recipe_testing::RecipeTest {
 protected:
  Pair weights(const Sizes& dims, size_t width) {
    const std::string bytes = random_bytes(element_count(dims) * width);
    return {in_file(bytes), bytes, dims, width};
  }

  Pair random_step(Pair in) {
    const auto axis = static_cast<size_t>(between(0, std::ssize(in.dims) - 1));
    const int64_t size = in.dims[axis];
    const bool may_grow = element_count(in.dims) < 1500;
    switch (between(0, may_grow ? 4 : 2)) {
      case 0: {
        Sizes order(in.dims.size());
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), random);
        return transposed(in, order);
      }
      case 1: {
        const int64_t step = between(1, 3);
        const int64_t first = between(0, (size - 1) / 2);
        const int64_t count = between(1, 1 + ((size - 1 - first) / step));
        return between(0, 1) == 0 ? sliced(in, axis, first, step, count)
                                  : sliced(in, axis, size - 1 - first, -step, count);
      }
      case 2:
        std::shuffle(in.dims.begin(), in.dims.end(), random);
        return in;
      case 3:
        return repeated(in, axis, between(1, 4));
      default: {
        Sizes other = in.dims;
        other[axis] = between(0, 3);
        return joined({in, weights(other, in.width), in}, axis);
      }
    }
  }

  void check(const Pair& pair) { expect_bytes(*pair.storage, pair.bytes); }
};

TEST_P(Movement, RandomChainsMatchNaiveLoops) {
  for (int round = 0; round < 50; ++round) {
    Sizes dims(between(1, 4));
    for (int64_t& size : dims) size = between(1, dims.size() > 2 ? 7 : 50);
    Pair pair = weights(dims, size_t{1} << between(0, 3));
    for (int step = 0; step < 6; ++step) {
      pair = random_step(pair);
      ASSERT_NO_FATAL_FAILURE(check(pair)) << "round " << round << ", step " << step;
    }
  }
}

TEST_P(Movement, TransposesEachWidthInSquares) {
  for (const size_t width : {1, 2, 4, 8}) {
    const Pair in = weights({2, 37, 51}, width);
    check(transposed(in, {0, 2, 1}));
    check(transposed(sliced(in, 2, 50, -1, 49), {2, 0, 1}));
  }
}

TEST_P(Movement, TensorsLargerThanATile) {
  const Pair wide = weights({19, 2111}, 8);
  const Pair tall = transposed(wide, {1, 0});
  check(tall);
  check(transposed(weights({2111, 19}, 8), {1, 0}));
  check(sliced(wide, 1, 7, 1, 300));
  check(sliced(wide, 1, 2100, -400, 5));
  check(joined({tall, tall}, 1));
}

class RangeCounter final : public Sink {
 public:
  void write(Bytes /*bytes*/) override {}
  void write_file_range(const InputFile& /*file*/, uint64_t /*offset*/, uint64_t size) override {
    copied += size;
  }
  uint64_t copied = 0;
};

TEST_P(Movement, RangesOfAFileAreLeftToTheKernel) {
  const View whole(in_file(random_bytes(400'000)), 4, {100, 1000});
  RangeCounter sink;
  concatenated({View(whole).slice(0, 60, 1, 30).storage(), whole.storage()}, 1)->write_to(sink);
  EXPECT_EQ(sink.copied, 520'000U);
}

TEST_P(Movement, EqualRecipesAreDuplicates) {
  std::string bytes = random_bytes(300 * 400 * 4);
  const auto transpose = [&] {
    return Tensor::create(DataType::kFloat, {400, 300},
                          View(in_file(bytes), 4, {300, 400}).transpose({1, 0}).storage());
  };
  const Ref<Tensor> first = transpose();
  const Ref<Tensor> equal = transpose();
  const Ref<Tensor> loaded = Tensor::from_buffer(DataType::kFloat, {400, 300}, first->load());
  ++bytes[123'456];
  const Ref<Tensor> other = transpose();
  EXPECT_EQ(find_duplicates({other.get(), first.get(), loaded.get(), equal.get()}, 2),
            (std::vector<size_t>{0, 1, 1, 1}));
}

INSTANTIATE_TEST_SUITE_P(Recipes, Movement, recipe_testing::all_instruction_sets());

}  // namespace onnxkit::movement_test
