#include "harness/cli/commands.h"
#include "harness/cli/grammar.h"
#include "harness/cli/shared_options.h"

namespace ikbench::cli {
namespace {

using Arguments = std::vector<std::string>;

constexpr const char* kExamples = R"(Examples:
  ikbench evidence list --role run        the runs, newest first
  ikbench evidence show 3fa9c1            one record
  ikbench evidence verify                 the whole store
  ikbench evidence prune --older-than 90d

A REF is an id or its first 6 digits, `latest`, a baseline's name, or a path.)";

constexpr const char* kListExamples = R"(Examples:
  ikbench evidence list --role run --status FAIL --since 7d
  ikbench evidence list latest --role case --json
  ikbench evidence list --suite pcie --label node=n17 --case size:256MiB)";

constexpr const char* kVerifyExamples = R"(Examples:
  ikbench evidence verify                 the whole store
  ikbench evidence verify latest          a run, with every record that it cites
  ikbench evidence verify ./exported      a folder that --export wrote

It exits 1 if anything is missing, edited or malformed.)";

constexpr const char* kPruneExamples = R"(Examples:
  ikbench evidence prune --older-than 90d
  ikbench evidence prune --older-than 2026-01-01 --delete

It keeps whatever a named baseline or a kept run cites, and other tools' records.)";

Command add_list(CLI::App& parent, const Arguments& arguments) {
  CLI::App& command =
      *parent.add_subcommand("list", "List records, newest first")->footer(kListExamples);
  auto options = add_store_options<ListEvidenceOptions>(command, arguments);
  const auto add = [&](const char* name, auto& value, const char* placeholder, const char* help) {
    return command.add_option(name, value, help)->option_text(placeholder);
  };
  add("REF", options->reference, " ", "Only this run's records, or those in this folder");
  add_repeatable(command, "--role", options->roles, "ROLE",
                 "run, case, child, comparison, gates, plan, environment, baseline or fleet");
  command.get_option("--role")->check(CLI::IsMember(
      {"run", "case", "child", "comparison", "gates", "plan", "environment", "baseline", "fleet"}));
  add_repeatable(command, "--kind", options->kinds, "KIND", "Such as benchmark or serve_benchmark");
  add_repeatable(command, "--status", options->statuses, "STATUS",
                 "A case's (ok, skipped, error), or a run's verdict such as PASS");
  command.get_option("--status")
      ->check(CLI::IsMember(
          {"ok", "skipped", "error", "PASS", "FAIL", "UNPROVEN", "NOT RUN", "INTERRUPTED"},
          CLI::ignore_case));
  add("--suite", options->suite, "NAME", "Of runs of this suite");
  add_repeatable(command, "--label", options->labels, "NAME=VALUE", "Of runs with this label");
  add("--case", options->case_id, "TEXT", "Whose case's id holds this");
  add("--gpu", options->gpu, "TEXT", "Whose GPU's name holds this");
  add("--model", options->model, "TEXT", "Whose model's id holds this");
  add("--since", options->since, "WHEN", "An age such as 7d, or a date in UTC");
  add("--before", options->before, "WHEN", "Likewise");
  auto* limit = add("--limit", options->limit, "N", "At most so many (default: 50; all in JSON)")
                    ->check(CLI::Range(1, 1'000'000'000));
  command.add_flag("--all", options->all, "No limit")->excludes(limit);
  command.add_flag("--json", options->json, "Print JSON");
  return {&command, [options] { return list_evidence(*options); }};
}

Command add_show(CLI::App& parent, const Arguments& arguments) {
  CLI::App& command = *parent.add_subcommand("show", "Print records whose ids hold");
  auto options = add_store_options<EvidenceOptions>(command, arguments);
  command.add_option("REF", options->references, "Records")->required()->option_text("...");
  command.add_flag("--json", options->json, "Print each whole record");
  return {&command, [options] { return show_evidence(*options); }};
}

Command add_verify(CLI::App& parent, const Arguments& arguments) {
  CLI::App& command = *parent.add_subcommand("verify", "Check ids, the schema and artifacts")
                           ->footer(kVerifyExamples);
  auto options = add_store_options<EvidenceOptions>(command, arguments);
  command.add_option("REF", options->references, "Runs, records or folders (default: the store)")
      ->option_text("...");
  command.add_flag("--no-artifacts", options->no_artifacts,
                   "For records that were copied without their artifacts");
  command.add_flag("--json", options->json, "Print JSON");
  return {&command, [options] { return verify_evidence(*options); }};
}

Command add_prune(CLI::App& parent, const Arguments& arguments) {
  CLI::App& command = *parent.add_subcommand("prune", "Show which old runs can go, or remove them")
                           ->footer(kPruneExamples);
  auto options = add_store_options<PruneOptions>(command, arguments);
  command.add_option("--older-than", options->older_than, "An age such as 90d, or a date in UTC")
      ->required()
      ->option_text("WHEN");
  command.add_flag("--delete", options->remove, "Really remove them");
  return {&command, [options] { return prune_evidence(*options); }};
}

}  // namespace

std::vector<Command> add_evidence_commands(CLI::App& app, const Arguments& arguments) {
  CLI::App& parent = *app.add_subcommand("evidence", "List, show, verify and prune stored records");
  std::vector<Command> commands{add_list(parent, arguments), add_show(parent, arguments),
                                add_verify(parent, arguments), add_prune(parent, arguments)};
  parent.require_subcommand(1)->footer(kExamples);
  return commands;
}

}  // namespace ikbench::cli
