#include "harness/runner/identical_variants.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/runner/shared_code.h"
#include "harness/types/comparison_notes.h"
#include "harness/types/loaded_code.h"
#include "harness/types/service.h"

namespace ikbench::runner {
namespace {

constexpr std::size_t kMostNamed = 3;

/// The settings, with the program of their command named by the hash in `effective`.
Json with_hashed_program(Json settings, const Json& effective) {
  if (!lookup(effective, "sha256").is_string() || !settings.is_object()) return settings;
  for (auto& [name, value] : as_map(settings)) {
    if (!lookup(value, "arguments").is_array() || !lookup(value, "folder").is_string()) continue;
    Json::array_t arguments = as_list(value, "arguments");
    arguments.at(0) = lookup(effective, "sha256");
    value["arguments"] = std::move(arguments);
  }
  return settings;
}

std::string what_ran(const Plan& plan, const RunningCase& variant) {
  const Json& effective = variant.measurement.result.effective;
  Json settings = with_hashed_program(plan.parameters_of(variant.planned), effective);
  settings[kService] = with_hashed_program(lookup(settings, kService), lookup(effective, kService));
  return canonical_json(settings);
}

/// Null if the workload has no such parameter.
Json parameter_of(ParameterType type, const RunningCase& variant) {
  const auto* spec = find_in(variant.workload.declaration().parameters, type, &ParameterSpec::type);
  return spec == nullptr ? Json() : variant.context.parameters.json(*spec);
}

std::set<std::filesystem::path> folders_of(const RunningCase& variant) {
  Json command = parameter_of(ParameterType::Command, variant);
  if (!command.is_object() || !variant.service.is_null()) return {};
  if (const auto* cwd = variant.workload.declaration().parameter("cwd");
      cwd != nullptr && variant.context.parameters.has(*cwd))
    command["arguments"].push_back(variant.context.parameters.json(*cwd));
  return folders_named(command, parameter_of(ParameterType::Environment, variant));
}

CodeOrigin take_origin(RunningCase& variant) {
  Json& effective = variant.measurement.result.effective;
  if (!lookup(effective, kLoadedCode).is_array()) return {};
  CodeOrigin origin{folders_of(variant), as_texts(effective, kLoadedCode)};
  effective.erase(kLoadedCode);
  return origin;
}

std::string describe_shared(std::vector<std::string> names) {
  const std::size_t count = names.size();
  names.resize(std::min(count, kMostNamed));
  return fmt::format(
      "both variants load {}{} from the same place, so that code is {}: check the program's "
      "RUNPATH, LD_LIBRARY_PATH, PYTHONPATH and editable installs",
      join(names, ", "), count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : "",
      kComparedWithItself);
}

std::string describe_equal(const Plan& plan, const RunningCase& baseline,
                           const RunningCase& candidate) {
  const Json& effective = baseline.measurement.result.effective;
  if (!lookup(effective, "sha256").is_string() &&
      !lookup(effective, kService, "sha256").is_string())
    return fmt::format("both variants have the same settings, so the code is {}",
                       kComparedWithItself);
  const bool is_a_copy =
      plan.parameters_of(baseline.planned) != plan.parameters_of(candidate.planned);
  return fmt::format(
      "both variants run the same program with the same settings, so the code is {}{}",
      kComparedWithItself, is_a_copy ? ", unless each copy loads other files from beside it" : "");
}

}  // namespace

void ask_for_loaded_code(std::vector<RunningCase>& variants) {
  const auto first = folders_of(variants.front());
  if (std::ranges::all_of(variants, [&](const auto& each) { return folders_of(each) == first; }))
    return;
  for (RunningCase& variant : variants)
    variant.context.parameters = overlay(variant.context.parameters.json(), {{kLoadedCode, true}});
}

std::vector<std::optional<std::string>> describe_sameness(const Plan& plan,
                                                          std::vector<RunningCase>& variants) {
  const RunningCase& baseline = variants.front();
  const CodeOrigin first = take_origin(variants.front());
  std::vector<std::optional<std::string>> notes(variants.size() - 1);
  for (std::size_t i = 1; i < variants.size(); ++i) {
    const CodeOrigin own = take_origin(variants[i]);
    if (!baseline.is_ok() || !variants[i].is_ok()) continue;
    if (auto names = find_shared_code(first, own); !names.empty()) {
      notes[i - 1] = describe_shared(std::move(names));
    } else if (what_ran(plan, baseline) == what_ran(plan, variants[i]) &&
               loaded_equal_code(first, own)) {
      notes[i - 1] = describe_equal(plan, baseline, variants[i]);
    }
  }
  return notes;
}

}  // namespace ikbench::runner
