#include "harness/workloads/weights_load/reader.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "harness/platform/storage/direct_io.h"

namespace ikbench::weights_load {

Reader::Reader(const Shards& shards) {
  for (const Shard& shard : shards.files) {
    for (std::uint64_t offset = 0; offset < shard.size; offset += kPiece)
      pieces_.push_back({&shard, offset, std::min<std::uint64_t>(kPiece, shard.size - offset)});
  }
}

Pass Reader::read(std::size_t workers, std::uint64_t bytes) {
  while (buffers_.size() < workers)
    std::fill_n(buffers_.emplace_back(kPiece, platform::Mapping::Options()).data(), kPiece,
                std::byte{1});
  std::atomic<std::size_t> next = position_;
  Pass pass;
  while (pass.bytes < bytes) pass.bytes += piece_at(position_++).size;

  const auto work = [&](std::byte* buffer) {
    for (std::size_t taken = next++; taken < position_; taken = next++) {
      const Piece& piece = piece_at(taken);
      // A whole piece is always aligned, and the read stops at the end of the file.
      const std::int64_t outcome =
          platform::read_at(piece.shard->file.get(), {buffer, kPiece}, piece.offset);
      if (std::cmp_equal(outcome, piece.size)) continue;
      next = position_;
      platform::reject_transfer({false, piece.offset, piece.size}, outcome, piece.shard->path);
    }
  };
  std::vector<std::future<void>> others;
  others.reserve(workers);
  const auto start = Clock::now();
  for (std::size_t worker = 1; worker < workers; ++worker)
    others.push_back(std::async(std::launch::async, work, buffers_[worker].data()));
  work(buffers_.front().data());
  for (std::future<void>& other : others) other.get();
  pass.time = Clock::now() - start;
  bytes_read_ += pass.bytes;
  return pass;
}

}  // namespace ikbench::weights_load
