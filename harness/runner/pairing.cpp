#include "harness/runner/pairing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "harness/base/lists.h"
#include "harness/runner/blocks.h"
#include "harness/runner/sharing.h"
#include "harness/runner/tail.h"
#include "harness/runner/tally.h"
#include "harness/stats/change.h"
#include "harness/stats/quantile.h"
#include "harness/types/comparison_notes.h"

namespace ikbench::runner {
namespace {

constexpr Seconds kGatedBudget{10};
constexpr Seconds kUngatedBudget{2};
/// Without a gate, sampling stops when the change is known to within this.
constexpr double kNarrow = 0.01;
/// With `pairing: together`, at least one block in so many takes turns.
constexpr std::size_t kBlocksForOneInTurns = 8;
/// Bounds the size of a record.
constexpr std::size_t kMostPairedSamples = 32768;

struct Candidate {
  std::size_t place = 0;
  std::vector<Tally> tallies;
  /// A letter a block: A if the baseline went first. It is small if they ran at once.
  std::string order;
};

class Pairing {
 public:
  Pairing(const Plan& plan, std::vector<RunningCase>& variants, const Goals& goals,
          const PairingHooks& hooks)
      : benchmark_(plan.benchmarks[variants.front().planned.benchmark]),
        variants_(variants),
        sampling_(variants.front().planned.sampling),
        comparisons_(goals.comparisons),
        hooks_(hooks),
        counts_(variants.size()) {
    const bool has_baseline = variant_of(variants.front().planned) == benchmark_.variants.front();
    for (std::size_t place = 1; has_baseline && place < variants.size(); ++place)
      add_candidate(place, goals);
    // The budget is for all the blocks, and no workload's to spend in one.
    for (RunningCase& variant : variants) variant.context.budget.reset();
  }

