#include "harness/analysis/comparability.h"

#include <fmt/format.h>
#include <ikbench/result.h>
#include <xxhash.h>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/evidence/redactor.h"
#include "harness/evidence/secret_names.h"
#include "harness/evidence/value_digest.h"
#include "harness/types/service.h"

namespace ikbench::analysis {
namespace {

using Differences = std::vector<std::string>;

const std::map<std::string, KnownParameter>& parameters_for(const std::string& workload,
                                                            const KnownParameters& known) {
  static const std::map<std::string, KnownParameter> none;
  const auto found = known.find(workload);
  return found == known.end() ? none : found->second;
}

/// Earlier releases recorded credentials on axes, and signed URLs, that are now redacted. Their
/// cases must still match today's.
std::string as_redacted_today(std::string text, const PlannedCase& planned) {
  for (const auto& [name, value] : planned.axes) {
    if (evidence::is_credential(name, value)) text = replace_all(text, value, evidence::kRedacted);
  }
  if (text.find_first_of("=:") == text.npos) return text;
  static const evidence::Redactor redactor;
  return redactor.text(text);
}

/// Those in the role that have a value.
Json parameters_in(Role role, const Plan& plan, const PlannedCase& planned,
                   const KnownParameters& known) {
  const auto& declared = parameters_for(plan.benchmarks[planned.benchmark].workload, known);
  Json values = Json::object();
  for (const auto& [name, parameter] : declared) values[name] = parameter.default_value;
  values = overlay(values, plan.shown_parameters_of(planned));
  erase_members_if(values, [&](const auto& member) {
    if (member.first == kService || member.first == evidence::kValueDigests) return true;
    const auto found = declared.find(member.first);
    return member.second.is_null() ||
           (found == declared.end() ? Role::Defining : found->second.role) != role;
  });
  for (auto& [name, value] : as_map(values)) {
    if (value.is_string()) value = as_redacted_today(as_text(value), planned);
  }
  return values;
}

std::string abbreviate(const std::string& digest) {
  return digest.substr(digest.starts_with("sha256:") ? 7 : 0, 8);
}

std::string show(const Json& value, ParameterType type = ParameterType::Text) {
  if (value.is_null()) return "not set";
  if (value.is_string()) return shorten(as_text(value), 60);
  if (lookup(value, "digest").is_string()) {
    const std::string what = lookup(value, "program").is_string()
                                 ? as_text(value, "program")
                                 : join(as_texts(value, "names"), ", ");
    return fmt::format("{} (digest {})", shorten(what, 60), abbreviate(as_text(value, "digest")));
  }
  if (const auto dimension = dimension_of(type);
      value.is_number() && dimension.value_or(kPlain) != kPlain)
    return spell_quantity(as_number(value), *dimension);
  return shorten(canonical_json(value), 120);
}

void note_hardware(Differences& differences, const Json& then, const Json& now) {
  const auto name = [](const Json& value) { return value.is_null() ? "none named" : show(value); };
  if (differ(then, now))
    differences.push_back(fmt::format("recorded on {}, this is {}", name(then), name(now)));
}

void note_parameters(Differences& differences, Role role, const StoredCase& then,
                     const StoredCase& now, const KnownParameters& known) {
  const Json before = parameters_in(role, then.run->plan, then.planned(), known);
  const Json after = parameters_in(role, now.run->plan, now.planned(), known);
  const auto& declared = parameters_for(now.report->workload, known);
  const Json either = overlay(before, after);
  for (const auto& [name, value] : as_map(either)) {
    const auto found = declared.find(name);
    note(differences, name, lookup(before, name), lookup(after, name),
         found == declared.end() ? ParameterType::Text : found->second.type);
  }
}

/// A case that was not measured has none, and its status says more.
void note_conditions(Differences& differences, const Json& then, const Json& now) {
  if (!then.is_object() || !now.is_object()) return;
  const Json either = overlay(then, now);
  for (const auto& [what, value] : as_map(either))
    note(differences, what, lookup(then, what), lookup(now, what));
}

}  // namespace

bool differ(const Json& a, const Json& b) {
  return canonical_json(a) != canonical_json(b);
}

void note(Differences& differences, std::string_view what, const Json& then, const Json& now,
          ParameterType type) {
  if (differ(then, now))
    differences.push_back(fmt::format("{} was {}, is {}", what, show(then, type), show(now, type)));
}

std::uint64_t fingerprint(const Plan& plan, const PlannedCase& planned,
                          const KnownParameters& known) {
  const PlannedBenchmark& benchmark = plan.benchmarks[planned.benchmark];
  const Json parameters = parameters_in(Role::Defining, plan, planned, known);
  const auto& declared = parameters_for(benchmark.workload, known);
  // Two cases may differ only in an axis that feeds their command.
  Json axes = Json::object();
  for (const auto& [name, value] : planned.axes) {
    const auto namesake = declared.find(name);
    const bool sets_no_parameter = namesake != declared.end() && namesake->second.yields_to_axis &&
                                   find_member(planned.settings.shown, name) == nullptr;
    if (sets_no_parameter || find_member(parameters, name) == nullptr)
      axes[name] = as_redacted_today(value, planned);
  }
  const std::string text =
      canonical_json(Json::array({benchmark.name, benchmark.workload, parameters, axes}));
  return XXH3_64bits(text.data(), text.size());
}

Differences hidden_differences(const PlannedCase& then, const PlannedCase& now) {
  Differences differences;
  const Json& digests = lookup(now.settings.shown, evidence::kValueDigests);
  for (const auto& [name, after] : members_of(digests)) {
    const Json& before = lookup(then.settings.shown, evidence::kValueDigests, name);
    // Earlier releases recorded no digests, and their baselines still apply.
    if (before.is_null() || lookup(before, "digest") == lookup(after, "digest")) continue;
    const bool have_keys =
        lookup(before, "key_id").is_string() && lookup(after, "key_id").is_string();
    differences.push_back(
        have_keys && lookup(before, "key_id") != lookup(after, "key_id")
            ? fmt::format("{} holds a secret, which runs of different stores can compare only if "
                          "both have the same {}",
                          name, evidence::kDigestKeyVariable)
            : fmt::format("{} had another value, which records do not show", name));
  }
  return differences;
}

std::string machine_key(const Json& machine) {
  std::string key;
  for (const MachineFact& fact : kMachineFacts) {
    if (fact.role == Role::Defining) key += canonical_json(lookup(machine, fact.key)) + ",";
  }
  return key;
}

Differences machine_differences(const Json& then, const Json& now) {
  Differences differences;
  for (const auto& [key, words, role] : kMachineFacts) {
    if (role != Role::Defining) continue;
    if (key != std::string_view("cpu")) {
      note(differences, words, lookup(then, key), lookup(now, key));
    } else if (!lookup(then, key).is_null() && !lookup(now, key).is_null()) {
      // Earlier releases recorded no name for an arm64 CPU.
      note_hardware(differences, lookup(then, key), lookup(now, key));
    }
  }
  return differences;
}

Differences defining_differences(const StoredCase& then, const StoredCase& now,
                                 const KnownParameters& known) {
  Differences differences = machine_differences(then.run->machine, now.run->machine);
  if (then.report->workload != now.report->workload) {
    note(differences, "the workload", then.report->workload, now.report->workload);
    return differences;
  }
  const Json& before = then.report->identity;
  const Json& after = now.report->identity;
  note_hardware(differences, lookup(before, "gpu", "name"), lookup(after, "gpu", "name"));
  note(differences, "the number of GPUs", lookup(before, "gpu", "count"),
       lookup(after, "gpu", "count"));
  note(differences, "the GPU's clocks", lookup(before, "gpu", "clocks"),
       lookup(after, "gpu", "clocks"));
  for (const char* key : {"id", "revision", "dtype", "quant"})
    note(differences, fmt::format("the model's {}", key), lookup(before, "model", key),
         lookup(after, "model", key));
  note_conditions(differences, lookup(then.report->effective, kConditions),
                  lookup(now.report->effective, kConditions));
  note_parameters(differences, Role::Defining, then, now, known);
  append(differences, hidden_differences(then.planned(), now.planned()));
  return differences;
}

Differences tested_differences(const StoredCase& then, const StoredCase& now,
                               const KnownParameters& known) {
  Differences differences;
  note_parameters(differences, Role::UnderTest, then, now, known);
  for (const char* key : {"run", "env"}) {
    note(differences, fmt::format("the service's `{}`", key),
         lookup(then.planned().settings.shown, kService, key),
         lookup(now.planned().settings.shown, kService, key));
  }
  const auto hash_in = [](const Json& program) {
    const Json& hash = lookup(program, "sha256");
    return hash.is_string() ? Json(abbreviate(as_text(hash))) : Json();
  };
  note(differences, "the program's SHA-256", hash_in(then.report->effective),
       hash_in(now.report->effective));
  note(differences, "Python", lookup(then.report->effective, "python"),
       lookup(now.report->effective, "python"));
  note(differences, "the service's SHA-256", hash_in(lookup(then.report->effective, kService)),
       hash_in(lookup(now.report->effective, kService)));
  const Json& before = then.report->identity;
  const Json& after = now.report->identity;
  for (const char* key : {"name", "version", "commit", "flags"}) {
    note(differences, fmt::format("the engine's {}", key), lookup(before, "engine", key),
         lookup(after, "engine", key));
  }
  note(differences, "the driver", lookup(before, "gpu", "driver"), lookup(after, "gpu", "driver"));
  note(differences, "CUDA", lookup(before, "gpu", "cuda"), lookup(after, "gpu", "cuda"));
  for (const auto& [key, words, role] : kMachineFacts) {
    if (role == Role::UnderTest)
      note(differences, words, lookup(then.run->machine, key), lookup(now.run->machine, key));
  }
  return differences;
}

}  // namespace ikbench::analysis
