#pragma once

#include <mutex>
#include <string>
#include <thread>

#include "harness/os/descriptor.h"

namespace ikbench::services {

/// Takes in what a server prints, on a thread of its own, so that the server never waits for us.
class ServiceLog {
 public:
  ServiceLog();
  ServiceLog(const ServiceLog&) = delete;
  ServiceLog& operator=(const ServiceLog&) = delete;
  ~ServiceLog();

  /// For the server's standard output and error.
  int input() const { return pipe_.write_end.get(); }

  /// What has come since the last call, bounded as by bound_log(). An unfinished line waits for the
  /// next call unless `is_last`, since redaction would not know half of a secret.
  std::string take(bool is_last);

 private:
  void read_what_is_there();

  Pipe pipe_;
  Pipe stop_;
  std::mutex mutex_;
  std::string text_;
  std::thread reader_;
};

}  // namespace ikbench::services
