// A self-timed workload: how late does a sleeping thread wake?

#include <ikbench/interface.h>

#include <thread>

namespace {

using namespace ikbench;

const Parameter<Seconds> nap{{.name = "nap",
                              .type = ParameterType::Duration,
                              .help = "How long each sleep is meant to be.",
                              .default_value = "1ms"}};
const Parameter<Seconds> duration{{.name = "duration",
                                   .type = ParameterType::Duration,
                                   .help = "How long to go on.",
                                   .default_value = "1s"}};
const MetricSpec lateness{.name = "lateness",
                          .unit = unit::kSeconds,
                          .better = Better::Lower,
                          .kind = MetricKind::Distribution,
                          .help = "How much longer than `nap` a sleep took.",
                          .headline = true};

struct Wakeup : Workload {
  Wakeup()
      : Workload({.name = "wakeup",
                  .summary = "How late a sleeping thread wakes",
                  .mode = Mode::SelfTimed,
                  .parameters = {nap, duration},
                  .metrics = {lateness}}) {}

  Seconds expected_duration(const Parameters& given) const override { return given[duration]; }

  Result measure(const CaseContext& context) override {
    const Parameters& given = context.parameters;
    Distribution delays;
    std::string table = "late_seconds\n";
    int early = 0;
    const auto start = Clock::now();
    for (auto asleep = start; asleep - start < given[duration]; asleep = Clock::now()) {
      std::this_thread::sleep_for(given[nap]);
      const double late = (Clock::now() - asleep - given[nap]).count();
      if (late < 0) ++early;
      delays.add(asleep - start, std::max(late, 0.0));
      table += std::to_string(late) + "\n";
    }
    return {.metrics = {{lateness, delays}},
            .checks = {{"never_early", early == 0 ? Verdict::Pass : Verdict::Fail,
                        std::to_string(early) + " sleeps ended early"}},
            .artifacts = {{"sleeps.csv", table, "samples"}}};
  }
};

const bool added = add_workload<Wakeup>();

}  // namespace
