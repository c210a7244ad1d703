#include <gtest/gtest.h>

#include <sstream>
#include <vector>

#include "harness/serving/http/chunked_body.h"
#include "harness/serving/http/event_stream.h"
#include "tests/properties/generators.h"

namespace ikbench::serving {
namespace {

/// Writes events in any of the ways that the standard allows.
std::string as_stream(const std::vector<std::string>& events) {
  const std::string end = any_of({"\n", "\r\n", "\r"});
  std::string stream = any_of({"", "\uFEFF"});
  for (const std::string& event : events) {
    if (any_below(3) == 0)
      stream += any_of({": still here", "id: 7", "retry: 10"}) + end + any_of({std::string(), end});
    stream += "data: ";
    for (const char c : event) stream += c == '\n' ? end + "data: " : std::string(1, c);
    stream += end + end;
  }
  return stream;
}

std::string in_chunks(std::string_view body) {
  std::ostringstream wire;
  while (!body.empty()) {
    const std::string_view chunk = body.substr(0, 1 + any_below(40));
    wire << std::hex << chunk.size() << any_of({"", "", ";a=b"}) << "\r\n" << chunk << "\r\n";
    body.remove_prefix(chunk.size());
  }
  return wire.str() + "0\r\n\r\n";
}

RC_GTEST_PROP(StreamProperties, EventsSurviveAnyChunkingAndAnyReads, ()) {
  std::vector<std::string> sent(1 + any_below(6), "x");
  for (std::string& event : sent) {
    for (std::size_t i = any_below(8); i > 0; --i)
      event += any_of({"{", ":", " ", "\n", "data:", "é", "0"});
    event += "}";
  }
  const std::string wire = in_chunks(as_stream(sent));
  ChunkedBody body;
  EventStream stream;
  std::vector<std::string> heard;
  for (std::size_t at = 0; at < wire.size();) {
    // A copy, so that a view of an earlier read is a fault that a sanitizer sees.
    const std::string read = wire.substr(at, 1 + any_below(any_of({2, 20, 200})));
    at += read.size();
    for (std::string_view bytes = read; !bytes.empty();) {
      std::string_view piece = body.next(bytes);
      while (const auto event = stream.next(piece)) heard.emplace_back(event->data);
    }
  }
  RC_LOG(wire);
  RC_ASSERT(heard == sent);
}

}  // namespace
}  // namespace ikbench::serving
