#include "harness/evidence/identity.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "harness/base/text.h"

namespace ikbench::evidence {
namespace {

enum class Form { Text, Choice, Integer, Number, Boolean, Counts, Rates, Integers, Open, Fields };

/// What is written for a key whose value is not known.
enum class Unknown { Null, LeftOut, Refused };

struct Field {
  std::string_view key;
  Form form = Form::Text;
  Unknown unknown = Unknown::Null;
  std::vector<std::string_view> choices;
  std::vector<Field> fields;
};

Field extra(std::string_view key, Form form) {
  return {key, form, Unknown::LeftOut};
}

Field extra_choice(std::string_view key, std::vector<std::string_view> choices) {
  return {key, Form::Choice, Unknown::LeftOut, std::move(choices)};
}

Field group(std::string_view key, Unknown unknown, std::vector<Field> fields) {
  return {key, Form::Fields, unknown, {}, std::move(fields)};
}

Field workload_field() {
  const Field name{"name", Form::Text, Unknown::Refused};
  const Field sha256{"sha256", Form::Text, Unknown::Refused};
  return group("workload", Unknown::Null,
               {{"prompt_len", Form::Integer},
                {"gen_len", Form::Integer},
                {"batch", Form::Integer},
                {"seed", Form::Integer},
                extra_choice("mode", {"single", "load"}),
                extra("bucket", Form::Text),
                extra("concurrency", Form::Counts),
                extra("concurrency_source", Form::Text),
                extra("rate_rps", Form::Rates),
                extra("duration_s", Form::Number),
                extra("endpoint_kind", Form::Text),
                extra_choice("prefix_cache", {"cold", "warm"}),
                group("slo", Unknown::LeftOut,
                      {{"ttft_p95_ms", Form::Number},
                       {"tpot_p95_ms", Form::Number},
                       {"max_fail", Form::Number}}),
                group("prompt_set", Unknown::LeftOut, {name, sha256}),
                group("clip_set", Unknown::LeftOut, {name, sha256}),
                group("request_set", Unknown::LeftOut, {sha256, extra("n", Form::Integer)}),
                group("image_task_set", Unknown::LeftOut, {sha256, extra("n", Form::Integer)}),
                extra_choice("task", {"t2v", "i2v", "t2i", "tts"}),
                extra("width", Form::Integer),
                extra("height", Form::Integer),
                extra("num_frames", Form::Integer),
                extra("fps", Form::Number),
                extra("steps", Form::Integer),
                extra("guidance_scale", Form::Number),
                group("seed_policy", Unknown::LeftOut,
                      {{"name", Form::Choice, Unknown::Refused, {"per_round", "fixed", "list"}},
                       extra("base", Form::Integer),
                       extra("rule", Form::Text)}),
                extra("seeds", Form::Integers),
                extra("audio", Form::Boolean)});
}

const Field& identity_field() {
  static const Field identity = group(
      "identity", Unknown::Null,
      {group("gpu", Unknown::Null,
             {{"name"},
              {"count", Form::Integer},
              {"driver"},
              {"cuda"},
              {"clocks", Form::Choice, Unknown::Null, {"default", "locked"}}}),
       group("engine", Unknown::Null, {{"name"}, {"version"}, {"commit"}, {"flags", Form::Open}}),
       group("model", Unknown::Null, {{"id"}, {"revision"}, {"dtype"}, {"quant"}}),
       workload_field()});
  return identity;
}

bool is_finite_number(const Json& value) {
  return is_number(value) && std::isfinite(as_number(value));
}

bool is_integer(const Json& value) {
  return is_finite_number(value) && as_number(value) == std::trunc(as_number(value));
}

template <typename Predicate>
bool one_or_many(const Json& value, Predicate fits) {
  return value.is_array() ? std::ranges::all_of(as_list(value), fits) : fits(value);
}

bool fits(const Field& field, const Json& value) {
  switch (field.form) {
    case Form::Text: return value.is_string();
    case Form::Choice:
      return value.is_string() && std::ranges::count(field.choices, as_text(value)) > 0;
    case Form::Integer: return is_integer(value);
    case Form::Number: return is_finite_number(value);
    case Form::Boolean: return value.is_boolean();
    case Form::Counts:
      return one_or_many(value, [](const Json& v) { return is_integer(v) && as_number(v) >= 1; });
    case Form::Rates:
      return one_or_many(value,
                         [](const Json& v) { return is_finite_number(v) && as_number(v) >= 0; });
    case Form::Integers: return value.is_array() && one_or_many(value, is_integer);
    case Form::Open:
    case Form::Fields: return value.is_object();
  }
  return false;
}

bool is_unknown(const Json& value) {
  return value.is_null() || (is_number(value) && !is_finite_number(value));
}

[[noreturn]] void refuse(const std::string& path, const std::string& problem) {
  throw std::invalid_argument("a record's " + printable(path) + " " + problem);
}

Json complete(const Field& field, const Json& known, const std::string& path) {
  const bool given = !is_unknown(known);
  if (!given && field.unknown == Unknown::Refused) refuse(path, "is required");
  if (given && !fits(field, known)) refuse(path, "has a value that the format does not allow");
  if (field.form == Form::Open && !given) return Json::object();
  if (field.form != Form::Fields) return given ? known : Json();

  if (given) {
    for (const auto& [key, member] : as_map(known)) {
      if (std::ranges::count(field.fields, key, &Field::key) == 0) {
        refuse(path + "." + key, "is not part of the format");
      }
    }
  }
  Json::object_t result;
  result.reserve(field.fields.size());
  for (const Field& inner : field.fields) {
    const Json& member = lookup(known, inner.key);
    if (is_unknown(member) && inner.unknown == Unknown::LeftOut) continue;
    result.emplace_back(inner.key, complete(inner, member, path + "." + std::string(inner.key)));
  }
  return result;
}

}  // namespace

Json complete_identity(const Json& known) {
  return complete(identity_field(), known, "identity");
}

}  // namespace ikbench::evidence
