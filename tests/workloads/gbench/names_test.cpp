#include "harness/workloads/gbench/names.h"

#include <gtest/gtest.h>

namespace ikbench::gbench {
namespace {

using Names = std::vector<std::string>;

TEST(GbenchNames, AreTheLinesThatTheProgramDoesNotPrintAnyway) {
  EXPECT_EQ(listed_names("a\nb\n", ""), (Names{"a", "b"}));
  EXPECT_EQ(listed_names("hello\n\na\nb\n", "hello\n\n"), (Names{"a", "b"}));
  EXPECT_EQ(listed_names("a\nb\nbye", "bye"), (Names{"a", "b"}));
  EXPECT_EQ(listed_names("hello\nbye\n", "hello\nbye\n"), Names{});
  EXPECT_EQ(listed_names("a\n", "Failed to match any benchmarks against regex: ^$\n"), Names{"a"});
}

TEST(GbenchNames, AreFoundAmongLinesThatChange) {
  EXPECT_EQ(listed_names("seed 12\n0.31 s to load\nsort\nscan\n7 ms in all\n",
                         "seed 907\n1.2 s to load\n11 ms in all\n"),
            (Names{"sort", "scan"}));
}

TEST(GbenchNames, AreNumberedWhenRepeated) {
  EXPECT_EQ(listed_names("a\nb\na\na\n", ""), (Names{"a", "b", "a#2", "a#3"}));
}

TEST(GbenchNames, BecomeFiltersThatMatchWholeNames) {
  EXPECT_EQ(filter_for("f<a[1]>/min_time:0.5"), R"(^f<a\[1]>/min_time:0\.5$)");
  EXPECT_EQ(filter_for("-a"), "^-a$");
  EXPECT_EQ(filter_for("a#2"), "^a(#2)?$");
  EXPECT_EQ(filter_for("c#"), "^c#$");
  EXPECT_EQ(filter_for("12"), "^12$");
}

}  // namespace
}  // namespace ikbench::gbench
