#pragma once

// What a workload gives back: plain data, from which the runner writes the records.

#include <ikbench/distribution.h>
#include <ikbench/json.h>

#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ikbench {

enum class Verdict { Pass, Fail, Unproven, NotRun };

/// Why a metric has no value.
struct Missing {
  std::string reason;
  /// False if a healthy machine of this kind has no such figure, as a GPU that shares the host's
  /// memory has no link. A gate with `if_applicable` is then waived.
  bool applies = true;
};

struct Exact {
  double value = 0;
  /// What the value stands for, such as "Gen4 x16".
  std::string label;
};

/// One value a sample, or a time window.
using Samples = std::vector<double>;

/// An absent end is open.
struct Estimate {
  double value = 0;
  std::optional<double> low;
  std::optional<double> high;
};

/// The alternative must be Missing or suit the metric's declared kind.
using Reading = std::variant<Missing, Exact, Samples, Distribution, Estimate>;

/// The most that is physically possible. A median above it makes the case an error.
struct Ceiling {
  std::string metric;
  double value = 0;
  /// Completes "… is more than ", as in "Gen4 x16 can carry".
  std::string description;
};

/// Why a metric cannot settle a gate. A gate that uses it is UNPROVEN where it would have had the
/// verdict `voids`: PASS if the figure may flatter, FAIL if it may wrong a healthy machine, and
/// NOT RUN if it is missing until a setting is given.
struct Doubt {
  std::string metric;
  Verdict voids = Verdict::Pass;
  /// Names the setting that would settle it.
  std::string reason;

  bool operator==(const Doubt&) const = default;
};

/// A verdict of the workload's own, reported and counted like a gate.
struct CheckResult {
  std::string name;
  Verdict verdict = Verdict::NotRun;
  std::string reason;
};

/// A file to keep beside the record. Text is redacted first.
struct Artifact {
  std::string name;  ///< A file name, with no folder.
  std::string content;
  /// What it is, such as "samples" or "log". It cannot be "input".
  std::string role;
  /// In place of `content`, for lines of text that are too many for memory: a file that holds them,
  /// open for reading and writing. See CaseContext::scratch_folder.
  std::shared_ptr<std::FILE> file;
};

/// A line chart for the HTML report, such as latency over time. Gates cannot use it.
struct Plot {
  struct Axis {
    std::string name;
    std::string unit;  ///< One of ikbench::unit.
  };
  /// At most 1,000 points, which are joined in their order.
  struct Line {
    std::string name;
    std::vector<double> x;
    std::vector<double> y;
  };
  /// A labelled line across the chart, such as a limit.
  struct Mark {
    double value = 0;
    std::string label;
  };

  std::string title;
  Axis x;
  Axis y;
  /// At most eight.
  std::vector<Line> lines;
  std::vector<Mark> x_marks;
  std::vector<Mark> y_marks;
};

struct Result {
  /// Index it with the declared MetricSpec. A declared metric that is left out is reported as
  /// missing.
  std::map<std::string, Reading> metrics;
  std::vector<Ceiling> ceilings;
  std::vector<Doubt> doubts;
  /// The settings that were really used, as a map: the engine that `auto` chose, say.
  Json effective;
  /// The known parts of the record's identity, such as {gpu: {name: …}}.
  Json identity;
  /// What was measured, for people: "NVIDIA H100 (CUDA)".
  std::string subject;
  /// What the figures do not show.
  std::vector<std::string> limitations;
  /// What looks wrong with the thing measured. Quoted as the cause when a gate does not pass.
  std::vector<std::string> findings;
  std::vector<CheckResult> checks;
  std::vector<Artifact> artifacts;
  /// Steps with a record of their own, such as the levels of a search. Each needs a `name`.
  std::vector<Result> children;
  std::string name;
  /// Makes the case an error and still keeps its figures. To discard them, throw.
  std::optional<std::string> error;
  std::vector<Plot> plots;
};

/// The key of a result's effective settings that holds its conditions.
inline constexpr const char* kConditions = "conditions";

/// A condition defines a case but is known only once it runs, such as the disk under a path. A
/// stored baseline applies only if its conditions are the same. `what` begins a sentence: "the file
/// system was ext4, is xfs". Records keep it, so never reword it.
inline void add_condition(Result& result, std::string_view what, Json value) {
  result.effective[kConditions][what] = std::move(value);
}

}  // namespace ikbench
