#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace ikbench {

/// Something that the user wrote is wrong. Whoever knows where it was written reports it.
class Mistake : public std::runtime_error {
 public:
  Mistake(const std::string& message, std::string fix)
      : std::runtime_error(message), fix_(std::move(fix)) {}
  const std::string& fix() const { return fix_; }

 private:
  std::string fix_;
};

}  // namespace ikbench
