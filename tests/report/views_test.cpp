#include <gtest/gtest.h>

#include <limits>

#include "report/json.h"
#include "report/table.h"
#include "report/units.h"

namespace onnxkit::report {
namespace {

TEST(Table, AlignsByCharactersAndLeavesNoTrailingSpaces) {
  Table table("<><", {"Name", "N", "Note"});
  table.add({"größe", "100", "x"});
  table.add({"a", "2"});
  EXPECT_EQ(table.render(false),
            "Name     N  Note\n"
            "größe  100  x\n"
            "a        2\n");
}

TEST(Table, EscapesCellsAndColorsOnlyWhenAsked) {
  Table table("<<");
  table.add({"a\x1b[2J\n", {"ok", Tone::kGood}});
  EXPECT_EQ(table.render(false), "a\\x1b[2J\\x0a  ok\n");
  EXPECT_EQ(table.render(true), "a\\x1b[2J\\x0a  \x1b[32mok\x1b[0m\n");
}

TEST(Table, OneHugeCellDoesNotPadTheOthers) {
  const std::string huge(10'000, 'x');
  Table table("<<");
  table.add({huge, "1"});
  table.add({"y", "2"});
  EXPECT_EQ(table.render(false), huge + "  1\ny  2\n");
}

TEST(Table, EmptyTablesAreLeftOut) {
  Table filled("<");
  filled.add({"a"});
  const Table empty("<", {"Heading"});
  EXPECT_EQ(render({empty, filled, empty, filled, empty}, false), "a\n\na\n");
}

TEST(Json, IsAsciiWhateverTheBytes) {
  EXPECT_EQ(Json("\xff\x1b\x7f\"é\xc2\x9b").dump(),
            "\"\\ufffd\\u001b\\u007f\\\"\\u00e9\\u009b\"\n");
}

TEST(Json, KeepsOrderAndTheRangeOfIntegers) {
  const auto json = Json::object({{"z", std::numeric_limits<uint64_t>::max()},
                                  {"a", -1},
                                  {"none", std::optional<std::string>()},
                                  {"list", Json::array({})},
                                  {"flag", true}});
  EXPECT_EQ(json.dump(), R"({
  "z": 18446744073709551615,
  "a": -1,
  "none": null,
  "list": [],
  "flag": true
}
)");
}

TEST(Units, AreReadableAtTheirBoundaries) {
  EXPECT_EQ(format_count(999), "999");
  EXPECT_EQ(format_count(1000), "1,000");
  EXPECT_EQ(format_count(123'456'789), "123,456,789");
  EXPECT_EQ(format_bytes(1023), "1023 B");
  EXPECT_EQ(format_bytes(1536), "1.5 KiB");
  EXPECT_EQ(format_bytes((1 << 20) - 1), "1.0 MiB");
  EXPECT_EQ(format_bytes(std::numeric_limits<uint64_t>::max()), "16.0 EiB");
  EXPECT_EQ(format_seconds(0.00042), "0.42 ms");
  EXPECT_EQ(format_seconds(1.25), "1.25 s");
}

}  // namespace
}  // namespace onnxkit::report
