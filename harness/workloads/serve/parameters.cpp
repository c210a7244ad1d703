#include "harness/workloads/serve/parameters.h"

#include "harness/base/lists.h"
#include "harness/base/mistake.h"
#include "harness/workloads/support/server_parameters.h"

namespace ikbench::serve {

std::vector<ParameterSpec> declare_parameters(std::vector<ParameterSpec> own) {
  own.insert(own.end(), {param::prompt_tokens, param::output_tokens, param::output_length,
                         param::prompt_length, param::shared_prefix, param::prompts, param::arrival,
                         param::burstiness, param::requests, param::duration, param::slo,
                         param::max_error_rate, param::hourly_price});
  return serving::with_server_parameters(own);
}

std::vector<Problem> validate_shared(const Parameters& parameters) {
  std::vector<Problem> problems = serving::validate_server(parameters);
  const std::vector<std::string> slo = parameters[param::slo];
  for (std::size_t i = 0; i < slo.size(); ++i) {
    try {
      serving::parse_objective(slo[i]);
    } catch (const Mistake& mistake) {
      problems.push_back({{"slo", std::to_string(i)}, mistake.what(), mistake.fix()});
    }
  }
  if (!parameters.has(param::prompts) &&
      parameters[param::shared_prefix] >= parameters[param::prompt_tokens]) {
    problems.push_back({{"shared_prefix"},
                        "the shared prefix is part of the prompt, so it must be shorter",
                        "raise `prompt_tokens`"});
  }
  return problems;
}

serving::ServerOptions server_options_of(const Parameters& parameters) {
  serving::ServerOptions options = serving::server_options_of(parameters);
  options.may_cache = parameters[param::shared_prefix] > 0 || parameters.has(param::trace);
  return options;
}

std::vector<serving::Objective> slo_of(const Parameters& parameters) {
  return list_of(parameters[param::slo], serving::parse_objective);
}

}  // namespace ikbench::serve
