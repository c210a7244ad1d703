#include "harness/workloads/serve/parameters.h"

#include "harness/base/mistake.h"
#include "harness/formats/row.h"
#include "harness/serving/load/load.h"
#include "harness/workloads/support/server_parameters.h"

namespace ikbench::serve {
namespace {

using Type = ParameterType;

constexpr double kLongest = 7 * 24 * 3600;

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
      {.name = "output_length",
       .type = Type::Choice,
       .help =
           "With `exact`, replies under 90% of the length asked for leave the gates that depend "
           "on length UNPROVEN. `natural` accepts what comes.",
       .default_value = "exact",
       .keywords = {"exact", "natural"},
       .role = Role::Incidental},
      {.name = "prompt_length",
       .type = Type::Choice,
       .help = "With `checked`, gates are UNPROVEN if the server reports no usage for a prompt of "
               "over 2,048 tokens, which it may have cut. `unchecked` trusts it.",
       .default_value = "checked",
       .keywords = {"checked", "unchecked"},
       .role = Role::Incidental},
      {.name = "shared_prefix",
       .type = Type::Integer,
       .help = "How many tokens all prompts start with in common. With 0 the prefix cache is cold.",
       .default_value = "0",
       .minimum = 0,
       .maximum = formats::kMostTokens},
      {.name = "prompts",
       .type = Type::Path,
       .help =
           "A JSONL, JSON or CSV file to take prompts from, in order, in place of synthetic ones.",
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

}  // namespace

std::vector<ParameterSpec> declare_parameters(std::vector<ParameterSpec> own) {
  for (const auto& group : {request_parameters(), judging_parameters()})
    own.insert(own.end(), group.begin(), group.end());
  return serving::with_server_parameters(own);
}

std::vector<Problem> validate_shared(const Parameters& parameters) {
  std::vector<Problem> problems = serving::validate_server(parameters);
  const std::vector<std::string> slo = as_texts(parameters, "slo");
  for (std::size_t i = 0; i < slo.size(); ++i) {
    try {
      serving::parse_objective(slo[i]);
    } catch (const Mistake& mistake) {
      problems.push_back({{"slo", std::to_string(i)}, mistake.what(), mistake.fix()});
    }
  }
  if (lookup(parameters, "prompts").is_null() &&
      as_integer(parameters, "shared_prefix") >= as_integer(parameters, "prompt_tokens")) {
    problems.push_back({{"shared_prefix"},
                        "the shared prefix is part of the prompt, so it must be shorter",
                        "raise `prompt_tokens`"});
  }
  return problems;
}

serving::ServerOptions server_options_of(const Parameters& parameters) {
  serving::ServerOptions options = serving::server_options_of(parameters);
  options.may_cache =
      as_integer(parameters, "shared_prefix") > 0 || !lookup(parameters, "trace").is_null();
  return options;
}

std::vector<serving::Objective> slo_of(const Parameters& parameters) {
  std::vector<serving::Objective> slo;
  for (const std::string& text : as_texts(parameters, "slo"))
    slo.push_back(serving::parse_objective(text));
  return slo;
}

std::optional<std::size_t> count_in(const Json& value) {
  return value.is_null() ? std::nullopt
                         : std::optional(static_cast<std::size_t>(as_integer(value)));
}

}  // namespace ikbench::serve
