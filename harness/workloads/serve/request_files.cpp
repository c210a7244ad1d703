#include "harness/workloads/serve/request_files.h"

#include <algorithm>
#include <filesystem>

#include "harness/base/digest.h"
#include "harness/workloads/serve/parameters.h"

namespace ikbench::serve {
namespace {

constexpr std::size_t kMostPromptRows = 200'000;
constexpr std::size_t kMostTraceRows = 2'000'000;

formats::TraceOptions trace_options(const Parameters& parameters) {
  formats::TraceOptions options{
      .most_rows = std::min(parameters[param::requests].value_or(kMostTraceRows), kMostTraceRows),
      .block_tokens = parameters[param::trace_block],
      .by_turns = parameters.has(param::turns)};
  if (const auto unit = parameters[param::trace_unit])
    options.unit = Seconds(unit == "ms" ? 1e-3 : 1);
  return options;
}

}  // namespace

RequestFiles::RequestFiles(const Parameters& parameters) {
  const Json& path = parameters.json(parameters.has(param::trace) ? param::trace : param::prompts);
  if (path.is_null()) return;
  bool has_later_turn = false;
  const auto survey = [&](const auto& rows) {
    for (const auto& row : rows) {
      models.insert(row.model);
      has_later_turn = has_later_turn || !row.later.empty();
    }
  };
  if (!parameters.has(param::trace)) {
    // The rows of one session may lie far apart.
    const bool by_turns = parameters.has(param::turns);
    const std::size_t most =
        by_turns ? kMostPromptRows : parameters[param::requests].value_or(kMostPromptRows);
    formats::PromptFile file =
        formats::read_prompts(as_text(path), std::min(most, kMostPromptRows), by_turns);
    prompts = std::move(file.prompts);
    notes = std::move(file.notes);
    survey(prompts);
  } else {
    formats::Trace file = formats::read_trace(as_text(path), trace_options(parameters));
    trace = std::move(file.rows);
    notes = std::move(file.notes);
    is_trace_cut = file.requests == kMostTraceRows && parameters[param::requests] != kMostTraceRows;
    survey(trace);
    for (const formats::TraceRow& row : trace) {
      if (row.time) times.push_back(*row.time / parameters[param::trace_speed]);
    }
  }
  name = std::filesystem::path(as_text(path)).filename();
  if (has_conversations(parameters) && !has_later_turn) {
    throw std::runtime_error(
        "`turns` asks for conversations, and nothing that was read of " + name +
        " has a second turn; remove `turns`, or give the rows of each conversation a `session_id`");
  }
  sha256 = sha256_of_file(as_text(path));
}

}  // namespace ikbench::serve
