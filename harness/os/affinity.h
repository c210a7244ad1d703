#pragma once

#include <vector>

namespace ikbench {

/// Those that this thread may run on.
std::vector<int> allowed_cpus();

/// Keeps the calling thread on `cpus` for as long as it lives.
class ThreadAffinity {
 public:
  explicit ThreadAffinity(const std::vector<int>& cpus);
  ThreadAffinity(const ThreadAffinity&) = delete;
  ThreadAffinity& operator=(const ThreadAffinity&) = delete;
  ~ThreadAffinity();

  /// False if the system refused.
  bool applied() const { return applied_; }

 private:
  std::vector<int> previous_;
  bool applied_;
};

}  // namespace ikbench
