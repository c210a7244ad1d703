#include "harness/app/parse_age.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <map>

#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/evidence/envelope.h"

namespace ikbench::app {
namespace {

using std::chrono::system_clock;

std::optional<system_clock::time_point> read_date(const std::string& text) {
  for (const char* form :
       {"%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S"}) {
    std::tm parts{};
    const char* rest = ::strptime(text.c_str(), form, &parts);
    if (rest == nullptr || (*rest != '\0' && std::string_view(rest) != "Z")) continue;
    const int day = parts.tm_mday;
    const std::time_t seconds = ::timegm(&parts);
    if (parts.tm_mday == day && parts.tm_year >= 70 && parts.tm_year < 300)
      return system_clock::from_time_t(seconds);
  }
  return std::nullopt;
}

/// No bare `m`, which could be minutes or months.
std::optional<system_clock::time_point> read_age(const std::string& text) {
  const std::map<std::string, double> units{{"s", 1},       {"min", 60},       {"h", 3600},
                                            {"d", 86400},   {"day", 86400},    {"days", 86400},
                                            {"w", 604'800}, {"week", 604'800}, {"weeks", 604'800}};
  double number = -1;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const auto unit = units.find(to_lower(trim(rest)));
  if (unit == units.end() || !(number >= 0)) return std::nullopt;
  const auto now = system_clock::now();
  const Seconds age = std::min<Seconds>(Seconds(number * unit->second), now.time_since_epoch());
  return now - std::chrono::duration_cast<system_clock::duration>(age);
}

}  // namespace

std::string parse_age(const std::string& option, const std::string& text) {
  if (const auto moment = read_date(text)) return evidence::format_time(*moment);
  if (const auto moment = read_age(text)) return evidence::format_time(*moment);
  throw Mistake(fmt::format("{} '{}' is neither an age nor a date", option, text),
                "write an age such as 30d (s, min, h, d, w), or a date in UTC such as 2026-03-01");
}

}  // namespace ikbench::app
