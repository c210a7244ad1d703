#pragma once

#include <ikbench/interface.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "harness/formats/prompt_file.h"
#include "harness/formats/trace_file.h"
#include "harness/serving/llm/calibration.h"

namespace ikbench::serve {

/// What a case reads before it touches the server.
struct RequestFiles {
  explicit RequestFiles(const Parameters& parameters);

  std::vector<formats::Prompt> prompts;
  std::vector<formats::TraceRow> trace;
  /// Of whichever there is.
  std::string name;
  std::string sha256;
  std::vector<std::string> notes;
};

/// Writes a case's prompts. Each differs, from its first words, from every other of any case or
/// run, except as far as `shared_prefix` or a trace asks.
class Prompts {
 public:
  /// The first two must outlive this.
  Prompts(const Parameters& parameters, const RequestFiles& files, serving::Calibration calibration,
          std::uint64_t seed);

  const serving::Calibration& calibration() const { return calibration_; }

  /// A trace's requests would fill the cache for their own replay, so its warm-up is synthetic.
  serving::Ask for_warmup(std::size_t index);
  serving::Ask for_load(std::size_t index);

  /// The most of a prompt that the server may rightly have cached. Nothing for a trace.
  std::optional<std::int64_t> most_cached() const;

 private:
  serving::Ask synthetic();
  serving::Ask from_file(const formats::Prompt& prompt);
  serving::Ask from_trace(const formats::TraceRow& row);
  std::int64_t least_unique() const;

  const Parameters& parameters_;
  const RequestFiles& files_;
  serving::Calibration calibration_;
  std::mt19937_64 random_;
  std::uint64_t shared_seed_;
  std::int64_t shared_tokens_;
  bool has_tools_;
  std::string opening_ = serving::kOpening;
};

}  // namespace ikbench::serve
