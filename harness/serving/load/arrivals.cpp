#include "harness/serving/load/arrivals.h"

#include <algorithm>
#include <cmath>

namespace ikbench::serving {
namespace {

/// Gaps are scaled so many at a time. Making them must not hold up the reading of tokens, and fewer
/// would smooth away more of the bursts.
constexpr std::size_t kArrivalsInABatch = 8192;

/// When `share` of the stage's arrivals have come, by solving for the area under its rate.
Seconds time_of(const Stage& stage, double share) {
  if (share <= 0) return stage.start;
  const double rate = std::sqrt(std::lerp(stage.from * stage.from, stage.to * stage.to, share));
  return stage.start + stage.duration * share * (stage.from + stage.to) / (stage.from + rate);
}

}  // namespace

std::size_t Stage::arrivals() const {
  return static_cast<std::size_t>(std::llround(duration.count() * (from + to) / 2));
}

Plateau plateau_at(std::span<const Stage> stages, Seconds time) {
  const auto stage =
      std::ranges::find_if(stages, [&](const Stage& each) { return time < each.end(); });
  if (stage == stages.end()) return {};
  // A ramp stays equally long at each number, from its first to its last.
  const Seconds each = stage->duration / (std::abs(stage->to - stage->from) + 1);
  const double steps =
      std::min(std::floor((time - stage->start) / each), std::abs(stage->to - stage->from));
  return {static_cast<std::size_t>(stage->from + std::copysign(steps, stage->to - stage->from)),
          stage->start + (steps + 1) * each};
}

Arrivals::Arrivals(std::span<const Stage> stages, std::optional<double> shape, std::uint64_t seed)
    : stages_(stages), is_random_(shape.has_value()), random_(seed), gap_(shape.value_or(1)) {}

std::optional<Seconds> Arrivals::next() {
  if (batch_.empty()) make_batch();
  if (batch_.empty()) return std::nullopt;
  const Seconds time = batch_.back();
  batch_.pop_back();
  return time;
}

void Arrivals::make_batch() {
  for (; !stages_.empty() && made_ == stages_.front().arrivals(); made_ = 0)
    stages_ = stages_.subspan(1);
  if (stages_.empty()) return;
  const Stage& stage = stages_.front();
  std::vector<double> places(std::min(kArrivalsInABatch, stage.arrivals() - made_));
  double total = 0;
  for (double& place : places) {
    place = total;
    total += is_random_ ? gap_(random_) : 1;
  }
  const double scale = total > 0 ? static_cast<double>(places.size()) / total : 0;
  for (const double place : places) {
    batch_.push_back(time_of(stage, (static_cast<double>(made_) + place * scale) /
                                        static_cast<double>(stage.arrivals())));
  }
  std::ranges::reverse(batch_);
  made_ += places.size();
}

}  // namespace ikbench::serving
