#pragma once

// Finds how many loader threads are worth having.

#include <ikbench/units.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ikbench::weights_load {

struct Pass {
  std::uint64_t bytes = 0;
  Seconds time{0};

  double rate() const { return static_cast<double>(bytes) / time.count(); }
};

struct SearchLimits {
  std::size_t most_workers = 1;
  /// For each pass of the first round.
  std::uint64_t first_bytes = 0;
  /// No pass reads more.
  std::uint64_t all_bytes = 0;
  /// No further round starts unless it should end within this.
  Seconds budget{0};
};

struct Level {
  std::size_t workers = 0;
  Pass pass;
};

struct Search {
  /// The last round: 1, 2, 4… workers, and then 1 again.
  std::vector<Level> levels;
  /// The fewest that reach 95% of that round's best rate.
  std::size_t workers = 0;
  /// Why that is no answer, if the round's two passes with one worker differ by over 5%.
  std::optional<std::string> doubt;
};

/// After an unsteady round, the next reads four times as much.
Search search_workers(const SearchLimits& limits,
                      const std::function<Pass(std::size_t workers, std::uint64_t bytes)>& read);

}  // namespace ikbench::weights_load
