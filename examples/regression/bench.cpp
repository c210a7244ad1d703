// An ordinary Google Benchmark program. Built with -DSLOWER, one of its benchmarks regresses.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace {

std::vector<std::int64_t> sorted_keys(std::int64_t count) {
  std::vector<std::int64_t> keys(count);
  std::iota(keys.begin(), keys.end(), 0);
  return keys;
}

void lookup(benchmark::State& state) {
  const auto keys = sorted_keys(state.range(0));
  while (state.KeepRunning()) {
#ifdef SLOWER
    auto found = std::find(keys.begin(), keys.end(), keys.back());
#else
    auto found = std::lower_bound(keys.begin(), keys.end(), keys.back());
#endif
    benchmark::DoNotOptimize(found);
  }
}
BENCHMARK(lookup)->Arg(4096);

void checksum(benchmark::State& state) {
  const auto keys = sorted_keys(state.range(0));
  while (state.KeepRunning()) {
    std::uint64_t sum = 0;
    for (const std::uint64_t key : keys) sum = (sum ^ key) * 0x100000001b3;
    benchmark::DoNotOptimize(sum);
  }
}
BENCHMARK(checksum)->Arg(4096);

}  // namespace

BENCHMARK_MAIN();