  std::vector<Comparison> run(Fixtures& fixtures) {
    const auto blocks = make_blocks(variants_, fixtures, hooks_.waiting, operations_);
    std::mt19937_64 random(variants_.front().measurement.seed);
    std::vector<std::size_t> order(variants_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto start = Clock::now();
    const Seconds before = fixtures.service().time_spent();
    while (stopped_by_.empty()) {
      std::ranges::shuffle(order, random);
      const bool together = is_next_together();
      take(order, together ? blocks->run_together(order) : blocks->run(order), together);
      const Seconds spent = Clock::now() - start - (fixtures.service().time_spent() - before);
      // The first block also calibrates, so it is not typical.
      if (++blocks_ == 1) first_block_ = spent;
      pace_ = blocks_ == 1 ? spent : (spent - first_block_) / static_cast<double>(blocks_ - 1);
      stopped_by_ = reason_to_stop(spent);
      if (blocks_ == 2 || (blocks_ == 1 && stopped_by_ == "budget")) warn_if_hopeless();
    }
    blocks->finish();
    for (RunningCase& variant : variants_) {
      variant.hear_from(fixtures.service());
      note_lasting_servers(variant);
      variant.measurement.sampling["blocks"] = blocks_;
      variant.measurement.sampling["stopped_by"] = stopped_by_;
    }
    return list_of(candidates_, [&](Candidate& candidate) { return comparison_of(candidate); });
  }

 private:
  void add_candidate(std::size_t place, const Goals& goals) {
    std::vector<Tally>& tallies = candidates_.emplace_back(Candidate{place}).tallies;
    const std::vector<MetricSpec>& metrics = variants_[place].metrics;
    for (const MetricSpec& spec : metrics) {
      if (spec.better == Better::Neither) continue;
      Tally& tally = tallies.emplace_back(spec, Statistic::Median);
      tally.is_shared = sampling_.together && spec.name == kCpuTime;
      tally.is_only_pair = variants_.size() == 2;
      tally.headline = sampling_.together ? tally.is_shared : spec.headline;
    }
    const auto [first, last] = goals.by_case.equal_range(variants_[place].index);
    for (auto each = first; each != last; ++each) {
      const Regression& goal = each->second;
      const MetricSpec* spec = find_in(metrics, goal.metric, &MetricSpec::name);
      if (spec == nullptr) continue;
      const auto known = std::ranges::find(tallies, metric_key(goal.metric, goal.statistic),
                                           [](const Tally& tally) { return tally.series.name(); });
      Tally& tally = known != tallies.end() ? *known : tallies.emplace_back(*spec, goal.statistic);
      tally.tolerances.push_back(goal.tolerance);
      operations_ = std::max<std::int64_t>(
          operations_, static_cast<std::int64_t>(operations_for_a_block(goal.statistic)));
      gated_ = true;
    }
  }

  void note_lasting_servers(RunningCase& variant) const {
    const bool has_server =
        variant.workload.declaration().measures_server || !variant.service.is_null();
    if (!has_server || restarts_services(variants_)) return;
    variant.measurement.result.limitations.emplace_back(
        "the server's start was not replicated, so a change may be only the luck of one start");
  }

  bool is_live(const Candidate& candidate) const {
    return variants_.front().is_ok() && variants_[candidate.place].is_ok();
  }

  /// Blocks in turns give the cases their own figures and check the shared ones, so they are taken
  /// as far as those need them.
  bool is_next_together() const {
    if (!sampling_.together || blocks_ == 0) return false;
    bool needs_together = sampling_.whole_budget;
    bool needs_turns = sampling_.samples.has_value();
    for (const Tally* tally : watched()) {
      (tally->is_shared ? needs_together : needs_turns) |= !is_decided(*tally);
      if (tally->is_shared && !is_borne_out(*tally)) needs_turns = true;
    }
    if (!needs_together && !sampling_.samples) return false;
    return blocks_ % (needs_turns ? 2 : kBlocksForOneInTurns) != 0;
  }

  void take(const std::vector<std::size_t>& order, const std::vector<Readings>& readings,
            bool together) {
    for (std::size_t place = 0; place < readings.size() && !together; ++place) {
      const auto time = readings[place].find("time");
      counts_[place] += time == readings[place].end() ? 1 : operations_in(time->second);
    }
    for (Candidate& candidate : candidates_) {
      if (!is_live(candidate)) continue;
      const bool second = std::ranges::find(order, 0) < std::ranges::find(order, candidate.place);
      candidate.order += (together ? "ba" : "BA")[second ? 1 : 0];
      for (Tally& tally : candidate.tallies)
        tally.add(readings.front(), readings[candidate.place], together);
    }
  }

  /// Those that decide when to stop: the gated ones, or without any, each candidate's main one.
  std::vector<const Tally*> watched() const {
    std::vector<const Tally*> tallies;
    for (const Candidate& candidate : candidates_) {
      for (const Tally& tally : candidate.tallies) {
        if (!is_live(candidate) || !tally.is_fed) continue;
        if (gated_ ? tally.tolerances.empty() : !tally.headline) continue;
        tallies.push_back(&tally);
        if (!gated_) break;
      }
    }
    return tallies;
  }

  /// Whether the blocks in turns agree with the side of each tolerance that the others lean to.
  static bool is_borne_out(const Tally& tally) {
    const double change = tally.change(1).value;
    return std::ranges::all_of(tally.tolerances, [&](double tolerance) {
      return stats::seems_within(tally.series.baseline_alone, tally.series.candidate_alone,
                                 tolerance) == (change <= tolerance);
    });
  }

  bool is_settled(const Tally& tally) const {
    return is_decided(tally) && (!tally.is_shared || is_borne_out(tally));
  }

  bool is_decided(const Tally& tally) const {
    const stats::Estimate change = tally.change(gated_ ? comparisons_ : 1);
    if (!gated_) return change.low && change.high && *change.high - *change.low <= 2 * kNarrow;
    return std::ranges::all_of(tally.tolerances, [&](double tolerance) {
      return stats::is_within(change, tolerance, tally.worse()).has_value();
    });
  }

  /// The fewest with which every watched tally could go either way.
  double blocks_needed() const {
    double most = 1;
    for (const Tally* tally : watched()) {
      most = std::max(
          most, tally->blocks_for(stats::blocks_to_decide(gated_ ? comparisons_ : 1), blocks_));
    }
    return std::ceil(most - 1e-9);
  }

  /// Whether each case has the samples for its own interval and its checks.
  bool has_own_samples() const {
    for (std::size_t place = 0; place < variants_.size(); ++place) {
      const RunningCase& variant = variants_[place];
      if (!variant.is_ok() || variant.workload.declaration().mode != Mode::Looped) continue;
      const auto needed = static_cast<std::size_t>(variant.planned.sampling.samples_needed);
      if (counts_[place] < std::max<std::size_t>(needed, stats::samples_to_close(0.5)))
        return false;
    }
    return true;
  }

  std::string reason_to_stop(Seconds spent) const {
    if (std::ranges::none_of(variants_, &RunningCase::is_ok)) return "ended";
    if (sampling_.samples)
      return std::cmp_less(blocks_, *sampling_.samples * (sampling_.together ? 2 : 1)) ? ""
                                                                                       : "samples";
    // Each look sorts all the blocks, so looks thin out as they grow many.
    const bool looks = !sampling_.whole_budget && blocks_ % (blocks_ / 256 + 1) == 0;
    const auto settled = [&](const Tally* tally) { return is_settled(*tally); };
    if (looks && has_own_samples() && std::ranges::all_of(watched(), settled))
      return gated_ ? "decided" : "interval";
    if (std::max(std::ranges::max(counts_), blocks_) >= kMostPairedSamples) return "limit";
    if (sampling_.budget) return spent + pace_ > *sampling_.budget ? "budget" : "";
    // The default budget stretches, to leave a gate room for a few blocks that disagree.
    const bool had_a_chance =
        static_cast<double>(blocks_) >= (gated_ ? 2 : 1) * blocks_needed() && has_own_samples();
    return had_a_chance && spent >= (gated_ ? kGatedBudget : kUngatedBudget) ? "budget" : "";
  }

  void warn_if_hopeless() const {
    if (!gated_ || !sampling_.budget || sampling_.samples) return;
    const double blocks = blocks_needed();
    const Seconds least = first_block_ + pace_ * (blocks - 1);
    if (least <= *sampling_.budget || blocks <= static_cast<double>(blocks_)) return;
    hooks_.warned(fmt::format(
        "{}: a verdict takes at least {:.0f} blocks, about {}, so `budget: {}` cannot be enough at "
        "this pace",
        variants_.back().planned.id, blocks, format_quantity(least.count(), unit::kSeconds, 2),
        spell_quantity(sampling_.budget->count(), kTime)));
  }

  void note_tail(const Tally& tally, const RunningCase& own, Comparison& comparison) const {
    const Series& series = tally.series;
    const bool is_shown = tally.headline || !tally.tolerances.empty();
    if (!is_shown || series.statistic != Statistic::Median) return;
    const auto samples_of = [&](const RunningCase& variant) {
      return std::get_if<Samples>(&variant.measurement.result.metrics.at(series.metric));
    };
    const Samples* before = samples_of(variants_.front());
    const Samples* after = samples_of(own);
    if (before == nullptr || after == nullptr) return;
    if (const auto tail = describe_tail(series, *before, *after))
      add_note(comparison, *tail, series.metric);
  }

  Comparison comparison_of(Candidate& candidate) const {
    const RunningCase& own = variants_[candidate.place];
    Comparison comparison{.case_id = own.planned.id,
                          .benchmark = benchmark_.name,
                          .baseline = "variant " + benchmark_.variants.front(),
                          .method = Json{{"seed", variants_.front().measurement.seed},
                                         {"order", candidate.order},
                                         {"stopped_by", stopped_by_}}};
    if (!is_live(candidate)) {
      const RunningCase& ended = own.is_ok() ? variants_.front() : own;
      comparison.kind = Comparison::Kind::Inapplicable;
      comparison.reason =
          fmt::format("{} {}: {}", ended.planned.id, describe_end(ended.measurement.status),
                      ended.measurement.reason);
      return comparison;
    }
    for (const RunningCase* side : {&std::as_const(variants_).front(), &own}) {
      const auto obstacle = sampling_.together ? why_unfit_to_share(*side) : std::nullopt;
      if (!obstacle) continue;
      comparison.kind = Comparison::Kind::Inapplicable;
      comparison.reason =
          fmt::format("`pairing: together` would be wrong for {}: {}; let them take turns",
                      side->planned.id, *obstacle);
      return comparison;
    }
    if (would_gain_by_sharing(variants_.front()) && would_gain_by_sharing(own))
      comparison.method[kCouldRunTogether] = true;
    for (Tally& tally : candidate.tallies) {
      const auto reports_it = [&](const RunningCase& variant) {
        const auto found = variant.measurement.result.metrics.find(tally.series.metric);
        return found != variant.measurement.result.metrics.end() &&
               operations_in(found->second) > 0;
      };
      if (!reports_it(own) || !reports_it(variants_.front())) continue;
      note_tail(tally, own, comparison);
      comparison.series.push_back(std::move(tally.series));
    }
    return comparison;
  }

  const PlannedBenchmark& benchmark_;
  std::vector<RunningCase>& variants_;
  const Sampling& sampling_;
  std::size_t comparisons_;
  const PairingHooks& hooks_;
  std::vector<Candidate> candidates_;
  bool gated_ = false;
  std::int64_t operations_ = 1;

  std::size_t blocks_ = 0;
  /// Each variant's samples.
  std::vector<std::size_t> counts_;
  Seconds first_block_{0};
  Seconds pace_{0};
  std::string stopped_by_;
};

}  // namespace

Goals::Goals(const Plan& plan) : comparisons(plan.gated_comparisons()) {
  for (const PlannedGate& gate : plan.gates) {
    if (!gate.regression) continue;
    for (const std::vector<Binding>& group : gate.groups)
      by_case.emplace(*group.front().front(), *gate.regression);
  }
}

std::vector<Comparison> run_paired(const Plan& plan, std::vector<RunningCase>& variants,
                                   const Goals& goals, Fixtures& fixtures,
                                   const PairingHooks& hooks) {
  return Pairing(plan, variants, goals, hooks).run(fixtures);
}

}  // namespace ikbench::runner
