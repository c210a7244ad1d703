#pragma once

// A run as its records tell it, with every verdict made. Reporters need nothing else.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/diagnostic.h"
#include "harness/core/plan.h"
#include "harness/core/quantity.h"
#include "harness/core/result.h"
#include "harness/core/verdict.h"

namespace ikbench {

/// One statistic of a metric.
struct Figure {
  double value = 0;
  std::optional<std::uint64_t> n;
  /// Exact metrics, minima and maxima have none. An absent end is open.
  bool has_interval = false;
  std::optional<double> low;
  std::optional<double> high;
};

struct MetricReport {
  std::string name;
  std::string unit;
  bool headline = false;
  /// The metric that is this one's limit.
  std::string limit;
  std::string label;
  /// Why there are no figures.
  std::string missing;
  /// The value of an exact metric or an estimate stands under Median.
  std::map<Statistic, Figure> figures;

  const Figure* figure(Statistic statistic = Statistic::Median) const;
};

struct CaseReport {
  /// Its place in the plan.
  std::size_t index = 0;
  std::string id;
  std::string benchmark;
  std::string workload;
  std::vector<Coordinate> axes;
  Status status = Status::Ok;
  std::string reason;
  /// Absent if the record could not be written.
  std::optional<std::string> evidence_id;
  std::string subject;
  std::vector<MetricReport> metrics;
  std::vector<std::string> limitations;
  std::vector<std::string> findings;
  std::vector<CheckResult> checks;

  const MetricReport* metric(std::string_view name) const;
};

/// The verdict of one gate on one case, or of one of a workload's own checks.
struct GateReport {
  std::string name;
  std::optional<std::string> case_id;
  Verdict verdict = Verdict::NotRun;
  std::string reason;
  bool optional = false;
  /// These are empty for a workload's check.
  std::string text;
  SourcePosition position;
  /// How far the value lies on the passing side, as a share of the limit.
  std::optional<double> margin;
};

enum class Outcome { Pass, Fail, Error, Unproven, NotRun, Interrupted };

struct JudgedRun {
  /// The manifest's id, if it could be written.
  std::optional<std::string> id;
  std::vector<std::string> suites;
  std::map<std::string, std::string> labels;
  /// "Intel Xeon, 2 CPUs, 23.5 GiB".
  std::string machine;
  Seconds duration{0};
  /// Those that finished, in the plan's order.
  std::vector<CaseReport> cases;
  std::size_t unfinished = 0;
  std::vector<GateReport> gates;
  std::size_t deselected = 0;
  /// What holds for the whole run, such as a debug build.
  std::vector<std::string> limitations;
  /// Why evidence could not be written.
  std::vector<std::string> faults;
  Outcome outcome = Outcome::NotRun;
  int exit_code = 0;
};

std::string_view name_of(Outcome outcome);

/// "24.9 GB/s [24.7, 25.1]": the ends have units if their scale differs. An open end is "?".
std::string format_figure(const Figure& figure, std::string_view unit, int digits = 3);

}  // namespace ikbench
