#include "harness/suite/read/sampling.h"

#include "harness/base/quantity.h"
#include "harness/suite/read/scalar.h"
#include "harness/suite/yaml/limits.h"

namespace ikbench::suite {
namespace {

constexpr double kMostIterations = 1e9;
constexpr double kLongestTime = 365 * 24 * 3600;

}  // namespace

bool sampling_key_applies(std::string_view sampling_key, const Declaration& declaration,
                          bool paired) {
  if (sampling_key == "timeout") return true;
  if (paired && (sampling_key == "samples" || sampling_key == "budget")) return true;
  if (sampling_key == "warmup" || sampling_key == "budget")
    return declaration.mode != Mode::OneShot;
  if (sampling_key == "iterations" && declaration.single_iteration) return false;
  return declaration.mode == Mode::Looped;
}

Sampling read_sampling(const NamedNodes& keys, Scope& scope) {
  Sampling sampling;
  for (const auto& entry : keys) {
    const std::string& key = entry.first;
    const NodePtr node = scope.resolve(entry.second);
    const auto count = [&](double least, double most) {
      const std::int64_t value = as_integer(*node, key);
      require_range(*node, key, static_cast<double>(value), kPlain, least, most);
      return value;
    };
    const auto time = [&](double least) {
      const double value = as_quantity(*node, key, kTime).value;
      require_range(*node, key, value, kTime, least, kLongestTime);
      return Seconds(value);
    };
    if (key == "pairing")
      sampling.together = as_choice(*node, key, {"turns", "together"}) == "together";
    if (key == "samples") sampling.samples = count(1, kMostSamples);
    if (key == "iterations") sampling.iterations = count(1, kMostIterations);
    if (key == "budget") sampling.budget = time(1e-3);
    if (key == "timeout") sampling.timeout = time(1e-3);
    if (key != "warmup") continue;
    if (as_quantity(*node, key, std::nullopt).has_unit) {
      sampling.warmup_time = time(0);
    } else {
      sampling.warmup_count = count(0, kMostIterations);
    }
  }
  return sampling;
}

}  // namespace ikbench::suite
