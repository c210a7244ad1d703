#pragma once

// Which steps are looked at, and what counts as an anomaly in each.

#include <ikbench/interface.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "harness/workloads/tensor_trace/dump.h"

namespace ikbench::tensor_trace {

/// As in "0-3,7".
class LayerSet {
 public:
  /// Throws Mistake.
  explicit LayerSet(const std::string& text);
  bool contains(std::optional<std::int64_t> layer) const;
  /// Its first layer that is not among `present`.
  std::optional<std::int64_t> first_outside(const std::set<std::int64_t>& present) const;

 private:
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges_;
};

enum class Anomaly : std::uint8_t { None, NotANumber, Infinity, Explosion, Collapse };
const char* name_of(Anomaly anomaly);

class Rules {
 public:
  static std::vector<Problem> validate(const Parameters& parameters);
  explicit Rules(const Parameters& parameters);

  bool selects(const Step& step) const { return !layers_ || layers_->contains(step.layer); }
  /// The first of `layers` of which the dump has no step.
  std::optional<std::int64_t> layer_missing_from(const Dump& dump) const;
  /// The first that applies. `previous` is the largest magnitude of the step before.
  Anomaly anomaly_in(const Step& step, std::optional<double> previous) const;

 private:
  struct Override {
    std::optional<LayerSet> layers;
    /// Names, with the shell's wildcards. Empty for any.
    std::vector<std::string> steps;
    std::optional<double> explosion;
    std::optional<double> collapse;

    bool reaches(const Step& step) const;
  };
  static std::vector<Override> overrides_in(const Json& list);

  std::optional<LayerSet> layers_;
  double explosion_;
  double collapse_;
  std::vector<Override> overrides_;
};

}  // namespace ikbench::tensor_trace
