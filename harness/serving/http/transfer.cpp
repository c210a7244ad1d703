#include "harness/serving/http/transfer.h"

#include "harness/base/text.h"

namespace ikbench::serving {
namespace {

/// Servers close idle connections after five seconds, so we give them up well before.
constexpr long kLongestIdleSeconds = 2;
constexpr long kConnectSeconds = 30;

HttpEnd::Kind kind_of(CURLcode code) {
  switch (code) {
    case CURLE_OK: return HttpEnd::Kind::Complete;
    case CURLE_URL_MALFORMAT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_PEER_FAILED_VERIFICATION: return HttpEnd::Kind::Unreachable;
    default: return HttpEnd::Kind::Broken;
  }
}

std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* data) {
  return static_cast<Transfer*>(data)->deliver({bytes, size}) ? size : 0;
}

std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t size, void* data) {
  auto& transfer = *static_cast<Transfer*>(data);
  if (transfer.in_body) return size;  // A trailer.
  const std::string line = to_lower({bytes, size});
  if (line.starts_with("http/")) transfer.chunks.reset();
  if (line.starts_with("transfer-encoding:") && line.find("chunked") != line.npos)
    transfer.chunks.emplace();
  return size;
}

int on_sending(void* data, char* /*peer*/, char* /*own*/, int /*peer_port*/, int /*own_port*/) {
  ++static_cast<Transfer*>(data)->sendings;
  return CURL_PREREQFUNC_OK;
}

}  // namespace

Transfer::Transfer(Pool& its_pool, const std::optional<std::string>& ca_file) : pool(&its_pool) {
  CURL* easy = handle.get();
  if (easy == nullptr) throw std::bad_alloc();
  curl_easy_setopt(easy, CURLOPT_PRIVATE, this);
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, error.data());
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(easy, CURLOPT_HTTP_TRANSFER_DECODING, 0L);
  curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_sending);
  curl_easy_setopt(easy, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "ikbench");
  curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(easy, CURLOPT_PROXY, "");
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_DNS_CACHE_TIMEOUT, -1L);
  curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, kLongestIdleSeconds);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  if (ca_file) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file->c_str());
    // With its built-in folder, libcurl would trust that too, and parse the whole file again for
    // each connection.
    curl_easy_setopt(easy, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
}

Transfer* Transfer::of(CURL* easy) {
  char* own = nullptr;
  curl_easy_getinfo(easy, CURLINFO_PRIVATE, &own);
  return reinterpret_cast<Transfer*>(own);
}

void Transfer::prepare(HttpRequest request, Receiver& its_receiver, const curl_slist* headers,
                       bool keeps_connection) {
  receiver = &its_receiver;
  body = std::move(request.json);
  status = sendings = 0;
  is_plain_http = request.url.starts_with("http://");
  chunks.reset();
  in_body = false;
  error[0] = '\0';
  CURL* easy = handle.get();
  curl_easy_setopt(easy, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(easy, CURLOPT_POSTFIELDS, body.data());
  if (!keeps_connection) {
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
  }
  if (body.empty()) curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.is_delete ? "DELETE" : nullptr);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
  if (!request.form.empty()) attach(request.form);
}

int Transfer::read_status() {
  long code = status;
  if (code == 0) curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &code);
  return status = static_cast<int>(code);
}

void Transfer::attach(const std::vector<HttpRequest::Part>& parts) {
  form.reset(curl_mime_init(handle.get()));
  for (const auto& [name, value, file_name] : parts) {
    curl_mimepart* part = curl_mime_addpart(form.get());
    if (part == nullptr || curl_mime_data(part, value.data(), value.size()) != CURLE_OK)
      throw std::bad_alloc();
    curl_mime_name(part, name.c_str());
    if (!file_name.empty()) curl_mime_filename(part, file_name.c_str());
  }
  curl_easy_setopt(handle.get(), CURLOPT_MIMEPOST, form.get());
}

bool Transfer::deliver(std::string_view bytes) {
  const auto now = Clock::now();
  in_body = true;
  try {
    if (!chunks) return receiver->receive(read_status(), bytes, now);
    while (!bytes.empty()) {
      const std::string_view piece = chunks->next(bytes);
      if (!piece.empty() && !receiver->receive(read_status(), piece, now)) return false;
    }
    return true;
  } catch (...) {
    thrown = std::current_exception();  // It must not pass through libcurl.
    return false;
  }
}

HttpEnd Transfer::end_with(CURLcode code) const {
  return {kind_of(code), error[0] != '\0' ? error.data() : curl_easy_strerror(code)};
}

}  // namespace ikbench::serving
