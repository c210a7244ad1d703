#pragma once

// One block of a paired comparison: every variant measured at nearly the same time.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/runner/running_case.h"

namespace ikbench::runner {

using Readings = std::map<std::string, Reading>;

class Blocks {
 public:
  virtual ~Blocks() = default;
  /// `order` holds places among the variants. Gives each variant's readings, by place; they count
  /// only if its case is still ok.
  virtual std::vector<Readings> run(const std::vector<std::size_t>& order) = 0;
  /// The same with all of them at once on one CPU, after at least one such block. Only `cpu_time`
  /// means anything then, and the cases' own results take nothing from it.
  virtual std::vector<Readings> run_together(const std::vector<std::size_t>& order) = 0;
  /// Gives each case that is still ok its result.
  virtual void finish() = 0;
};

/// Whether the variants start different services, which then run one at a time.
bool restarts_services(const std::vector<RunningCase>& variants);

/// `operations` is how many samples a block should take of each variant, if it can.
std::unique_ptr<Blocks> make_blocks(std::vector<RunningCase>& variants, Fixtures& fixtures,
                                    const OnWait& on_wait, std::int64_t operations);

}  // namespace ikbench::runner
