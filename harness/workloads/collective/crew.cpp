#include "harness/workloads/collective/crew.h"

#include <fmt/format.h>

#include <deque>
#include <future>
#include <thread>

#include "harness/base/quantity.h"
#include "harness/base/text.h"

namespace ikbench::collective {
namespace {

constexpr Seconds kLongestAbort{10};
constexpr Seconds kBetweenLooks{0.02};
constexpr std::size_t kMostNamedRanks = 4;

// The outcome of a rank's step is a map with one of these keys.
constexpr const char* kValue = "value";
constexpr const char* kSkipped = "skipped";
constexpr const char* kFailed = "failed";
/// It did not end, even when it no longer had others to wait for.
constexpr const char* kHung = "hung";
/// It did not end, perhaps through another's fault.
constexpr const char* kWaited = "waited";

Seconds time_to_abort(Seconds patience) {
  return std::min(patience, kLongestAbort);
}

/// A rank's work, on a thread that is left behind only if it has not ended.
class RunningStep {
 public:
  RunningStep(const std::shared_ptr<Rank>& rank, const std::function<Json(Rank&)>& work) {
    std::packaged_task<Json()> task([rank, work]() -> Json {
      try {
        return {{kValue, work(*rank)}};
      } catch (const Skip& skip) {
        return {{kSkipped, skip.what()}};
      } catch (const std::exception& error) {
        return {{kFailed, error.what()}};
      }
    });
    outcome_ = task.get_future();
    thread_ = std::thread(std::move(task));
  }
  RunningStep(const RunningStep&) = delete;
  RunningStep& operator=(const RunningStep&) = delete;
  ~RunningStep() {
    if (thread_.joinable() && !ends_by(Clock::now())) thread_.detach();
  }

  /// Do not ask again once it has ended.
  bool ends_by(Clock::time_point deadline) {
    if (outcome_.wait_until(deadline) != std::future_status::ready) return false;
    thread_.join();
    return true;
  }

  Json take_outcome() { return outcome_.get(); }

