#include "harness/app/option_values.h"

#include <fmt/format.h>

#include <regex>

#include "harness/base/mistake.h"
#include "harness/base/quantity.h"

namespace ikbench::app {

std::map<std::string, std::string> read_labels(const std::vector<std::string>& arguments) {
  std::map<std::string, std::string> labels;
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw Mistake(fmt::format("--label {} is not name=value", argument),
                    "write it as in --label node=n17");
    }
    labels[argument.substr(0, equals)] = argument.substr(equals + 1);
  }
  // Lists of nodes are made with commas, and Slurm reads brackets as a range.
  if (const auto node = labels.find("node");
      node != labels.end() &&
      (node->second.empty() || node->second.find_first_of(",[]") != std::string::npos))
    throw Mistake(fmt::format("'{}' cannot be a node's name", node->second),
                  "give one name, as in --label node=n17");
  return labels;
}

std::function<bool(const std::string&)> filter_for(const std::string& pattern) {
  try {
    return [regex = std::regex(pattern)](const std::string& id) {
      return std::regex_search(id, regex);
    };
  } catch (const std::regex_error&) {
    throw Mistake(fmt::format("--filter '{}' is not a regular expression", pattern),
                  "write it as in --filter 'h2d.*256MiB', and join several with |");
  }
}

double read_share(const char* option, const std::string& text) {
  const Quantity share = parse_quantity(text, kPlain);
  if (share.value < 0 || (!share.has_unit && share.value >= 1))
    throw Mistake(fmt::format("{} cannot be {}", option, text), "write a share such as 3%");
  return share.value;
}

}  // namespace ikbench::app
