#pragma once

// libcurl's handles, as HttpClient uses them.

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "harness/serving/http/chunked_body.h"
#include "harness/serving/http/client.h"

namespace ikbench::serving {

/// A multi handle, with the connections of its own transfers.
struct Pool {
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{curl_multi_init(), curl_multi_cleanup};
  Clock::time_point wake = Clock::time_point::max();
  /// libcurl has worked on it since its ended transfers were last collected.
  bool has_acted = false;
  void* owner = nullptr;

  void act(curl_socket_t socket, int events) {
    int running = 0;
    curl_multi_socket_action(multi.get(), socket, events, &running);
    has_acted = true;
  }

  void act_on_timer() {
    act(CURL_SOCKET_TIMEOUT, 0);
    // libcurl does not announce a time-out again if that call came a moment early for it.
    long milliseconds = -1;
    curl_multi_timeout(multi.get(), &milliseconds);
    on_timer(nullptr, milliseconds, this);
  }

  static int on_timer(CURLM* /*multi*/, long milliseconds, void* data) {
    static_cast<Pool*>(data)->wake = milliseconds < 0
                                         ? Clock::time_point::max()
                                         : Clock::now() + std::chrono::milliseconds(milliseconds);
    return 0;
  }
};

/// An easy handle, which serves one request after another.
struct Transfer {
  Transfer(Pool& its_pool, const std::optional<std::string>& ca_file);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  static Transfer* of(CURL* easy);

  void prepare(HttpRequest request, Receiver& its_receiver, const curl_slist* headers,
               bool keeps_connection);
  int read_status();
  /// Gives false to end the transfer.
  bool deliver(std::string_view bytes);
  HttpEnd end_with(CURLcode code) const;

  Pool* pool;
  std::unique_ptr<CURL, void (*)(CURL*)> handle{curl_easy_init(), curl_easy_cleanup};
  /// Null while it is idle.
  Receiver* receiver = nullptr;
  std::string body;
  std::unique_ptr<curl_mime, void (*)(curl_mime*)> form{nullptr, curl_mime_free};
  int status = 0;
  int sendings = 0;
  bool is_plain_http = false;
  /// Follows a chunked response, whose framing libcurl checks but leaves in.
  std::optional<ChunkedBody> chunks;
  bool in_body = false;
  std::exception_ptr thrown;
  std::array<char, CURL_ERROR_SIZE> error{};

 private:
  void attach(const std::vector<HttpRequest::Part>& parts);
};

}  // namespace ikbench::serving
