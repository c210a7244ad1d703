// A real Google Benchmark binary with every kind of benchmark that the workload must cope with.
// Most report a manual time, so that tests know their results on any machine.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <memory>
#include <string>

namespace {

using benchmark::State;

/// Notes in the file $SPECIMEN_LOG that this process ran `name`.
void log_run(const std::string& name) {
  if (const char* path = std::getenv("SPECIMEN_LOG")) {
    std::ofstream(path, std::ios::app) << ::getpid() << ' ' << name << '\n';
  }
}

void take(State& state, double seconds) {
  while (state.KeepRunning()) state.SetIterationTime(seconds);
}

template <typename Body>
auto* add(const char* name, const Body& body) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it.
  return benchmark::RegisterBenchmark(name, [=](State& state) {
    log_run(name);
    body(state);
  });
}

auto* add_fixed(const char* name, double seconds) {
  return add(name, [=](State& state) { take(state, seconds); })->UseManualTime();
}

/// SkipWithMessage came with 1.8.
template <typename AnyState>
void add_skipped() {
  if constexpr (requires(AnyState state) { state.SkipWithMessage(""); }) {
    add("skipped", [](AnyState& state) { state.SkipWithMessage("no such device"); });
  }
}

/// The only benchmarks in which the program's two builds differ.
void add_versions() {
  add_fixed("versions/same", 0.001);
#ifdef CHANGED
  add_fixed("versions/slower", 0.002);
  add_fixed("versions/new", 0.001);
#else
  add_fixed("versions/slower", 0.001);
  add_fixed("versions/lost", 0.001);
#endif
}

void add_all() {
  add("good/spin", [](State& state) {
    while (state.KeepRunning()) benchmark::ClobberMemory();
  });
  add_fixed("good/fixed", 0.002)->Unit(benchmark::kMillisecond);
  add_fixed("good/fixed/manual_time/longer", 0.003);
  add_fixed("good/f<a[1], (b|c)*>+?{2}^$\\.", 0.004);
  add_fixed("good/twin", 0.005);
  add_fixed("good/twin", 0.006);
  add_fixed("good/aggregated", 0.007)->Repetitions(3)->ReportAggregatesOnly();
  add_fixed("good/sized", 0.008)->Arg(1)->Arg(16)->Complexity();
  add_fixed("good/latin\xe9", 0.009);
  add("good/repeated",
      [calls = std::make_shared<int>()](State& state) { take(state, std::pow(10, ++*calls)); })
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(3);
  add("counted", [](State& state) {
    take(state, 0.001);
    state.SetBytesProcessed(state.iterations() * 1000);
    state.counters["threads"] = 7;
    state.counters["loops"] = static_cast<double>(state.iterations());
    state.counters["undefined"] = std::nan("");
  })->UseManualTime();
  add("bad/error", [](State& state) { state.SkipWithError("no model"); });
  add("bad/crash", [](State& /*state*/) { std::_Exit(9); });
  add_fixed("bad/zero", 0)->Iterations(1);
  add_skipped<State>();
  add_versions();
}

}  // namespace

int main(int argc, char** argv) {
  std::cout << "{ starting as process " << ::getpid() << '\n';
  add_all();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  std::cout << "goodbye\n";
}
