#include "harness/workloads/pinned_limit/search.h"

#include <algorithm>

namespace ikbench::pinned_limit {

std::uint64_t largest_that_fits(std::uint64_t cap, const std::function<bool(std::uint64_t)>& fits) {
  constexpr std::uint64_t kFirst = 128 << 20;
  constexpr std::uint64_t kResolution = 32 << 20;

  std::uint64_t good = 0;
  std::uint64_t bad = std::min(kFirst, cap);
  while (fits(bad)) {
    if (bad == cap) return cap;
    good = bad;
    bad = std::min(2 * bad, cap);
  }
  while (bad - good > kResolution) {
    const std::uint64_t steps = std::max<std::uint64_t>(1, (bad - good) / kResolution / 2);
    const std::uint64_t middle = good + steps * kResolution;
    (fits(middle) ? good : bad) = middle;
  }
  return good;
}

}  // namespace ikbench::pinned_limit
