#pragma once

#include <ikbench/result.h>

#include <cstdio>
#include <map>
#include <memory>
#include <string>

#include "harness/serving/llm/exchange.h"

namespace ikbench::serve {

/// requests.csv: a row for each request, with times in seconds from the start of the load. A long
/// one goes to disk as it grows.
class RequestLog {
 public:
  explicit RequestLog(std::string scratch_folder);

  void add(const serving::Exchange& each, bool is_good);
  /// Adds the artifact, or a note of why there is none. A full disk does not cost a soak its
  /// figures.
  void hand_over(Result& result);

 private:
  void write_earliest();
  void spill();

  std::string folder_;
  /// The latest rows, by when they were sent, so that the file is in that order as far as so many
  /// can make it.
  std::multimap<Seconds, std::string> waiting_;
  std::string text_;
  std::shared_ptr<std::FILE> file_;
  std::string failure_;
};

}  // namespace ikbench::serve
