#include "harness/serving/http/client.h"

#include <curl/curl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <deque>
#include <exception>
#include <stdexcept>
#include <vector>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/os/descriptor.h"
#include "harness/serving/http/ca_bundle.h"
#include "harness/serving/http/transfer.h"

namespace ikbench::serving {
namespace {

using namespace std::chrono_literals;

constexpr auto kSweepPeriod = 50ms;
constexpr long kMostConnections = 1 << 20;
/// libcurl walks all of a multi handle's connections to start one transfer, so each has only so
/// many.
constexpr std::size_t kTransfersInAPool = 512;
/// Handling more between two looks at the clock would make requests late.
constexpr std::size_t kEventsAtOnce = 64;
constexpr std::size_t kLargestBody = 16 << 20;

class Collector final : public Receiver {
 public:
  bool receive(int /*status*/, std::string_view bytes, Clock::time_point /*at*/) override {
    return response.body.append(bytes).size() <= kLargestBody;
  }
  void finish(int status, const HttpEnd& end, Clock::time_point /*at*/) override {
    response.status = status;
    response.end = end;
    done = true;
  }

  HttpResponse response;
  bool done = false;
};

std::vector<std::string> header_lines(const HttpOptions& options) {
  // Without the empty Expect, libcurl waits for the server's leave before it sends a long prompt.
  std::vector<std::string> lines{"Content-Type: application/json", "Expect:"};
  if (!options.api_key.empty()) lines.push_back("Authorization: Bearer " + options.api_key);
  for (const auto& [name, value] : options.headers) {
    const std::string start = to_lower(name) + ':';
    std::erase_if(lines,
                  [&](const std::string& line) { return to_lower(line).starts_with(start); });
    lines.push_back(name + (value.empty() ? ";" : ": " + value));
  }
  return lines;
}

}  // namespace

class HttpClient::Multi {
 public:
  explicit Multi(const HttpOptions& options) : ca_file_(options.ca_file) {
    if (!epoll_ || !alarm_ || !bell_) throw_errno("cannot make an HTTP client");
    std::signal(SIGPIPE, SIG_IGN);  // OpenSSL writes to sockets without MSG_NOSIGNAL.
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
      throw std::runtime_error("libcurl cannot start");
    if (!ca_file_) ca_file_ = find_ca_bundle();
    for (const std::string& line : header_lines(options)) {
      headers_ = curl_slist_append(headers_, line.c_str());
      if (!to_lower(line).starts_with("content-type"))
        form_headers_ = curl_slist_append(form_headers_, line.c_str());
    }
    watch(bell_.get(), EPOLLIN);
    watch(alarm_.get(), EPOLLIN);
  }
  Multi(const Multi&) = delete;
  Multi& operator=(const Multi&) = delete;

  ~Multi() {
    for (const auto& transfer : transfers_) {
      if (transfer->receiver != nullptr)
        curl_multi_remove_handle(transfer->pool->multi.get(), transfer->handle.get());
    }
    transfers_.clear();
    pools_.clear();
    curl_slist_free_all(headers_);
    curl_slist_free_all(form_headers_);
  }

  void start(HttpRequest request, Receiver& receiver) {
    if (idle_.empty()) add_transfer();
    Transfer& transfer = *idle_.back();
    idle_.pop_back();
    const curl_slist* headers = request.form.empty() ? headers_ : form_headers_;
    transfer.prepare(std::move(request), receiver, headers, keeps_connections());
    if (const CURLMcode code =
            curl_multi_add_handle(transfer.pool->multi.get(), transfer.handle.get());
        code != CURLM_OK)
      throw std::runtime_error(std::string("libcurl: ") + curl_multi_strerror(code));
    transfer.pool->act_on_timer();
  }

  void wake() { ::eventfd_write(bell_.get(), 1); }

  bool keeps_connections() const { return resendings_ < kMostResendings; }

