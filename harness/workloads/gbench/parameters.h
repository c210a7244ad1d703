#pragma once

#include <ikbench/parameters.h>

#include "harness/workloads/support/own_metrics.h"

namespace ikbench::gbench {

namespace param {
inline const Parameter<Json> run{
    {.name = "run",
     .type = ParameterType::Command,
     .help = "The binary and any arguments of its own. It starts in the suite's folder, "
             "with no shell, once for each sample.",
     .required = true,
     .role = Role::UnderTest}};
inline const Parameter<Json> env{
    {.name = "env",
     .type = ParameterType::Environment,
     .help = "Variables to set for the binary, on top of those that ikbench was given."}};
inline const Parameter<std::string> filter{
    {.name = "filter",
     .type = ParameterType::Text,
     .help = "The names that `name: all` finds, as for --benchmark_filter: a regular "
             "expression, or one after a `-` to leave its matches out.",
     .default_value = ".",
     .role = Role::Incidental}};
inline const Parameter<std::string> name{
    {.name = "name",
     .type = ParameterType::Text,
     .help = "One benchmark, as --benchmark_list_tests prints it.",
     .default_value = kDiscover,
     .discovered_from = std::vector<std::string>{"run", "env", "filter"}}};
inline const Parameter<Seconds> min_time{
    {.name = "min_time",
     .type = ParameterType::Duration,
     .help = "How long the iterations of one sample last at least, unless the benchmark "
             "sets its own MinTime or Iterations.",
     .default_value = "10ms",
     .minimum = 1e-6}};
inline const Parameter<Json> metrics{
    {.name = "metrics",
     .type = ParameterType::Structure,
     .help = "The counters to keep, such as `bytes_per_second`. Each name takes the "
             "counter's `unit`, `better` (higher, lower or neither) and, if the counter "
             "has another name, that name as `path`.",
     .schema = process::own_metrics_schema()}};
}  // namespace param

}  // namespace ikbench::gbench
