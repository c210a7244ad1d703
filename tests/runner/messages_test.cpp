#include "harness/runner/messages.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <cmath>

#include "harness/runner/channel.h"

namespace ikbench::runner {
namespace {

TEST(Messages, KeepWhatJsonTextWouldLose) {
  int ends[2];
  ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  const Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  const std::string bytes("\xFF\0\x80", 3);
  Distribution delays;
  delays.add(Seconds(1), 0.1);
  Result sent{.metrics = {{"a", Exact{std::nan("")}},
                          {"b", Estimate{0.1, std::nullopt, 3}},
                          {"c", delays},
                          {"d", Missing{bytes, false}}},
              .effective = Json{{"real", 3.0}},
              .artifacts = {{"dump", bytes}},
              .children = {{.name = "step", .error = "it broke"}}};
  Json reply;
  EXPECT_TRUE(pack(sent, reply).empty());
  ASSERT_TRUE(Channel(ours.get()).send(reply));
  const Result result = unpack_result(*Channel(theirs.get()).receive(true));
  EXPECT_TRUE(std::isnan(std::get<Exact>(result.metrics.at("a")).value));
  const auto& estimate = std::get<Estimate>(result.metrics.at("b"));
  EXPECT_EQ(std::tuple(estimate.value, estimate.low, estimate.high),
            std::tuple(0.1, std::nullopt, 3));
  EXPECT_EQ(std::get<Distribution>(result.metrics.at("c")).max(), 0.1);
  EXPECT_EQ(std::get<Missing>(result.metrics.at("d")).reason, bytes);
  EXPECT_TRUE(lookup(result.effective, "real").is_number_float());
  EXPECT_EQ(result.artifacts.at(0).content, bytes);
  EXPECT_EQ(result.children.at(0).error, "it broke");
}

}  // namespace
}  // namespace ikbench::runner
