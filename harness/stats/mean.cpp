#include "harness/stats/mean.h"

#include <cmath>
#include <stdexcept>

#include "harness/stats/student_t.h"

namespace ikbench::stats {

Estimate mean(std::span<const double> values) {
  if (values.empty()) throw std::invalid_argument("a mean needs at least one value");
  const auto n = static_cast<double>(values.size());

  // Summing differences makes the mean of equal values exactly that value.
  double shift = 0;
  for (const double value : values) shift += value - values[0];
  const double centre = values[0] + shift / n;
  if (values.size() == 1) return {.value = centre};

  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  const double margin = t_critical(values.size() - 1) * std::sqrt(squares / (n - 1) / n);
  return {.value = centre, .low = centre - margin, .high = centre + margin};
}

}  // namespace ikbench::stats
