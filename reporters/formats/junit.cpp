// JUnit XML, as GitLab and Jenkins read it: a test for the run, each verdict and each case.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/base/text.h"
#include "reporters/changes.h"
#include "reporters/console/cases.h"
#include "reporters/console/profile.h"
#include "reporters/reporters.h"
#include "reporters/summary.h"

namespace ikbench::reporters {
namespace {

/// GitLab refuses a file of 30 MB.
constexpr std::size_t kMostBytes = 29'000'000;

constexpr std::string_view kFailure = "failure";
constexpr std::string_view kError = "error";
constexpr std::string_view kSkipped = "skipped";

struct Test {
  /// "run", "gates" or "cases".
  std::string_view group;
  std::string name;
  std::string file;
  Seconds time{0};
  /// The child element that says how it ended. Empty for a pass.
  std::string_view result;
  std::string_view type;
  std::string message;
  std::string body;
};

/// XML 1.0 has no way to write a control character, U+FFFE or U+FFFF.
std::string escape_xml(std::string_view text) {
  return replace_all(replace_all(escape_markup(text), "\uFFFE", "\uFFFD"), "\uFFFF", "\uFFFD");
}

std::string attribute(std::string_view name, std::string_view value) {
  return fmt::format(" {}=\"{}\"", name, escape_xml(printable(value)));
}

/// Red exactly when the exit code is not 0, whatever the other tests show.
Test test_of(const JudgedRun& run) {
  Test test{.group = "run", .name = "verdict", .type = name_of(run.outcome)};
  if (run.exit_code != 0) test.result = run.outcome == Outcome::Fail ? kFailure : kError;
  test.message = fmt::format("{} {}: {}", test.type, describe_exit(run), count_results(run));
  test.body = test.message;
  for (const std::string& fault : run.faults) test.body += "\n" + fault;
  const CaseNotes notes(run);
  for (const Remark& remark : notes.remarks())
    test.body += fmt::format("\n{}: {}", remark.name_cases(), remark.text);
  return test;
}

Test test_of(const GateReport& gate, const JudgedRun& run) {
  Test test{.group = "gates",
            .name = gate.case_id ? gate.name + ": " + *gate.case_id : gate.name,
            .file = gate.position.file,
            .type = label_of(gate)};
  if (is_red(gate, run)) {
    test.result = gate.verdict == Verdict::NotRun ? kError : kFailure;
  } else if (test.type != "PASS") {
    test.result = kSkipped;
  }
  test.body = test.message = fmt::format("{}: {}", test.type, explain(gate));
  if (gate.position.line != 0)
    test.body += fmt::format("\n{}: {}", spell(gate.position), gate.text);
  return test;
}

Test test_of(const CaseReport& report) {
  Test test{.group = "cases", .name = report.id, .time = report.duration};
  if (report.status == Status::Ok) {
    test.body = join(main_figures(report), "\n");
  } else {
    test.result = report.status == Status::Error ? kError : kSkipped;
    test.type = name_of(report.status);
    test.body = test.message = report.reason;
  }
  return test;
}

/// GitLab drops a test whose name it has seen, which could be the one that failed.
void make_names_unique(std::vector<Test>& tests) {
  std::set<std::string> taken;
  std::map<std::string, std::size_t> repeats;
  for (Test& test : tests) {
    const std::string name = test.name;
    while (!taken.insert(attribute(test.group, test.name)).second)
      test.name = fmt::format("{} ({})", name, ++repeats[name] + 1);
  }
}

std::string element_of(const Test& test, const std::string& package) {
  // GitLab shows the body, and Jenkins the message too.
  const std::string_view child = test.result.empty() ? "system-out" : test.result;
  return fmt::format(
      "    <testcase{}{}{} time=\"{:.3f}\">\n      <{}{}>{}</{}>\n    </testcase>\n",
      attribute("classname", fmt::format("{}.{}", package, test.group)),
      attribute("name", test.name), test.file.empty() ? "" : attribute("file", test.file),
      test.time.count(), child,
      test.result.empty() ? "" : attribute("type", test.type) + attribute("message", test.message),
      escape_xml(test.body), child);
}

int urgency_of(const Test& test) {
  if (test.group == "run") return 0;
  return test.result.empty() ? 3 : test.result == kSkipped ? 2 : 1;
}

}  // namespace

std::string junit_report(const JudgedRun& run, const Presentation& /*presentation*/) {
  std::vector<Test> tests{test_of(run)};
  constexpr std::size_t kRowsOfAProfile = 8;
  std::map<std::string, std::string> profiles;
  for (const ShownProfile& shown : list_profiles(run, kRowsOfAProfile))
    profiles[shown.profiled->case_id] += "\n\n" + describe_profile(shown, 0);
  const auto add = [&](Test test, const std::string& case_id) {
    if (const auto found = profiles.find(case_id); found != profiles.end())
      test.body += found->second;
    tests.push_back(std::move(test));
  };
  for (const GateReport& gate : run.gates)
    add(test_of(gate, run), gate.verdict == Verdict::Pass ? "" : gate.case_id.value_or(""));
  for (const CaseReport& report : run.cases) add(test_of(report), report.id);
  make_names_unique(tests);
  std::ranges::stable_sort(tests, {}, urgency_of);

  // Jenkins splits a class name at its last dot.
  std::string package = run.suites.empty() ? "ikbench" : join(run.suites, "+");
  std::ranges::replace(package, '.', '_');
  std::string elements;
  std::map<std::string_view, std::size_t> results;
  std::size_t written = 0;
  for (const Test& test : tests) {
    const std::string element = element_of(test, package);
    if (written > 0 && elements.size() + element.size() > kMostBytes) break;
    elements += element;
    ++results[test.result];
    ++written;
  }
  if (written < tests.size()) {
    const std::string note = count_of(tests.size() - written, "test") + " did not fit in the file";
    elements += element_of({.group = "run",
                            .name = "left out",
                            .result = kSkipped,
                            .type = kSkipped,
                            .message = note,
                            .body = note},
                           package);
    ++results[kSkipped];
    ++written;
  }

  const std::string totals =
      fmt::format(R"({} tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")",
                  attribute("name", package), written, results[kFailure], results[kError],
                  results[kSkipped], run.duration.count());
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites{0}>\n  <testsuite{0}>\n{1}  </testsuite>\n</testsuites>\n",
      totals, elements);
}

}  // namespace ikbench::reporters
