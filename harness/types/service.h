#pragma once

// A server that a benchmark starts.
//
// It lies among a case's parameters, under kService, as a map of `run`, `env`, `ready`, `timeout`,
// `port` and `url`. The Fixture that starts it gives these facts, anew on each view: `port`,
// `program`, `startup`, the `log` since the last view, and a `fault` that completes "the service ".

#include <ikbench/json.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace ikbench {

inline constexpr const char* kService = "service";
/// The metric that every case with a service has.
inline constexpr const char* kServiceStartup = "service_startup";

/// What `${service.port}` is until a port is chosen.
inline constexpr std::string_view kPortMark = "\037port\037";

/// `${service.url}`, with that mark.
std::string service_url();

/// Puts `port` in place of each mark, in all the text of `value`.
Json with_port(Json value, int port);

bool is_http_url(std::string_view text);

inline constexpr std::size_t kLongestLog = 1 << 20;

/// Takes the middle out of a log that is longer than kLongestLog. It cuts between lines, so that no
/// part of a secret is left for redaction to miss.
void bound_log(std::string& log);

}  // namespace ikbench
