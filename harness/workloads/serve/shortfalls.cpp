#include "harness/workloads/serve/shortfalls.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/text.h"
#include "harness/workloads/serve/metrics.h"

namespace ikbench::serve {
namespace {

using Request = Level::Request;

constexpr double kLeastShare = 0.9;
/// For a prompt that was sized by the usage of two short ones, which is only an estimate.
constexpr double kLeastShareOfEstimate = 0.8;
/// Templates and tokenisers differ by this many tokens with nothing lost.
constexpr std::int64_t kPromptSlack = 16;
constexpr std::int64_t kReplySlack = 2;

bool falls_short(std::int64_t got, std::int64_t due, double share, std::int64_t slack) {
  return due - got > slack && static_cast<double>(got) < share * static_cast<double>(due);
}

std::int64_t prompt_due(const Request& request) {
  return request.asked_prompt_tokens.value_or(request.least_prompt_tokens);
}

bool is_short(const Request& request) {
  // An event may hold several tokens, so without a count the server's word is all there is.
  if (request.counted == serving::Exchange::Counted::Events && request.hit_limit) return false;
  return request.ok() && falls_short(request.output_tokens + request.further_tokens,
                                     request.asked_output_tokens, kLeastShare, kReplySlack);
}

}  // namespace

std::optional<std::string> describe_cut_prompts(const Level& level, const serving::Dialect& dialect,
                                                const serving::Calibration& calibration) {
  const double share = calibration.source == serving::Calibration::Source::Tokeniser
                           ? kLeastShare
                           : kLeastShareOfEstimate;
  const auto is_cut = [&](const Request& each) {
    if (!each.ok() || !each.prompt_tokens) return false;
    // More cached tokens than all tokens show a server that counts only those that it computed.
    const std::int64_t apart = each.cached_tokens > each.prompt_tokens ? *each.cached_tokens : 0;
    return falls_short(*each.prompt_tokens + apart, prompt_due(each), share, kPromptSlack);
  };
  const auto example = std::ranges::find_if(level.requests, is_cut);
  if (example == level.requests.end()) return std::nullopt;
  return fmt::format(
      "the server cut {} of {} prompts short: it read {} tokens of one that had {}{}; raise {}, or "
      "send shorter prompts",
      std::ranges::count_if(level.requests, is_cut), level.succeeded, *example->prompt_tokens,
      example->asked_prompt_tokens ? "" : "at least ", prompt_due(*example),
      dialect.context_setting);
}

void doubt_short_replies(const Level& level, Result& result) {
  const auto count = std::ranges::count_if(level.requests, is_short);
  if (count == 0) return;
  const std::string reason = fmt::format(
      "{} of {} replies had under 90% of the tokens asked for, so this is not the figure for that "
      "length; set `output_length: natural` to accept what comes",
      count, level.succeeded);
  for (const char* metric : {"e2e", "time", "token_rate", "request_rate", "goodput",
                             "slo_attainment", "cost_per_million_tokens"}) {
    for (const Verdict verdict : {Verdict::Pass, Verdict::Fail})
      result.doubts.push_back({metric, verdict, reason});
  }
}

void doubt_early_end(const Level& level, const Parameters& parameters, Result& result) {
  const bool has_count = !parameters["requests"].is_null();
  const bool has_extent = !parameters["duration"].is_null() || !parameters["trace"].is_null();
  const std::string sent = count_of(level.requests.size(), "request");
  std::string reason;
  if (level.report.cut_short && (has_count || has_extent)) {
    reason = fmt::format("only a part of the load was sent, {}; raise `budget`", sent);
  } else if (level.requests.size() == serving::kMostRequests && has_extent && !has_count) {
    reason =
        fmt::format("it stopped early, at the limit of {}; ask for less, or give `requests`", sent);
  } else {
    return;
  }
  for (const MetricSpec& spec : declare_metrics())
    result.doubts.push_back({spec.name, Verdict::Pass, reason});
}

}  // namespace ikbench::serve
