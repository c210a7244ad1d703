#include "harness/suite/expand/derived.h"

#include <fmt/format.h>

#include "harness/base/fields.h"
#include "harness/base/text.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/scalar.h"

namespace ikbench::suite {

void read_derived(Benchmark& benchmark, gates::Measured& measured, Diagnostics& diagnostics) {
  constexpr const char* kExample = "{value: time / n, better: lower}";
  for (const auto& [key, written] : benchmark.derived) {
    const std::string& name = key->text;
    if (!is_identifier(name))
      throw SuiteMistake(*key,
                         fmt::format("a gate could not name the metric '{}'", shorten(name, 40)),
                         "use letters, digits and _");
    if (find_in(measured.metrics, name, &MetricSpec::name) != nullptr ||
        measured.axes.contains(name))
      throw SuiteMistake(*key,
                         fmt::format("this benchmark has a metric or an axis '{}' already", name),
                         "choose another name");
    const NodePtr node = benchmark.scope.resolve(written);
    as_entries(node, "a derived metric", kExample);
    check_keys(*node, kDerivedKeys, "a derived metric", diagnostics);
    const NodePtr value = node->find("value");
    const NodePtr better = node->find("better");
    if (!value || !better)
      throw SuiteMistake(*node, "a derived metric needs a `value` and `better`",
                         fmt::format("write it as in {}", kExample));

    Derived derived;
    try {
      derived = gates::parse_derived(as_text(*value, "value"), measured);
    } catch (const gates::CheckMistake& mistake) {
      throw SuiteMistake(*value, mistake.what(), mistake.fix(), mistake.focus());
    }
    derived.spec.name = name;
    derived.spec.better =
        enum_named<Better>(as_choice(*better, "better", {"higher", "lower", "neither"}));
    derived.spec.headline = true;
    measured.metrics.push_back(derived.spec);
    benchmark.planned.shown_steps["derive"][name] = value->shown();
    benchmark.planned.derived.push_back(std::move(derived));
  }
}

}  // namespace ikbench::suite
