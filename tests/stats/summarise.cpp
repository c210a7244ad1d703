// Reads {"samples": [[…], …], "quantiles": […]} on standard input. For each list of samples,
// prints [value, low, high] for its mean and then for each quantile.

#include <algorithm>
#include <cstdint>

#include "harness/base/json.h"
#include "harness/os/descriptor.h"
#include "harness/stats/mean.h"
#include "harness/stats/quantile.h"

int main() {
  using namespace ikbench;
  const Json request = parse_json(read_file("/dev/stdin", SIZE_MAX));
  Json::array_t answers;
  for (const Json& samples : as_list(request, "samples")) {
    std::vector<double> values;
    for (const Json& sample : as_list(samples)) values.push_back(as_number(sample));

    Json::array_t answer;
    const auto add = [&](const stats::Estimate& estimate) {
      answer.emplace_back(Json::array({estimate.value, estimate.low, estimate.high}));
    };
    add(stats::mean(values));
    std::ranges::sort(values);
    for (const Json& p : as_list(request, "quantiles")) add(stats::quantile(values, as_number(p)));
    answers.emplace_back(std::move(answer));
  }
  write_all(1, canonical_json(answers), "the output");
}
