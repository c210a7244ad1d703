#include "harness/workloads/quality/same_server.h"

#include <curl/curl.h>

#include <memory>
#include <string>
#include <vector>

#include "harness/base/text.h"

namespace ikbench::quality {
namespace {

/// The parts of a URL that say where a request goes.
std::vector<std::string> destination_of(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) return {text};
  const auto part = [&](CURLUPart which) {
    char* found = nullptr;
    curl_url_get(url.get(), which, &found, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, decltype(&curl_free)> owned(found, curl_free);
    return std::string(owned ? owned.get() : "");
  };
  std::string host = to_lower(part(CURLUPART_HOST));
  if (host == "127.0.0.1" || host == "[::1]" || host == "0.0.0.0") host = "localhost";
  return {host, part(CURLUPART_PORT), part(CURLUPART_PATH), part(CURLUPART_QUERY)};
}

}  // namespace

bool is_same_server(const serving::Server& a, const serving::Server& b) {
  return a.model() == b.model() && destination_of(a.endpoint()) == destination_of(b.endpoint());
}

}  // namespace ikbench::quality
