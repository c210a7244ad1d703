#include "harness/evidence/citations.h"

#include "harness/base/json.h"
#include "harness/evidence/archive.h"

namespace ikbench::evidence {

bool is_ours(const Value& record) {
  return record["provenance"]["tool"] == Value("ikbench");
}

std::string role_of(const Value& record) {
  const Value& role = record["data"]["role"];
  return is_ours(record) && role.is_text() ? role.text() : "";
}

std::vector<std::string> parts_of(const Value& record) {
  if (record["kind"] != Value("manifest")) return {};
  const Value& data = record["data"];
  if (!is_ours(record)) return ids_in(canonical_json(data));
  Value::List parts;
  for (const char* key :
       {"environment", "plan", "cases", "children", "comparisons", "gates", "runs"}) {
    if (role_of(record) != "plan") parts.push_back(data[key]);
  }
  return ids_in(canonical_json(parts));
}

}  // namespace ikbench::evidence
