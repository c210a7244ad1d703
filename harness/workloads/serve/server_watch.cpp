#include "harness/workloads/serve/server_watch.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/serving/llm/reply.h"
#include "harness/workloads/serve/metrics.h"
#include "harness/workloads/serve/over_time.h"

namespace ikbench::serve {
namespace {

using serving::EngineState;

constexpr Seconds kLongestLook{5};
/// Between two readings that are further apart, a peak can come and go.
constexpr Seconds kLongestGap{1};
constexpr double kMostShareUnseen = 0.1;
constexpr double kFullCache = 0.95;
/// A request waits a moment in any queue, so one is worth telling of only if it lasts.
constexpr double kLeastShareQueued = 0.1;
constexpr double kPointsOfAGauge = 60;

/// Nothing unless every server has it.
std::optional<double> combine(const std::vector<EngineState>& states,
                              std::optional<double> EngineState::* field) {
  double all = 0;
  for (const EngineState& state : states) {
    if (!(state.*field)) return std::nullopt;
    all = field == &EngineState::kv_usage ? std::max(all, *(state.*field)) : all + *(state.*field);
  }
  return all;
}

/// The highest value in each window of time, so that no peak is smoothed away.
Plot::Line peaks_of(std::string name, std::vector<std::pair<double, double>> samples,
                    Seconds span) {
  std::ranges::sort(samples);
  Plot::Line line{std::move(name)};
  for (const auto& [time, value] : samples) {
    if (line.x.empty() || time - line.x.back() >= span.count() / kPointsOfAGauge) {
      line.x.push_back(time);
      line.y.push_back(value);
    }
    line.y.back() = std::max(line.y.back(), value);
  }
  return line;
}

}  // namespace

void ServerWatch::Gauge::add(Seconds time, std::optional<double> value) {
  if (!value) return;
  samples.add({time.count(), *value});
  if (*value > peak.second) peak = {time.count(), *value};
}

ServerWatch::ServerWatch(const std::vector<serving::Server*>& servers)
    : servers_(servers), http_(servers.front()->options().http) {
  first_ = read();
}

std::optional<std::vector<EngineState>> ServerWatch::read() {
  std::vector<EngineState> states;
  for (const serving::Server* server : servers_) {
    const serving::Dialect& dialect = server->dialect();
    const serving::HttpResponse response =
        http_.fetch(server->page_url(dialect.metrics_page), {}, kLongestLook);
    if (!response.ok()) {
      failure_ =
          fmt::format("the server's {} gives {}", dialect.metrics_page,
                      response.status / 100 <= 2
                          ? "no answer: " + serving::quote_server(response.end.cause,
                                                                  server->options().http.api_key)
                          : fmt::format("HTTP {}", response.status));
      if (response.status >= 400 && !dialect.metrics_setting.empty())
        failure_ += fmt::format("; start it with {}", dialect.metrics_setting);
      if (servers_.size() > 1)
        failure_ = fmt::format("at URL {} of {}, {}", states.size() + 1, servers_.size(), failure_);
      return std::nullopt;
    }
    states.push_back(serving::read_metrics_page(response.body));
  }
  for (std::size_t i = 0; i < latest_.size(); ++i) {
    for (const Field total :
         {&EngineState::preemptions, &EngineState::cached_tokens, &EngineState::prompt_tokens})
      has_restarted_ =
          has_restarted_ || (states[i].*total).value_or(0) < (latest_[i].*total).value_or(0);
  }
  return latest_ = states;
}

void ServerWatch::look(Seconds now) {
  if (!first_) return;
  ++looks_;
  const auto states = read();
  if (!states) {
    ++missed_;
    return;
  }
  if (const Seconds gap = now - std::exchange(last_seen_, now); gap > kLongestGap) unseen_ += gap;
  queued_.add(now, combine(*states, &EngineState::queued));
  running_.add(now, combine(*states, &EngineState::running));
  kv_usage_.add(now, combine(*states, &EngineState::kv_usage));
}

void ServerWatch::finish() {
  if (first_) last_ = read();
}

Missing ServerWatch::absence() const {
  return {first_ && last_ ? "the server's page of metrics does not have it" : failure_};
}

Reading ServerWatch::reading_of(const Gauge& gauge) const {
  if (first_ && looks_ == 0) return Missing{"the load ended before the first look at the server"};
  if (gauge.samples.items().empty())
    return looks_ > 0 && missed_ == looks_ ? Missing{failure_} : absence();
  Samples values = list_of(gauge.samples.items(), &std::pair<double, double>::second);
  *std::ranges::max_element(values) = gauge.peak.second;
  return values;
}

std::optional<double> ServerWatch::growth_of(Field field) const {
  std::optional<double> growth = last_ && !has_restarted_ ? combine(*last_, field) : std::nullopt;
  // Some engines show a total only once it has counted something.
  for (std::size_t i = 0; growth && i < first_->size(); ++i)
    *growth -= ((*first_)[i].*field).value_or(0);
  return growth;
}

void ServerWatch::describe(const Level& level, Result& result) const {
  auto& metrics = result.metrics;
  const Seconds last_gap = level.end - last_seen_;
  const double unseen =
      std::max((unseen_ + (last_gap > kLongestGap ? last_gap : Seconds(0))) / level.end,
               static_cast<double>(missed_) / std::max(static_cast<double>(looks_), 1.0));
  for (const auto& [spec, gauge] : {std::pair(metric::server_queue, &queued_),
                                    {metric::server_running, &running_},
                                    {metric::server_kv_usage, &kv_usage_}}) {
    metrics[spec] = reading_of(*gauge);
    // A server is likeliest to fall silent when it is at its worst.
    if (first_ && unseen > kMostShareUnseen)
      result.doubts.push_back(
          {spec, Verdict::Pass,
           fmt::format("there is no reading for {:.0f}% of the load: {}", 100 * unseen,
                       failure_.empty() ? "the server's page of metrics was slow" : failure_)});
  }
  metrics[metric::server_preemptions] = metrics[metric::server_cache_hit_rate] =
      has_restarted_ ? Missing{"the server's totals fell, as after a restart"} : absence();
  if (const auto count = growth_of(&EngineState::preemptions))
    metrics[metric::server_preemptions] = Exact{*count};
  const auto cached = growth_of(&EngineState::cached_tokens);
  if (const auto all = growth_of(&EngineState::prompt_tokens); cached && all) {
    metrics[metric::server_cache_hit_rate] =
        *all > 0 ? Reading(Exact{*cached / *all})
                 : Missing{"the server's prefix cache was asked nothing"};
  }
  find_causes(result);
  draw(level, result);
}

void ServerWatch::find_causes(Result& result) const {
  const auto at = [](const Gauge& gauge) {
    return format_quantity(gauge.peak.first, unit::kSeconds, 2);
  };
  if (!first_) result.limitations.push_back(failure_);
  if (has_restarted_) result.findings.emplace_back("the server's totals fell, as after a restart");
  const auto& queues = queued_.samples.items();
  const auto waits =
      std::ranges::count_if(queues, [](const auto& sample) { return sample.second > 0; });
  if (waits > 1 &&
      (static_cast<double>(waits) >= kLeastShareQueued * static_cast<double>(queues.size()) ||
       queued_.peak.second > running_.peak.second)) {
    result.findings.push_back(fmt::format(
        "the server's queue grew to {}, {} into the load",
        count_of(static_cast<std::size_t>(queued_.peak.second), "request"), at(queued_)));
  }
  if (kv_usage_.peak.second >= kFullCache) {
    result.findings.push_back(
        fmt::format("the server's KV cache filled to {:.0f}%, {} into the load",
                    100 * kv_usage_.peak.second, at(kv_usage_)));
  }
  if (const auto count = growth_of(&EngineState::preemptions); count >= 1)
    result.findings.push_back("the server preempted requests " +
                              count_of(static_cast<std::size_t>(*count), "time"));
}

void ServerWatch::draw(const Level& level, Result& result) const {
  const auto add = [&](Plot plot,
                       std::initializer_list<std::pair<const char*, const Gauge*>> gauges) {
    for (const auto& [name, gauge] : gauges) {
      if (gauge->samples.items().size() > 1)
        plot.lines.push_back(peaks_of(name, gauge->samples.items(), level.end));
    }
    if (!plot.lines.empty()) result.plots.push_back(std::move(plot));
  };
  add(plot_over_time(level, "the server's queue over time", {"requests", unit::kCount}),
      {{"waiting", &queued_}, {"running", &running_}});
  add(plot_over_time(level, "the server's KV cache over time", {"in use", unit::kRatio}),
      {{"", &kv_usage_}});
}

}  // namespace ikbench::serve
