#pragma once

#include <ikbench/parameters.h>

#include "harness/base/json.h"

namespace ikbench::tensor_trace {

namespace param {
inline const Parameter<std::string> path{
    {.name = "path",
     .type = ParameterType::Path,
     .help = "Dumped activations: safetensors in a file or a folder, or Doppler's JSON.",
     .required = true,
     .role = Role::Incidental}};
inline const Parameter<std::optional<std::string>> reference{
    {.name = "reference",
     .type = ParameterType::Path,
     .help = "A dump of the same steps that is known to be right.",
     .role = Role::Incidental}};
inline const Parameter<Json> layers{
    {.name = "layers",
     .type = ParameterType::TextList,
     .help =
         "Only these, as in `[0-3, 7]`. By default every step, also those outside the layers."}};
inline const Parameter<double> explosion{
    {.name = "explosion",
     .type = ParameterType::Number,
     .help = "A step explodes if its largest magnitude is over so many times that of the step "
             "before.",
     .default_value = "10",
     .minimum = 1}};
inline const Parameter<double> collapse{
    {.name = "collapse",
     .type = ParameterType::Number,
     .help = "A step collapses if its largest magnitude is under this.",
     .default_value = "1e-6",
     .minimum = 0}};
inline const Parameter<Json> overrides{
    {.name = "overrides",
     .type = ParameterType::Structure,
     .help = "Other thresholds for some `layers`, or for `steps` by name, as in `[{layers: 0-1, "
             "explosion: 1000}]`. Later ones win.",
     .schema = parse_json(R"({"type": "array", "items": {"type": "object",
          "anyOf": [{"required": ["layers"]}, {"required": ["steps"]}],
          "propertyNames": {"enum": ["layers", "steps", "explosion", "collapse"]}}})")}};
inline const Parameter<double> tolerance{
    {.name = "tolerance",
     .type = ParameterType::Number,
     .help = "A step departs from the reference if an element differs by more than this share of "
             "the reference's largest magnitude in that row.",
     .default_value = "1%",
     .minimum = 0}};
}  // namespace param

}  // namespace ikbench::tensor_trace
