#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "harness/platform/mapping.h"
#include "harness/workloads/weights_load/search.h"
#include "harness/workloads/weights_load/shards.h"

namespace ikbench::weights_load {

/// Reads the shards as a loader's threads would: each takes the next piece that none has taken.
/// A pass goes on from where the last one stopped, so it reads nothing again until the files end.
class Reader {
 public:
  static constexpr std::size_t kPiece = 16 << 20;

  /// `shards` must outlive this.
  explicit Reader(const Shards& shards);

  std::size_t piece_count() const { return pieces_.size(); }
  std::uint64_t bytes_read() const { return bytes_read_; }

  /// Reads whole pieces until at least `bytes` are read. Throws std::runtime_error.
  Pass read(std::size_t workers, std::uint64_t bytes);

 private:
  struct Piece {
    const Shard* shard;
    std::uint64_t offset;
    std::size_t size;
  };

  const Piece& piece_at(std::size_t position) const { return pieces_[position % pieces_.size()]; }

  std::vector<Piece> pieces_;
  std::size_t position_ = 0;
  std::uint64_t bytes_read_ = 0;
  std::vector<platform::Mapping> buffers_;
};

}  // namespace ikbench::weights_load
