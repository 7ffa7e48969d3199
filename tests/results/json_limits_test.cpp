#include "formats/json_limits.h"

#include "support/expect.h"

namespace cutune::test {
namespace {

/// Empty if the text is within the limits. It is given one block at a time.
std::string verdict_on(std::string_view text, bool is_report = false) {
  try {
    JsonLimits limits(is_report);
    for (std::size_t at = 0; at < text.size(); at += JsonLimits::block_bytes)
      limits.check(text.substr(at, JsonLimits::block_bytes));
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

/// With commas between them.
std::string items(std::string_view item, std::size_t count) {
  std::string text(item);
  while (--count > 0) text.append(",").append(item);
  return text;
}

TEST(JsonLimits, StringsEndAtTheRightQuoteWhereverBlocksDivideThem) {
  const std::string too_deep(65, '[');
  for (std::size_t start = 0; start < 2 * JsonLimits::block_bytes; ++start) {
    for (const std::size_t backslashes : {0, 1, 2, 3, 64, 65, 130}) {
      const std::string text =
          std::string(start, ' ') + '"' + std::string(backslashes, '\\') + '"' + too_deep;
      EXPECT_EQ(verdict_on(text).empty(), backslashes % 2 == 1) << start << " " << backslashes;
    }
  }
}

TEST(JsonLimits, EachLimitIsExact) {
  EXPECT_EQ(verdict_on(std::string(64, '[')), "");
  EXPECT_TRUE(contains(verdict_on(std::string(65, '[')), "64 levels"));
  EXPECT_EQ(verdict_on("[[{" + items(R"("a,b":[1,2])", 1024) + "}]]"), "");
  EXPECT_TRUE(contains(verdict_on("[[{" + items(R"("k":0)", 1025) + "}]]"), "1024 parameters"));
  EXPECT_EQ(verdict_on("[[" + items("{}", 50'000) + "]]", true), "");
  EXPECT_TRUE(contains(verdict_on("[[" + items("{}", 50'001) + "]]", true), "50000 results"));
  const std::string max_items = items(items("0", 1000), 5000);
  EXPECT_EQ(verdict_on("[" + max_items + "]"), "");
  EXPECT_TRUE(contains(verdict_on("[" + max_items + ",0]"), "5000000 records"));
}

TEST(JsonLimits, AnotherTunersFileMayHaveMoreRecordsThanAReportHasResults) {
  EXPECT_EQ(verdict_on(R"({"results":[)" + items("{}", 50'001) + "]}"), "");
  EXPECT_EQ(verdict_on(R"({"cache":{)" + items(R"("k":{})", 50'001) + "}}"), "");
}

TEST(JsonLimits, TextThatIsNotJsonIsLeftToTheParser) {
  EXPECT_EQ(verdict_on("]" + std::string(65, '[')), "");
  EXPECT_EQ(verdict_on("{]" + std::string(65, '[')), "");
}

}  // namespace
}  // namespace cutune::test
