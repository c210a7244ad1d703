#include "harness/evidence/store.h"

#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <future>
#include <set>

#include "harness/base/digest.h"
#include "tests/evidence/sandbox.h"

namespace ikbench::evidence {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

Names names_in(const fs::path& folder) {
  Names names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

Draft draft_of(const std::string& log) {
  return {.kind = "benchmark", .claim_class = "observed", .artifacts = {{"log.txt", log}}};
}

/// Makes longer writes fail, as a full disk would.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  sighandler_t handler_;
  rlimit before_{};
};

class Storing : public Sandbox {
 protected:
  Store open() const { return {runs, {}, Redactor()}; }

  fs::path runs = scratch / "deep" / "runs";
  fs::path staging = runs / ".staging";
};

TEST_F(Storing, TakesTheFolderFromTheFirstPlaceThatNamesOne) {
  EXPECT_EQ(runs_folder(std::nullopt), "runs");
  for (const char* name : {"INFERKIT_RUNS_DIR", "INFERENCEKIT_RUNS_DIR", "IKBENCH_RUNS_DIR"}) {
    set(name, name);
    EXPECT_EQ(runs_folder(std::nullopt), name);
  }
  EXPECT_EQ(runs_folder("given"), "given");
  set("IKBENCH_RUNS_DIR", "");
  EXPECT_EQ(runs_folder(std::nullopt), "INFERENCEKIT_RUNS_DIR");
}

TEST_F(Storing, PutsARecordAndItsArtifactsUnderItsId) {
  Store store = open();
  const Store::Sealed sealed = store.seal(draft_of(std::string(1'000'000, 'a')));
  EXPECT_EQ(names_in(runs), Names{".staging"});
  store.write(sealed);

  const fs::path folder = runs / sealed.id();
  EXPECT_EQ(names_in(folder), (Names{"evidence.json", "log.txt"}));
  EXPECT_EQ(names_in(staging), Names{});
  EXPECT_EQ(read_file(folder / "evidence.json", kLargestRecord), sealed.json);
  EXPECT_EQ(fs::status(folder).permissions(), fs::status(runs).permissions());
  // The long message of FIPS 180-2, appendix B.3.
  const std::string digest = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";
  EXPECT_EQ(sha256_of_file(folder / "log.txt"), digest);
  EXPECT_EQ(lookup(as_list(sealed.record, "artifacts").at(0), "sha256"), digest);
}

TEST_F(Storing, TakesARecordTwiceUnlessTheFirstWasEdited) {
  Store store = open();
  const Store::Sealed sealed = store.seal(draft_of("a"));
  store.write(sealed);
  store.write(sealed);
  std::ofstream(runs / sealed.id() / "evidence.json") << "{}";
  EXPECT_THROW(store.write(sealed), std::runtime_error);
  EXPECT_EQ(names_in(staging), Names{});
}

TEST_F(Storing, RefusesAFolderThatCannotHoldRecords) {
  std::ofstream(scratch / "file") << "text";
  EXPECT_THROW(Store(scratch / "file" / "runs", {}, Redactor()), std::runtime_error);
  EXPECT_THROW(Store("", {}, Redactor()), std::runtime_error);
  const FileSizeLimit full(0);
  EXPECT_THROW(open(), std::runtime_error);
}

TEST_F(Storing, LeavesNothingOfARecordThatCannotBeWritten) {
  Store store = open();
  const Store::Sealed sealed = store.seal(draft_of("fits"));
  {
    const FileSizeLimit nearly_full(100);
    EXPECT_THROW(store.write(sealed), std::runtime_error);
  }
  EXPECT_EQ(names_in(runs), Names{".staging"});
  EXPECT_EQ(names_in(staging), Names{});
}

TEST_F(Storing, SweepsAwayWhatAKilledRunLeft) {
  const auto die_while_writing = [&] {
    StagedFolder staged{StagingArea(runs)};
    staged.add("evidence.json", "{");
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_while_writing(), testing::KilledBySignal(SIGKILL), "");
  ASSERT_EQ(names_in(staging).size(), 1);
  open();
  EXPECT_EQ(names_in(staging), Names{});
}

TEST_F(Storing, DoesNotSweepARecordThatIsBeingWritten) {
  StagedFolder staged{StagingArea(runs)};
  staged.add("evidence.json", "{}");
  open();
  ASSERT_TRUE(staged.publish(runs / "record"));
  EXPECT_EQ(names_in(runs / "record"), Names{"evidence.json"});
}

TEST_F(Storing, SweepsAnotherMachinesFolderOnlyWhenOldAndAnotherToolsNever) {
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(25);
  for (const char* name : {"ikbench-far-new", "ikbench-far-old", "other-tool"}) {
    fs::create_directories(staging / name);
  }
  fs::last_write_time(staging / "ikbench-far-old", long_ago);
  fs::last_write_time(staging / "other-tool", long_ago);
  open();
  EXPECT_EQ(names_in(staging), (Names{"ikbench-far-new", "other-tool"}));
}

TEST_F(Storing, LosesNothingWhenRunsStartAndWriteTogether) {
  const auto write_many = [&](const std::string& writer) {
    for (int i = 0; i < 25; ++i) {
      Store store = open();
      store.write(store.seal(draft_of(writer + std::to_string(i))));
    }
  };
  std::vector<std::future<void>> writers;
  for (const char* writer : {"a", "b", "c", "d"}) {
    writers.push_back(std::async(std::launch::async, write_many, writer));
  }
  for (auto& writer : writers) writer.get();
  EXPECT_EQ(names_in(runs).size(), 101);
  EXPECT_EQ(names_in(staging), Names{});
}

}  // namespace
}  // namespace ikbench::evidence
