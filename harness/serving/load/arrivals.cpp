#include "harness/serving/load/arrivals.h"

#include <random>

namespace ikbench::serving {

std::vector<Seconds> schedule_arrivals(std::size_t count, double rate, std::optional<double> shape,
                                       std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::gamma_distribution<double> gap(shape.value_or(1));
  std::vector<Seconds> times(count);
  double total = 0;
  for (Seconds& time : times) {
    time = Seconds(total);
    total += shape ? gap(random) : 1;
  }
  if (total <= 0) return times;
  for (Seconds& time : times) time *= static_cast<double>(count) / rate / total;
  return times;
}

}  // namespace ikbench::serving
