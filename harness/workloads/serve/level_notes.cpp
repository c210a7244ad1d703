#include "harness/workloads/serve/level_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/text.h"
#include "harness/workloads/serve/metrics.h"

namespace ikbench::serve {
namespace {

using Request = Level::Request;

constexpr std::size_t kMostCausesShown = 3;
constexpr double kBusiestClient = 0.9;
/// The client is late if a twentieth of its requests are sent later than this.
constexpr Seconds kLongestLag{0.01};
constexpr Seconds kSameRead{5e-6};

struct Mismatches {
  std::size_t count = 0;
  const Request* example = nullptr;
};

template <typename Differs>
Mismatches successes_where(const Level& level, const Differs& differs) {
  Mismatches found;
  for (const Request& each : level.requests) {
    if (each.ok() && differs(each) && found.count++ == 0) found.example = &each;
  }
  return found;
}

void note_lengths(const Level& level, Result& result) {
  const Mismatches outputs = successes_where(
      level, [](const Request& each) { return each.output_tokens != each.asked_output_tokens; });
  if (outputs.count > 0) {
    result.findings.push_back(
        fmt::format("{} of {} replies were not of the length asked for: one had {} tokens, not {}",
                    outputs.count, level.succeeded, outputs.example->output_tokens,
                    outputs.example->asked_output_tokens));
  }
  const Mismatches prompts = successes_where(level, [](const Request& each) {
    return each.prompt_tokens && each.asked_prompt_tokens &&
           each.prompt_tokens != each.asked_prompt_tokens;
  });
  if (prompts.count > 0) {
    result.limitations.push_back(
        fmt::format("{} of {} prompts were not of the length asked for: one had {} tokens, not {}",
                    prompts.count, level.succeeded, *prompts.example->prompt_tokens,
                    *prompts.example->asked_prompt_tokens));
  }
}

}  // namespace

std::string describe_failures(const Level& level) {
  std::map<std::string, std::size_t> counts;
  for (const Request& each : level.requests) {
    if (!each.ok()) ++counts[each.cause];
  }
  std::vector<std::pair<std::string, std::size_t>> causes(counts.begin(), counts.end());
  std::ranges::stable_sort(causes, std::greater(), [](const auto& each) { return each.second; });
  std::vector<std::string> parts;
  for (const auto& [cause, count] : first_of(causes, kMostCausesShown))
    parts.push_back(causes.size() == 1 ? cause : fmt::format("{} ({})", cause, count));
  if (causes.size() > parts.size()) parts.emplace_back("requests.csv has the rest");
  if (level.report.gave_up)
    parts.emplace_back("no more were sent after several time-outs in a row");
  return fmt::format("{} of {} failed: {}", level.failed(),
                     count_of(level.requests.size(), "request"), join(parts, "; "));
}

std::optional<std::string> describe_cache_hits(const Level& level, std::int64_t most) {
  // One that was sent again may meet its own first sending, and is timed from that.
  const Mismatches hits = successes_where(
      level, [&](const Request& each) { return each.cached_tokens > most && !each.resent; });
  if (hits.count == 0) return std::nullopt;
  return fmt::format(
      "the server's prefix cache served {} of {} prompts further than they were shared, so `ttft` "
      "is too low: it had {} tokens of one, where at most {} are explained",
      hits.count, level.succeeded, *hits.example->cached_tokens, most);
}

bool is_client_saturated(const Level& level) {
  return level.report.client_busy > kBusiestClient;
}

std::optional<std::string> describe_slow_client(const Level& level) {
  if (is_client_saturated(level))
    return "the client was the bottleneck: it kept its CPU busy, so tokens were read late";
  const auto late = static_cast<std::size_t>(std::ranges::count_if(
      level.requests, [](const Request& each) { return each.client_lag > kLongestLag; }));
  if (20 * late <= level.requests.size()) return std::nullopt;
  return fmt::format("the client was the bottleneck: it sent {} of {} requests over 10 ms late",
                     late, level.requests.size());
}

void note_timing(const Level& level, Result& result) {
  if (level.report.cut_short) {
    result.findings.push_back("`budget` ended the sending early, after " +
                              count_of(level.requests.size(), "request"));
  }
  if (level.requests.size() == serving::kMostRequests)
    result.limitations.push_back("it stopped at the limit of " +
                                 count_of(serving::kMostRequests, "request"));
  if (level.succeeded == 0) return;
  if (level.end() - level.start() < kFewestWindows * level.lifetime()) {
    result.findings.emplace_back(
        "it lasted under six times as long as a request, too little for intervals; raise "
        "`duration` or `requests`");
  }
  const Distribution& gaps = level.distributions.at("itl");
  if (gaps.count() > 0 && gaps.quantile(0.5) < kSameRead.count()) {
    result.findings.emplace_back(
        "most events came in one read with the event before: a proxy buffers them, or the client "
        "was kept from its CPU, so `itl` and `tpot` may be too low");
  }
}

void note_tokens(const Level& level, Result& result) {
  note_lengths(level, result);
  constexpr const char* kSources[] = {"ids", "usage", "events"};
  std::set<std::string> sources;
  for (const Request& each : level.requests) {
    if (each.ok()) sources.insert(kSources[static_cast<int>(each.counted)]);
  }
  result.effective["tokens_counted_by"] = std::vector<std::string>(sources.begin(), sources.end());
  if (sources.contains("events")) {
    result.limitations.emplace_back(
        "the server reports no usage, so each event was counted as one token");
  }
  if (successes_where(level, [](const Request& each) { return each.hidden_tokens > 0; }).count >
      0) {
    result.limitations.emplace_back(
        "the server counts reasoning that it does not stream; that time is in `ttft`, and `tpot` "
        "is of the visible tokens alone");
  }
  const Mismatches bundled = successes_where(level, [](const Request& each) {
    return 2 * (each.output_tokens - each.hidden_tokens) >= 3 * each.events;
  });
  if (bundled.count > 0) {
    result.limitations.push_back(
        fmt::format("the server bundles several tokens in an event, or some have no text, and "
                    "`itl` is the gap between events{}",
                    bundled.example->first_tokens_guessed
                        ? "; `tpot` takes the first to be as large as the rest"
                        : ""));
  }
}

}  // namespace ikbench::serve
