#include "harness/workloads/gbench/names.h"

#include <algorithm>
#include <cstddef>
#include <map>

#include "harness/base/text.h"
#include "harness/formats/gbench_json.h"

namespace ikbench::gbench {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(std::string_view output) {
  Lines lines = split(repair_utf8(output), '\n');
  // The library's complaint is on stdout if a wrapper has joined the two streams.
  std::erase_if(lines, [](const std::string& line) {
    return line.empty() || line.starts_with("Failed to match any benchmarks");
  });
  return lines;
}

/// How many characters two lines share at their starts and at their ends.
std::ptrdiff_t likeness(const std::string& a, const std::string& b) {
  return (std::ranges::mismatch(a, b).in1 - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

/// The names follow as many lines of chatter as makes the rest of `lines` most like the chatter.
std::size_t first_name(const Lines& lines, const Lines& chatter) {
  const std::size_t names = lines.size() - chatter.size();
  std::size_t first = 0;
  std::ptrdiff_t gain = 0;
  std::ptrdiff_t best = 0;
  for (std::size_t i = 0; i < chatter.size(); ++i) {
    gain += likeness(chatter[i], lines[i]) - likeness(chatter[i], lines[i + names]);
    if (gain >= best) {
      best = gain;
      first = i + 1;
    }
  }
  return first;
}

/// For a POSIX extended expression, in which escaping any other character is an error.
std::string escaped(std::string_view text) {
  constexpr std::string_view kSpecial = ".[\\()*+?{|^$";
  constexpr std::string_view kRepairedByte = "\uFFFD";
  std::string pattern;
  while (!text.empty()) {
    if (text.starts_with(kRepairedByte)) {
      pattern += ".{1,3}";
      text.remove_prefix(kRepairedByte.size());
      continue;
    }
    if (kSpecial.find(text.front()) != std::string_view::npos) pattern += '\\';
    pattern += text.front();
    text.remove_prefix(1);
  }
  return pattern;
}

}  // namespace

std::vector<std::string> listed_names(std::string_view listing, std::string_view chatter) {
  const Lines lines = lines_of(listing);
  const Lines others = lines_of(chatter);
  if (lines.size() <= others.size()) return {};
  const std::size_t first = first_name(lines, others);
  std::vector<std::string> names;
  std::map<std::string_view, std::size_t> seen;
  for (std::size_t i = first; i < first + lines.size() - others.size(); ++i) {
    names.push_back(formats::gbench_namesake(lines[i], seen[lines[i]]++));
  }
  return names;
}

std::string filter_for(std::string_view name) {
  const std::size_t mark = name.find_last_not_of("0123456789");
  if (mark == std::string_view::npos || name[mark] != '#' || mark + 1 == name.size()) {
    return "^" + escaped(name) + "$";
  }
  // The number is ours, for a namesake, unless the name really ends so.
  return "^" + escaped(name.substr(0, mark)) + "(" + std::string(name.substr(mark)) + ")?$";
}

}  // namespace ikbench::gbench