  void poll(Clock::time_point until) {
    if (collect()) return;
    Clock::time_point wake = std::min(until, next_sweep_);
    for (const Pool& pool : pools_) wake = std::min(wake, pool.wake);
    const bool waits = wake > Clock::now();
    if (waits && wake != alarm_time_) set_alarm(wake);
    std::array<epoll_event, kEventsAtOnce> events;
    const int count = ::epoll_wait(epoll_.get(), events.data(), events.size(), waits ? -1 : 0);
    for (int i = 0; i < count; ++i) handle(events[static_cast<std::size_t>(i)]);
    const auto now = Clock::now();
    for (Pool& pool : pools_) {
      if (now >= pool.wake) pool.act_on_timer();
    }
    collect();
    if (now >= next_sweep_) sweep(now);
  }

 private:
  struct Socket {
    Pool* pool = nullptr;
    /// The transfer, if it waits only to read.
    Transfer* reader = nullptr;
  };

  void handle(const epoll_event& event) {
    const int socket = event.data.fd;
    if (socket == alarm_.get()) return set_alarm({});
    if (eventfd_t rings = 0; socket == bell_.get()) {
      ::eventfd_read(socket, &rings);
    } else if (event.events != EPOLLIN || !take_plain_chunks(socket)) {
      sockets_[static_cast<std::size_t>(socket)].pool->act(
          socket, ((event.events & (EPOLLIN | EPOLLHUP | EPOLLERR)) != 0 ? CURL_CSELECT_IN : 0) |
                      ((event.events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0));
    }
  }

  static int on_socket(CURL* handle, curl_socket_t socket, int what, void* data, void* /*own*/) {
    auto* pool = static_cast<Pool*>(data);
    auto& self = *static_cast<Multi*>(pool->owner);
    const auto place = static_cast<std::size_t>(socket);
    if (place >= self.sockets_.size()) self.sockets_.resize(place + 1);
    self.sockets_[place] = {pool, what == CURL_POLL_IN ? Transfer::of(handle) : nullptr};
    if (what == CURL_POLL_REMOVE) {
      ::epoll_ctl(self.epoll_.get(), EPOLL_CTL_DEL, socket, nullptr);
    } else {
      self.watch(socket, ((what & CURL_POLL_IN) != 0 ? EPOLLIN : 0U) |
                             ((what & CURL_POLL_OUT) != 0 ? EPOLLOUT : 0U));
    }
    return 0;
  }

  /// Reads the chunks in the middle of a stream without libcurl, whose state machine would add
  /// about a quarter to the cost of a token: all of the margin to the target of `ci/peers serve`.
  /// libcurl never misses them, since it stands between two chunks before and after. Looking first
  /// leaves it all else: ends, parts of chunks and faults. False if there are none.
  bool take_plain_chunks(int socket) {
    Transfer* transfer = sockets_[static_cast<std::size_t>(socket)].reader;
    if (transfer == nullptr || transfer->receiver == nullptr || !transfer->is_plain_http ||
        !transfer->in_body || !transfer->chunks || !transfer->chunks->between_chunks()) {
      return false;
    }
    std::array<char, CURL_MAX_WRITE_SIZE> bytes;
    const ssize_t seen = ::recv(socket, bytes.data(), bytes.size(), MSG_PEEK);
    if (seen <= 0) return false;
    const std::size_t length =
        length_of_plain_chunks({bytes.data(), static_cast<std::size_t>(seen)});
    if (length == 0) return false;
    if (!transfer->deliver({bytes.data(), length}) ||
        ::recv(socket, bytes.data(), length, MSG_TRUNC) != static_cast<ssize_t>(length)) {
      finish(*transfer, {HttpEnd::Kind::Broken, "the response was not read to its end"});
    }
    return true;
  }

  void watch(int socket, std::uint32_t events) {
    epoll_event event{.events = events, .data = {.fd = socket}};
    if (::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, socket, &event) != 0)
      ::epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, socket, &event);
  }

  /// epoll's own time-out counts whole milliseconds, which would make a schedule late. The clock's
  /// epoch disarms it.
  void set_alarm(Clock::time_point time) {
    const auto nanoseconds = std::chrono::nanoseconds(time.time_since_epoch()).count();
    const itimerspec setting{
        .it_value = {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000}};
    ::timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
    alarm_time_ = time;
  }

