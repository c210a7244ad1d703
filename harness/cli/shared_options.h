#pragma once

// Options that several commands take.

#include <CLI/CLI.hpp>
#include <memory>
#include <string>
#include <vector>

namespace ikbench::cli {

/// An option that may be repeated, and takes one value each time.
inline void add_repeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                           const char* placeholder, const char* help) {
  command.add_option(name, values, help)->allow_extra_args(false)->option_text(placeholder);
}

/// Options that live as long as the command that uses them.
template <typename Options>
std::shared_ptr<Options> add_store_options(CLI::App& command,
                                           const std::vector<std::string>& arguments) {
  auto options = std::make_shared<Options>();
  options->arguments = arguments;
  command
      .add_option("--runs-dir", options->runs_dir,
                  "Where records are kept (default: $IKBENCH_RUNS_DIR, or ./runs)")
      ->option_text("FOLDER");
  return options;
}

inline void add_reports(CLI::App& command, std::vector<std::string>& reports) {
  add_repeatable(command, "--report", reports, "FORMAT=PATH",
                 "Write a report to a file, or to - for stdout: console, json, html,\n"
                 "junit, markdown, csv, gbench, bencher, prometheus or nodes");
}

inline void add_allow_unproven(CLI::App& command, bool& allowed) {
  command.add_flag("--allow-unproven", allowed, "Do not exit 3 for an UNPROVEN gate");
}

inline void add_allow_missing(CLI::App& command, std::size_t& allowed) {
  command.add_option("--allow-missing", allowed, "Do not exit 3 if so many nodes have no run")
      ->check(CLI::Range(0, 1'000'000))
      ->option_text("N");
}

}  // namespace ikbench::cli
