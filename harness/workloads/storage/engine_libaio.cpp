#include <libaio.h>

#include <cerrno>
#include <system_error>

#include "harness/workloads/storage/engine.h"

namespace ikbench::storage {
namespace {

class Libaio final : public Engine {
 public:
  Libaio(int fd, unsigned depth) : fd_(fd), blocks_(depth), events_(depth) {
    if (const int status = io_setup(static_cast<int>(depth), &context_); status < 0) {
      throw std::system_error(
          -status, std::generic_category(),
          status == -EAGAIN ? "needs more requests than fs.aio-max-nr leaves" : "is not available");
    }
  }
  Libaio(const Libaio&) = delete;
  Libaio& operator=(const Libaio&) = delete;
  ~Libaio() override { io_destroy(context_); }

  unsigned depth() const override { return static_cast<unsigned>(blocks_.size()); }

  void queue(const Request& request) override {
    iocb* block = queued_.emplace_back(&blocks_[request.slot]);
    (request.is_write ? io_prep_pwrite : io_prep_pread)(block, fd_, request.buffer.data(),
                                                        request.buffer.size(),
                                                        static_cast<long long>(request.offset));
  }

  std::span<const Completion> exchange() override {
    submit();
    int count = 0;
    do {
      count = io_getevents(context_, 1, static_cast<long>(events_.size()), events_.data(), nullptr);
    } while (count == 0 || count == -EINTR);
    if (count < 0) throw std::system_error(-count, std::generic_category(), "io_getevents failed");
    done_.clear();
    for (const io_event& event : std::span(events_).first(static_cast<std::size_t>(count))) {
      done_.push_back({static_cast<unsigned>(event.obj - blocks_.data()),
                       static_cast<std::int64_t>(static_cast<long>(event.res))});
    }
    return done_;
  }

  Seconds time_submitting() const override { return submitting_; }

  void submit() override {
    const auto start = Clock::now();
    for (std::span left(queued_); !left.empty();) {
      const int taken = io_submit(context_, static_cast<long>(left.size()), left.data());
      if (taken == -EINTR) continue;
      if (taken < 0) throw std::system_error(-taken, std::generic_category(), "io_submit failed");
      left = left.subspan(static_cast<std::size_t>(taken));
    }
    queued_.clear();
    submitting_ += Clock::now() - start;
  }

 private:
  io_context_t context_ = nullptr;
  int fd_;
  std::vector<iocb> blocks_;
  std::vector<iocb*> queued_;
  std::vector<io_event> events_;
  std::vector<Completion> done_;
  Seconds submitting_{0};
};

}  // namespace

std::unique_ptr<Engine> make_libaio(int fd, unsigned depth) {
  return std::make_unique<Libaio>(fd, depth);
}

}  // namespace ikbench::storage
