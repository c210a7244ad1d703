#pragma once

#include <string>
#include <vector>

namespace ikbench::cli {

/// The files that a command line's --report options name, and that an earlier command has left. A
/// script must not take one for this command's, however it ends. Nothing here makes a file, and a
/// suite or a file that another argument names is never touched.
class EarlierReports {
 public:
  /// The arguments need not be valid.
  explicit EarlierReports(const std::vector<std::string>& arguments);

  /// Empties them, all but Prometheus's, which is being watched.
  void clear() const;

  /// For a command that ends without its reports. Empties them, and leaves in Prometheus's only the
  /// exit code. Gives that code.
  int withdraw(int exit_code) const;

 private:
  std::vector<std::string> files_;
  std::vector<std::string> watched_;
};

}  // namespace ikbench::cli
