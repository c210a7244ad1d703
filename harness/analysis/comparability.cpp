#include "harness/analysis/comparability.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/evidence/redactor.h"
#include "harness/evidence/secret_names.h"
#include "harness/evidence/value_digest.h"
#include "harness/types/conditions.h"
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
    if (!evidence::is_credential(name, value)) continue;
    const std::string_view stand_in = evidence::kRedacted;
    for (std::size_t at = 0; (at = text.find(value, at)) != text.npos; at += stand_in.size())
      text.replace(at, value.size(), stand_in);
  }
  if (text.find_first_of("=:") == text.npos) return text;
  static const evidence::Redactor redactor;
  return redactor.text(text);
}

/// Those in the role that have a value.
Value parameters_in(Role role, const Plan& plan, const PlannedCase& planned,
                    const KnownParameters& known) {
  const auto& declared = parameters_for(plan.benchmarks[planned.benchmark].workload, known);
  Value values = Value::Map();
  for (const auto& [name, parameter] : declared) values.set(name, parameter.default_value);
  values = overlay(std::move(values), plan.shown_parameters_of(planned));
  std::erase_if(values.map(), [&](const Value::Member& member) {
    if (member.first == kService || member.first == evidence::kValueDigests) return true;
    const auto found = declared.find(member.first);
    return member.second.is_null() ||
           (found == declared.end() ? Role::Defining : found->second.role) != role;
  });
  for (auto& [name, value] : values.map()) {
    if (value.is_text()) value = as_redacted_today(value.text(), planned);
  }
  return values;
}

std::string abbreviate(const std::string& digest) {
  return digest.substr(digest.starts_with("sha256:") ? 7 : 0, 8);
}

std::string show(const Value& value, ParameterType type = ParameterType::Text) {
  if (value.is_null()) return "not set";
  if (value.is_text()) return shorten(value.text(), 60);
  if (value["digest"].is_text()) {
    const std::string what =
        value["program"].is_text() ? value["program"].text() : join(value["names"].texts(), ", ");
    return fmt::format("{} (digest {})", shorten(what, 60), abbreviate(value["digest"].text()));
  }
  const std::map<ParameterType, Dimension> dimensions{{ParameterType::Size, kSize},
                                                      {ParameterType::Duration, kTime},
                                                      {ParameterType::Bandwidth, kBandwidth},
                                                      {ParameterType::Rate, kRate}};
  if (value.is_number() && dimensions.contains(type))
    return spell_quantity(value.number(), dimensions.at(type));
  return shorten(canonical_json(value), 120);
}

bool differ(const Value& a, const Value& b) {
  return canonical_json(a) != canonical_json(b);
}

void note(Differences& differences, std::string_view what, const Value& then, const Value& now,
          ParameterType type = ParameterType::Text) {
  if (differ(then, now))
    differences.push_back(fmt::format("{} was {}, is {}", what, show(then, type), show(now, type)));
}

void note_hardware(Differences& differences, const Value& then, const Value& now) {
  const auto name = [](const Value& value) { return value.is_null() ? "none named" : show(value); };
  if (differ(then, now))
    differences.push_back(fmt::format("recorded on {}, this is {}", name(then), name(now)));
}

void note_parameters(Differences& differences, Role role, const StoredCase& then,
                     const StoredCase& now, const KnownParameters& known) {
  const Value before = parameters_in(role, then.run->plan, then.planned(), known);
  const Value after = parameters_in(role, now.run->plan, now.planned(), known);
  const auto& declared = parameters_for(now.report->workload, known);
  const Value either = overlay(before, after);
  for (const auto& [name, value] : either.map()) {
    const auto found = declared.find(name);
    note(differences, name, before[name], after[name],
         found == declared.end() ? ParameterType::Text : found->second.type);
  }
}

/// A case that was not measured has none, and its status says more.
void note_conditions(Differences& differences, const Value& then, const Value& now) {
  if (!then.is_map() || !now.is_map()) return;
  const Value either = overlay(then, now);
  for (const auto& [what, value] : either.map()) note(differences, what, then[what], now[what]);
}

}  // namespace

