#include "harness/app/hidden_values.h"

#include <filesystem>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/evidence/secret_names.h"
#include "harness/evidence/value_digest.h"

namespace ikbench::app {
namespace {

class HiddenValues {
 public:
  HiddenValues(const Plan& plan, const evidence::Store& store)
      : plan_(plan), redactor_(store.redactor()), digester_(store.folder()) {}

  /// Null if the record shows them all.
  Json digests_of(const PlannedCase& planned, const Declaration& declaration) {
    digests_ = Json();
    const Json shown = plan_.shown_parameters_of(planned);
    const Json actual = plan_.parameters_of(planned);
    for (const ParameterSpec& spec : declaration.parameters) {
      if (spec.role != Role::Defining || lookup(shown, spec.name).is_null()) continue;
      if (spec.type == ParameterType::Environment) {
        add_entries(spec.name, lookup(actual, spec.name));
      } else {
        add_written(spec.name, lookup(shown, spec.name), lookup(actual, spec.name),
                    evidence::is_secret_key(spec.name));
      }
    }
    for (const auto& [axis, value] : planned.axes) {
      const ParameterSpec* spec = declaration.parameter(axis);
      if (spec == nullptr || spec->role != Role::Defining)
        add_written(axis, value, value, evidence::is_credential(axis, value));
    }
    return digests_;
  }

 private:
  /// What went into a value from the environment.
  struct Origin {
    bool is_environment = false;
    bool is_secret = false;

    void add(const std::string& variable) {
      is_environment = true;
      is_secret = is_secret || evidence::is_secret_variable(variable);
    }
  };

  /// Only the environment is filled in, so that a checkout or a home folder may move.
  void fill_in(Json& value, Origin& origin) const {
    if (value.is_array()) {
      for (Json& item : as_list(value)) fill_in(item, origin);
    } else if (value.is_object()) {
      for (auto& [key, member] : as_map(value)) fill_in(member, origin);
    } else if (value.is_string()) {
      std::string text = as_text(value);
      for (const auto& [variable, content] : plan_.environment) {
        if (contains(text, "${env." + variable + "}")) origin.add(variable);
        text = replace_all(std::move(text), "${env." + variable + "}", content);
      }
      value = redactor_.without_home(std::move(text));
    }
  }

  void add_written(const std::string& name, Json written, const Json& actual,
                   bool has_secret_name) {
    Origin origin{.is_secret = has_secret_name && !actual.is_number()};
    fill_in(written, origin);
    // 1MiB and 1024KiB are one size.
    add(name, actual.is_number() ? actual : written, origin);
  }

  /// A record has a digest of the entries as they were written, so only those matter that may have
  /// come from the environment. A credential among them may be replaced at any time.
  void add_entries(const std::string& parameter, const Json& entries) {
    for (const auto& [name, value] : members_of(entries)) {
      if (evidence::is_credential(name, as_text(value))) continue;
      Origin origin{.is_secret = evidence::is_secret_variable(name)};
      for (const auto& [variable, content] : plan_.environment) {
        if (contains(as_text(value), content)) origin.add(variable);
      }
      if (!origin.is_environment) continue;
      std::string text = as_text(value);
      if (const std::string cwd = std::filesystem::current_path(); cwd != "/")
        text = replace_all(text, cwd, "${cwd}");
      add(parameter + "." + name, redactor_.without_home(std::move(text)), origin);
    }
  }

  void add(const std::string& name, const Json& value, Origin origin) {
    const Json recorded = redactor_.tree(value);
    if (!origin.is_environment && !origin.is_secret && recorded == value) return;
    const bool is_secret = origin.is_secret || secrets_only_.tree(value) != value ||
                           contains(canonical_json(recorded), evidence::kRedacted);
    digests_[name] = digester_.digest(value, is_secret);
  }

  const Plan& plan_;
  const evidence::Redactor& redactor_;
  /// Unlike the store's, it does not hide a value merely because a benchmark read it.
  const evidence::Redactor secrets_only_;
  evidence::ValueDigester digester_;
  Json digests_;
};

}  // namespace

void digest_hidden_values(Plan& plan, const Registry& registry, const evidence::Store& store) {
  HiddenValues hidden(plan, store);
  for (PlannedCase& planned : plan.cases) {
    const Workload& workload = *registry.find(plan.benchmarks[planned.benchmark].workload);
    Json digests = hidden.digests_of(planned, workload.declaration());
    if (!digests.is_null()) planned.settings.shown[evidence::kValueDigests] = std::move(digests);
  }
}

}  // namespace ikbench::app
