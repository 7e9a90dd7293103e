#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "tensor/recipes/recipe.h"
#include "tensor/recipes/vector_code.h"
#include "tensor/storages.h"
#include "testing/temp_dir.h"

namespace onnxkit::recipe_testing {

/// Runs each test with each instruction set.
class RecipeTest : public testing::TestWithParam<InstructionSet> {
 protected:
  void SetUp() override {
    if (GetParam() > best_instruction_set()) GTEST_SKIP() << "this processor lacks it";
    use_instruction_set(GetParam());
  }
  void TearDown() override { use_instruction_set(best_instruction_set()); }

  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random() % (most - least + 1));
  }

  std::string random_bytes(size_t size) {
    std::string bytes(size + 8, '\0');
    for (size_t i = 0; i < size; i += 8) {
      const uint64_t bits = random();
      std::memcpy(&bytes[i], &bits, 8);
    }
    return bytes.substr(0, size);
  }

  /// At an odd offset of a file.
  StoragePtr in_file(const std::string& bytes) {
    const auto path = folder.write(std::to_string(files_++), "abc" + bytes);
    return std::make_shared<FileStorage>(std::make_shared<InputFile>(path), 3, bytes.size());
  }

  /// Whole, streamed, and in ranges that start and end anywhere.
  void expect_bytes(const Storage& storage, const std::string& expected) {
    ASSERT_TRUE(to_chars(storage.load().bytes) == expected);
    StringSink sink;
    storage.write_to(sink);
    ASSERT_TRUE(sink.str() == expected);
    const auto size = static_cast<int64_t>(expected.size());
    for (const int64_t longest : {int64_t{0}, int64_t{3}, int64_t{200}, size, size}) {
      const int64_t offset = between(0, size);
      std::string part(between(0, std::min(longest, size - offset)), '\0');
      storage.read(offset, std::as_writable_bytes(std::span(part)));
      ASSERT_TRUE(part == expected.substr(offset, part.size())) << offset << "+" << part.size();
    }
  }

  std::mt19937_64 random{5};
  test::TempDir folder;

 private:
  int files_ = 0;
};

inline auto all_instruction_sets() {
  return testing::Values(InstructionSet::kPortable, InstructionSet::kAvx2, InstructionSet::kAvx512);
}

}  // namespace onnxkit::recipe_testing
