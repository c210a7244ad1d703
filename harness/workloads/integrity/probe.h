#pragma once

#include <ikbench/result.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>

#include "harness/serving/llm/transcript.h"

namespace ikbench::integrity {

struct Finding {
  Verdict verdict = Verdict::Unproven;
  std::string reason;
};

/// A request failed, so its probe can show no more.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One probe's dealings with the servers, all of which it keeps as evidence.
class Witness {
 public:
  Witness(serving::Server& server, serving::Server* reference, std::uint64_t seed)
      : server_(server), reference_(reference), random_(seed) {}

  /// These throw Refused.
  serving::Transcript ask(const serving::Question& question) { return put(server_, question); }
  serving::Transcript ask_reference(const serving::Question& question) {
    return put(*reference_, question);
  }

  serving::Server& server() { return server_; }
  bool has_reference() const { return reference_ != nullptr; }

  /// From 0 to `count` - 1.
  std::size_t pick(std::size_t count) { return random_() % count; }
  std::string nonce(std::size_t length,
                    std::string_view alphabet = "ABCDEFGHJKMNPQRSTUVWXYZ23456789");
  /// A request for a paragraph that no server has seen before.
  serving::Question fresh_question(std::int64_t output_tokens);

  /// Why the optional fields were refused, if they ever were.
  const std::optional<std::string>& refusal() const { return refusal_; }
  std::size_t requests() const { return requests_; }
  /// JSON Lines, a request each.
  const std::string& log() const { return log_; }

 private:
  serving::Transcript put(serving::Server& server, const serving::Question& question);

  serving::Server& server_;
  serving::Server* reference_;
  std::mt19937_64 random_;
  std::optional<std::string> refusal_;
  std::size_t requests_ = 0;
  std::string log_;
};

/// It goes a step at a time, so that the steps of all can be mixed.
class Probe {
 public:
  virtual ~Probe() = default;
  /// Gives its finding once it needs no more steps.
  virtual std::optional<Finding> step(Witness& witness) = 0;
};

/// `is_cold`: the suite says that there is no prefix cache.
std::unique_ptr<Probe> make_caching_probe(bool is_cold);
std::unique_ptr<Probe> make_token_count_probe();
std::unique_ptr<Probe> make_output_length_probe();
std::unique_ptr<Probe> make_sampling_probe();
std::unique_ptr<Probe> make_rare_tokens_probe();
/// These two need a reference.
std::unique_ptr<Probe> make_template_probe();
std::unique_ptr<Probe> make_speculation_probe();

}  // namespace ikbench::integrity
