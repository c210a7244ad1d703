#include "harness/workloads/serve/session.h"

#include <fmt/format.h>
#include <ikbench/result.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <set>
#include <utility>

#include "harness/base/lists.h"
#include "harness/os/affinity.h"
#include "harness/workloads/serve/level_notes.h"
#include "harness/workloads/serve/live_status.h"
#include "harness/workloads/serve/metrics.h"
#include "harness/workloads/serve/over_time.h"
#include "harness/workloads/serve/parameters.h"
#include "harness/workloads/serve/request_log.h"
#include "harness/workloads/serve/shortfalls.h"
#include "harness/workloads/support/server_parameters.h"

namespace ikbench::serve {
namespace {

/// At 100 tokens a second each, so many keep a thread about a quarter busy.
constexpr std::size_t kStreamsForAThread = 256;
constexpr double kRateForAThread = 2000;
constexpr std::size_t kMostUsualThreads = 32;
constexpr std::size_t kMostRefusals = 1024;

std::size_t arrivals_in(Seconds duration, double rate) {
  return static_cast<std::size_t>(std::max(std::round(duration.count() * rate), 1.0));
}

std::optional<double> shape_of(const Parameters& parameters) {
  const std::string& arrival = parameters[param::arrival];
  if (arrival == "constant") return std::nullopt;
  return arrival == "bursty" ? parameters[param::burstiness] : 1;
}

/// What the progress line starts with.
std::string heading_at(Seconds now, const Level& level, const std::string& name) {
  for (const serving::Stage& stage : level.stages) {
    if (now < stage.end()) return stage.name + ": ";
  }
  return name.empty() ? "" : name + ": ";
}

}  // namespace

Session::Session(const CaseContext& context, std::vector<MetricSpec> declared,
                 serving::ServerOptions options)
    : context_(context),
      parameters_(context.parameters),
      options_(std::move(options)),
      files_(parameters_),
      random_(context.seed),
      declared_(std::move(declared)),
      stages_(stages_of(parameters_)) {}

void Session::join(Group& group) {
  nodes_.emplace(group).compare_files(files_.name, files_.sha256);
}

std::uint64_t Session::common_seed() {
  return nodes_ ? nodes_->agree_on(random_()) : random_();
}

void Session::run_load(Level& level, const serving::Connections& connections,
                       const serving::Traffic& traffic, const serving::LoadObserver& observer) {
  if (!nodes_) {
    level.report = serving::run_load(connections, level.load, traffic, observer);
    return;
  }
  level.load.origin = nodes_->agree_on_start();
  const auto tick = [&](Seconds now, std::size_t in_flight) {
    nodes_->look(now);
    observer.tick(now, in_flight);
  };
  level.report = serving::run_load(connections, level.load, traffic, {observer.ended, tick});
  // A node that got no conversation was busy only for the moment that it took to find that out.
  if (level.requests == 0) level.report.client_busy = 0;
  // The server must be watched for as long as any node loads it.
  std::future<void> others = std::async(std::launch::async, [&] { nodes_->await_others(level); });
  while (others.wait_for(serving::kTick) == std::future_status::timeout)
    observer.tick(Clock::now() - level.report.origin, 0);
  others.get();
}

serving::Load Session::plan(Pressure pressure, Extent usual, std::optional<Seconds> longest) {
  usual.requests = std::max(usual.requests, least_requests());
  serving::Load load{.concurrency = pressure.concurrency,
                     .times = files_.times,
                     .shape = shape_of(parameters_),
                     .seed = parameters_[param::seed].value_or(common_seed() >> 11),
                     .requests = parameters_[param::requests].value_or(SIZE_MAX),
                     .duration = parameters_[param::duration],
                     .cut_off = longest,
                     .part = nodes_ ? nodes_->part() : serving::Part()};
  if (!stages_.list.empty()) {
    (stages_.are_rates ? load.rates : load.concurrencies) = stages_.list;
    load.duration = stages_.list.back().end();
  } else if (!files_.trace.empty()) {
    const TurnCounts turns(parameters_, files_, load.seed);
    load.requests = 0;
    for (std::size_t row = 0; row < files_.trace.size(); ++row) load.requests += turns(row);
  } else if (pressure.rate) {
    plan_rate(*pressure.rate, usual, load);
  } else if (!parameters_.has(param::requests) && !load.duration) {
    load.duration = usual.duration;
    load.least_requests = usual.requests;
  }
  if (!load.is_open() && stages_.list.empty() && !load.concurrency) load.concurrency = 1;
  if (nodes_ && load.is_open() && load.concurrency)
    throw std::runtime_error(
        "several nodes cannot keep one cap on an open loop, since a request would wait on one "
        "while another had room; remove `concurrency`");
  // A shorter stall may stay within the failures that are allowed.
  load.patience = parameters_[param::max_error_rate] *
                  load.duration.value_or(!load.rates.empty()   ? load.rates.back().end()
                                         : !load.times.empty() ? load.times.back()
                                                               : Seconds(0));
  serving::require_descriptors(load, options_.timeout);
  return load;
}

Seconds Session::time_for_conversations(Seconds lifetime) const {
  constexpr std::size_t kDraws = 1000;
  const TurnCounts turns_of(parameters_, files_, 0);
  const serving::Varying thought(parameters_[param::think_time], 0, kLongestThought);
  double turns = 0;
  Seconds delays{0};
  for (std::size_t i = 0; i < kDraws; ++i) {
    const auto count = static_cast<double>(turns_of(i));
    turns += count;
    delays += count * (count - 1) / 2 * (lifetime + Seconds(thought.draw(i)));
  }
  // Ten times the mean delay of a turn lets nine in ten of them fall due within the load.
  return 10 * delays / turns;
}

void Session::plan_rate(double rate, Extent usual, serving::Load& load) const {
  std::size_t count = load.duration ? arrivals_in(*load.duration, rate) : SIZE_MAX;
  if (parameters_.has(param::requests)) {
    count = std::min(count,
                     TurnCounts(parameters_, files_, load.seed).conversations_for(load.requests));
  } else if (!load.duration) {
    count = std::max(usual.requests, arrivals_in(usual.duration, rate));
  }
  load.rate = rate;
  load.rates = {{.duration = Seconds(static_cast<double>(count) / rate), .from = rate, .to = rate}};
}

std::size_t Session::threads_for(const serving::Load& load) const {
  if (const auto threads = parameters_[param::client_threads]) return *threads;
  const double fastest =
      load.rates.empty() ? 0 : std::ranges::max(load.rates, {}, &serving::Stage::to).to;
  const std::size_t needed =
      std::max((load.most_at_once(lifetime_) + kStreamsForAThread - 1) / kStreamsForAThread,
               static_cast<std::size_t>(
                   std::ceil(fastest / static_cast<double>(load.part.count) / kRateForAThread)));
  // One CPU is left for a server on this machine, and for the kernel's share of the work.
  const std::size_t cpus = std::max<std::size_t>(allowed_cpus().size(), 2) - 1;
  return std::clamp<std::size_t>(needed, 1, std::min(cpus, kMostUsualThreads));
}

void Session::open(const serving::Load& first) {
  meet_servers();
  const serving::Connections connections =
      targets_->connections(first.is_open() ? 1 : threads_for(first));
  // By default one request for each stream, which also opens their connections.
  std::size_t streams = first.is_open() ? 1 : first.most_at_once(lifetime_);
  if (!first.concurrencies.empty())
    streams = first.part.share_of(static_cast<std::size_t>(first.concurrencies.front().from));
  streams = std::max<std::size_t>(streams, 1);
  serving::Load warmup{.concurrency = streams,
                       .requests = std::max(streams, connections.servers.size()),
                       .duration = context_.warmup_time};
  if (context_.warmup_time) warmup.requests = *context_.warmup_time > Seconds(0) ? SIZE_MAX : 0;
  if (context_.warmup_count) warmup.requests = static_cast<std::size_t>(*context_.warmup_count);
  std::optional<std::string> stall;
  bool answered = false;
  for (bool is_due = true; std::exchange(is_due, false);) {
    // By server. None may be changed while the senders use it.
    std::set<std::pair<std::size_t, std::string>> refusals;
    const auto ended = [&](const serving::Exchange& exchange, const Distribution&) {
      if (exchange.fault == serving::Exchange::Fault::TimedOut) stall = exchange.cause;
      if (exchange.ok()) lifetime_ = exchange.end - exchange.sent;
      answered = answered || exchange.ok();
      if (!exchange.ok() && refusals.size() < kMostRefusals)
        refusals.emplace(exchange.server, exchange.cause);
    };
    serving::run_load(
        connections, warmup,
        warmup_traffic(connections, {serving::seed_for(first.seed, SIZE_MAX / 2), random_()}),
        {ended, [&](Seconds, std::size_t) { context_.show_progress("warming up"); }});
    // What was refused warmed nothing.
    for (const auto& [server, cause] : refusals)
      is_due = connections.servers[server]->adapt_to(cause) || is_due;
  }
  if (stall && !answered) throw std::runtime_error("the warm-up " + *stall);
}

Measured Session::run(serving::Load load, const std::string& name) {
  Level level(std::move(load), slo_of(parameters_), stages_.list);
  level.declared = declared_;
  level.is_streamed = options_.stream;
  const serving::Connections connections = targets_->connections(threads_for(level.load));
  RequestLog log(context_.scratch_folder);
  LiveStatus status;
  const auto ended = [&](const serving::Exchange& exchange, const Distribution& gaps) {
    log.add(exchange, level.add(exchange, gaps));
    status.add(exchange);
  };
  const auto tick = [&](Seconds now, std::size_t in_flight) {
    context_.show_progress(heading_at(now, level, name) + status.describe(now, in_flight));
  };
  send(level, connections, {level.load.seed, random_()}, {ended, tick});
  if (nodes_) nodes_->merge(level);
  if (level.requests == 0) throw std::runtime_error("no request was sent; raise `budget`");
  lifetime_ = level.lifetime();
  level.coarsen();

  Result result = describe(level);
  log.hand_over(result);
  add_own_figures(level, result);
  spread_doubts(level, result);
  keep_declared(level, result);
  return {std::move(level), std::move(result)};
}

bool Session::allows_failures_of(const Level& level) const {
  return level.succeeded > 0 && !level.report.gave_up &&
         level.error_rate() <= parameters_[param::max_error_rate];
}

Result Session::describe(const Level& level) const {
  Result result{
      .effective =
          Json{{"peak_concurrency", level.report.peak_concurrency},
               {"client_threads", level.report.threads},
               {"client_busy", level.report.client_busy},
               {"resent", level.symptoms.resent.count},
               {"seed", level.load.seed},
               {"monotonic_start", Seconds(level.report.origin.time_since_epoch()).count()}},
      .identity = {
          {"workload",
           {{"mode", level.report.peak_concurrency > 1 || level.load.is_open() ? "load" : "single"},
            {"concurrency", level.load.concurrency},
            {"rate_rps", level.load.rate},
            {"duration_s", (level.end - level.start).count()}}}}};
  if (!level.stages.empty())
    result.effective["stages"] = list_of(level.stages, &serving::Stage::name);
  if (!files_.name.empty()) {
    result.identity["workload"]["prompt_set"] = {{"name", files_.name}, {"sha256", files_.sha256}};
    add_condition(result, "the SHA-256 of the requests' file", files_.sha256);
  }
  serving::describe_server(targets_->first(), result);
  add_metrics(level, parameters_[param::hourly_price], result);
  doubt_work(level, result);
  doubt_shortened_load(level, parameters_, files_.is_trace_cut, result);
  doubt_stages(level, parameters_[param::max_error_rate], result);
  note_timing(level, result);
  note_uneven_servers(level, result);
  if (level.failed() > 0) result.findings.push_back(describe_failures(level));
  if (nodes_) {
    nodes_->describe(level, result);
  } else if (const auto slow = describe_slow_client(level)) {
    result.findings.push_back(*slow);
  }
  if (const auto backlog = level.backlog()) result.findings.push_back(*backlog);
  if (level.succeeded > 0) {
    for (const std::string& miss : level.misses())
      result.findings.push_back("the SLO is missed: " + miss);
  }
  add_drift(level, result);
  add_plots(level, result);
  if (!targets_->keeps_connections())
    result.limitations.push_back(
        fmt::format("the server closes its connections, so `{}` includes making a new one",
                    level.is_streamed ? "ttft" : "e2e"));
  return result;
}

}  // namespace ikbench::serve
