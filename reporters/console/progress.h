#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/types/judged_run.h"
#include "harness/types/plan.h"

namespace ikbench::reporters {

/// What to print while a run goes on. `now` counts from its start.
///
/// A terminal gets one line, redrawn, with the time left. A log gets a plain line for each case.
class Progress {
 public:
  /// `columns` is the terminal's width, and absent for a log.
  Progress(const Plan& plan, std::optional<std::size_t> columns);

  std::string started(std::size_t index, Seconds now);
  /// `status` is what the case says of itself.
  std::string waiting(Seconds now, const std::string& status = "");
  std::string finished(const CaseReport& report);
  /// Clears the terminal's line.
  std::string ended() const;

 private:
  std::string counter() const;
  std::optional<Seconds> time_left(Seconds now) const;

  const Plan& plan_;
  std::optional<std::size_t> columns_;
  /// For each benchmark, one past its last case.
  std::vector<std::size_t> benchmark_ends_;
  std::size_t started_ = 0;
  std::size_t index_ = 0;
  Seconds case_start_{0};
  std::size_t benchmark_first_ = 0;
  Seconds benchmark_start_{0};
  std::optional<Seconds> last_shown_;
  /// Of the last case that was not measured.
  std::optional<std::string> last_cause_;
};

}  // namespace ikbench::reporters
