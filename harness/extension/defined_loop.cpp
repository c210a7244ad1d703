#include <fmt/format.h>

#include "harness/extension/definitions.h"

namespace ikbench {
namespace extension {

struct CaseFacts {
  Parameters parameters;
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
      : defined_(defined), facts_{context.parameters, context.seed} {}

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

}  // namespace

std::unique_ptr<Loop> make_loop(const Defined& defined, const CaseContext& context) {
  return std::make_unique<DefinedLoop>(defined, context);
}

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

}  // namespace ikbench
