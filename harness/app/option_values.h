#pragma once

// The values of options that several commands take. Each throws Mistake.

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace ikbench::app {

std::map<std::string, std::string> read_labels(const std::vector<std::string>& arguments);
std::function<bool(const std::string&)> filter_for(const std::string& pattern);
double read_share(const char* option, const std::string& text);

}  // namespace ikbench::app
