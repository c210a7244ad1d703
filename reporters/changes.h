#pragma once

// What reports say of comparisons, whatever their layout.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/types/judged_run.h"

namespace ikbench::reporters {

/// Of one side of a series. Absent if that has no value.
std::optional<double> median_of(std::vector<double> values);

/// What the change is from.
std::optional<double> baseline_of(const Series& series);

/// The baseline's figure with the change applied. For paired blocks that may differ from the
/// candidate's own median, which would then contradict the change beside it.
std::optional<double> candidate_of(const Series& series);

/// "10.1 ms", or "-".
std::string format_side(std::optional<double> value, std::string_view unit);

/// "worse" or "better" if the change's whole interval lies on that side of zero. Otherwise "same",
/// "no clear change", "too few to tell", "changed" for a metric with no direction, or "not
/// measured".
std::string_view describe_direction(const Series& series);

/// For a table: its name, both sides, the change and that direction.
std::vector<std::string> cells_of(const Series& series);

/// A comparison, and those of its series that a person is shown: the case's headline metrics and
/// every statistic but the median.
struct Compared {
  const Comparison* comparison = nullptr;
  std::vector<const Series*> series;
};

/// Those that have series: first the cases on which a regression gate did not pass, then those that
/// got worse, then those that got better.
std::vector<Compared> list_compared(const JudgedRun& run);

/// Something said of one case or of many.
struct Remark {
  std::string text;
  std::vector<std::string> case_ids;

  /// "a/size:1, a/size:2, a/size:3 and 97 more".
  std::string name_cases() const;
};

/// How the things under test differ, each difference once.
std::vector<Remark> list_differences(const JudgedRun& run);

/// What the changes do not show, such as that code was compared with itself. Each note once.
std::vector<Remark> list_notes(const JudgedRun& run);

/// Those notes, and the ones of cases that make a comparison of their own, by the case's id.
class CaseNotes {
 public:
  explicit CaseNotes(const JudgedRun& run);

  /// With "; " between them. Empty if there are none.
  std::string of(const std::string& case_id) const;
  bool is_compared_with_itself(const std::string& case_id) const;
  /// Each note once.
  const std::vector<Remark>& remarks() const { return remarks_; }

 private:
  std::vector<Remark> remarks_;
  std::map<std::string, std::vector<std::string>> texts_;
};

/// Why comparisons have no series, each reason once. New cases come last.
std::vector<Remark> list_uncompared(const JudgedRun& run);

}  // namespace ikbench::reporters
