#pragma once

#include <string>

#include "harness/base/json.h"
#include "harness/base/text.h"

namespace ikbench::scaffold {

/// Text for a suite that we write, in which nothing is syntax or a variable. JSON's quoting is
/// YAML's too.
inline std::string in_quotes(const std::string& text) {
  return canonical_json(join(split(text, '$'), "$$"));
}

}  // namespace ikbench::scaffold
