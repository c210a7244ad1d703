#include "harness/workloads/serve/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>

#include "harness/base/lists.h"
#include "harness/stats/mean.h"

namespace ikbench::serve {
namespace {

using Request = Level::Request;

constexpr std::size_t kMostWindows = 20;
constexpr const char* kNoSuccess = "no request succeeded";

/// The sum of `amount` over the successful requests, for each second of the level. The interval
/// comes from windows of time, among which each request is shared as it spans them. A window is no
/// shorter than a request, or neighbours would only repeat each other.
Estimate rate_of(const Level& level, const std::function<double(const Request&)>& amount) {
  const Seconds start = level.start();
  const Seconds span = level.end() - start;
  const auto lifetimes = static_cast<std::size_t>(span / level.lifetime());
  std::vector<double> rates(std::clamp<std::size_t>(lifetimes, 1, kMostWindows));
  const Seconds window = span / static_cast<double>(rates.size());
  for (const Request& each : level.requests) {
    for (std::size_t i = 0; each.ok() && i < rates.size(); ++i) {
      const Seconds from = start + static_cast<double>(i) * window;
      const Seconds overlap = std::min(each.end, from + window) - std::max(each.sent, from);
      if (overlap > Seconds(0))
        rates[i] += amount(each) * (overlap / (each.end - each.sent)) / window.count();
    }
  }
  const stats::Estimate mean = stats::mean(rates);
  if (rates.size() < kFewestWindows) return {mean.value};
  return {mean.value, std::max(*mean.low, 0.0), mean.high};
}

/// Missing unless every successful request has it.
Reading counts_of(const Level& level,
                  const std::function<std::optional<std::int64_t>(const Request&)>& count) {
  Samples samples;
  for (const Request& each : level.requests) {
    if (!each.ok()) continue;
    if (!count(each)) return Missing{"the server does not report it"};
    samples.push_back(static_cast<double>(*count(each)));
  }
  return samples;
}

Reading cost_of(const Estimate& token_rate, std::optional<double> hourly_price) {
  if (!hourly_price) return Missing{"there is no `hourly_price`"};
  const auto cost_at = [&](std::optional<double> rate) -> std::optional<double> {
    if (!rate || *rate <= 0) return std::nullopt;
    return *hourly_price * 1e6 / (3600 * *rate);
  };
  return Estimate{*cost_at(token_rate.value), cost_at(token_rate.high), cost_at(token_rate.low)};
}

void add_successes(const Level& level, std::optional<double> hourly_price, Result& result) {
  auto& metrics = result.metrics;
  for (const MetricSpec& spec : {metric::tpot, metric::decode_rate, metric::itl})
    metrics[spec] = Missing{"no request's tokens came in more than one event"};
  metrics[metric::first_answer] = Missing{"every token was reasoning"};
  for (const auto& [name, distribution] : level.distributions) {
    if (distribution.count() > 0) metrics[name] = distribution;
  }
  const Estimate token_rate =
      rate_of(level, [](const Request& each) { return static_cast<double>(each.output_tokens); });
  metrics[metric::token_rate] = token_rate;
  metrics[metric::request_rate] = rate_of(level, [](const Request&) { return 1.0; });
  metrics[metric::cost_per_million_tokens] = cost_of(token_rate, hourly_price);
  metrics[metric::output_tokens] = counts_of(level, &Request::output_tokens);
  metrics[metric::prompt_tokens] = counts_of(level, &Request::prompt_tokens);
  metrics[metric::cached_tokens] = counts_of(level, &Request::cached_tokens);
  metrics[metric::goodput] = metrics[metric::slo_attainment] = Missing{"there is no `slo`"};
  if (level.slo.empty()) return;
  metrics[metric::goodput] =
      rate_of(level, [](const Request& each) { return each.good ? 1.0 : 0.0; });
  metrics[metric::slo_attainment] =
      Exact{static_cast<double>(std::ranges::count(level.requests, true, &Request::good)) /
            static_cast<double>(level.requests.size())};
}

std::string cell_of(std::optional<Seconds> time) {
  return time ? fmt::format("{:.6f}", time->count()) : "";
}

std::string cell_of(std::optional<std::int64_t> count) {
  return count ? std::to_string(*count) : "";
}

}  // namespace

std::vector<MetricSpec> declare_metrics() {
  return {metric::ttft,
          metric::tpot,
          metric::token_rate,
          metric::itl,
          metric::e2e,
          metric::first_answer,
          metric::decode_rate,
          metric::request_rate,
          metric::goodput,
          metric::slo_attainment,
          metric::output_tokens,
          metric::prompt_tokens,
          metric::cached_tokens,
          metric::requests,
          metric::failed,
          metric::error_rate,
          metric::send_lag,
          metric::time,
          metric::cost_per_million_tokens};
}

void add_metrics(const Level& level, std::optional<double> hourly_price, Result& result) {
  if (level.succeeded > 0) {
    add_successes(level, hourly_price, result);
  } else {
    for (const MetricSpec& spec : declare_metrics())
      result.metrics[spec.name] = Missing{kNoSuccess};
  }
  result.metrics[metric::requests] = Exact{static_cast<double>(level.requests.size())};
  result.metrics[metric::failed] = Exact{static_cast<double>(level.failed())};
  result.metrics[metric::error_rate] = Exact{level.error_rate()};
  result.metrics[metric::time] = Exact{(level.end() - level.start()).count()};
}

Artifact tabulate_requests(const Level& level) {
  auto sorted = list_of<const Request*>(level.requests, [&](const Request& each) { return &each; });
  std::ranges::sort(sorted, {}, &Request::sent);
  std::string table =
      "scheduled,sent,first_token,first_answer,last_token,end,prompt_tokens,cached_tokens,"
      "output_tokens,events,good,error\n";
  for (const Request* each : sorted) {
    std::string cause = each->cause;
    std::ranges::replace(cause, '"', '\'');
    fmt::format_to(std::back_inserter(table), "{},{},{},{},{},{},{},{},{},{},{:d},{}\n",
                   cell_of(each->scheduled), cell_of(each->sent), cell_of(each->first_token),
                   cell_of(each->first_answer), cell_of(each->last_token), cell_of(each->end),
                   cell_of(each->prompt_tokens), cell_of(each->cached_tokens), each->output_tokens,
                   each->events, each->good, each->ok() ? "" : '"' + cause + '"');
  }
  return {"requests.csv", std::move(table), "timings"};
}

}  // namespace ikbench::serve
