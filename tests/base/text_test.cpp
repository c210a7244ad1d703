#include "harness/base/text.h"

#include <gtest/gtest.h>

namespace ikbench {
namespace {

TEST(Text, FindsEachKindOfInvalidUtf8) {
  EXPECT_EQ(find_invalid_utf8("aé€🙂"), std::nullopt);
  // A Latin-1 byte, a cut character, an overlong one, a surrogate, and one past U+10FFFF.
  for (const char* bad :
       {"a\xE9z", "a\xE2\x82", "a\xC0\xAF", "a\xED\xA0\x80", "a\xF4\x90\x80\x80"}) {
    EXPECT_EQ(find_invalid_utf8(bad), 1);
    EXPECT_EQ(find_invalid_utf8(repair_utf8(bad)), std::nullopt);
  }
}

TEST(Text, ShortensByCharacters) {
  EXPECT_EQ(shorten("ééééé", 5), "ééééé");
  EXPECT_EQ(shorten("éééééé", 5), "éééé…");
}

TEST(Text, PrintableTextCannotSteerATerminal) {
  const std::string shown = printable("a\x1b[2J\r\n\xC2\x9Bé");
  EXPECT_EQ(shown.find_first_of("\x1b\r\n\x9B"), std::string::npos);
  EXPECT_TRUE(shown.ends_with("é"));
}

TEST(Text, SuggestsOnlyWhatIsNear) {
  const std::vector<std::string> names{"queue_depth", "size", "op"};
  EXPECT_EQ(nearest("queue_dept", names), "queue_depth");
  EXPECT_EQ(nearest("szie", names), "size");
  EXPECT_EQ(nearest("threads", names), std::nullopt);
  EXPECT_EQ(suggest("threads", names), "choose from: queue_depth, size, op");
}

}  // namespace
}  // namespace ikbench
