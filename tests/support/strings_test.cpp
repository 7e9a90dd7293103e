#include "support/strings.h"

#include <gtest/gtest.h>

namespace onnxkit {
namespace {

TEST(Escape, LeavesPrintableTextInAnyScript) {
  EXPECT_EQ(escape("a/b 模型 é 😀"), "a/b 模型 é 😀");
}

TEST(Escape, DisarmsControlCharacters) {
  EXPECT_EQ(escape("\x1b[2J\n"), "\\x1b[2J\\x0a");
  EXPECT_EQ(escape("\xC2\x9B"), "\\u009b");
  EXPECT_EQ(escape(std::string{'\xE2', '\x80', '\xAE'}), "\\u202e");
}

TEST(Escape, ShowsBytesThatAreNotUtf8) {
  EXPECT_EQ(escape("\xFF\xC3"), "\\xff\\xc3");
  EXPECT_EQ(escape("\xC0\x80"), "\\xc0\\x80");
  EXPECT_EQ(escape("\xED\xA0\x80"), "\\xed\\xa0\\x80");
  EXPECT_EQ(escape("\xF4\x90\x80\x80"), "\\xf4\\x90\\x80\\x80");
}

TEST(Quote, ShortensVeryLongText) {
  EXPECT_EQ(quote("x"), "'x'");
  EXPECT_EQ(quote(std::string(5000, 'a')), "'" + std::string(400, 'a') + "...'");
}

}  // namespace
}  // namespace onnxkit
