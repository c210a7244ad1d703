#include "reporters/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "harness/base/text.h"
#include "reporters/known_causes.h"

namespace ikbench::reporters {
namespace {

/// Any others stay with their cases.
constexpr std::size_t kMostCauses = 3;
constexpr std::size_t kMostNames = 8;

/// What one cause stopped, by places in the run's lists.
struct Effects {
  std::vector<std::size_t> cases;
  std::vector<std::size_t> gates;
  /// The cases that were measured on the CPU for want of a GPU.
  std::vector<std::size_t> stand_ins;
  /// As the first of them has it.
  std::string reason;
  bool is_error = false;
  const GateReport* required_gate = nullptr;
};

/// A gate quotes the reason of the case that it needed, which may be of another benchmark.
std::optional<std::string_view> quoted_reason(std::string_view reason) {
  std::size_t start = std::string_view::npos;
  for (const Status status : {Status::Skipped, Status::Error}) {
    const std::string lead = fmt::format(" {}: ", describe_end(status));
    if (const std::size_t at = reason.find(lead); at != std::string_view::npos)
      start = std::min(start, at + lead.size());
  }
  if (start == std::string_view::npos) return std::nullopt;
  return reason.substr(start);
}

std::vector<Effects> effects_in(const JudgedRun& run) {
  std::vector<Effects> all;
  std::map<std::string, std::size_t> places;
  const auto place_of = [&](const std::string& reason) {
    const auto [place, fresh] = places.emplace(cause_key(reason), all.size());
    if (fresh) all.push_back({.reason = reason});
    return place->second;
  };
  std::map<std::string_view, std::size_t> stand_ins;
  for (std::size_t index = 0; index < run.cases.size(); ++index) {
    const CaseReport& report = run.cases[index];
    if (report.status != Status::Ok) {
      Effects& effects = all[place_of(report.reason)];
      effects.cases.push_back(index);
      effects.is_error |= report.status == Status::Error;
    } else if (const auto note = std::ranges::find_if(report.limitations, says_no_gpu);
               note != report.limitations.end()) {
      const std::size_t place = stand_ins[report.id] = place_of(*note);
      all[place].stand_ins.push_back(index);
    }
  }
  const auto cause_of = [&](const GateReport& gate) -> Effects* {
    if (gate.verdict != Verdict::NotRun) return nullptr;
    if (const auto quoted = quoted_reason(gate.reason)) {
      const auto found = places.find(cause_key(*quoted));
      return found == places.end() ? nullptr : &all[found->second];
    }
    // A regression gate that lacks its baseline would lack it with a GPU too.
    const auto found = gate.case_id ? stand_ins.find(*gate.case_id) : stand_ins.end();
    const bool lacks_metric = gate.reason.find(" is missing: ") != std::string::npos;
    return found != stand_ins.end() && lacks_metric ? &all[found->second] : nullptr;
  };
  for (std::size_t index = 0; index < run.gates.size(); ++index) {
    const GateReport& gate = run.gates[index];
    Effects* effects = cause_of(gate);
    if (effects == nullptr) continue;
    effects->gates.push_back(index);
    if (!gate.optional && !gate.consequence.only_warns && effects->required_gate == nullptr)
      effects->required_gate = &gate;
  }
  return all;
}

std::vector<Effects> leading_effects(const JudgedRun& run) {
  const bool measured_nothing = std::ranges::count(run.cases, Status::Ok, &CaseReport::status) == 0;
  // One broken case must not push a failed gate down the page.
  const std::size_t fewest_cases = run.outcome == Outcome::Fail ? 2 : 1;
  std::vector<Effects> all = effects_in(run);
  std::erase_if(all, [&](const Effects& each) {
    const bool spoils_run = each.is_error || each.required_gate != nullptr || measured_nothing;
    const std::size_t cases = each.cases.size() + each.stand_ins.size();
    return !spoils_run || cases < fewest_cases || cases + each.gates.size() < 2 ||
           each.reason.empty();
  });
  std::ranges::stable_sort(all, std::greater(), [](const Effects& each) {
    return std::tuple(each.is_error, each.required_gate != nullptr,
                      each.cases.size() + each.gates.size());
  });
  all.resize(std::min(all.size(), kMostCauses));
  return all;
}

/// The benchmarks that have no other cases than these.
std::set<std::string> whole_benchmarks(const JudgedRun& run,
                                       const std::vector<std::size_t>& cases) {
  std::map<std::string_view, std::size_t> others;
  for (const CaseReport& report : run.cases) ++others[report.benchmark];
  std::set<std::string> whole;
  for (const std::size_t index : cases) {
    const std::string& benchmark = run.cases[index].benchmark;
    if (--others[benchmark] == 0) whole.insert(benchmark);
  }
  return whole;
}

std::string describe_stopped(const JudgedRun& run, const Effects& effects,
                             const std::set<std::string>& whole) {
  std::vector<std::string> parts;
  if (!effects.gates.empty()) parts.push_back(count_of(effects.gates.size(), "gate"));
  std::vector<std::string> names;
  for (const std::size_t index : effects.cases) {
    const CaseReport& report = run.cases[index];
    if (names.size() <= kMostNames)
      add_once(names, whole.contains(report.benchmark) ? report.benchmark : report.id);
  }
  if (names.size() > kMostNames) names.back() = "…";
  if (!names.empty())
    parts.push_back(
        fmt::format("{} ({})", count_of(effects.cases.size(), "case"), join(names, ", ")));
  std::string text = join(parts, " and ");
  if (!effects.stand_ins.empty()) {
    text += fmt::format("; {} ran on the CPU instead, so those figures are not a GPU's",
                        count_of(effects.stand_ins.size(), "case"));
  }
  return text;
}

void take_out(const Effects& effects, JudgedRun& run) {
  for (const std::size_t index : effects.cases) run.cases[index].reason = kSeeCause;
  for (const std::size_t index : effects.gates) run.gates[index].reason = kSeeCause;
  if (!says_no_gpu(effects.reason)) return;
  for (CaseReport& report : run.cases) {
    std::erase_if(report.limitations, says_no_gpu);
    std::erase_if(report.findings, says_no_gpu);
  }
}

void merge_stopped_gates(std::vector<GateReport>& gates) {
  std::set<std::string> seen;
  std::erase_if(gates, [&](const GateReport& gate) {
    return gate.reason == kSeeCause &&
           !seen.insert(spell(gate.position) + gate.name + gate.text).second;
  });
  for (GateReport& gate : gates) {
    if (gate.reason == kSeeCause) gate.case_id.reset();
  }
}

}  // namespace

ExplainedRun::ExplainedRun(const JudgedRun& run) : run_(run) {
  if (run.exit_code == 0 || !run.nodes.empty()) return;
  const std::vector<Effects> leading = leading_effects(run);
  if (leading.empty()) return;
  JudgedRun& rest = rest_.emplace(run);
  for (const Effects& effects : leading) {
    const std::set<std::string> whole = whole_benchmarks(run, effects.cases);
    const Outcome explained = effects.is_error ? Outcome::Error : Outcome::NotRun;
    causes_.push_back({.text = cause_text(effects.reason),
                       .next_step = std::string(next_step_for(effects.reason)),
                       .stopped = describe_stopped(run, effects, whole),
                       .is_headline = causes_.empty() && run.outcome == explained,
                       .position = effects.required_gate != nullptr
                                       ? effects.required_gate->position
                                       : SourcePosition()});
    stopped_benchmarks_.insert(whole.begin(), whole.end());
    take_out(effects, rest);
  }
  merge_stopped_gates(rest.gates);
}

}  // namespace ikbench::reporters
