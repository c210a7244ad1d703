#include "harness/workloads/support/own_metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/json.h"
#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/types/declaration.h"

namespace ikbench::process {
namespace {

constexpr const char* kExample = "{unit: ms, better: lower}";
constexpr const char* kUnits =
    "write a time (ms), a size (MiB), a bandwidth (GB/s), a rate (/s), %, ratio, count, "
    "GFLOP/s, Gbit/s, W, J or °C";

struct Unit {
  std::string base;
  double scale = 1;
};

Unit parse_unit(const Json& written) {
  const std::string text = written.is_string() ? as_text(written) : "";
  if (text == unit::kCount || text == unit::kRatio || text == unit::kRate) return {text};
  if (text == "%") return {unit::kRatio, 0.01};
  const std::string complaint = fmt::format("'{}' is not a unit", shorten(printable(text), 40));
  try {
    const Quantity one = parse_quantity("1 " + text);
    if (one.has_unit)
      return {contains(to_lower(text), "flop") ? unit::kFlops : base_unit_of(one.dimension),
              one.value};
  } catch (const Mistake& mistake) {
    const bool about_bits = std::string_view(mistake.what()).find("ambiguous") != std::string::npos;
    if (about_bits)
      throw Mistake(complaint + ": it could mean bits", "write bytes, as in GB/s, or Gbit/s");
  }
  throw Mistake(complaint, kUnits);
}

Better parse_better(const Json& written) {
  for (const Better better : {Better::Higher, Better::Lower, Better::Neither}) {
    if (written == Json(name_of(better))) return better;
  }
  throw Mistake("'better' is not a direction", "write higher, lower or neither");
}

std::vector<std::string> parse_path(const Json& written) {
  if (written.is_array() && !as_list(written).empty() &&
      std::ranges::all_of(as_list(written), &Json::is_string)) {
    return as_texts(written);
  }
  std::string dotted = written.is_string() ? as_text(written) : "";
  std::ranges::replace(dotted, '[', '.');
  std::erase(dotted, ']');
  std::vector<std::string> steps = split(dotted.substr(dotted.starts_with('.') ? 1 : 0), '.');
  if (steps.empty() || std::ranges::any_of(steps, &std::string::empty)) {
    throw Mistake("this is not a path into JSON",
                  "write keys and positions, as in results[0].rate, or a list of them");
  }
  return steps;
}

Regex parse_regex(const Json& written) {
  constexpr std::size_t kLongest = 1000;
  constexpr const char* kFix =
      "put one pair of brackets around the number, as in 'speed: ([0-9.]+)'; (?:…) groups without "
      "capturing";
  if (!written.is_string()) throw Mistake("'regex' is not text", "put it in single quotes");
  if (as_text(written).size() > kLongest)
    throw Mistake("'regex' is past the limit of 1,000 bytes", "shorten it");
  // So that ^ and $ stand for the ends of a line.
  Regex regex("(?m)" + as_text(written));
  if (regex.group_count() != 1)
    throw Mistake(
        fmt::format("this `regex` has {}, and needs one", count_of(regex.group_count(), "group")),
        kFix);
  return regex;
}

/// Dividing by an exact power of ten makes 200 ms the same double as 0.2 s.
double in_base_units(double number, double scale) {
  return scale < 1 ? number / std::round(1 / scale) : number * scale;
}

void apply(const std::string& key, const Json& value, OwnMetric& metric) {
  if (key == "unit") {
    const Unit parsed = parse_unit(value);
    metric.spec.unit = parsed.base;
    metric.scale = parsed.scale;
  } else if (key == "better") {
    metric.spec.better = parse_better(value);
  } else if (key == "path") {
    metric.path = parse_path(value);
  } else if (key == "regex") {
    metric.regex = parse_regex(value);
  } else if (key == "help") {
    if (!value.is_string()) throw Mistake("'help' is not text", "write one sentence");
    metric.spec.help = as_text(value);
  } else {
    throw Mistake(fmt::format("a metric has no key '{}'", printable(key)),
                  key == "direction" ? "did you mean 'better'?"
                                     : suggest(key, {"unit", "better", "path", "regex", "help"}));
  }
}

OwnMetric read_metric(const std::string& name, const Json& written,
                      std::vector<Problem>& problems) {
  OwnMetric metric{
      .spec = {.name = name, .kind = MetricKind::Sampled, .help = "Printed by the program."},
      .path = {name}};
  const std::size_t before = problems.size();
  if (written.is_object()) {
    for (const auto& [key, value] : as_map(written)) {
      try {
        apply(key, value, metric);
      } catch (const Mistake& mistake) {
        problems.push_back({{"metrics", name, key}, mistake.what(), mistake.fix()});
      }
    }
  }
  if (metric.regex && !lookup(written, "path").is_null())
    problems.push_back(
        {{"metrics", name, "path"}, "`path` is for JSON, and `regex` for text", "remove one"});
  // A misspelt key is one mistake, not two.
  if (problems.size() == before &&
      (lookup(written, "unit").is_null() || lookup(written, "better").is_null())) {
    problems.push_back({{"metrics", name},
                        fmt::format("the metric '{}' needs 'unit' and 'better'", printable(name)),
                        fmt::format("write {}: {}", printable(name), kExample)});
  }
  return metric;
}

const Json* step_into(const Json& value, const std::string& step) {
  if (!value.is_array()) return find_member(value, step);
  const auto index = parse_number<std::size_t>(step);
  return index && *index < value.size() ? &value.at(*index) : nullptr;
}

std::string describe_value(const Json& value) {
  if (value.is_array()) return "a list of " + count_of(as_list(value).size(), "item");
  if (value.is_object()) return "an object";
  if (value.is_string()) return "text";
  return std::string(trim(indented_json(value)));
}

std::string hint_for(const std::string& step, const Json& value) {
  constexpr std::size_t kMostKeys = 100;
  if (!value.is_object() || as_map(value).empty())
    return "it has " + describe_value(value) + " there";
  std::vector<std::string> keys;
  for (const auto& member : as_map(value)) {
    if (keys.size() < kMostKeys) keys.push_back(shorten(printable(member.first), 60));
  }
  return suggest(step, keys);
}

}  // namespace

double OwnMetric::read(const Json& json) const {
  const Json* value = &json;
  std::vector<std::string> walked;
  for (const std::string& step : path) {
    walked.push_back(step);
    const Json* next = step_into(*value, step);
    if (next == nullptr) {
      throw std::runtime_error(fmt::format("the program's JSON has no '{}' for the metric {}: {}",
                                           join(walked, "."), spec.name, hint_for(step, *value)));
    }
    value = next;
  }
  if (is_number(*value)) {
    const double result = in_base_units(as_number(*value), scale);
    if (std::isfinite(result)) return result;
  }
  throw std::runtime_error(
      fmt::format("the metric {} needs a number, but '{}' in the program's JSON is {}", spec.name,
                  join(path, "."), is_number(*value) ? "too large" : describe_value(*value)));
}

std::optional<double> OwnMetric::find_in_text(std::string_view text) const {
  std::optional<Regex::Groups> last;
  for (std::size_t from = 0; from < text.size();) {
    auto found = regex->search(text, from);
    if (!found) break;
    from = std::max(from + 1, static_cast<std::size_t>(found->front().end() - text.begin()));
    last = std::move(found);
  }
  if (!last) return std::nullopt;
  std::string_view digits = trim(last->back());
  // `([0-9.]+)` would take 1 from "1,234", and 1.5 from "1.5e9".
  static const Regex goes_on(R"(^(,\d+|[eE][-+]?\d+))");
  if (const auto more =
          digits.empty()
              ? std::nullopt
              : goes_on.search(text.substr(static_cast<std::size_t>(digits.end() - text.begin())));
      more && last->front().end() == digits.end()) {
    throw std::runtime_error(
        fmt::format("the `regex` of the metric {} takes only '{}' of '{}{}'; match the whole "
                    "number, and have it printed without commas",
                    spec.name, digits, digits, shorten(more->front(), 20)));
  }
  if (digits.starts_with('+')) digits.remove_prefix(1);
  if (digits.ends_with('.')) digits.remove_suffix(1);  // It ended a sentence.
  const std::optional<double> number = parse_number<double>(digits);
  if (number && std::isfinite(in_base_units(*number, scale))) return in_base_units(*number, scale);
  throw std::runtime_error(fmt::format(
      "the metric {} needs a number, but its `regex` found '{}'{}", spec.name,
      shorten(printable(digits), 40),
      contains(digits, ",")
          ? ", whose comma could mark decimals or thousands (LC_ALL=C makes a program leave it out)"
          : ""));
}

std::vector<MetricSpec> OwnMetrics::after(std::vector<MetricSpec> built_in) const {
  const std::size_t first = built_in.size();
  for (const OwnMetric& metric : metrics) built_in.push_back(metric.spec);
  if (!metrics.empty()) std::swap(built_in[first - 1].headline, built_in[first].headline);
  return built_in;
}

OwnMetrics read_own_metrics(const Json& parameter, const std::vector<MetricSpec>& built_in) {
  OwnMetrics own;
  if (parameter.is_null()) return own;
  if (!parameter.is_object()) {
    own.problems.push_back({{"metrics"},
                            "'metrics' must map each name to its unit and direction",
                            fmt::format("write metrics: {{latency: {}}}", kExample)});
    return own;
  }
  for (const auto& [name, written] : as_map(parameter)) {
    if (!is_identifier(name)) {
      own.problems.push_back({{"metrics", name},
                              fmt::format("a gate could not name the metric '{}'", printable(name)),
                              "use letters, digits and _, and give the JSON's key as 'path'"});
    } else if (std::ranges::find(built_in, name, &MetricSpec::name) != built_in.end()) {
      own.problems.push_back(
          {{"metrics", name},
           fmt::format("'{}' is a metric that ikbench measures itself", name),
           fmt::format("choose another name, such as own_{0}, with 'path: {0}'", name)});
    }
    own.metrics.push_back(read_metric(name, written, own.problems));
  }
  return own;
}

Json own_metrics_schema() {
  return parse_json(R"({
    "type": "object",
    "propertyNames": {"pattern": "^[A-Za-z_][A-Za-z0-9_]*$"},
    "additionalProperties": {
      "type": "object",
      "required": ["unit", "better"],
      "additionalProperties": false,
      "properties": {
        "unit": {
          "description": "The unit that the program prints in: ms, MiB, GB/s, /s, %, ratio, count.",
          "type": "string"
        },
        "better": {"enum": ["higher", "lower", "neither"]},
        "path": {
          "description": "Where the number is, as in results[0].rate. By default, the name.",
          "type": ["string", "integer", "array"],
          "items": {"type": ["string", "integer"]}
        },
        "regex": {
          "description": "For `command`, in place of JSON: a regular expression whose one group is the number.",
          "type": "string"
        },
        "help": {"type": "string"}
      }
    }
  })");
}

}  // namespace ikbench::process
