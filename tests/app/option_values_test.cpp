#include "harness/app/option_values.h"

#include <gtest/gtest.h>

#include "harness/app/parse_age.h"
#include "harness/base/mistake.h"

namespace ikbench::app {
namespace {

TEST(Labels, SplitAtTheFirstEqualsSignAndNameOneNode) {
  EXPECT_EQ(read_labels({"flags=a=b"}).at("flags"), "a=b");
  for (const char* wrong : {"node", "=n1", "node=", "node=n1,n2", "node=n[1-2]"})
    EXPECT_THROW(read_labels({wrong}), Mistake) << wrong;
}

TEST(Shares, AreNeverBarePercentages) {
  EXPECT_EQ(read_share("--tolerance", "150%"), 1.5);
  EXPECT_EQ(read_share("--tolerance", "0.25"), 0.25);
  for (const char* wrong : {"1", "5", "-1%"})
    EXPECT_THROW(read_share("--tolerance", wrong), Mistake) << wrong;
}

TEST(Ages, AreDatesInUtcOrTimesWithAnUnambiguousUnit) {
  EXPECT_EQ(parse_age("--since", "2026-03-01 08:00"), "2026-03-01T08:00:00.000Z");
  EXPECT_LT(parse_age("--since", "1w"), parse_age("--since", "6 days"));
  EXPECT_GT(parse_age("--since", "1w"), parse_age("--since", "169h"));
  for (const char* wrong : {"2026-02-30", "3m", "-1d"})
    EXPECT_THROW(parse_age("--since", wrong), Mistake) << wrong;
}

}  // namespace
}  // namespace ikbench::app
