#include "harness/suite/read/variants.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/scalar.h"
#include "harness/suite/read/service.h"
#include "harness/types/service.h"

namespace ikbench::suite {

std::vector<Variant> read_variants(const NodePtr& written, const Declaration& declaration,
                                   Scope& scope, Diagnostics& diagnostics) {
  if (!written) return {};
  constexpr const char* kExample = "{base: {run: old/bench}, change: {run: new/bench}}";
  const NodePtr node = scope.unwrap(written);
  std::vector<Variant> variants;
  for (const auto& [name, changes] : as_entries(node, "`variants`", kExample)) {
    Variant& variant = variants.emplace_back(
        Variant{{{kVariantAxis, name}, literal(name->text, name->location), name->text}});
    if (changes->is_null()) continue;
    const NodePtr with = scope.unwrap(changes);
    for (const auto& [key, value] : as_entries(with, "a variant", "{run: new/bench}")) {
      if (key->text == kService) {
        gather_service(value, scope, variant.service, diagnostics);
        continue;
      }
      if (declaration.parameter(key->text) != nullptr) {
        variant.with[key->text] = value;
        continue;
      }
      diagnostics.error(
          {*key, fmt::format("{} has no parameter '{}'", declaration.name, shorten(key->text, 40)),
           key->text == "with" ? "put the parameters directly under the variant's name"
                               : suggest_key(*key, declaration.parameter_names())});
    }
  }
  if (variants.size() < 2) {
    throw SuiteMistake(*node, "`variants` needs a baseline and at least one more",
                       fmt::format("write it as in {}", kExample));
  }
  return variants;
}

void check_beside_variants(const Benchmark& benchmark, Diagnostics& diagnostics) {
  for (const Axis& axis : benchmark.axes) {
    const auto sets_it = [&](const Variant& variant) { return variant.with.contains(axis.name); };
    if (axis.name == kVariantAxis) {
      diagnostics.error(
          {*axis.key, "`variants` is the axis 'variant' already", "rename this axis"});
    } else if (axis.parameter != nullptr && std::ranges::any_of(benchmark.variants, sets_it)) {
      diagnostics.error({*axis.key,
                         fmt::format("'{}' is both an axis and set by a variant", axis.name),
                         "remove one of them"});
    }
  }
  for (const auto& [key, value] : benchmark.sampling) {
    if (benchmark.scope.axes_in(value, {kVariantAxis}).empty()) continue;
    diagnostics.error({*value, fmt::format("variants run together, so they share one `{}`", key),
                       "do not use ${variant} here"});
  }
}

void bring_variants_together(std::vector<PlannedCase>& cases) {
  for (PlannedCase& planned : cases)
    std::ranges::stable_partition(planned.axes,
                                  [](auto& axis) { return axis.first != kVariantAxis; });
  const auto other_axes = [](const PlannedCase& planned) {
    return std::vector(planned.axes.begin(), planned.axes.end() - 1);
  };
  for (auto& group : group_by(std::exchange(cases, {}), other_axes))
    append(cases, std::move(group));
}

}  // namespace ikbench::suite
