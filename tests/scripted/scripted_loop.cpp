#include <benchmark/benchmark.h>
#include <unistd.h>

#include "tests/scripted/scripted.h"

namespace ikbench::scripted {
namespace {

class ScriptedLoop final : public Loop {
 public:
  explicit ScriptedLoop(Parameters parameters) : parameters_(std::move(parameters)) {
    for (const std::string& text : as_texts(parameters_.json(), "times"))
      times_.push_back(std::stod(text));
  }
  ~ScriptedLoop() override { misbehave(parameters_, "destroy"); }

  /// Reports the first of `times` until measuring starts, and then each in turn.
  void run(benchmark::State& state) override {
    ++(measuring_ ? samples_ : calls_before_);
    const double time = times_.at(measuring_ ? (samples_ - 1) % times_.size() : 0);
    for ([[maybe_unused]] auto iteration : state) {
      misbehave(parameters_, "work");
      if (as_bool(parameters_.json(), "leave_early")) break;
      state.SetIterationTime(time);
    }
  }

  Sample describe_sample(Seconds time) override {
    return {{"bandwidth", as_number(parameters_.json(), "size") / time.count()}};
  }

  void start_measuring() override { measuring_ = true; }

  void finish(Result& result) override {
    misbehave(parameters_, "finish");
    result.effective = Json{
        {"pid", ::getpid()}, {"calls_before", calls_before_}, {"parameters", parameters_.json()}};
    result.metrics["bytes"] = Exact{as_number(parameters_.json(), "size")};
    result.metrics["limit"] = Missing{"no limit was given"};
    if (const auto limit = optional_number(parameters_.json(), "limit")) {
      result.metrics["limit"] = Exact{*limit, "the scripted link"};
      result.ceilings.push_back({"bandwidth", *limit, "the scripted link can carry"});
    }
    result.findings = as_texts(parameters_.json(), "findings");
  }

 private:
  Parameters parameters_;
  std::vector<double> times_;
  bool measuring_ = false;
  std::size_t calls_before_ = 0;
  std::size_t samples_ = 0;
};

Declaration declare(const std::string& name) {
  using Type = ParameterType;
  Declaration declaration{
      .name = name,
      .summary = "Reports the times that it is given.",
      .manual_time = true,
      .single_iteration = name != "loop",
      .fresh_process = name == "fresh",
      .parameters = {{.name = "times",
                      .type = Type::TextList,
                      .default_value = "[0.001]",
                      .role = Role::UnderTest},
                     {.name = "size", .type = Type::Size, .default_value = "1MB"},
                     {.name = "limit", .type = Type::Bandwidth},
                     {.name = "findings", .type = Type::TextList},
                     {.name = "leave_early", .type = Type::Boolean, .default_value = "false"},
                     {.name = "count", .type = Type::Integer, .minimum = 0, .maximum = 1e6},
                     {.name = "share", .type = Type::Number},
                     {.name = "pause", .type = Type::Duration},
                     {.name = "rate", .type = Type::Rate},
                     {.name = "text", .type = Type::Text},
                     {.name = "path", .type = Type::Path},
                     {.name = "run", .type = Type::Command, .role = Role::UnderTest},
                     {.name = "env", .type = Type::Environment},
                     {.name = "units", .type = Type::TextList, .default_value = "[0, 1]"},
                     {.name = "unit",
                      .type = Type::Integer,
                      .default_value = "0",
                      .discovered_from = std::vector<std::string>{"units"}}},
      .metrics = {
          {"time", unit::kSeconds, Better::Lower, MetricKind::Sampled},
          {"bandwidth", unit::kBandwidth, Better::Higher, MetricKind::Sampled, "", true, "limit"},
          {"bytes", unit::kBytes},
          {"limit", unit::kBandwidth}}};
  declare_faults(declaration);
  return declaration;
}

class LoopWorkload final : public Workload {
 public:
  explicit LoopWorkload(const std::string& name) : Workload(declare(name)) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    if (!as_list(parameters.json(), "times").empty()) return {};
    return {{{"times"}, "there must be a time to report", "give one"}};
  }

  std::vector<std::string> discover(std::string_view /*parameter*/,
                                    const Parameters& parameters) override {
    misbehave(parameters, "discover");
    if (as_list(parameters.json(), "units").empty()) throw Skip("there are no units");
    return as_texts(parameters.json(), "units");
  }

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    misbehave(context.parameters, "prepare");
    return std::make_unique<ScriptedLoop>(context.parameters);
  }
};

}  // namespace

std::unique_ptr<Workload> make_loop(const std::string& name) {
  return std::make_unique<LoopWorkload>(name);
}

}  // namespace ikbench::scripted
