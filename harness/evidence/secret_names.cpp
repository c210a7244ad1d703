#include "harness/evidence/secret_names.h"

#include <algorithm>

#include "harness/base/regex.h"
#include "harness/base/text.h"

namespace ikbench::evidence {
namespace {

/// "key" at the start of a word, as in `api_key` and `apiKey` and unlike `monkey`.
constexpr const char* kKeyWord = "(?:(?:^|[^a-zA-Z])[kK]|[a-z]K)[eE]";

}  // namespace

bool is_secret_variable(std::string_view name) {
  static const Regex secret(
      std::string(kKeyWord) +
      "(?:[yY](?:$|[^a-zA-Z])|y[A-Z])|"
      "(?i:token|secret|passw|passphrase|private|auth|credential|cookie|apikey|accesskey)");
  return secret.is_in(name);
}

bool is_secret_key(std::string_view name) {
  static const Regex secret(
      std::string("(?:") + kKeyWord +
      "[yY]|(?i:token|secrets?|password|passwd|passphrase|"
      "credentials?|auth|authorization|cookies?|private|(?:private|api|access|secret)key))$");
  // In these a token is a piece of a model's text.
  static const Regex metric(
      "(?:(?:^|[^a-zA-Z])[pPfF]|[a-z][PF])(?i:er|er[_-]output|irst)[_-](?i:token)$");
  return secret.is_in(name) && !metric.is_in(name);
}

bool looks_generated(std::string_view value) {
  constexpr std::size_t kShortest = 16;
  return value.size() >= kShortest && std::ranges::any_of(value, is_digit);
}

bool is_credential(std::string_view name, std::string_view value) {
  // A secret key that holds one of these names a credential and nothing else.
  static const Regex credential(
      "(?i)^x-|pass|api|secret|credential|cookie|authorization|access|bearer|hf_|hub_|auth[_-]|"
      "private_|session|refresh");
  if (value.size() < kShortestSecret || !is_secret_key(name)) return false;
  return looks_generated(value) || credential.is_in(name);
}

}  // namespace ikbench::evidence
