#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/os/descriptor.h"
#include "harness/types/registry.h"
#include "harness/workloads/builtin.h"
#include "tests/workloads/drive_loop.h"

namespace ikbench {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
constexpr double kMiB = 1 << 20;

Words shell(const std::string& script) {
  return {"sh", "-c", script};
}

class Command : public testing::Test {
 protected:
  Command() {
    std::string pattern = fs::temp_directory_path() / "ikbench-command-XXXXXX";
    folder_ = ::mkdtemp(pattern.data());
  }
  ~Command() override { fs::remove_all(folder_); }

  void write(const std::string& name, const std::string& content, bool executable = true) {
    std::ofstream(folder_ / name) << content;
    if (executable) fs::permissions(folder_ / name, fs::perms::owner_all);
  }

  void want_count_x() {
    parameters_["metrics"] = parse_json(R"({"x": {"unit": "count", "better": "higher"}})");
  }

  std::unique_ptr<Loop> prepare(const Words& words) {
    parameters_["run"] = Json{{"arguments", words}, {"folder", folder_.string()}};
    return workload_->prepare({.parameters = parameters_});
  }

  Sample sample(const Words& words) { return take_sample(*prepare(words)); }

  std::string failure(const Words& words) {
    try {
      sample(words);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "no failure";
  }

  fs::path folder_;
  Json parameters_;
  std::unique_ptr<Workload> workload_ = make_command_workload();
};

TEST_F(Command, HasASoundDeclaration) {
  EXPECT_NO_THROW(Registry().add(make_command_workload()));
}

TEST_F(Command, TellsElapsedTimeFromCpuTime) {
  const Sample slept = sample({"sleep", "0.1"});
  EXPECT_GE(slept.at("time"), 0.1);
  EXPECT_LT(slept.at("cpu_time"), slept.at("time") - 0.05);
  // The limit ends the child after a second of CPU time, however fast the machine is.
  const Sample spun = sample(shell("sh -c 'ulimit -t 1; while :; do :; done'; true"));
  EXPECT_NEAR(spun.at("cpu_time"), 1, 0.5);
}

TEST_F(Command, ReportsTheProgramsOwnPeakMemory) {
  const std::string ballast(256 << 20, 'x');
  EXPECT_LT(sample({"true"}).at("max_rss"), 32 * kMiB);
  EXPECT_NEAR(sample({"dd", "if=/dev/zero", "bs=64M", "count=1"}).at("max_rss"), 68 * kMiB,
              6 * kMiB);
  EXPECT_LT(sample({"true"}).at("max_rss"), 32 * kMiB);
  EXPECT_EQ(ballast.find('y'), std::string::npos);
}

TEST_F(Command, PassesArgumentsEnvironmentAndFolder) {
  write("check", R"(#!/bin/sh
    [ $# = 3 ] && [ "$1" = 'a b;$c' ] && [ -z "$2" ] && [ ${#3} = 100000 ] &&
      [ "$GIVEN" = 1.10 ] && [ -f check ] && ! read -r line)");
  parameters_["env"] = Json{{"GIVEN", "1.10"}, {"PATH", "/nowhere:."}};
  EXPECT_EQ(failure({"check", "a b;$c", "", std::string(100000, 'x')}), "no failure");
}

TEST_F(Command, LeavesOurDescriptorsAndIgnoredSignalsBehind) {
  const Descriptor leaked(::fcntl(STDERR_FILENO, F_DUPFD, 50));
  const auto previous = std::signal(SIGTERM, SIG_IGN);
  EXPECT_EQ(failure(shell("[ ! -e /proc/$$/fd/" + std::to_string(leaked.get()) + " ]")),
            "no failure");
  EXPECT_EQ(failure(shell("kill $$")),
            "'sh' was killed by signal 15 (SIGTERM) and printed nothing");
  std::signal(SIGTERM, previous);
}

TEST_F(Command, RefusesANulThatWouldSplitAnArgumentOrAValue) {
  const std::string text("a\0b", 3);
  prepare({"true", text});
  parameters_["env"] = Json{{"GOOD", "a"}, {"BAD", text}};
  const std::vector<Problem> problems = workload_->validate(parameters_);
  ASSERT_EQ(problems.size(), 2);
  EXPECT_EQ(problems[1].path, Words{"run"});
  EXPECT_EQ(problems[0].path, (Words{"env", "BAD"}));
}

TEST_F(Command, QuotesTheEndOfStderr) {
  EXPECT_EQ(failure(shell("seq 100000 >&2; printf 'bad \\377\\n' >&2; exit 3")),
            "'sh' exited with status 3; its stderr ends: 99997 | 99998 | 99999 | 100000 | bad �");
}

TEST_F(Command, QuotesStdoutOnlyIfStderrIsEmpty) {
  EXPECT_EQ(failure(shell("echo no model; exit 1")),
            "'sh' exited with status 1; its stdout ends: no model");
  EXPECT_EQ(failure(shell("echo loading; echo no model >&2; exit 1")),
            "'sh' exited with status 1; its stderr ends: no model");
}

TEST_F(Command, RefusesAnAssignmentInPlaceOfTheProgram) {
  const auto problems = [&](const Words& words) {
    return workload_->validate(Json{{"run", Json{{"arguments", words}}}});
  };
  EXPECT_EQ(problems({"FOO=1", "prog"}).at(0).fix, "move it to `env: {FOO: …}`");
  EXPECT_TRUE(problems({"./mode=fast/prog"}).empty());
  EXPECT_TRUE(problems({"env", "FOO=1", "prog"}).empty());
}

TEST_F(Command, SaysWhyAProgramCannotRun) {
  write("plain", "#!/bin/sh\n", false);
  write("bare", "true\n");
  write("orphan", "#!/no/such/interpreter\n");
  const std::pair<const char*, const char*> table[] = {{"no-such-program", "it is not on the PATH"},
                                                       {"./absent", "there is no such file"},
                                                       {"bare", "did you mean './bare'?"},
                                                       {"./plain", "chmod +x"},
                                                       {"./bare", "a script needs a #! line"},
                                                       {"./orphan", "its interpreter"},
                                                       {"/", "it is a folder"}};
  for (const auto& [word, cause] : table) {
    EXPECT_NE(failure({word}).find(cause), std::string::npos) << failure({word});
  }
}

TEST_F(Command, ReadsItsOwnMetricsAfreshForEachSample) {
  want_count_x();
  const auto loop = prepare(shell(R"sh(echo >>runs; echo "{\"x\": $(wc -l <runs)}")sh"));
  EXPECT_EQ(take_sample(*loop).at("x"), 1);
  EXPECT_EQ(take_sample(*loop).at("x"), 2);

  Words headlines;
  for (const MetricSpec& spec : workload_->metrics(parameters_)) {
    if (spec.headline) headlines.push_back(spec.name);
  }
  EXPECT_EQ(headlines, (Words{"time", "x"}));
}

TEST_F(Command, RefusesOutputWithoutGoodJson) {
  want_count_x();
  EXPECT_EQ(failure({"true"}), "'true' printed nothing, but 'metrics' needs JSON on its stdout");
  EXPECT_TRUE(failure({"echo", "x=1"}).ends_with("its stdout ends: x=1"));
  EXPECT_TRUE(failure({"echo", R"({"x": NaN})"}).starts_with("'echo' printed bad JSON: "));
  EXPECT_TRUE(failure(shell("echo [; yes 1, | head -c 18000000; echo 1]"))
                  .ends_with("the last 16 MiB of its output, the limit"));
}

TEST_F(Command, KeepsOnlyTheEndOfAHugeOutput) {
  const auto peak = [] {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024;
  };
  const double before = peak();
  want_count_x();
  EXPECT_EQ(sample(shell(R"(head -c 700M /dev/zero; echo; echo '{"x": 7}')")).at("x"), 7);
  EXPECT_LT(peak() - before, 300 * kMiB);
}

TEST_F(Command, EndsABackgroundChildThatHoldsThePipes) {
  want_count_x();
  const Sample result = sample(shell(R"(sleep 100 & echo "{\"x\": $!}")"));
  EXPECT_LT(result.at("time"), 50);
  const std::string child = "/proc/" + std::to_string(static_cast<int>(result.at("x")));
  const auto alive = [&] { return ::access((child + "/fd/1").c_str(), F_OK) == 0; };
  for (int tries = 0; tries < 1000 && alive(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_FALSE(alive());
}

TEST_F(Command, IsNotHeldByAChildThatLeftTheGroupAndKeepsWriting) {
  // `yes` ends by SIGPIPE once the pipe is closed.
  EXPECT_EQ(failure(shell("setsid sh -c ': >left; exec yes' & until [ -e left ]; do :; done")),
            "no failure");
}

TEST_F(Command, OutlivesItsLauncher) {
  EXPECT_EQ(failure(shell("kill -9 $PPID")),
            "the process that starts and times the program has died");
  EXPECT_EQ(failure({"true"}), "no failure");
}

TEST_F(Command, RecordsTheProgramsNameAndCurrentHashAlone) {
  parameters_["env"] = Json{{"TOKEN", "secret"}};
  for (const std::string script : {"#!/bin/sh\n", "#!/bin/sh\ntrue\n"}) {
    write("tool", script);
    Result result;
    prepare({"./tool", "--key=secret"})->finish(result);
    EXPECT_EQ(result.effective, Json({{"program", "tool"}, {"sha256", sha256_of(script)}}));
  }
}

}  // namespace
}  // namespace ikbench
