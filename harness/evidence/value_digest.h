#pragma once

// Digests by which two records show that a value which neither holds was the same.

#include <ikbench/json.h>

#include <filesystem>
#include <string>
#include <utility>

namespace ikbench::evidence {

/// Among a case's recorded parameters: the digests, by the name of what each stands for.
inline constexpr const char* kValueDigests = "$digests";
inline constexpr const char* kDigestKeyVariable = "IKBENCH_DIGEST_KEY";

class ValueDigester {
 public:
  /// `store` is the folder of records, which must exist.
  explicit ValueDigester(std::filesystem::path store) : store_(std::move(store)) {}

  /// `{digest}`, or for a secret `{digest, key_id}`. A secret's digest is an HMAC, so that a guess
  /// cannot be tried against it without the key. The key comes from the environment, or else from a
  /// file in the store that is made at the first need. Throws Mistake if there can be none.
  Json digest(const Json& value, bool is_secret);

 private:
  std::filesystem::path store_;
  std::string key_;
};

}  // namespace ikbench::evidence
