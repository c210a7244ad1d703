#include "reporters/layout.h"

#include <gtest/gtest.h>

namespace ikbench::reporters {
namespace {

TEST(Layout, NoLineStartsLikeAWorkflowCommand) {
  const std::string full(98, 'x');
  EXPECT_EQ(wrap("", 2, full + " ::error::a"), "  " + full + "\n  \\::error::a\n");
  EXPECT_EQ(wrap("", 0, "::a\n\u2003::b"), "\\::a\n\u2003\\::b\n");
  EXPECT_EQ(tabulate({{"::a", "b"}}, 1), " \\::a  b\n");
  EXPECT_EQ(wrap("", 0, "std::sort ::b"), "std::sort ::b\n");
}

}  // namespace
}  // namespace ikbench::reporters
