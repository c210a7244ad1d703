#include "harness/app/record_parameters.h"

#include <fmt/format.h>

#include <map>

#include "harness/base/mistake.h"
#include "harness/evidence/citations.h"
#include "harness/types/service.h"

namespace ikbench::app {
namespace {

/// The case's own record, or those of a run's cases.
std::vector<Value> cases_at(const std::string& reference, const References& references) {
  const Place place = references.locate(reference);
  if (place.file) {
    if (Value record = evidence::read_record(*place.file); evidence::role_of(record) == "case")
      return {record};
  }
  const auto [archive, manifest] = runs_at(place).front();
  std::vector<Value> records;
  for (const std::string& id : manifest["data"]["cases"].texts())
    records.push_back(archive.read(id));
  return records;
}

/// Of several, the one with the same id.
const Value& choose(const std::vector<Value>& records, const std::string& reference,
                    const std::string& workload, const std::string& id) {
  std::vector<const Value*> fitting;
  for (const Value& record : records) {
    const Value& data = record["data"];
    if (data["workload"] != Value(workload) || data["status"] != Value("ok")) continue;
    if (data["case"] == Value(id)) return record;
    fitting.push_back(&record);
  }
  if (fitting.size() == 1) return *fitting.front();
  throw Mistake(fitting.empty() ? fmt::format("'{}' holds no result of {}", reference, workload)
                                : fmt::format("'{}' holds several results of {}, and none is of {}",
                                              reference, workload, id),
                "give the id of one; `ikbench evidence list --role case` shows them");
}

}  // namespace

void fetch_named_records(Plan& plan, const Registry& registry, const References& references) {
  std::map<std::string, std::vector<Value>> found;
  for (PlannedCase& planned : plan.cases) {
    const std::string& workload = plan.benchmarks[planned.benchmark].workload;
    for (const ParameterSpec& spec : registry.find(workload)->declaration().parameters) {
      if (!spec.names_record) continue;
      const std::optional<std::string> reference =
          plan.parameters_of(planned)[spec.name].text_or_none();
      if (!reference || is_http_url(*reference)) continue;
      if (!found.contains(*reference)) found[*reference] = cases_at(*reference, references);
      const Value& record = choose(found[*reference], *reference, workload, planned.id);
      planned.settings.actual.set(spec.name,
                                  Value::Map{{"evidence_id", record["evidence_id"]},
                                             {"effective", record["data"]["effective"]}});
    }
  }
}

}  // namespace ikbench::app
