#include <fmt/format.h>

#include "harness/extension/definitions.h"

namespace ikbench::extension {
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

class DefinedLoop final : public Loop, public Case {
 public:
  DefinedLoop(const Defined& defined, const CaseContext& context)
      : defined_(defined), parameters_(context.parameters), seed_(context.seed) {}

  void run(benchmark::State& state) override {
    defined_.body(state, *this);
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

  std::int64_t integer(const std::string& name) const override {
    return find(name, Value::Type::Integer, "integer").integer();
  }
  double number(const std::string& name) const override {
    return find(name, Value::Type::Real, "number").number();
  }
  bool flag(const std::string& name) const override {
    return find(name, Value::Type::Boolean, "flag").boolean();
  }
  std::string text(const std::string& name) const override {
    return find(name, Value::Type::Text, "text").text();
  }
  std::uint64_t seed() const override { return seed_; }
  void skip(const std::string& reason) const override { throw Skip(reason); }

 private:
  const Value& find(const std::string& name, Value::Type type, const char* reader) const {
    const Value& value = parameters_[name];
    if (value.type() == type || (type == Value::Type::Real && value.is_number())) return value;
    throw std::runtime_error(
        fmt::format("the workload has no parameter '{}' that {}() can read", name, reader));
  }

  const Defined& defined_;
  Parameters parameters_;
  std::uint64_t seed_;
  benchmark::UserCounters counters_;
  double iterations_ = 0;
};

}  // namespace

std::unique_ptr<Loop> make_loop(const Defined& defined, const CaseContext& context) {
  return std::make_unique<DefinedLoop>(defined, context);
}

}  // namespace ikbench::extension
