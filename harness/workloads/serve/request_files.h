#pragma once

#include <ikbench/interface.h>

#include <set>
#include <string>
#include <vector>

#include "harness/formats/prompt_file.h"
#include "harness/formats/trace_file.h"

namespace ikbench::serve {

/// What a case reads before it touches the server. It throws std::runtime_error.
struct RequestFiles {
  explicit RequestFiles(const Parameters& parameters);

  std::vector<formats::Prompt> prompts;
  std::vector<formats::TraceRow> trace;
  /// When each row of a trace is due, at `trace_speed`, if it says.
  std::vector<Seconds> times;
  /// It has more rows than a case may read.
  bool is_trace_cut = false;
  /// Those that the rows name, with an empty one if a row names none.
  std::set<std::string> models;
  /// Of whichever there is.
  std::string name;
  std::string sha256;
  std::vector<std::string> notes;
};

}  // namespace ikbench::serve
