#include "harness/workloads/serve/live_status.h"

#include <fmt/format.h>

#include "harness/base/lists.h"
#include "harness/base/quantity.h"
#include "harness/stats/spread.h"

namespace ikbench::serve {
namespace {

constexpr Seconds kRecentTime{5};
constexpr std::size_t kMostRecent = 1024;
/// A slow server keeps so many, however long ago they ended.
constexpr std::size_t kFewestRecent = 8;

}  // namespace

void LiveStatus::add(const serving::Exchange& exchange) {
  const std::scoped_lock lock(mutex_);
  if (!exchange.ok()) {
    ++failed_;
    return;
  }
  is_streamed_ = !exchange.is_whole;
  recent_.push_back({exchange.end, exchange.ttft()});
  while (recent_.size() > kMostRecent ||
         (recent_.size() > kFewestRecent && exchange.end - recent_.front().time > kRecentTime)) {
    since_ = recent_.front().time;
    recent_.pop_front();
  }
}

std::string LiveStatus::describe(Seconds now, std::size_t in_flight) {
  std::unique_lock lock(mutex_);
  std::vector<double> latencies =
      list_of(recent_, [](const Ended& each) { return each.latency.count(); });
  std::string counts = fmt::format("{} in flight, {} failed", in_flight, failed_);
  const double rate = static_cast<double>(latencies.size()) / (now - since_).count();
  const char* name = is_streamed_ ? "ttft" : "e2e";
  lock.unlock();
  if (latencies.empty() || !(rate > 0)) return counts;
  return fmt::format("{:.{}f} req/s, {} {}, {}", rate, rate < 100 ? 1 : 0, name,
                     format_quantity(stats::median(std::move(latencies)), unit::kSeconds), counts);
}

}  // namespace ikbench::serve
