#pragma once

#include <string>

#include "harness/core/json.h"
#include "harness/core/text.h"

namespace ikbench::cli {

/// Text for a suite that we write, in which nothing is syntax or a variable. JSON's quoting is
/// YAML's too.
inline std::string in_quotes(const std::string& text) {
  return canonical_json(join(split(text, '$'), "$$"));
}

}  // namespace ikbench::cli
