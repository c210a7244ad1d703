#pragma once

// `server_metrics`: what the servers tell of themselves while a load runs.

#include <ikbench/result.h>

#include <optional>
#include <string>
#include <vector>

#include "harness/serving/llm/metrics_page.h"
#include "harness/workloads/serve/level.h"

namespace ikbench::serve {

class ServerWatch {
 public:
  /// Reads their totals from before the load. `servers` must outlive this.
  explicit ServerWatch(const std::vector<serving::Server*>& servers);

  void look(Seconds now);
  /// Reads their totals from after it.
  void finish();

  /// The metrics, the plots, and findings that may say why a gate failed.
  void describe(const Level& level, Result& result) const;

 private:
  using Field = std::optional<double> serving::EngineState::*;

  /// One of the engines' gauges, over time.
  struct Gauge {
    void add(Seconds time, std::optional<double> value);

    stats::Reservoir<std::pair<double, double>> samples{20'000};
    /// When, and how high.
    std::pair<double, double> peak{0, -1};
  };

  /// Nothing if any page cannot be read.
  std::optional<std::vector<serving::EngineState>> read();
  Reading reading_of(const Gauge& gauge) const;
  /// How much a running total grew, on all the servers.
  std::optional<double> growth_of(Field field) const;
  Missing absence() const;
  void find_causes(Result& result) const;
  void draw(const Level& level, Result& result) const;

  const std::vector<serving::Server*>& servers_;
  serving::HttpClient http_;
  std::optional<std::vector<serving::EngineState>> first_;
  std::optional<std::vector<serving::EngineState>> last_;
  /// The last that could be read, to see a total fall.
  std::vector<serving::EngineState> latest_;
  bool has_restarted_ = false;
  std::size_t looks_ = 0;
  std::size_t missed_ = 0;
  Seconds last_seen_{0};
  /// The long gaps between readings, added up.
  Seconds unseen_{0};
  /// Why a page could not be read.
  std::string failure_;
  Gauge queued_;
  Gauge running_;
  Gauge kv_usage_;
};

}  // namespace ikbench::serve
