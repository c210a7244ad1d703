#pragma once

// Which names announce a secret.

#include <cstddef>
#include <string_view>

namespace ikbench::evidence {

/// A shorter value is too likely to be an ordinary word to be hidden wherever it occurs.
inline constexpr std::size_t kShortestSecret = 8;

/// For an environment variable, where a secret word anywhere in the name is enough.
bool is_secret_variable(std::string_view name);

/// For a key or an option, which must end in one: `hf_token` does, `tokenizer` does not.
bool is_secret_key(std::string_view name);

/// Whether a value is long and mixed enough to be a token and no word.
bool looks_generated(std::string_view value);

/// For a name and a value that may as well be a setting, as on an axis. `api_key:abcdefgh` is a
/// credential, while `cache_key:sequential` and `password:none` are not.
bool is_credential(std::string_view name, std::string_view value);

}  // namespace ikbench::evidence