 private:
  std::future<Json> outcome_;
  std::thread thread_;
};

Json abort_rank(Rank& rank) {
  rank.abort();
  return {};
}

/// They are never destroyed, even at exit.
std::vector<std::shared_ptr<Rank>>& abandoned_ranks() {
  static auto& ranks = *new std::vector<std::shared_ptr<Rank>>;
  return ranks;
}

bool has_outcome(const Json& outcome, const char* key) {
  return find_member(outcome, key) != nullptr;
}

std::string name_some(const std::vector<std::string>& all, std::string_view separator) {
  const std::span named = first_of(all, kMostNamedRanks);
  std::string text = join({named.begin(), named.end()}, separator);
  if (named.size() == all.size()) return text;
  return fmt::format("{}{}and {}", text, separator,
                     count_of(all.size() - named.size(), "other rank"));
}

}  // namespace

Seconds patience_with_nodes(Seconds patience) {
  return 2 * patience + time_to_abort(patience);
}

Crew::~Crew() {
  if (is_at_rest_) return;
  // Freeing a GPU's memory waits for its work. The case is an error, so this worker is replaced.
  append(abandoned_ranks(), std::move(ranks_));
}

Json Crew::take_step_here(Kind kind, const std::function<Json(Rank&)>& work, Seconds patience) {
  std::deque<RunningStep> running;
  for (const auto& rank : ranks_) running.emplace_back(rank, work);
  std::vector<Json> outcomes(ranks_.size());
  std::vector<std::optional<std::string>> background_errors(ranks_.size());
  std::uint64_t progress = 0;
  for (Clock::time_point moved = Clock::now(); Clock::now() - moved < patience;) {
    const Clock::time_point next_look = after(Clock::now(), kBetweenLooks);
    std::uint64_t done = 0;
    bool has_failure = false;
    for (std::size_t i = 0; i < ranks_.size(); ++i) {
      if (outcomes[i].is_null() && running[i].ends_by(next_look))
        outcomes[i] = running[i].take_outcome();
      if (outcomes[i].is_null() && kind == Kind::Together)
        background_errors[i] = ranks_[i]->background_error();
      has_failure |= background_errors[i] || has_outcome(outcomes[i], kFailed);
      done += ranks_[i]->progress();
    }
    if (std::ranges::none_of(outcomes, &Json::is_null)) break;
    if (has_failure && kind != Kind::Alone) break;
    if (std::exchange(progress, done) != done) moved = Clock::now();
  }

  // When one rank hangs, all wait. Aborting frees those that only waited, and so shows which hung.
  std::deque<RunningStep> aborting;
  if (kind == Kind::Together && std::ranges::any_of(outcomes, &Json::is_null)) {
    for (const auto& rank : ranks_) aborting.emplace_back(rank, abort_rank);
  }
  const Clock::time_point deadline = after(Clock::now(), time_to_abort(patience_));
  for (std::size_t i = 0; i < ranks_.size(); ++i) {
    if (outcomes[i].is_null()) {
      const bool only_waited =
          kind == Kind::Meeting || (kind == Kind::Together && running[i].ends_by(deadline));
      if (only_waited && background_errors[i]) {
        outcomes[i][kFailed] = *background_errors[i];
      } else {
        outcomes[i][only_waited ? kWaited : kHung] = true;
      }
    }
    const platform::DeviceFacts& device = ranks_[i]->device();
    outcomes[i]["name"] = fmt::format("rank {} (device {} on {}{})", ranks_[i]->number(),
                                      device.index, group_.node(group_.rank()),
                                      device.pci_address ? ", at " + *device.pci_address : "");
  }
  return outcomes;
}

void Crew::throw_if_any_failed(const std::string& doing, const std::vector<Json>& outcomes,
                               Seconds patience) {
  const auto those_that = [&](const char* key) {
    std::vector<std::string> ranks;
    for (const Json& outcome : outcomes) {
      const Json& detail = lookup(outcome, key);
      if (detail.is_null()) continue;
      ranks.push_back(as_text(outcome, "name") +
                      (detail.is_string() ? ": " + as_text(detail) : ""));
    }
    return ranks;
  };
  std::vector<std::string> faults;
  if (const auto hung = those_that(kHung); !hung.empty())
    faults.push_back(name_some(hung, ", ") + " hung");
  if (const auto failed = those_that(kFailed); !failed.empty())
    faults.push_back(name_some(failed, "; "));
  if (const auto waited = those_that(kWaited); !waited.empty() && faults.empty()) {
    faults.push_back(fmt::format(
        "{} waited {} for others, and no rank is known to be at fault: look at the links between "
        "them, or raise `patience` if they are only slow",
        waited.size() == outcomes.size() ? "every rank" : name_some(waited, ", "),
        spell_quantity(patience.count(), kTime)));
  }
  if (!faults.empty()) {
    is_at_rest_ = false;
    throw std::runtime_error(fmt::format("while {}, {}", doing, join(faults, "; ")));
  }
  if (const auto skipped = those_that(kSkipped); !skipped.empty()) {
    // A skip keeps the worker, which must not go on with a communicator half used.
    if (is_at_rest_) throw Skip(skipped.front());
    throw std::runtime_error(fmt::format("while {}, {}", doing, skipped.front()));
  }
}

std::vector<Json> Crew::step(const std::string& doing, Kind kind,
                             const std::function<Json(Rank&)>& work, Seconds allowance) {
  const Seconds patience = patience_ + std::chrono::floor<std::chrono::seconds>(allowance);
  const bool was_at_rest = std::exchange(is_at_rest_, false);
  std::vector<Json> outcomes;
  for (Json& node :
       group_.share(take_step_here(kind, work, patience), patience_with_nodes(patience)))
    append(outcomes, std::move(as_list(node)));
  is_at_rest_ = was_at_rest && kind == Kind::Alone;
  throw_if_any_failed(doing, outcomes, patience);
  names_ = list_of(outcomes, [](const Json& outcome) { return as_text(outcome, "name"); });
  return list_of(outcomes, [](const Json& outcome) { return lookup(outcome, kValue); });
}

void Crew::disband() {
  step("disconnecting", Kind::Meeting, [](Rank& rank) {
    rank.leave();
    return Json();
  });
  is_at_rest_ = true;
}

}  // namespace ikbench::collective
