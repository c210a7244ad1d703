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
  const Value request = parse_json(read_file("/dev/stdin", SIZE_MAX));
  Value::List answers;
  for (const Value& samples : request["samples"].list()) {
    std::vector<double> values;
    for (const Value& sample : samples.list()) values.push_back(sample.number());

    Value::List answer;
    const auto add = [&](const stats::Estimate& estimate) {
      answer.emplace_back(Value::List{estimate.value, estimate.low, estimate.high});
    };
    add(stats::mean(values));
    std::ranges::sort(values);
    for (const Value& p : request["quantiles"].list()) add(stats::quantile(values, p.number()));
    answers.emplace_back(std::move(answer));
  }
  write_all(1, canonical_json(answers), "the output");
}
