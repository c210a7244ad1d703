#include "harness/platform/storage/direct_io.h"
#include "harness/workloads/storage/engine.h"

namespace ikbench::storage {
namespace {

class Psync final : public Engine {
 public:
  explicit Psync(int fd) : fd_(fd) {}

  unsigned depth() const override { return 1; }
  void queue(const Request& request) override { request_ = request; }

  std::span<const Completion> exchange() override {
    done_.outcome = request_.is_write ? platform::write_at(fd_, request_.buffer, request_.offset)
                                      : platform::read_at(fd_, request_.buffer, request_.offset);
    return {&done_, 1};
  }

 private:
  int fd_;
  Request request_;
  Completion done_;
};

}  // namespace

std::unique_ptr<Engine> make_psync(int fd, unsigned /*depth*/) {
  return std::make_unique<Psync>(fd);
}

}  // namespace ikbench::storage
