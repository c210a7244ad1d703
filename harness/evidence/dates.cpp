#include "harness/evidence/dates.h"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <stdexcept>

#include "harness/base/text.h"

namespace ikbench::evidence {
namespace {

using std::chrono::milliseconds;

/// A Timestamp counts nanoseconds, and overflows in the year 2262.
Timestamp from_unix_time(std::time_t seconds) {
  constexpr std::time_t kLatest = 9'000'000'000;
  return std::chrono::system_clock::from_time_t(std::clamp<std::time_t>(seconds, 0, kLatest));
}

Timestamp from_timespec(const timespec& time) {
  return from_unix_time(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Timestamp parse_time(const std::string& text) {
  std::tm parts{};
  const char* rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S.", &parts);
  const auto fraction = parse_number<int>(rest == nullptr ? "" : rest, false);
  if (!fraction) throw std::runtime_error("a time is malformed");
  return from_unix_time(::timegm(&parts)) + milliseconds(*fraction);
}

milliseconds pause_of(const Json& manifest) {
  const auto tells_of_resuming = [](const Json& note) {
    return note.is_string() && as_text(note).starts_with(kResumedNote);
  };
  if (std::ranges::none_of(items_of(lookup(manifest, "limitations")), tells_of_resuming)) return {};
  using Seconds = std::chrono::duration<double>;
  const Json& provenance = lookup(manifest, "provenance");
  const Seconds span =
      parse_time(as_text(provenance, "ended")) - parse_time(as_text(provenance, "started"));
  const Seconds running(std::max(0.0, as_number(manifest, "data", "duration")));
  return std::chrono::round<milliseconds>(std::max(span - running, Seconds(0)));
}

FileTimes times_of(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) ::stat(file.parent_path().c_str(), &status);
  return {from_timespec(status.st_mtim), from_timespec(status.st_ctim)};
}

std::string brief_time(const std::string& time) {
  return replace_all(repair_utf8(time.substr(0, 19)), "T", " ");
}

}  // namespace ikbench::evidence
