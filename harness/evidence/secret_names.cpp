#include "harness/evidence/secret_names.h"

#include <algorithm>

#include "harness/base/text.h"

namespace ikbench::evidence {
namespace {

constexpr std::string_view kVariableWords[] = {"token",   "secret",   "passw",      "passphrase",
                                               "private", "auth",     "credential", "cookie",
                                               "apikey",  "accesskey"};

constexpr std::string_view kKeyEndings[] = {
    "token",      "secret",      "secrets", "password",      "passwd",   "passphrase",
    "credential", "credentials", "auth",    "authorization", "cookie",   "cookies",
    "private",    "privatekey",  "apikey",  "accesskey",     "secretkey"};

/// A secret key that holds one of these names a credential and nothing else.
constexpr std::string_view kCredentialWords[] = {
    "pass", "api",  "secret", "credential", "cookie",   "authorization", "access", "bearer",
    "hf_",  "hub_", "auth_",  "auth-",      "private_", "session",       "refresh"};

/// In these a token is a piece of a model's text.
constexpr std::string_view kMetricEndings[] = {"per_token", "per_output_token", "first_token"};

bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

/// Compares with lower-case `ending`, whatever the case and whether `_` or `-` parts the words.
bool ends_with(std::string_view name, std::string_view ending) {
  if (name.size() < ending.size()) return false;
  const auto fold = [](char c) { return is_upper(c) ? c - 'A' + 'a' : c == '-' ? '_' : c; };
  return std::ranges::equal(name.substr(name.size() - ending.size()), ending, {}, fold);
}

/// Whether a word starts or ends before `name[at]`, as in `api_key` and `apiKey`.
bool is_word_edge(std::string_view name, std::size_t at) {
  if (at == 0 || at == name.size() || !is_letter(name[at - 1]) || !is_letter(name[at])) return true;
  return !is_upper(name[at - 1]) && is_upper(name[at]);
}

bool ends_with_word(std::string_view name, std::string_view word) {
  return ends_with(name, word) && is_word_edge(name, name.size() - word.size());
}

}  // namespace

bool is_secret_variable(std::string_view name) {
  for (std::size_t end = 1; end <= name.size(); ++end) {
    const std::string_view start = name.substr(0, end);
    const auto ends_start = [&](std::string_view word) { return ends_with(start, word); };
    if (std::ranges::any_of(kVariableWords, ends_start)) return true;
    if (ends_with_word(start, "key") && is_word_edge(name, end)) return true;
  }
  return false;
}

bool is_secret_key(std::string_view name) {
  const auto ends_name = [&](std::string_view ending) { return ends_with(name, ending); };
  const auto is_last_word = [&](std::string_view word) { return ends_with_word(name, word); };
  return (is_last_word("key") || std::ranges::any_of(kKeyEndings, ends_name)) &&
         std::ranges::none_of(kMetricEndings, is_last_word);
}

bool looks_generated(std::string_view value) {
  constexpr std::size_t kShortest = 16;
  return value.size() >= kShortest && std::ranges::any_of(value, is_digit);
}

bool is_credential(std::string_view name, std::string_view value) {
  if (value.size() < kShortestSecret || !is_secret_key(name)) return false;
  const std::string lower = to_lower(name);
  const auto is_in_name = [&](std::string_view word) { return lower.find(word) != lower.npos; };
  return looks_generated(value) || lower.starts_with("x-") ||
         std::ranges::any_of(kCredentialWords, is_in_name);
}

}  // namespace ikbench::evidence
