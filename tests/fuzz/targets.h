#pragma once

#include <map>
#include <string>
#include <string_view>

namespace ikbench::fuzz {

/// By name, functions that give any bytes to some of our parsers. They let the parsers refuse. One
/// that throws, or crashes, has found a fault.
const std::map<std::string, void (*)(std::string_view)>& targets();

}  // namespace ikbench::fuzz
