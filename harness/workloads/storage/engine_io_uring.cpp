#include <liburing.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "harness/os/descriptor.h"
#include "harness/workloads/storage/engine.h"

namespace ikbench::storage {
namespace {

/// The best first. From Linux 6.1 completions can wait until we ask for them, and from 5.19 until
/// we next enter the kernel; both save interrupting the thread. A ring for a single issuer belongs
/// to the thread that enables it.
constexpr unsigned kSetups[] = {
    IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_R_DISABLED,
    IORING_SETUP_COOP_TASKRUN, 0};

[[noreturn]] void refuse(int code) {
  throw std::system_error(code, std::generic_category(),
                          code == EPERM
                              ? "is forbidden, as Docker or kernel.io_uring_disabled can make it"
                          : code == ENOMEM ? "needs more locked memory than `ulimit -l` leaves"
                                           : "is not available");
}

class IoUring final : public Engine {
 public:
  IoUring(int fd, unsigned depth) : fd_(fd), done_(depth) {
    int status = 0;
    for (const unsigned flags : kSetups) {
      status = io_uring_queue_init(depth, &ring_, flags);
      if (status != -EINVAL) break;
    }
    if (status < 0) refuse(-status);
    // Before Linux 5.12 its workers are not our threads, so their I/O and time are not counted.
    if ((ring_.features & IORING_FEAT_NATIVE_WORKERS) == 0) {
      io_uring_queue_exit(&ring_);
      throw std::system_error(ENOSYS, std::generic_category(), "needs Linux 5.12");
    }
  }
  IoUring(const IoUring&) = delete;
  IoUring& operator=(const IoUring&) = delete;

  ~IoUring() override {
    // Closing lets go of these only later, and the next case may need their memory and disk space.
    if (file_registered_) io_uring_unregister_files(&ring_);
    if (buffers_registered_) io_uring_unregister_buffers(&ring_);
    io_uring_queue_exit(&ring_);
  }

  unsigned depth() const override { return static_cast<unsigned>(done_.size()); }

  bool begin(std::span<std::byte> buffers) override {
    // liburing 2.3 does not export its function for this.
    if ((ring_.flags & IORING_SETUP_R_DISABLED) != 0 &&
        ::syscall(SYS_io_uring_register, ring_.ring_fd, IORING_REGISTER_ENABLE_RINGS, nullptr, 0) !=
            0) {
      throw_errno("cannot enable an io_uring");
    }
    // Each of these only saves time. Buffers count against RLIMIT_MEMLOCK.
    const iovec all{buffers.data(), buffers.size()};
    buffers_registered_ = io_uring_register_buffers(&ring_, &all, 1) == 0;
    file_registered_ = io_uring_register_files(&ring_, &fd_, 1) == 0;
    io_uring_register_ring_fd(&ring_);
    return buffers_registered_;
  }

  void queue(const Request& request) override {
    const int plain = request.is_write ? IORING_OP_WRITE : IORING_OP_READ;
    const int fixed = request.is_write ? IORING_OP_WRITE_FIXED : IORING_OP_READ_FIXED;
    io_uring_sqe* entry = io_uring_get_sqe(&ring_);
    *entry = {};
    io_uring_prep_rw(buffers_registered_ ? fixed : plain, entry, file_registered_ ? 0 : fd_,
                     request.buffer.data(), static_cast<unsigned>(request.buffer.size()),
                     request.offset);
    entry->flags = file_registered_ ? IOSQE_FIXED_FILE : 0;
    entry->user_data = request.slot;
  }

  void submit() override { enter(0); }

  std::span<const Completion> exchange() override {
    unsigned count = 0;
    while (count == 0) {
      enter(1);
      unsigned head = 0;
      io_uring_cqe* entry = nullptr;
      io_uring_for_each_cqe(&ring_, head, entry) {
        done_[count++] = {static_cast<unsigned>(entry->user_data), entry->res};
      }
    }
    io_uring_cq_advance(&ring_, count);
    return std::span(done_).first(count);
  }

 private:
  /// What the kernel does not take stays queued for the next call.
  void enter(unsigned awaited) {
    const int status = io_uring_submit_and_wait(&ring_, awaited);
    if (status < 0 && status != -EINTR && status != -EAGAIN)
      throw std::system_error(-status, std::generic_category(), "io_uring_enter failed");
  }

  io_uring ring_{};
  int fd_;
  bool buffers_registered_ = false;
  bool file_registered_ = false;
  std::vector<Completion> done_;
};

}  // namespace

std::unique_ptr<Engine> make_io_uring(int fd, unsigned depth) {
  return std::make_unique<IoUring>(fd, depth);
}

}  // namespace ikbench::storage
