// What can be typed next, from the commands' own declarations. The scripts in packaging/ only ask.

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/cli/shared_options.h"
#include "harness/cli/terminal.h"
#include "reporters/reporters.h"

namespace ikbench::cli {
namespace {

using Words = std::vector<std::string>;

struct Offer {
  struct Word {
    std::string text;
    std::string description{};
  };
  std::vector<Word> words{};
  /// Which files the shell should offer too: "none", "yaml" or "any".
  std::string_view files = "none";
};

Offer offer_of(const Words& words, std::string_view files = "none") {
  Offer offer{.files = files};
  for (const std::string& word : words) offer.words.push_back({word});
  return offer;
}

const CLI::App& command_in(const Words& words, const CLI::App& parser) {
  const CLI::App* command = &parser;
  for (const std::string& word : words) {
    for (const CLI::App* each : commands_under(*command)) {
      if (each->get_name() == word) command = each;
    }
  }
  return *command;
}

/// Without those that the help leaves out.
std::vector<const CLI::Option*> options_of(const CLI::App& command) {
  std::vector<const CLI::Option*> options = command.get_options([](const CLI::Option* each) {
    return !each->get_group().empty() && !each->get_lnames().empty();
  });
  if (command.get_fallthrough()) {
    for (const CLI::Option* each : options_of(*command.get_parent())) {
      // Newer releases of CLI11 have listed the parent's options already.
      if (each != command.get_parent()->get_help_ptr() && std::ranges::count(options, each) == 0)
        options.push_back(each);
    }
  }
  return options;
}

const CLI::Option* option_with_value(const CLI::App& command, const std::string& word) {
  for (const CLI::Option* each : options_of(command)) {
    if (each->get_name() == word && each->get_items_expected_max() > 0) return each;
  }
  return nullptr;
}

Offer values_of(const CLI::Option& option, const std::string& start) {
  if (option.get_name() == "--config") return offer_of(shipped_names("config"), "yaml");
  if (option.get_name() == "--report" && !contains(start, "=")) {
    Offer formats;
    for (const reporters::Reporter& reporter : reporters::all_reporters()) {
      // `history` has only some of them.
      if (contains(option.get_description(), reporter.name))
        formats.words.push_back({std::string(reporter.name) + "="});
    }
    return formats;
  }
  // CLI11 gives the choices of an IsMember check only as text, as in "TEXT:{a,b}".
  const std::string type = option.get_type_name();
  const std::size_t open = type.find('{');
  if (open == type.npos) return {.files = "any"};
  return offer_of(split(type.substr(open + 1, type.rfind('}') - open - 1), ','));
}

Offer operands_of(const CLI::App& command, const Registry& registry) {
  if (command.get_option_no_throw("SUITE") != nullptr)
    return offer_of(shipped_names("suite"), "yaml");
  if (command.get_name() == "workloads") return offer_of(registry.names());
  Offer offer;
  for (const CLI::App* each : commands_under(command))
    offer.words.push_back({each->get_name(), each->get_description()});
  if (offer.words.empty()) offer.files = "any";
  return offer;
}

/// What can follow `before`, in a word that begins with `start`.
Offer offer_after(const Words& before, const std::string& start, const CLI::App& parser,
                  const Registry& registry) {
  const CLI::App& command = command_in(before, parser);
  const std::string last = before.empty() ? "" : before.back();
  if (last == "=") return {.files = "any"};  // bash makes three words of json=PATH.
  if (const CLI::Option* option = option_with_value(command, last))
    return values_of(*option, start);
  if (!start.starts_with('-')) return operands_of(command, registry);
  const std::size_t equals = start.find('=');
  const CLI::Option* joined =
      equals == start.npos ? nullptr : option_with_value(command, start.substr(0, equals));
  if (joined != nullptr) {
    Offer values = values_of(*joined, start.substr(equals + 1));
    for (Offer::Word& word : values.words) word.text.insert(0, start, 0, equals + 1);
    return values;
  }
  Offer options;
  for (const CLI::Option* each : options_of(command))
    options.words.push_back({each->get_name(), each->get_description()});
  return options;
}

void print_offer(const Offer& offer, const std::string& start, bool is_described) {
  std::string lines = is_described ? fmt::format("{}\n", offer.files) : "";
  for (const auto& [text, description] : offer.words) {
    if (!text.starts_with(start)) continue;
    lines += text;
    if (is_described && !description.empty()) lines += "\t" + replace_all(description, "\n", " ");
    lines += '\n';
  }
  print_output(lines);
}

}  // namespace

/// Its arguments are a colon, which ends the parsing of options, and the words up to the cursor.
/// It prints one word a line. With --described, a first line says which files to offer too, and a
/// word may have a tab and a description after it.
Command add_completion(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command = *parser.add_subcommand(kCompletionCommand)->group("")->prefix_command();
  const CLI::Option* described = command.add_flag("--described");
  return {&command, [described, &parser, &invocation] {
            const auto& [arguments, registry] = invocation;
            const std::string& start = arguments.back();
            const Words before(arguments.begin(), arguments.end() - 1);
            print_offer(offer_after(before, start, parser, registry), start, !described->empty());
            return 0;
          }};
}

}  // namespace ikbench::cli
