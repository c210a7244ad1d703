#include "reporters/workload_reference.h"

#include <fmt/format.h>
#include "harness/base/text.h"
#include "reporters/layout.h"

namespace ikbench::reporters {
namespace {

/// "integer, 1 to 64, or all".
std::string values_of(const ParameterSpec& spec) {
  std::string keywords = join(keywords_of(spec), ", ");
  if (spec.type == ParameterType::Choice) return keywords;
  std::string text(name_of(spec.type));
  const auto spell = [&](double bound) {
    return spell_quantity(bound, dimension_of(spec.type).value_or(kPlain));
  };
  if (spec.minimum) text += " from " + spell(*spec.minimum);
  if (spec.maximum) text += (spec.minimum ? " to " : " up to ") + spell(*spec.maximum);
  if (spec.may_vary) text += ", or a distribution";
  if (spec.may_be_list) text += ", or a list";
  return keywords.empty() ? text : text + ", or " + keywords;
}

std::string default_of(const ParameterSpec& spec) {
  return spec.required ? "required" : spec.default_value.value_or("none");
}

std::string better_way_of(const MetricSpec& spec) {
  return spec.better == Better::Neither ? "" : std::string(name_of(spec.better));
}

std::string markdown_row(const std::vector<std::string>& cells) {
  const auto escape = [](const std::string& cell) { return replace_all(cell, "|", "\\|"); };
  return "| " + join(list_of(cells, escape), " | ") + " |\n";
}

}  // namespace

std::string describe_workload(const Declaration& declaration) {
  std::string text = wrap(
      "", 0,
      fmt::format("{} ({}): {}", declaration.name, name_of(declaration.mode), declaration.summary));
  text += "\nParameters\n";
  for (const ParameterSpec& spec : declaration.parameters) {
    text +=
        wrap("  " + spec.name + "  ", spec.name.size() + 4,
             fmt::format(
                 "{}; {}{}{}", values_of(spec), spec.required ? "" : "default ", default_of(spec),
                 spec.role == Role::Defining ? "" : fmt::format("; {}", name_of(spec.role))));
    text += wrap("", 6, spec.help);
  }
  text += "\nMetrics\n";
  for (const MetricSpec& spec : declaration.metrics) {
    text +=
        fmt::format("  {}  {}, {}{}\n", spec.name, spec.unit, name_of(spec.kind),
                    better_way_of(spec).empty() ? "" : "; " + better_way_of(spec) + " is better");
    text += wrap("", 6, spec.help);
  }
  return text;
}

std::string workloads_page(const Registry& registry) {
  std::string page =
      "# Workloads\n\n"
      "This page is the output of `ikbench workloads --markdown`. [Suites](suites.md) explains "
      "the\n"
      "types, and [Gates](gates.md) the kinds of metric.\n";
  for (const auto& workload : registry.all()) {
    const Declaration& declaration = workload->declaration();
    page += fmt::format("\n## `{}`\n\n{}\n\nMode: {}.\n\n", declaration.name, declaration.summary,
                        name_of(declaration.mode));
    page += "| Parameter | Values | Default | Role | Meaning |\n|---|---|---|---|---|\n";
    for (const ParameterSpec& spec : declaration.parameters) {
      page += markdown_row({"`" + spec.name + "`", values_of(spec), default_of(spec),
                            std::string(name_of(spec.role)), spec.help});
    }
    page += "\n| Metric | Unit | Kind | Better | Meaning |\n|---|---|---|---|---|\n";
    for (const MetricSpec& spec : declaration.metrics) {
      page += markdown_row({"`" + spec.name + "`", spec.unit, std::string(name_of(spec.kind)),
                            better_way_of(spec), spec.help});
    }
  }
  return page;
}

std::string workloads_overview(const Registry& registry) {
  std::string text;
  for (const auto& workload : registry.all()) {
    const Declaration& declaration = workload->declaration();
    const auto metrics = list_of(declaration.metrics, &MetricSpec::name);
    text += declaration.name + "\n" + wrap("", 2, declaration.summary) +
            tabulate({{"parameters:", join(declaration.parameter_names(), ", ")},
                      {"metrics:", join(metrics, ", ")}},
                     2) +
            "\n";
  }
  return text + "`ikbench workloads NAME` explains each parameter and metric.\n";
}

}  // namespace ikbench::reporters
