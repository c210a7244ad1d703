#include "harness/workloads/serve/session.h"

#include <fmt/format.h>
#include <ikbench/result.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/base/lists.h"
#include "harness/serving/load/arrivals.h"
#include "harness/workloads/serve/level_notes.h"
#include "harness/workloads/serve/metrics.h"
#include "harness/workloads/serve/parameters.h"
#include "harness/workloads/serve/shortfalls.h"
#include "harness/workloads/support/server_parameters.h"

namespace ikbench::serve {
namespace {

using serving::kMostRequests;
using Source = serving::Calibration::Source;

std::size_t requests_in(Seconds duration, double rate) {
  return static_cast<std::size_t>(
      std::clamp(std::round(duration.count() * rate), 1.0, double{kMostRequests}));
}

std::optional<double> shape_of(const Parameters& parameters) {
  const std::string& arrival = parameters[param::arrival];
  if (arrival == "constant") return std::nullopt;
  return arrival == "bursty" ? parameters[param::burstiness] : 1;
}

std::vector<Seconds> schedule_of(const std::vector<formats::TraceRow>& trace,
                                 const Parameters& parameters) {
  return list_of(trace, [&](const formats::TraceRow& row) {
    return row.time / parameters[param::trace_speed];
  });
}

}  // namespace

Session::Session(const CaseContext& context)
    : context_(context),
      parameters_(context.parameters),
      options_(server_options_of(parameters_)),
      files_(parameters_),
      random_(context.seed) {}

serving::Load Session::plan(Pressure pressure, Extent usual, std::optional<Seconds> longest) {
  const std::optional<std::size_t> requests = parameters_[param::requests];
  serving::Load load{.concurrency = pressure.concurrency,
                     .requests = requests.value_or(kMostRequests)};
  if (parameters_.has(param::duration)) load.duration = parameters_[param::duration];
  const bool is_usual = !requests && !load.duration;
  if (!files_.trace.empty()) {
    load.schedule = schedule_of(files_.trace, parameters_);
    load.requests = load.schedule.size();
  } else if (pressure.rate) {
    if (load.duration)
      load.requests = std::min(load.requests, requests_in(*load.duration, *pressure.rate));
    if (is_usual)
      load.requests = std::max(usual.requests, requests_in(usual.duration, *pressure.rate));
    load.duration.reset();
    load.rate = pressure.rate;
    load.schedule =
        serving::schedule_arrivals(load.requests, *pressure.rate, shape_of(parameters_), random_());
  } else if (is_usual) {
    load.duration = usual.duration;
    load.least_requests = usual.requests;
  }
  load.cut_off = longest;
  serving::require_descriptors(load, options_.timeout);
  return load;
}

void Session::open(const serving::Load& first) {
  serving::Server& server = server_.emplace(options_);
  serving::Calibration calibration = serving::calibrate(server, random_());
  prompts_.emplace(parameters_, files_, std::move(calibration), random_());
  // By default one request for each stream, which also opens their connections.
  const std::size_t streams =
      first.schedule.empty() ? std::min(*first.concurrency, first.requests) : 1;
  serving::Load warmup{
      .concurrency = streams, .requests = streams, .duration = context_.warmup_time};
  if (context_.warmup_time) warmup.requests = *context_.warmup_time > Seconds(0) ? SIZE_MAX : 0;
  if (context_.warmup_count) warmup.requests = static_cast<std::size_t>(*context_.warmup_count);
  std::optional<std::string> stall;
  bool answered = false;
  for (bool is_due = true; std::exchange(is_due, false);) {
    serving::run_load(
        server, warmup, [&](std::size_t index) { return prompts_->for_warmup(index); },
        [&](const serving::Exchange& exchange, const Distribution&) {
          if (exchange.fault == serving::Exchange::Fault::TimedOut) stall = exchange.cause;
          answered = answered || exchange.ok();
          if (server.adapt_to(exchange.cause)) is_due = true;  // What was refused warmed nothing.
        });
  }
  if (stall && !answered) throw std::runtime_error("the warm-up " + *stall);
}

Level Session::run(serving::Load load) {
  Level level{.slo = slo_of(parameters_), .load = std::move(load)};
  level.report = serving::run_load(
      *server_, level.load, [&](std::size_t index) { return prompts_->for_load(index); },
      [&](const serving::Exchange& exchange, const Distribution& gaps) {
        level.add(exchange, gaps);
      });
  return level;
}

bool Session::allows_failures_of(const Level& level) const {
  return level.succeeded > 0 && !level.report.gave_up &&
         level.error_rate() <= parameters_[param::max_error_rate];
}

Json Session::identity_of(const Level& level) const {
  const bool synthetic = files_.name.empty();
  Json workload{
      {"prompt_len", synthetic ? parameters_.json(param::prompt_tokens) : Json()},
      {"gen_len", synthetic ? parameters_.json(param::output_tokens) : Json()},
      {"mode",
       level.report.peak_concurrency > 1 || !level.load.schedule.empty() ? "load" : "single"},
      {"concurrency", level.load.concurrency},
      {"rate_rps", level.load.rate},
      {"duration_s", (level.end() - level.start()).count()},
      {"endpoint_kind", options_.chat ? "openai_chat" : "openai_completions"},
      {"prefix_cache", options_.may_cache ? "warm" : "cold"}};
  if (!synthetic) workload["prompt_set"] = Json{{"name", files_.name}, {"sha256", files_.sha256}};
  return Json{{"workload", std::move(workload)}};
}

void Session::describe_prompts(const Level& level, Result& result) const {
  const serving::Calibration& calibration = prompts_->calibration();
  constexpr const char* kSources[] = {"tokeniser", "usage", "assumed"};
  result.effective["prompts_sized_by"] = kSources[static_cast<int>(calibration.source)];
  result.effective["prompt_overhead"] = calibration.overhead;
  if (calibration.source == Source::Assumed && files_.prompts.empty()) {
    result.limitations.emplace_back(
        "the server does not count prompts, so each word was taken for one token");
  }
  if (!files_.name.empty())
    add_condition(result, "the SHA-256 of the requests' file", files_.sha256);
  if (!files_.name.empty())
    result.limitations.emplace_back(
        "the prompts are as long as their file has them, whatever `prompt_tokens` says");
  result.limitations.insert(result.limitations.end(), files_.notes.begin(), files_.notes.end());
  if (const auto most = prompts_->most_cached()) result.error = describe_cache_hits(level, *most);
  if (auto cut = describe_cut_prompts(level, server_->dialect(), calibration))
    result.error = std::move(cut);
  const auto is_untold = [](const Level::Request& each) { return !each.cached_tokens; };
  if (level.succeeded > 0 && prompts_->most_cached() &&
      std::ranges::all_of(level.requests, is_untold)) {
    result.limitations.push_back(fmt::format(
        "the server does not report cached tokens, so nothing confirms that its prefix cache was "
        "cold{}",
        server_->dialect().name.starts_with("vllm")
            ? "; start it with --enable-prompt-tokens-details"
            : ""));
  }
  const std::int64_t shared = parameters_[param::shared_prefix];
  const auto missed = [&](const Level::Request& each) {
    return !each.ok() || (each.cached_tokens && 2 * *each.cached_tokens < shared);
  };
  if (level.succeeded > 0 && std::ranges::all_of(level.requests, missed))
    result.findings.emplace_back("the server's prefix cache did not serve the shared prefix");
}

Result Session::describe(const Level& level) const {
  Result result{
      .effective =
          Json{{"peak_concurrency", level.report.peak_concurrency},
               {"client_busy", level.report.client_busy},
               {"resent", std::ranges::count(level.requests, true, &Level::Request::resent)},
               {"monotonic_start", Seconds(level.report.origin.time_since_epoch()).count()}},
      .identity = identity_of(level),
      .artifacts = {tabulate_requests(level)}};
  serving::describe_server(*server_, result);
  add_metrics(level, parameters_[param::hourly_price], result);
  note_tokens(level, result);
  if (parameters_[param::output_length] != "natural") doubt_short_replies(level, result);
  if (parameters_[param::prompt_length] != "unchecked") doubt_uncounted_prompts(level, result);
  doubt_unmeasured_decoding(level, result);
  note_timing(level, result);
  describe_prompts(level, result);
  if (level.failed() > 0) result.findings.push_back(describe_failures(level));
  if (const auto slow = describe_slow_client(level)) result.findings.push_back(*slow);
  if (const auto backlog = level.backlog()) result.findings.push_back(*backlog);
  if (level.succeeded > 0) {
    for (const std::string& miss : level.misses())
      result.findings.push_back("the SLO is missed: " + miss);
  }
  if (!server_->http().keeps_connections())
    result.limitations.emplace_back(
        "the server closes its connections, so `ttft` includes making a new one");
  return result;
}

}  // namespace ikbench::serve
