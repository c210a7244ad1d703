#include "harness/services/service.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "harness/base/quantity.h"
#include "harness/os/guardian.h"
#include "harness/os/process/program.h"
#include "harness/os/spawn.h"
#include "harness/services/log.h"
#include "harness/services/ports.h"
#include "harness/serving/http/client.h"
#include "harness/types/service.h"

namespace ikbench {
namespace services {
namespace {

using namespace std::chrono_literals;

/// After SIGTERM. The guardian then kills whatever is left, in any process group.
constexpr Seconds kGracePeriod{15};
constexpr Seconds kLongestProbe{5};

pid_t start(const process::Program& program, int output) {
  // This worker does nothing else, and posix_spawn's own way needs glibc 2.29.
  if (::chdir(program.folder.c_str()) != 0)
    throw_errno("cannot enter the folder of " + program.name);
  return spawn({program.path,
                program.arguments,
                program.environment,
                {{output, STDOUT_FILENO}, {output, STDERR_FILENO}},
                Spawn::Leads::ProcessGroup},
               "cannot run " + program.name);
}

class RunningService final : public Fixture {
 public:
  explicit RunningService(const Json& written)
      : port_(lookup(written, "port").is_null() ? find_free_port()
                                                : static_cast<int>(as_integer(written, "port"))),
        service_(with_port(written, port_)) {
    // Otherwise we would measure whatever is there, and take it for this one.
    if (accepts_connections(port_))
      throw std::runtime_error(fmt::format("port {} is busy: another server listens there", port_));
    if (!lookup(service_, "ready").is_null() && probe().status != 0)
      throw std::runtime_error("its port is busy: `ready` answers before the service has started");
    const process::Program program =
        process::find_program(lookup(service_, "run"), lookup(service_, "env"));
    program_ =
        Json{{"program", program.name}, {"sha256", process::ProgramDigests().sha256(program.path)}};
    const auto began = Clock::now();
    pid_ = start(program, log_.input());
    await_readiness();
    startup_ = Clock::now() - began;
  }

  ~RunningService() override {
    ::kill(-pid_, SIGTERM);
    const auto deadline = after(Clock::now(), fault_ ? Seconds(1) : kGracePeriod);
    while ((!has_ended() || ::kill(-pid_, 0) == 0) && Clock::now() < deadline)
      std::this_thread::sleep_for(2ms);
  }

  FixtureView view() const override {
    if (!fault_ && has_ended()) fault_ = describe_wait_status(*status_);
    return {.facts = Json{{"port", port_},
                          {"program", program_},
                          {"startup", startup_},
                          {"fault", fault_},
                          {"log", log_.take(fault_.has_value())}}};
  }

 private:
  bool has_ended() const {
    if (int status = 0; !status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
    return status_.has_value();
  }

  serving::HttpResponse probe() {
    return http_.fetch(as_text(service_, "ready"), {},
                       std::min(kLongestProbe, Seconds(as_number(service_, "timeout"))));
  }

  /// Why it is not ready, if it is not.
  std::optional<std::string> find_delay() {
    if (lookup(service_, "ready").is_null()) {
      if (accepts_connections(port_)) return std::nullopt;
      return "nothing listens on ${service.port}";
    }
    const serving::HttpResponse response = probe();
    if (response.ok()) return std::nullopt;
    return "`ready` gives " +
           (response.status == 0 ? "no answer" : fmt::format("HTTP {}", response.status));
  }

  void await_readiness() {
    const Seconds timeout(as_number(service_, "timeout"));
    const auto start = Clock::now();
    while (const std::optional<std::string> delay = find_delay()) {
      const Seconds waited = Clock::now() - start;
      if (has_ended()) {
        fault_ = describe_wait_status(*status_) + " before it was ready";
      } else if (waited > timeout) {
        fault_ = fmt::format("was not ready within its `timeout` of {}: {}",
                             spell_quantity(timeout.count(), kTime), *delay);
      }
      if (fault_) return;
      // So that the time of its start-up is known to 1%.
      std::this_thread::sleep_for(std::clamp<Seconds>(waited / 100, 5ms, 500ms));
    }
  }

  int port_;
  Json service_;
  Json program_;
  serving::HttpClient http_{{}};
  pid_t pid_ = 0;
  Seconds startup_{0};
  // Looking at a service is how we learn what became of it.
  mutable ServiceLog log_;
  mutable std::optional<int> status_;
  mutable std::optional<std::string> fault_;
};

}  // namespace
}  // namespace services

std::unique_ptr<Fixture> start_service(const Json& service) {
  return std::make_unique<services::RunningService>(service);
}

}  // namespace ikbench
