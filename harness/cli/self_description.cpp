// The man page and the shell's completions, both from the commands' own options and help.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "harness/cli/grammar.h"
#include "harness/cli/shipped.h"
#include "harness/cli/terminal.h"
#include "harness/cli/version.h"
#include "harness/core/text.h"
#include "reporters/reporters.h"

namespace ikbench::cli {
namespace {

using Words = std::vector<std::string>;

std::vector<const CLI::App*> commands_under(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* each) { return !each->get_group().empty(); });
}

std::string as_roff(const std::string& text) {
  std::string out;
  for (const std::string& line : split(text, '\n')) {
    // A line that starts with a dot or an apostrophe would be a request.
    out += "\\&" +
           join(split(join(split(join(split(line, '\\'), "\\e"), '-'), "\\-"), '\''), "\\(aq") +
           "\n";
  }
  return out;
}

std::string describe_commands(const CLI::App& parent, const std::string& path) {
  std::string page;
  for (const CLI::App* command : commands_under(parent)) {
    const std::string name = path + " " + command->get_name();
    page += fmt::format(".SS \"{}\"\n{}", name, as_roff(command->get_description() + "."));
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      const std::string usage =
          option->get_positional()
              ? option->get_name() + option->get_option_text()
              : "--" + option->get_lnames().front() + " " + option->get_option_text();
      page += ".TP\n.B " + as_roff(std::string(trim(usage))) + as_roff(option->get_description());
    }
    if (!command->get_footer().empty() && command->get_footer() != parent.get_footer())
      page += ".PP\n.nf\n" + as_roff(command->get_footer()) + ".fi\n";
    page += describe_commands(*command, name);
  }
  return page;
}

std::string man_page(const CLI::App& app) {
  return fmt::format(R"(.TH IKBENCH 1 "" "ikbench {}"
.SH NAME
ikbench \- a test runner for the speed of inference systems
.SH SYNOPSIS
.B ikbench
.I COMMAND
[\fIOPTION\fR...]
.SH DESCRIPTION
{}.PP
.nf
{}.fi
.SH COMMANDS
{}.SH "EXIT STATUS"
See \fBikbench run\fR above. Every command exits 2 for bad usage.
.SH ENVIRONMENT
.TP
.B IKBENCH_RUNS_DIR
The store of records, unless \-\-runs\-dir is given.
.TP
.B OPENAI_API_KEY
The key for an LLM server, unless a suite names another variable.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
These are under the folder that holds \fIbin/ikbench\fR.
.TP
.I share/ikbench
The suites and configs that can be given by name, and the JSON Schemas.
.TP
.I share/doc/ikbench
The manual, which starts at README.md.
)",
                     version(), as_roff(app.get_description()), as_roff(app.get_footer()),
                     describe_commands(app, "ikbench"));
}

/// What can follow `before`. With nothing, the shell offers files.
Words candidates_after(const Words& before, const std::string& start, const CLI::App& app,
                       const Registry& registry) {
  const CLI::App* command = &app;
  for (const std::string& word : before) {
    for (const CLI::App* each : commands_under(*command)) {
      if (each->get_name() == word) command = each;
    }
  }
  Words words;
  const std::string last = before.empty() ? "" : before.back();
  if (last == "--config") return shipped_names("config");
  if (last == "--report") {
    for (const reporters::Reporter& reporter : reporters::all_reporters())
      words.push_back(std::string(reporter.name) + "=");
    return words;
  }
  if (const CLI::Option* option =
          last.starts_with("--") ? command->get_option_no_throw(last) : nullptr;
      option != nullptr && option->get_items_expected_max() > 0)
    return {};
  if (start.starts_with('-')) {
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
    }
    return words;
  }
  if (command->get_option_no_throw("SUITE") != nullptr) return shipped_names("suite");
  if (command->get_name() == "workloads") return registry.names();
  for (const CLI::App* each : commands_under(*command)) words.push_back(each->get_name());
  return words;
}

}  // namespace

std::vector<Command> add_self_description(CLI::App& app, const Words& arguments,
                                          const Registry& registry) {
  const CLI::App* manual = app.add_subcommand("man-page")->group("");
  const CLI::App* complete = app.add_subcommand("complete-word")->group("")->prefix_command();
  const auto print_manual = [&app] {
    print_output(man_page(app));
    return 0;
  };
  // Its arguments are a colon, which ends the parsing of options, and the words up to the cursor.
  const auto print_candidates = [&app, &registry, arguments] {
    for (const std::string& word : candidates_after({arguments.begin(), arguments.end() - 1},
                                                    arguments.back(), app, registry)) {
      if (word.starts_with(arguments.back())) print_output(word + "\n");
    }
    return 0;
  };
  return {{manual, print_manual}, {complete, print_candidates}};
}

}  // namespace ikbench::cli
