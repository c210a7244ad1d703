#include <gtest/gtest.h>
#include <ikbench/parameters.h>

namespace ikbench {
namespace {

TEST(Parameters, AnIntegerThatItsTypeCannotHoldIsAnErrorAndNeverWraps) {
  const Parameter<int> reads{{.name = "reads"}};
  EXPECT_EQ(Parameters(Json{{"reads", 7}})[reads], 7);
  EXPECT_THROW(Parameters(Json{{"reads", 4294967297}})[reads], std::runtime_error);
}

TEST(Parameters, AnOptionalNumberIsEmptyForAKeywordButATextIsNot) {
  const Parameters given = Json{{"size", "auto"}};
  EXPECT_EQ(given[Parameter<std::optional<int>>{{.name = "size"}}], std::nullopt);
  EXPECT_EQ(given[Parameter<std::optional<std::string>>{{.name = "size"}}], "auto");
}

}  // namespace
}  // namespace ikbench
