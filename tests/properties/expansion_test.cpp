#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <set>

#include "harness/base/json.h"
#include "harness/os/descriptor.h"
#include "harness/suite/suite.h"
#include "harness/workloads/builtin.h"
#include "tests/properties/generators.h"

namespace ikbench::suite {
namespace {

using Row = std::vector<std::string>;

Planned plan_of(const Json& suite) {
  static const Registry registry = builtin_workloads();
  const Descriptor file(::memfd_create("suite", MFD_CLOEXEC));
  write_all(file.get(), indented_json(suite), "the suite");
  return make_plan({{"/proc/self/fd/" + std::to_string(file.get())}}, registry, {});
}

/// Some of these run together if an id's separators are not escaped.
Row any_values() {
  Row values;
  for (std::size_t i = 1 + any_below(4); i > 0; --i) {
    const std::string value = any_of({"a", "b", "a/x1:b", "a%2Fx1%3Ab", "1.10", "1.1", "é", "a b"});
    if (std::ranges::count(values, value) == 0) values.push_back(value);
  }
  return values;
}

RC_GTEST_PROP(ExpansionProperties, CasesAreTheProductLessWhatIsExcludedInOrderWithUniqueIds, ()) {
  Json matrix;
  Json excluded;
  Row command{"true"};
  std::vector<std::pair<Row, bool>> rows{{{}, true}};
  for (std::size_t axis = 0, axes = 1 + any_below(4); axis < axes; ++axis) {
    const std::string name = "x" + std::to_string(axis);
    const Row values = any_values();
    matrix[name] = values;
    command.push_back("${" + name + "}");
    const bool is_in_rule = values.size() > 1 && any_below(2) == 0;
    if (is_in_rule) excluded[name] = values.back();
    std::vector<std::pair<Row, bool>> longer;
    for (const auto& [row, matches] : rows) {
      for (const std::string& value : values)
        longer.emplace_back(row, matches && (!is_in_rule || value == values.back()))
            .first.push_back(value);
    }
    rows = std::move(longer);
  }
  Json benchmark{
      {"name", "a"}, {"workload", "command"}, {"with", Json{{"run", command}}}, {"matrix", matrix}};
  if (!excluded.is_null()) benchmark["exclude"] = Json::array_t(1, excluded);
  std::vector<Row> expected;
  for (const auto& [row, matches] : rows) {
    if (excluded.is_null() || !matches) expected.push_back(row);
  }

  const Planned planned = plan_of(Json{{"benchmarks", Json::array_t(1, benchmark)}});
  RC_ASSERT(planned.plan.has_value());
  std::vector<Row> given;
  std::set<std::string> ids;
  for (const PlannedCase& each : planned.plan->cases) {
    const Row arguments = as_texts(planned.plan->parameters_of(each), "run", "arguments");
    given.emplace_back(arguments.begin() + 1, arguments.end());
    ids.insert(each.id);
  }
  RC_LOG(indented_json(benchmark));
  RC_ASSERT(given == expected);
  RC_ASSERT(ids.size() == expected.size());
}

}  // namespace
}  // namespace ikbench::suite
