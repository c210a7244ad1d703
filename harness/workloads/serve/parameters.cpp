#include "harness/workloads/serve/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "harness/core/json.h"
#include "harness/core/mistake.h"
#include "harness/core/service.h"
#include "harness/core/text.h"
#include "harness/formats/request_files.h"
#include "harness/serving/load.h"

namespace ikbench::serve {
namespace {

using Type = ParameterType;

constexpr const char* kAuto = "auto";
constexpr const char* kUsualKeyVariable = "OPENAI_API_KEY";
constexpr double kLongest = 7 * 24 * 3600;

std::vector<std::string> engine_names() {
  std::vector<std::string> names{kAuto};
  for (const serving::Dialect& dialect : serving::dialects()) names.emplace_back(dialect.name);
  return names;
}

std::vector<ParameterSpec> server_parameters() {
  return {
      {.name = "url",
       .help = "The server, as in `http://localhost:8000`, with or without `/v1`. By default the "
               "benchmark's `service`.",
       .role = Role::Incidental},
      {.name = "model",
       .help = "The model to ask for. By default the only one that the server lists."},
      {.name = "api",
       .type = Type::Choice,
       .help = "Which endpoint to stream from.",
       .default_value = "chat",
       .keywords = {"chat", "completions"}},
      {.name = "engine",
       .type = Type::Choice,
       .help = "Whose dialect to speak. `auto` asks the server, and `openai` sends only what every "
               "server accepts.",
       .default_value = kAuto,
       .keywords = engine_names(),
       .role = Role::UnderTest},
  };
}

std::vector<ParameterSpec> request_parameters() {
  return {
      {.name = "prompt_tokens",
       .type = Type::Integer,
       .help = "The length of a synthetic prompt as the server counts it, with its chat template.",
       .default_value = "128",
       .minimum = 1,
       .maximum = formats::kMostTokens},
      {.name = "output_tokens",
       .type = Type::Integer,
       .help = "How many tokens to ask for, unless a row of `prompts` or `trace` says.",
       .default_value = "128",
       .minimum = 1,
       .maximum = formats::kMostTokens},
      {.name = "shared_prefix",
       .type = Type::Integer,
       .help = "How many tokens all prompts start with in common. With 0 the prefix cache is cold.",
       .default_value = "0",
       .minimum = 0,
       .maximum = formats::kMostTokens},
      {.name = "prompts",
       .type = Type::Path,
       .help =
           "A JSONL or ShareGPT file to take prompts from, in order, in place of synthetic ones.",
       .role = Role::Incidental},
      {.name = "arrival",
       .type = Type::Choice,
       .help = "How the requests of an open loop are spaced.",
       .default_value = "poisson",
       .keywords = {"poisson", "constant", "bursty"}},
      {.name = "burstiness",
       .type = Type::Number,
       .help = "For `bursty`: the shape of the gaps' gamma distribution. 1 is Poisson, and less is "
               "burstier.",
       .default_value = "0.25",
       .minimum = 0.01,
       .maximum = 100},
      {.name = "requests",
       .type = Type::Integer,
       .help = "How many to send. With `duration` too, whichever ends first.",
       .minimum = 1,
       .maximum = serving::kMostRequests},
      {.name = "duration",
       .type = Type::Duration,
       .help = "How long to go on sending. Requests in flight then finish.",
       .minimum = 0.01,
       .maximum = kLongest},
  };
}

std::vector<ParameterSpec> judging_parameters() {
  return {
      {.name = "slo",
       .type = Type::TextList,
       .help = "Limits on `ttft`, `tpot`, `itl`, `e2e` and `decode_rate`, as in "
               "`ttft.p95 <= 500ms`. `goodput` holds each single request to them."},
      {.name = "max_error_rate",
       .type = Type::Number,
       .help = "The share of requests that may fail. With more, no gate can pass.",
       .default_value = "0",
       .minimum = 0,
       .maximum = 1,
       .role = Role::Incidental},
      {.name = "hourly_price",
       .type = Type::Number,
       .help = "What the server costs an hour, in any currency.",
       .minimum = 0,
       .role = Role::Incidental},
  };
}

std::vector<ParameterSpec> connection_parameters() {
  return {
      {.name = "request_timeout",
       .type = Type::Duration,
       .help = "A request that takes longer from its sending has failed.",
       .default_value = "2min",
       .minimum = 0.01,
       .maximum = kLongest,
       .role = Role::Incidental},
      {.name = "api_key_env",
       .help = "The environment variable that holds the API key. The default need not be set.",
       .default_value = kUsualKeyVariable,
       .role = Role::Incidental,
       .names_secret = true},
      {.name = "ca_file",
       .type = Type::Path,
       .help = "For HTTPS: the certificates to trust, in place of the system's.",
       .role = Role::Incidental},
      {.name = "extra_body",
       .help = "A JSON object of further fields for every request, as in "
               "`'{\"temperature\": 0}'`. A null takes one of ours away."},
  };
}

std::vector<std::string> slo_texts(const Parameters& parameters) {
  return parameters["slo"].is_null() ? std::vector<std::string>() : parameters["slo"].texts();
}

/// "localhost:8000".
std::string authority_of(const std::string& url) {
  const std::size_t start = url.find("//") + 2;
  return url.substr(start, url.find_first_of("/?", start) - start);
}

/// Otherwise we would start one server and measure another.
std::optional<Problem> find_stray_url(const Parameters& parameters) {
  const Value& service = parameters[kService];
  const std::string server = authority_of(parameters["url"].text());
  if (service.is_null() || server.ends_with(kPortMark) ||
      server.ends_with(":" + canonical_json(service["port"])) ||
      (service["ready"].is_text() && authority_of(service["ready"].text()) == server)) {
    return std::nullopt;
  }
  return Problem{
      {"url"},
      "`url` is not where this benchmark's service listens",
      "write ${service.url}; for a proxy in front of it, give `ready` the proxy's address too"};
}

std::optional<Problem> find_url_problem(const Parameters& parameters) {
  if (parameters["url"].is_null()) {
    if (!parameters[kService].is_null()) return std::nullopt;
    return Problem{{}, "there is no server to load", "add `with: {url: …}`, or a `service`"};
  }
  if (is_http_url(parameters["url"].text())) return find_stray_url(parameters);
  return Problem{
      {"url"}, "`url` must start with http:// or https://", "write it as in http://localhost:8000"};
}

std::optional<Problem> find_body_problem(const Parameters& parameters) {
  std::string fault = "it is another kind of value";
  try {
    if (parse_json(parameters["extra_body"].text_or_none().value_or("{}")).is_map())
      return std::nullopt;
  } catch (const std::runtime_error& error) {
    fault = error.what();
  }
  return Problem{{"extra_body"},
                 "`extra_body` is no JSON object: " + fault,
                 "write it in quotes, as in '{\"temperature\": 0}'"};
}

}  // namespace

std::vector<ParameterSpec> declare_parameters(std::vector<ParameterSpec> own) {
  std::vector<ParameterSpec> all = server_parameters();
  for (const auto& group :
       {std::move(own), request_parameters(), judging_parameters(), connection_parameters()})
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

std::vector<Problem> validate_shared(const Parameters& parameters) {
  std::vector<Problem> problems;
  for (const auto& problem : {find_url_problem(parameters), find_body_problem(parameters)}) {
    if (problem) problems.push_back(*problem);
  }
  const std::vector<std::string> slo = slo_texts(parameters);
  for (std::size_t i = 0; i < slo.size(); ++i) {
    try {
      serving::parse_objective(slo[i]);
    } catch (const Mistake& mistake) {
      problems.push_back({{"slo", std::to_string(i)}, mistake.what(), mistake.fix()});
    }
  }
  const std::string& variable = parameters["api_key_env"].text();
  if (!is_identifier(variable) ||
      std::ranges::any_of(variable, [](char c) { return c >= 'a' && c <= 'z'; })) {
    problems.push_back({{"api_key_env"},
                        "`api_key_env` is a variable's name, in capitals, and not the key",
                        "write it as in MY_API_KEY"});
  }
  if (parameters["prompts"].is_null() &&
      parameters["shared_prefix"].integer() >= parameters["prompt_tokens"].integer()) {
    problems.push_back({{"shared_prefix"},
                        "the shared prefix is part of the prompt, so it must be shorter",
                        "raise `prompt_tokens`"});
  }
  return problems;
}

serving::ServerOptions server_options_of(const Parameters& parameters) {
  const std::string& variable = parameters["api_key_env"].text();
  const char* set = std::getenv(variable.c_str());
  const std::string key(trim(set != nullptr ? set : ""));
  if (key.empty() && variable != kUsualKeyVariable)
    throw std::runtime_error("the variable that `api_key_env` names is not set");
  if (printable(key) != key)
    throw std::runtime_error(fmt::format("the key in {} holds a control character", variable));
  const std::string& engine = parameters["engine"].text();
  return {.url = parameters["url"].is_null() ? parameters[kService]["url"].text()
                                             : parameters["url"].text(),
          .chat = parameters["api"].text() == "chat",
          .engine = engine == kAuto ? std::nullopt : std::optional(engine),
          .model = parameters["model"].text_or_none(),
          .extra_body = parse_json(parameters["extra_body"].text_or_none().value_or("{}")),
          .may_cache = parameters["shared_prefix"].integer() > 0 || !parameters["trace"].is_null(),
          .timeout = Seconds(parameters["request_timeout"].number()),
          .http = {key, parameters["ca_file"].text_or_none()}};
}

std::vector<serving::Objective> slo_of(const Parameters& parameters) {
  std::vector<serving::Objective> slo;
  for (const std::string& text : slo_texts(parameters))
    slo.push_back(serving::parse_objective(text));
  return slo;
}

std::optional<std::size_t> count_in(const Value& value) {
  return value.is_null() ? std::nullopt : std::optional(static_cast<std::size_t>(value.integer()));
}

}  // namespace ikbench::serve
