#pragma once

#include <ikbench/units.h>

#include <cstddef>
#include <cstdint>
#include <string>

namespace ikbench::storage {

struct Settings {
  bool random = false;
  /// 1 for a pattern that only reads, and 0 for one that only writes.
  double read_share = 1;
  std::size_t block_size = 0;
  std::uint64_t file_size = 0;
  /// For each thread.
  unsigned depth = 1;
  std::size_t threads = 1;
  std::string engine;
  Seconds warmup{0};
  Seconds duration{0};
  std::uint64_t seed = 0;

  bool reads() const { return read_share > 0; }
  bool writes() const { return read_share < 1; }
  int directions() const { return reads() && writes() ? 2 : 1; }
};

}  // namespace ikbench::storage
