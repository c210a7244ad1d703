#pragma once

// Which names announce a secret.

#include <string_view>

namespace ikbench::evidence {

/// For an environment variable, where a secret word anywhere in the name is enough.
bool is_secret_variable(std::string_view name);

/// For a key or an option, which must end in one: `hf_token` does, `tokenizer` does not.
bool is_secret_key(std::string_view name);

}  // namespace ikbench::evidence
