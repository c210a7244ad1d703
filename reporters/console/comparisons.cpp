#include "reporters/console/comparisons.h"

#include <fmt/format.h>

#include <span>

#include "harness/base/text.h"
#include "reporters/changes.h"

namespace ikbench::reporters {
namespace {

/// The JSON report has the rest.
constexpr std::size_t kMostCompared = 20;
constexpr std::size_t kMostRemarks = 10;

std::string describe_changes(const Compared& compared) {
  std::vector<std::vector<std::string>> rows;
  for (const Series* series : compared.series) {
    std::vector<std::string>& cells = rows.emplace_back(cells_of(*series));
    cells[0] = shorten(cells[0], 24);
    cells[2].insert(0, "→  ");
  }
  const Comparison& comparison = *compared.comparison;
  return wrap("", 2, fmt::format("{} against {}", comparison.case_id, comparison.baseline)) +
         tabulate(rows, 4);
}

/// The cases are named unless the remark holds for every one of `total`.
std::string describe_remarks(std::span<const Remark> remarks, const std::string& lead,
                             std::size_t indent, std::size_t total) {
  std::string text;
  for (const Remark& remark : first_of(remarks, kMostRemarks)) {
    text += wrap(lead, indent, remark.text);
    if (remark.case_ids.size() != total) text += wrap("", indent + 2, remark.name_cases());
  }
  if (remarks.size() > kMostRemarks)
    text += wrap(lead, indent, fmt::format("and {} more", remarks.size() - kMostRemarks));
  return text;
}

}  // namespace

std::string describe_comparisons(const JudgedRun& run, const Style& style) {
  const std::vector<Compared> compared = list_compared(run);
  std::string text;
  for (const Compared& each : first_of(compared, kMostCompared)) text += describe_changes(each);
  if (compared.size() > kMostCompared) {
    text += wrap(
        "", 2,
        fmt::format("and {} more; --report json has them all", compared.size() - kMostCompared));
  }
  return text +
         describe_remarks(list_notes(run), "  " + style.paint(Tone::Strong, "note:") + " ", 8,
                          run.comparisons.size()) +
         describe_remarks(list_differences(run), "  " + style.paint(Tone::Strong, "differs:") + " ",
                          11, run.comparisons.size()) +
         describe_remarks(list_uncompared(run), "", 2, 0);
}

}  // namespace ikbench::reporters
