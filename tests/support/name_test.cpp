#include "onnxkit/support/name.h"

#include <gtest/gtest.h>

#include <string>

namespace onnxkit::detail {
namespace {

TEST(Name, MissingDiffersFromEmpty) {
  EXPECT_FALSE(Name().has_value());
  EXPECT_TRUE(Name("").has_value());
  EXPECT_EQ(Name().view(), "");
}

TEST(Name, KeepsAnyBytesAtEveryLength) {
  std::string text;
  for (int length = 0; length < 40; ++length) {
    Name name(text);
    const Name copy = name;
    const Name moved = std::move(name);
    EXPECT_EQ(copy.view(), text);
    EXPECT_EQ(moved.view(), text);
    text.push_back(static_cast<char>(length * 37));
  }
}

}  // namespace
}  // namespace onnxkit::detail