std::uint64_t fingerprint(const Plan& plan, const PlannedCase& planned,
                          const KnownParameters& known) {
  const PlannedBenchmark& benchmark = plan.benchmarks[planned.benchmark];
  const Value parameters = parameters_in(Role::Defining, plan, planned, known);
  // Two cases may differ only in an axis that feeds their command.
  Value axes = Value::Map();
  for (const auto& [name, value] : planned.axes) {
    if (parameters.find(name) == nullptr) axes.set(name, as_redacted_today(value, planned));
  }
  const std::string text =
      canonical_json(Value::List{benchmark.name, benchmark.workload, parameters, axes});
  return XXH3_64bits(text.data(), text.size());
}

Differences hidden_differences(const PlannedCase& then, const PlannedCase& now) {
  Differences differences;
  const Value& digests = now.settings.shown[evidence::kValueDigests];
  if (!digests.is_map()) return differences;
  for (const auto& [name, after] : digests.map()) {
    const Value& before = then.settings.shown[evidence::kValueDigests][name];
    // Earlier releases recorded no digests, and their baselines still apply.
    if (before.is_null() || before["digest"] == after["digest"]) continue;
    const bool have_keys = before["key_id"].is_text() && after["key_id"].is_text();
    differences.push_back(
        have_keys && before["key_id"] != after["key_id"]
            ? fmt::format("{} holds a secret, which runs of different stores can compare only if "
                          "both have the same {}",
                          name, evidence::kDigestKeyVariable)
            : fmt::format("{} had another value, which records do not show", name));
  }
  return differences;
}

Differences machine_differences(const Value& then, const Value& now) {
  Differences differences;
  // Earlier releases recorded no name for an arm64 CPU.
  if (!then["cpu"].is_null() && !now["cpu"].is_null())
    note_hardware(differences, then["cpu"], now["cpu"]);
  note(differences, "the architecture", then["architecture"], now["architecture"]);
  note(differences, "the number of CPUs", then["cpu_count"], now["cpu_count"]);
  note(differences, "simulated", then["simulated"], now["simulated"]);
  return differences;
}

Differences defining_differences(const StoredCase& then, const StoredCase& now,
                                 const KnownParameters& known) {
  Differences differences = machine_differences(then.run->machine, now.run->machine);
  if (then.report->workload != now.report->workload) {
    note(differences, "the workload", then.report->workload, now.report->workload);
    return differences;
  }
  const Value& before = then.report->identity;
  const Value& after = now.report->identity;
  note_hardware(differences, before["gpu"]["name"], after["gpu"]["name"]);
  note(differences, "the number of GPUs", before["gpu"]["count"], after["gpu"]["count"]);
  note(differences, "the GPU's clocks", before["gpu"]["clocks"], after["gpu"]["clocks"]);
  for (const char* key : {"id", "revision", "dtype", "quant"})
    note(differences, fmt::format("the model's {}", key), before["model"][key],
         after["model"][key]);
  note_conditions(differences, then.report->effective[kConditions],
                  now.report->effective[kConditions]);
  note_parameters(differences, Role::Defining, then, now, known);
  for (std::string& each : hidden_differences(then.planned(), now.planned()))
    differences.push_back(std::move(each));
  return differences;
}

Differences tested_differences(const StoredCase& then, const StoredCase& now,
                               const KnownParameters& known) {
  Differences differences;
  note_parameters(differences, Role::UnderTest, then, now, known);
  for (const char* key : {"run", "env"}) {
    note(differences, fmt::format("the service's `{}`", key),
         then.planned().settings.shown[kService][key], now.planned().settings.shown[kService][key]);
  }
  const auto hash_in = [](const Value& program) {
    const Value& hash = program["sha256"];
    return hash.is_text() ? Value(abbreviate(hash.text())) : Value();
  };
  note(differences, "the program's SHA-256", hash_in(then.report->effective),
       hash_in(now.report->effective));
  note(differences, "the service's SHA-256", hash_in(then.report->effective[kService]),
       hash_in(now.report->effective[kService]));
  const Value& before = then.report->identity;
  const Value& after = now.report->identity;
  for (const char* key : {"name", "version", "commit", "flags"}) {
    note(differences, fmt::format("the engine's {}", key), before["engine"][key],
         after["engine"][key]);
  }
  note(differences, "the driver", before["gpu"]["driver"], after["gpu"]["driver"]);
  note(differences, "CUDA", before["gpu"]["cuda"], after["gpu"]["cuda"]);
  for (const char* key : {"kernel", "os", "governor"})
    note(differences, fmt::format("the {}", key), then.run->machine[key], now.run->machine[key]);
  return differences;
}

}  // namespace ikbench::analysis
