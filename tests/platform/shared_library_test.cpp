#include <gmock/gmock.h>
#include <ikbench/interface.h>

#include "harness/platform/device/shared_library.h"
#include "tests/platform/sysroot.h"

namespace ikbench::platform {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

using Library = SysrootTest;

TEST_F(Library, IsTheFirstThatLoads) {
  const SharedLibrary library({"libikbench-absent.so", "libm.so.6"});
  EXPECT_THAT(library.path(), ::testing::StartsWith("/"));
  EXPECT_EQ((Symbol<"fabs", double(double)>(library)(-2)), 2);
}

TEST_F(Library, MayLackASymbolUntilItIsCalled) {
  const Symbol<"noSuchFunction", int()> absent(SharedLibrary({"libm.so.6"}));
  EXPECT_FALSE(absent);
  EXPECT_EQ(absent.if_present(), std::nullopt);
  EXPECT_THAT(absent, ThrowsMessage<std::runtime_error>(HasSubstr("has no noSuchFunction")));
}

TEST_F(Library, ThatIsBrokenIsToldFromOneThatIsAbsent) {
  write("/libbroken.so", "not a library");
  EXPECT_THAT([] { return SharedLibrary({"libikbench-absent.so"}); },
              ThrowsMessage<Skip>(HasSubstr("libikbench-absent.so is not installed")));
  EXPECT_THAT([this] { return SharedLibrary({place_of("/libbroken.so"), "libikbench-absent.so"}); },
              ThrowsMessage<Skip>(HasSubstr("libbroken.so does not load")));
}

}  // namespace
}  // namespace ikbench::platform