  void add_pool() {
    Pool& pool = pools_.emplace_back(Pool{.owner = this});
    CURLM* multi = pool.multi.get();
    if (multi == nullptr) throw std::bad_alloc();
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, kMostConnections);
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, &pool);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, Pool::on_timer);
    curl_multi_setopt(multi, CURLMOPT_TIMERDATA, &pool);
  }

  void add_transfer() {
    if (transfers_.size() % kTransfersInAPool == 0) add_pool();
    idle_.push_back(
        transfers_.emplace_back(std::make_unique<Transfer>(pools_.back(), ca_file_)).get());
  }

  /// Says whether any transfer ended.
  bool collect() {
    bool any = false;
    for (Pool& pool : pools_) {
      if (!std::exchange(pool.has_acted, false)) continue;
      int left = 0;
      while (const CURLMsg* message = curl_multi_info_read(pool.multi.get(), &left)) {
        Transfer& transfer = *Transfer::of(message->easy_handle);
        finish(transfer, transfer.end_with(message->data.result));
        any = true;
      }
    }
    return any;
  }

  void sweep(Clock::time_point now) {
    next_sweep_ = now + kSweepPeriod;
    for (const auto& transfer : transfers_) {
      if (transfer->receiver != nullptr && transfer->receiver->deadline <= now)
        finish(*transfer, {HttpEnd::Kind::TimedOut, "timed out"});
    }
  }

  void finish(Transfer& transfer, HttpEnd end) {
    end.resent = transfer.sendings > 1;
    if (end.resent) resendings_ += transfer.sendings - 1;
    const int status = transfer.read_status();
    if (curl_off_t wait = 0;
        status != 200 &&
        curl_easy_getinfo(transfer.handle.get(), CURLINFO_RETRY_AFTER, &wait) == CURLE_OK)
      end.retry_after = Seconds(static_cast<double>(wait));
    curl_multi_remove_handle(transfer.pool->multi.get(), transfer.handle.get());
    transfer.body = {};
    if (transfer.form) {
      curl_easy_setopt(transfer.handle.get(), CURLOPT_MIMEPOST, static_cast<curl_mime*>(nullptr));
      transfer.form.reset();
    }
    idle_.push_back(&transfer);
    Receiver* receiver = std::exchange(transfer.receiver, nullptr);
    if (transfer.thrown) std::rethrow_exception(std::exchange(transfer.thrown, nullptr));
    receiver->finish(status, end, Clock::now());
  }

  std::optional<std::string> ca_file_;
  Descriptor epoll_{::epoll_create1(EPOLL_CLOEXEC)};
  Descriptor alarm_{::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)};
  Descriptor bell_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::deque<Pool> pools_;
  curl_slist* headers_ = nullptr;
  /// libcurl gives a form its type.
  curl_slist* form_headers_ = nullptr;
  std::vector<std::unique_ptr<Transfer>> transfers_;
  std::vector<Transfer*> idle_;
  /// By descriptor.
  std::vector<Socket> sockets_;
  int resendings_ = 0;
  Clock::time_point alarm_time_;
  Clock::time_point next_sweep_;
};

HttpClient::HttpClient(const HttpOptions& options) : multi_(std::make_unique<Multi>(options)) {}

HttpClient::~HttpClient() = default;

void HttpClient::start(HttpRequest request, Receiver& receiver) {
  multi_->start(std::move(request), receiver);
}

void HttpClient::poll(Clock::time_point until) {
  multi_->poll(until);
}

void HttpClient::wake() {
  multi_->wake();
}

bool HttpClient::keeps_connections() const {
  return multi_->keeps_connections();
}

HttpResponse HttpClient::fetch(HttpRequest request, Seconds timeout) {
  Collector collector;
  collector.deadline = after(Clock::now(), timeout);
  start(std::move(request), collector);
  while (!collector.done) poll(Clock::time_point::max());
  return std::move(collector.response);
}

}  // namespace ikbench::serving
