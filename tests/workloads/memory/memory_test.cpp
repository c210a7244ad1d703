#include <gtest/gtest.h>

#include <thread>

#include "harness/types/registry.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/memory/memory_loop.h"
#include "tests/workloads/drive_loop.h"

namespace ikbench::memory {
namespace {

Parameters with(const Json::object_t& given) {
  Json parameters = Json{{"op", "copy"},   {"size", 4096},       {"threads", 1},
                         {"numa", "auto"}, {"huge_pages", true}, {"kernel", "auto"}};
  for (const auto& [name, value] : given) parameters[name] = value;
  return parameters;
}

std::unique_ptr<Loop> prepare(const Json::object_t& given) {
  return make_memory_workload()->prepare({.parameters = with(given), .seed = 1});
}

Result measure(Loop& loop) {
  take_sample(loop);
  loop.start_measuring();
  take_sample(loop, 3);
  Result result;
  loop.finish(result);
  return result;
}

std::unique_ptr<Loop> loop_with(Op op, std::vector<Kernel> kernels) {
  return make_loop({.op = op,
                    .size = 4096,
                    .placement = place(platform::topology(), 1, std::nullopt),
                    .kernels = std::move(kernels)});
}

TEST(Memory, HasASoundDeclaration) {
  EXPECT_NO_THROW(Registry().add(make_memory_workload()));
}

TEST(Memory, CountsTrafficAsStreamDoes) {
  const std::map<std::string, Sample> expected{
      {"copy", {{"bandwidth", 4096}, {"copy_rate", 2048}}},
      {"memcpy", {{"bandwidth", 4096}, {"copy_rate", 2048}}},
      {"read", {{"bandwidth", 2048}}},
      {"write", {{"bandwidth", 2048}}},
      {"triad", {{"bandwidth", 6144}}}};
  for (const auto& [op, sample] : expected) {
    EXPECT_EQ(prepare({{"op", op}})->describe_sample(Seconds(2)), sample) << op;
  }
}

TEST(Memory, RunsEveryOpOnAllThreadsAtAwkwardSizes) {
  for (const std::string op : {"copy", "memcpy", "read", "write", "triad"}) {
    for (const int size : {64, op == "triad" ? 1000008 : 1000003}) {
      const Result result = measure(*prepare({{"op", op}, {"size", size}, {"threads", "all"}}));
      EXPECT_EQ(as_integer(result.effective, "size"), size);
      EXPECT_EQ(as_integer(result.effective, "threads"), platform::topology().cpus.size());
      EXPECT_EQ(result.metrics.contains("copy_rate"), op != "copy" && op != "memcpy");
      EXPECT_FALSE(result.limitations.empty());
    }
  }
}

TEST(Memory, UsesANamedKernel) {
  const Result result =
      measure(*prepare({{"kernel", "portable_x4"}, {"size", 4 << 20}, {"huge_pages", false}}));
  EXPECT_EQ(as_text(result.effective, "kernel"), "portable_x4");
  EXPECT_EQ(as_text(result.effective, "stores"), "ordinary");
  EXPECT_EQ(as_number(result.effective, "huge_page_share"), 0);
  EXPECT_TRUE(lookup(result.effective, "trial").is_null());
}

TEST(Memory, UsesTheWinnerOfTheTrial) {
  const Kernel slow{"slow", "ordinary", [](const Slice& slice, std::int64_t passes) {
                      std::this_thread::sleep_for(std::chrono::milliseconds(30));
                      return portable_kernel(Op::Copy, 1)(slice, passes);
                    }};
  const Result result = measure(*loop_with(Op::Copy, {slow, kernel_named(Op::Copy, "portable")}));
  EXPECT_EQ(as_text(result.effective, "kernel"), "portable");
  EXPECT_LT(as_number(result.effective, "trial", "slow"), 8192 / 0.03);
}

TEST(Memory, CatchesAKernelThatStopsShort) {
  const Kernel short_copy{"short", "ordinary", [](const Slice& slice, std::int64_t passes) {
                            Slice less = slice;
                            --less.size;
                            return portable_kernel(Op::Copy, 1)(less, passes);
                          }};
  try {
    measure(*loop_with(Op::Copy, {short_copy}));
    FAIL() << "verified";
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(),
                 "verification failed with the kernel 'short': byte 4095 of the result is wrong");
  }
}

TEST(Memory, CatchesAKernelThatWorksOnlyDuringWarmUp) {
  const Kernel lazy{"lazy", "ordinary", [](const Slice& slice, std::int64_t passes) {
                      return portable_kernel(Op::Copy, 1)(slice, passes == 1 ? 1 : 0);
                    }};
  EXPECT_THROW(measure(*loop_with(Op::Copy, {lazy})), std::runtime_error);
}

TEST(Memory, CatchesAReadThatLeavesOutPasses) {
  const Kernel once{"once", "none", [](const Slice& slice, std::int64_t /*passes*/) {
                      return portable_kernel(Op::Read, 1)(slice, 1);
                    }};
  EXPECT_THROW(measure(*loop_with(Op::Read, {once})), std::runtime_error);
}

TEST(Memory, SkipsWhatTheMachineCannotHold) {
  EXPECT_THROW(prepare({{"size", std::int64_t{1} << 50}}), Skip);
  EXPECT_THROW(prepare({{"size", (std::int64_t{1} << 48) + 4096}}), Skip);
  EXPECT_THROW(prepare({{"numa", 65535}}), Skip);
}

TEST(Memory, RunsOnEveryNodeThatItDiscovers) {
  for (const std::string& node : make_memory_workload()->discover("numa", with({}))) {
    const int id = std::stoi(node);
    if (platform::topology().node(id)->cpus.empty()) continue;
    EXPECT_EQ(as_integer(measure(*prepare({{"numa", id}})).effective, "numa"), id);
  }
}

TEST(Memory, RefusesParametersThatDoNotGoTogether) {
  const auto workload = make_memory_workload();
  EXPECT_TRUE(workload->validate(with({{"op", "triad"}, {"size", "auto"}})).empty());
  EXPECT_TRUE(workload->validate(with({{"kernel", "movsb"}, {"size", 1001}})).empty());
  const std::vector<Problem> problems =
      workload->validate(with({{"op", "triad"}, {"size", 1001}, {"kernel", "movsb"}}));
  ASSERT_EQ(problems.size(), 2);
  EXPECT_EQ(problems[0].fix, "write 1000");
  EXPECT_EQ(problems[1].message, "triad has no kernel 'movsb'");
}

}  // namespace
}  // namespace ikbench::memory
