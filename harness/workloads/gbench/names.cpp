#include "harness/workloads/gbench/names.h"

#include <algorithm>
#include <cstddef>
#include <map>

#include "harness/base/regex.h"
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
  static const Regex special(R"([.[\\()*+?{|^$])");
  // U+FFFD stands for a byte that was repaired.
  return replace_all(special.replace(std::string(text), R"(\\\0)"), "\uFFFD", ".{1,3}");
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
  // The number is ours, for a namesake, unless the name really ends so.
  static const Regex number(R"(#\d+$)");
  return "^" + number.replace(escaped(name), R"((\0)?)") + "$";
}

}  // namespace ikbench::gbench
