#include "harness/workloads/serve/shortfalls.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/serving/llm/prompt_length.h"
#include "harness/workloads/serve/metrics.h"
#include "harness/workloads/serve/parameters.h"

namespace ikbench::serve {
namespace {

using Request = Level::Request;

constexpr double kLeastShare = 0.9;
/// For a prompt that was sized by the usage of two short ones, which is only an estimate.
constexpr double kLeastShareOfEstimate = 0.8;
constexpr std::int64_t kReplySlack = 2;
/// Ordinary text has at least so many bytes to a token.
constexpr std::int64_t kFewestBytesInAToken = 2;
/// The shortest context that an engine has by default.
constexpr std::int64_t kSafePrompt = 2048;

std::int64_t prompt_due(const Request& request) {
  return request.asked_prompt_tokens.value_or(request.least_prompt_tokens);
}

bool is_short(const Request& request) {
  std::int64_t tokens = request.output_tokens + request.further_tokens;
  // An event may hold several tokens, so without a count we take the server's word that it reached
  // the length, as far as the text could hold that many.
  if (request.counted == serving::Exchange::Counted::Events && request.hit_limit)
    tokens = std::max(tokens, request.answer_bytes / kFewestBytesInAToken);
  return request.ok() && request.asked_output_tokens - tokens > kReplySlack &&
         static_cast<double>(tokens) <
             kLeastShare * static_cast<double>(request.asked_output_tokens);
}

/// Some gateways wait for the whole reply, and then send it as a stream.
bool is_replayed(const Request& request) {
  constexpr Seconds kFastestToken{250e-6};
  constexpr Seconds kShortestWait{0.1};
  return request.ok() && request.events >= 8 && request.tpot() && request.tpot() < kFastestToken &&
         request.ttft() >
             std::max(kShortestWait, 50 * (*request.last_token - *request.first_token));
}

void doubt_all(const std::string& reason, Result& result) {
  for (const MetricSpec& spec : declare_metrics())
    result.doubts.push_back({spec.name, Verdict::Pass, reason});
}

}  // namespace

std::optional<std::string> describe_cut_prompts(const Level& level, const serving::Dialect& dialect,
                                                const serving::Calibration& calibration) {
  const double share = calibration.source == serving::Calibration::Source::Tokeniser
                           ? kLeastShare
                           : kLeastShareOfEstimate;
  const auto is_cut = [&](const Request& each) {
    return serving::is_prompt_cut(each, prompt_due(each), share);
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
  for (const MetricSpec& spec :
       {metric::e2e, metric::time, metric::token_rate, metric::request_rate, metric::goodput,
        metric::slo_attainment, metric::cost_per_million_tokens}) {
    for (const Verdict verdict : {Verdict::Pass, Verdict::Fail})
      result.doubts.push_back({spec, verdict, reason});
  }
}

void doubt_early_end(const Level& level, const Parameters& parameters, Result& result) {
  const bool has_count = parameters.has(param::requests);
  const bool has_extent = parameters.has(param::duration) || parameters.has(param::trace);
  const std::string sent = count_of(level.requests.size(), "request");
  std::string reason;
  if (level.report.cut_short && (has_count || has_extent)) {
    reason = fmt::format("only a part of the load was sent, {}; raise `budget`", sent);
  } else if (level.requests.size() == serving::kMostRequests && has_extent && !has_count) {
    reason =
        fmt::format("it stopped early, at the limit of {}; ask for less, or give `requests`", sent);
  } else if (parameters.has(param::trace) && !has_count && level.load.duration &&
             level.load.schedule.back() < kLeastShare * *level.load.duration) {
    reason =
        fmt::format("the trace ends long before `duration`, after {}; remove `duration`", sent);
  } else {
    return;
  }
  doubt_all(reason, result);
}

void doubt_uncounted_prompts(const Level& level, Result& result) {
  const auto is_uncounted = [](const Request& each) {
    return each.ok() && !each.prompt_tokens && prompt_due(each) > kSafePrompt;
  };
  if (std::ranges::none_of(level.requests, is_uncounted)) return;
  doubt_all(
      "the server reports no usage, so nothing shows that it read all of a prompt of over 2,048 "
      "tokens; set `prompt_length: unchecked` if you know that it does",
      result);
}

void doubt_unmeasured_decoding(const Level& level, Result& result) {
  std::string reason;
  std::vector<std::string> metrics;
  if (2 * static_cast<std::size_t>(std::ranges::count_if(level.requests, is_replayed)) >
      level.succeeded) {
    reason =
        "the tokens came in one burst after a long wait, as from a gateway that holds a reply "
        "back; measure the engine directly, or gate `e2e`";
    metrics = {metric::tpot, metric::itl, metric::decode_rate};
  }
  for (const serving::Objective& objective : level.slo) {
    const auto found = level.distributions.find(objective.metric);
    const bool is_absent = found == level.distributions.end() || found->second.count() == 0;
    if (!is_absent && std::ranges::count(metrics, objective.metric) == 0) continue;
    if (reason.empty())
      reason = fmt::format("no request gave `{}`; take it out of `slo`", objective.metric);
    metrics.insert(metrics.end(), {metric::goodput, metric::slo_attainment});
    break;
  }
  for (const std::string& metric : metrics)
    result.doubts.push_back({metric, Verdict::Pass, reason});
}

}  // namespace ikbench::serve
