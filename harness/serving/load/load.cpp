#include "harness/serving/load/load.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <deque>
#include <list>
#include <stdexcept>

#include "harness/base/quantity.h"
#include "harness/serving/llm/reply.h"

namespace ikbench::serving {
namespace {

constexpr std::size_t kOtherDescriptors = 32;
/// Starting more between two polls would delay the reading of tokens, and so their times.
constexpr int kMostStartsAtOnce = 2;
constexpr int kMostTimeoutsInARow = 3;

Seconds thread_cpu_time() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// If the server answered nothing, each request would stay until it timed out.
std::size_t most_in_flight(const Load& load, Seconds timeout) {
  std::size_t most = load.schedule.empty() ? load.requests : 0;
  for (std::size_t first = 0, last = 0; last < load.schedule.size(); ++last) {
    while (load.schedule[last] - load.schedule[first] > timeout) ++first;
    most = std::max(most, last - first + 1);
  }
  return std::min(most, load.concurrency.value_or(most));
}

class Driver {
 public:
  Driver(Server& server, const Load& load, const std::function<Ask(std::size_t)>& ask,
         const ExchangeSink& sink)
      : server_(server),
        load_(load),
        ask_(ask),
        sink_(sink),
        endpoint_(server.endpoint()),
        context_{.timeout = server.options().timeout, .api_key = server.options().http.api_key} {}

  LoadReport run() {
    const Seconds cpu_before = thread_cpu_time();
    prepare_next();
    report_.origin = context_.origin = Clock::now();
    while (true) {
      for (int started = 0; started < kMostStartsAtOnce && next_start() <= Clock::now(); ++started)
        start();
      if (flying_.empty() && !has_more()) break;
      server_.http().poll(next_start());
      settle();
    }
    report_.cut_short = wants_more();
    report_.client_busy = (thread_cpu_time() - cpu_before) / now();
    return report_;
  }

 private:
  struct Flight final : Reply {
    Flight(Exchange exchange, Driver& its_driver)
        : Reply(std::move(exchange), its_driver.context_), driver(its_driver) {}
    void finish(int status, const HttpEnd& end, Clock::time_point at) override {
      Reply::finish(status, end, at);
      driver.landed_.push_back(place);
    }

    Driver& driver;
    std::list<Flight>::iterator place;
  };

  Seconds now() const { return Clock::now() - context_.origin; }

  Seconds next_due() const { return load_.schedule.empty() ? now() : load_.schedule[sent_]; }

  bool wants_more() const {
    if (sent_ == load_.requests || report_.gave_up) return false;
    return !load_.duration || sent_ < load_.least_requests || next_due() < *load_.duration;
  }

  bool has_more() const {
    return wants_more() &&
           (sent_ == 0 || !load_.cut_off || std::max(now(), next_due()) < *load_.cut_off);
  }

  Clock::time_point next_start() const {
    if (!has_more() || flying_.size() == load_.concurrency) return Clock::time_point::max();
    return after(context_.origin, load_.schedule.empty() ? Seconds(0) : load_.schedule[sent_]);
  }

  /// Ahead of its time, so that writing a long prompt is no part of a request's latency.
  void prepare_next() {
    if (sent_ == load_.requests) return;
    const Ask ask = ask_(sent_);
    next_ = {.asked_output_tokens = ask.output_tokens,
             .asked_prompt_tokens = ask.prompt_tokens,
             .least_prompt_tokens = ask.least_prompt_tokens};
    next_body_ = server_.body_for(ask);
  }

  void start() {
    next_.sent = now();
    next_.scheduled =
        load_.schedule.empty() ? next_.sent : std::min(load_.schedule[sent_], next_.sent);
    Seconds allowed = next_.scheduled;
    if (load_.concurrency && sent_ >= *load_.concurrency) {
      allowed = std::clamp(freed_.front(), allowed, next_.sent);
      freed_.pop_front();
    }
    next_.client_lag = next_.sent - allowed;
    Flight& flight = flying_.emplace_back(next_, *this);
    flight.place = std::prev(flying_.end());
    report_.peak_concurrency = std::max(report_.peak_concurrency, flying_.size());
    server_.http().start(endpoint_, std::move(next_body_), flight);
    ++sent_;
    prepare_next();
  }

  void settle() {
    for (const auto flight : landed_) {
      const Exchange& exchange = flight->exchange();
      timeouts_ = exchange.fault == Exchange::Fault::TimedOut ? timeouts_ + 1 : 0;
      if (timeouts_ >= kMostTimeoutsInARow && has_more()) report_.gave_up = true;
      if (load_.concurrency) freed_.push_back(now());
      sink_(exchange, flight->gaps());
      flying_.erase(flight);
    }
    landed_.clear();
  }

  Server& server_;
  const Load& load_;
  const std::function<Ask(std::size_t)>& ask_;
  const ExchangeSink& sink_;
  const std::string endpoint_;
  ReplyContext context_;
  LoadReport report_;
  Exchange next_;
  std::string next_body_;
  std::size_t sent_ = 0;
  int timeouts_ = 0;
  std::list<Flight> flying_;
  std::vector<std::list<Flight>::iterator> landed_;
  /// When each place under the limit on concurrency came free, of those not taken again.
  std::deque<Seconds> freed_;
};

}  // namespace

void require_descriptors(const Load& load, Seconds timeout) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit highest{limit.rlim_max, limit.rlim_max};
  if (::setrlimit(RLIMIT_NOFILE, &highest) == 0) limit = highest;
  const std::size_t needed = most_in_flight(load, timeout) + kOtherDescriptors;
  if (needed <= limit.rlim_cur) return;
  throw std::runtime_error(fmt::format(
      "this load may need {} file descriptors, and the limit is {}; raise `ulimit -Hn`, or {} "
      "`concurrency`",
      needed, limit.rlim_cur, load.concurrency ? "lower" : "cap the requests in flight with"));
}

LoadReport run_load(Server& server, const Load& load, const std::function<Ask(std::size_t)>& ask,
                    const ExchangeSink& sink) {
  return Driver(server, load, ask, sink).run();
}

}  // namespace ikbench::serving
