// <ikbench/workload.h>'s `define`, which makes a looped Workload of a Google Benchmark function.

#include <fmt/format.h>
#include <ikbench/interface.h>
#include <ikbench/workload.h>

#include <array>
#include "harness/base/lists.h"

namespace ikbench {
namespace extension {

struct Defined {
  Declaration declaration;
  Body body;
  bool is_optimised = true;
  /// For each metric but `time`: its name, and that of the counter that gives it.
  std::vector<std::pair<std::string, std::string>> counters;
  /// An exception before main() could not be reported, so the last mistake waits here.
  std::string mistake;

  Definition definition() { return Definition(*this); }
};

struct CaseFacts {
  Json parameters;
  std::uint64_t seed = 0;

  Case as_case() const { return Case(*this); }

  const Json& find(const std::string& name, bool (Json::*fits)() const, const char* reader) const {
    const Json& value = lookup(parameters, name);
    if ((value.*fits)()) return value;
    throw std::runtime_error(
        fmt::format("the workload has no parameter '{}' that {}() can read", name, reader));
  }
};

namespace {

/// As Google Benchmark reports it, but that a rate is over the time that we report, and not the
/// CPU's.
double value_of(const benchmark::Counter& counter, double iterations, Seconds time) {
  using Counter = benchmark::Counter;
  double value = counter.value;
  if ((counter.flags & Counter::kIsRate) != 0) value /= iterations * time.count();
  if ((counter.flags & Counter::kIsIterationInvariant) != 0) value *= iterations;
  if ((counter.flags & Counter::kAvgIterations) != 0) value /= iterations;
  return (counter.flags & Counter::kInvert) != 0 ? 1 / value : value;
}

class DefinedLoop final : public Loop {
 public:
  DefinedLoop(const Defined& defined, const CaseContext& context)
      : defined_(defined), facts_{context.parameters.json(), context.seed} {}

  void run(benchmark::State& state) override {
    defined_.body(state, case_);
    counters_ = state.counters;
    iterations_ = static_cast<double>(state.iterations());
  }

  Sample describe_sample(Seconds time) override {
    Sample sample;
    for (const auto& [metric, name] : defined_.counters) {
      if (const auto found = counters_.find(name); found != counters_.end())
        sample[metric] = value_of(found->second, iterations_, time);
    }
    return sample;
  }

  void finish(Result& result) override {
    if (!defined_.is_optimised)
      result.limitations.emplace_back("the workload was compiled without optimisation");
  }

 private:
  const Defined& defined_;
  CaseFacts facts_;
  Case case_ = facts_.as_case();
  benchmark::UserCounters counters_;
  double iterations_ = 0;
};

ParameterType type_for(Type type) {
  using enum ParameterType;
  // In the order of the enumerators.
  return std::array{Integer, Size, Number, Duration, Boolean, Text, Path}.at(
      static_cast<std::size_t>(type));
}

class DefinedWorkload final : public Workload {
 public:
  explicit DefinedWorkload(const Defined& defined)
      : Workload(defined.declaration), defined_(defined) {
    if (!defined.mistake.empty())
      throw std::logic_error(
          fmt::format("workload '{}' {}", defined.declaration.name, defined.mistake));
  }

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    return std::make_unique<DefinedLoop>(defined_, context);
  }

 private:
  const Defined& defined_;
};

}  // namespace

}  // namespace extension

std::int64_t Case::integer(const std::string& name) const {
  return as_integer(facts_->find(name, &Json::is_number_integer, "integer"));
}

double Case::number(const std::string& name) const {
  return as_number(facts_->find(name, &Json::is_number, "number"));
}

bool Case::flag(const std::string& name) const {
  return as_bool(facts_->find(name, &Json::is_boolean, "flag"));
}

std::string Case::text(const std::string& name) const {
  return as_text(facts_->find(name, &Json::is_string, "text"));
}

std::uint64_t Case::seed() const {
  return facts_->seed;
}

void Case::skip(const std::string& reason) const {
  throw Skip(reason);
}

Definition define(const std::string& name, const std::string& summary, Body body,
                  bool is_optimised) {
  const auto sampled = [](const char* metric, const char* unit, Better better, const char* help) {
    return MetricSpec{metric, unit, better, MetricKind::Sampled, help, true};
  };
  const auto defined = std::make_shared<extension::Defined>(extension::Defined{
      .declaration = {.name = name,
                      .summary = summary,
                      .metrics = {sampled("bandwidth", unit::kBandwidth, Better::Higher,
                                          "If the loop calls SetBytesProcessed."),
                                  sampled("item_rate", unit::kRate, Better::Higher,
                                          "If the loop calls SetItemsProcessed."),
                                  sampled("time", unit::kSeconds, Better::Lower,
                                          "For one iteration.")}},
      .body = std::move(body),
      .is_optimised = is_optimised,
      .counters = {{"bandwidth", "bytes_per_second"}, {"item_rate", "items_per_second"}}});
  add_workload([defined] { return std::make_unique<extension::DefinedWorkload>(*defined); });
  return defined->definition();
}

Definition Definition::parameter(const std::string& name, Type type,
                                 const std::string& help) const {
  defined_->declaration.parameters.push_back(
      {.name = name, .type = extension::type_for(type), .help = help, .required = true});
  return *this;
}

Definition Definition::parameter(const std::string& name, Type type, const std::string& usual,
                                 const std::string& help) const {
  defined_->declaration.parameters.push_back(
      {.name = name, .type = extension::type_for(type), .help = help, .default_value = usual});
  return *this;
}

Definition Definition::choice(const std::string& name, const std::vector<std::string>& words,
                              const std::string& help) const {
  if (words.empty()) {
    defined_->mistake = fmt::format("has no words for '{}'", name);
    return *this;
  }
  defined_->declaration.parameters.push_back({.name = name,
                                              .type = ParameterType::Choice,
                                              .help = help,
                                              .default_value = words.front(),
                                              .keywords = words});
  return *this;
}

Definition Definition::under_test(const std::string& name) const {
  if (auto* found = find_in(defined_->declaration.parameters, name, &ParameterSpec::name)) {
    found->role = Role::UnderTest;
  } else {
    defined_->mistake = fmt::format("has no parameter '{}' to put under test", name);
  }
  return *this;
}

Definition Definition::counter(const std::string& name, Unit unit, Want want,
                               const std::string& help) const {
  // In the order of the enumerators.
  constexpr std::array kUnits{unit::kSeconds, unit::kBytes,  unit::kBandwidth, unit::kRate,
                              unit::kRatio,   unit::kCount,  unit::kFlops,     unit::kWatts,
                              unit::kJoules,  unit::kCelsius};
  constexpr std::array kWants{Better::Higher, Better::Lower, Better::Neither};
  defined_->declaration.metrics.push_back({name, kUnits.at(static_cast<std::size_t>(unit)),
                                           kWants.at(static_cast<std::size_t>(want)),
                                           MetricKind::Sampled, help, true});
  defined_->counters.emplace_back(name, name);
  return *this;
}

Definition Definition::manual_time() const {
  defined_->declaration.manual_time = true;
  return *this;
}

}  // namespace ikbench
