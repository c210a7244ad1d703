#include "harness/workloads/weights_load/search.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/quantity.h"

namespace ikbench::weights_load {
namespace {

constexpr double kCloseEnough = 0.95;
constexpr std::uint64_t kGrowth = 4;

std::vector<std::size_t> counts_up_to(std::size_t most) {
  std::vector<std::size_t> counts;
  for (std::size_t count = 1; count < most; count *= 2) counts.push_back(count);
  counts.push_back(most);
  counts.push_back(1);
  return counts;
}

std::size_t fewest_near_best(const std::vector<Level>& levels) {
  double best = 0;
  for (const Level& level : levels) best = std::max(best, level.pass.rate());
  std::size_t fewest = SIZE_MAX;
  for (const Level& level : levels) {
    if (level.pass.rate() >= kCloseEnough * best) fewest = std::min(fewest, level.workers);
  }
  return fewest;
}

}  // namespace

Search search_workers(const SearchLimits& limits,
                      const std::function<Pass(std::size_t, std::uint64_t)>& read) {
  Seconds spent{0};
  for (std::uint64_t bytes = std::min(limits.first_bytes, limits.all_bytes);;) {
    Search search;
    Seconds round{0};
    for (const std::size_t workers : counts_up_to(limits.most_workers))
      round += search.levels.emplace_back(Level{workers, read(workers, bytes)}).pass.time;
    spent += round;
    search.workers = fewest_near_best(search.levels);
    const double first = search.levels.front().pass.rate();
    const double last = search.levels.back().pass.rate();
    if (std::min(first, last) >= kCloseEnough * std::max(first, last)) return search;

    const std::uint64_t more = std::min(kGrowth * bytes, limits.all_bytes);
    const Seconds next_round = round * static_cast<double>(more) / static_cast<double>(bytes);
    if (more == bytes || spent + next_round > limits.budget) {
      search.doubt = fmt::format("the disk was unsteady: one worker read {} and later {}, and {}",
                                 format_quantity(first, unit::kBandwidth),
                                 format_quantity(last, unit::kBandwidth),
                                 more == bytes ? "the shards are too small for a longer trial"
                                               : "a longer trial needs a larger `budget`");
      return search;
    }
    bytes = more;
  }
}

}  // namespace ikbench::weights_load
