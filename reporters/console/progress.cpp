#include "reporters/console/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/text.h"
#include "reporters/console/cases.h"
#include "reporters/known_causes.h"

namespace ikbench::reporters {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";
/// Drawing takes a CPU from the case under measurement, so it is kept rare.
constexpr Seconds kRedrawEvery{0.25};
/// CI services end a job that is silent for long.
constexpr Seconds kLogEvery{60};

std::string clock_time(Seconds time) {
  const auto seconds = std::lround(std::ceil(time.count()));
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min", seconds / 3600, seconds / 60 % 60);
}

}  // namespace

Progress::Progress(const Plan& plan, std::optional<std::size_t> columns)
    : plan_(plan), columns_(columns), benchmark_ends_(plan.benchmarks.size()) {
  for (std::size_t index = 0; index < plan.cases.size(); ++index) {
    benchmark_ends_[plan.cases[index].benchmark] = index + 1;
  }
}

std::string Progress::counter() const {
  const std::string total = std::to_string(plan_.cases.size());
  return fmt::format("[{:>{}}/{}]", index_ + 1, total.size(), total);
}

/// The rest of this benchmark at its own pace, and the other cases at the run's.
std::optional<Seconds> Progress::time_left(Seconds now) const {
  if (started_ <= 1) return std::nullopt;
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const Seconds pace = case_start_ / real(started_ - 1);
  const Seconds own_pace = index_ > benchmark_first_
                               ? (case_start_ - benchmark_start_) / real(index_ - benchmark_first_)
                               : pace;
  const std::size_t end = benchmark_ends_[plan_.cases[index_].benchmark];
  return std::max(Seconds(0), own_pace - (now - case_start_)) + own_pace * real(end - index_ - 1) +
         pace * real(plan_.cases.size() - end);
}

std::string Progress::started(std::size_t index, Seconds now) {
  // A resumed run passes over the cases that it has.
  if (started_++ == 0 || index != index_ + 1 ||
      plan_.cases[index].benchmark != plan_.cases[index_].benchmark) {
    benchmark_first_ = index;
    benchmark_start_ = now;
  }
  index_ = index;
  case_start_ = now;
  if (!columns_) last_shown_ = now;
  return waiting(now);
}

std::string Progress::waiting(Seconds now, const std::string& status) {
  if (last_shown_ && now - *last_shown_ < (columns_ ? kRedrawEvery : kLogEvery)) return {};
  last_shown_ = now;
  const std::string id = printable(plan_.cases[index_].id);
  if (!columns_)
    return fmt::format("{} {}  still running after {}{}{}\n", counter(), id,
                       clock_time(now - case_start_), status.empty() ? "" : ": ",
                       shorten(printable(status), 200));
  const std::optional<Seconds> left = time_left(now);
  const std::string estimate = left && *left > Seconds(0)
                                   ? fmt::format("about {} left", clock_time(*left))
                                   : clock_time(now) + " so far";
  return kClearLine + shorten(fmt::format("{} {}  {}{}{}", counter(), estimate, printable(status),
                                          status.empty() ? "" : "  ", id),
                              std::max<std::size_t>(*columns_, 20) - 1);
}

std::string Progress::finished(const CaseReport& report) {
  if (columns_ && report.status != Status::Error) return {};
  const bool is_repeated = report.status != Status::Ok && cause_key(report.reason) == last_cause_;
  if (report.status != Status::Ok) last_cause_ = cause_key(report.reason);
  if (columns_ && is_repeated) return {};
  if (columns_) last_shown_.reset();
  return fmt::format("{}{} {}  {}\n", ended(), counter(), printable(report.id),
                     is_repeated ? fmt::format("{}, as above", name_of(report.status))
                                 : shorten(printable(summarise_case(report)), 200));
}

std::string Progress::ended() const {
  return columns_ ? kClearLine : "";
}

}  // namespace ikbench::reporters
