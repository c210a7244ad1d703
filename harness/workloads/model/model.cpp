#include <fmt/format.h>

#include <map>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/formats/model/footprint.h"
#include "harness/platform/topology.h"
#include "harness/workloads/builtin.h"

namespace ikbench {
namespace model_size {
namespace {

/// The bytes of one number. A block of 32 has a scale of two bytes.
const std::map<std::string, double> kCacheTypes{
    {"f32", 4}, {"f16", 2}, {"bf16", 2}, {"fp8", 1}, {"q8_0", 34.0 / 32}, {"q4_0", 18.0 / 32}};

constexpr const char* kAsDeclared = "auto";

/// The key of kCacheTypes to count with. It notes where that and the checkpoint's own differ.
std::string choose_cache_type(const std::string& asked, const formats::ModelFiles& model,
                              std::vector<std::string>& notes) {
  const std::optional<std::string> declared = formats::declared_cache_type(model);
  const bool declares_fp8 = declared && declared->starts_with("fp8");
  std::string type = asked != kAsDeclared ? asked : declares_fp8 ? "fp8" : "f16";
  if (declared && !(declares_fp8 && type == "fp8")) {
    notes.push_back(fmt::format(
        "the checkpoint declares a KV cache of {}, but `kv_bytes` is for {}; {}", *declared, type,
        declares_fp8 ? "vLLM follows the checkpoint, and so does `kv_dtype: auto`"
                     : "set `kv_dtype` to the size that the server uses"));
  }
  return type;
}

std::vector<std::string> cache_types() {
  std::vector<std::string> names{kAsDeclared};
  names.reserve(1 + kCacheTypes.size());
  for (const auto& [name, bytes] : kCacheTypes) names.push_back(name);
  return names;
}

namespace param {
const Parameter<std::string> path{
    {.name = "path",
     .type = ParameterType::Path,
     .help = "A folder of safetensors with its config.json or params.json, or a GGUF file.",
     .required = true,
     .role = Role::Incidental}};
const Parameter<double> context{{.name = "context",
                                 .type = ParameterType::Integer,
                                 .help = "The tokens in the KV cache.",
                                 .default_value = "1024",
                                 .minimum = 0,
                                 .maximum = 1e9}};
const Parameter<std::string> kv_dtype{
    {.name = "kv_dtype",
     .type = ParameterType::Choice,
     .help = "How the server keeps that cache. `auto` is fp8 if the checkpoint declares "
             "that, and else f16.",
     .default_value = "f16",
     .keywords = cache_types()}};
}  // namespace param

namespace metric {
const MetricSpec bytes_per_token{
    .name = "bytes_per_token",
    .unit = unit::kBytes,
    .help =
        "What decoding one stream reads for each token: the active weights and the "
        "KV cache. A bandwidth over this is the roofline.",
    .headline = true};
const MetricSpec weight_bytes{.name = "weight_bytes",
                              .unit = unit::kBytes,
                              .help = "All the tensors in its files.",
                              .headline = true};
const MetricSpec active_weight_bytes{
    .name = "active_weight_bytes", .unit = unit::kBytes, .help = "Those that one token reads."};
const MetricSpec kv_bytes{
    .name = "kv_bytes", .unit = unit::kBytes, .help = "The KV cache of one stream, at `context`."};
const MetricSpec upper_bound{
    .name = "upper_bound",
    .unit = unit::kCount,
    .help =
        "1 if part of the model was not understood, so that the true roofline may be "
        "lower; else 0."};
}  // namespace metric

Declaration declare() {
  return {.name = "model",
          .summary = "The bytes that a model reads for each token, from the headers of its files",
          .mode = Mode::OneShot,
          .record_kind = "roofline",
          .claim_class = "derived",
          .parameters = {param::path, param::context, param::kv_dtype},
          .metrics = {metric::bytes_per_token, metric::weight_bytes, metric::active_weight_bytes,
                      metric::kv_bytes, metric::upper_bound}};
}

void add_figures(const formats::Footprint& footprint, Result& result) {
  const auto add = [&](const MetricSpec& spec, double value) {
    result.metrics[spec] = footprint.obstacle
                               ? Reading(Missing{*footprint.obstacle})
                               : Exact{value, footprint.doubts.empty() ? "" : "at least"};
  };
  add(metric::bytes_per_token, footprint.bytes_per_token());
  add(metric::active_weight_bytes, footprint.active_weight_bytes);
  add(metric::kv_bytes, footprint.kv_bytes);
  result.metrics[metric::weight_bytes] = Exact{footprint.weight_bytes};
  if (footprint.obstacle) {
    result.metrics[metric::upper_bound] = Missing{*footprint.obstacle};
    result.limitations.push_back("there is no roofline: " + *footprint.obstacle);
    return;
  }
  result.metrics[metric::upper_bound] = Exact{footprint.doubts.empty() ? 0.0 : 1.0};
  if (!footprint.doubts.empty()) {
    result.limitations.push_back(
        "`bytes_per_token` is the least that it can be, so the roofline is an upper bound: " +
        join(footprint.doubts, "; "));
  }
  if (footprint.constant_bytes > 0.01 * footprint.bytes_per_token()) {
    result.limitations.push_back(
        fmt::format("it counts {} of position tables and masks, which a server may read little of",
                    format_bytes(footprint.constant_bytes)));
  }
  const auto cache = static_cast<double>(platform::topology().last_level_cache.value_or(0));
  if (footprint.bytes_per_token() < 2 * cache) {
    result.limitations.push_back(fmt::format(
        "much of it fits in this CPU's {} of cache, so it can honestly beat the memory's roofline",
        format_bytes(cache)));
  }
}

class Model final : public Workload {
 public:
  Model() : Workload(declare()) {}

  Result measure(const CaseContext& context) override {
    const Parameters& parameters = context.parameters;
    const formats::ModelFiles model = formats::read_model_files(parameters[param::path]);
    const formats::Architecture architecture = formats::architecture_of(model);
    const double tokens = parameters[param::context];
    const Json identity = formats::identity_of(model);
    Result result{
        .effective = Json{{"format", model.is_gguf ? "gguf" : "safetensors"},
                          {"files", model.files.size()},
                          {"architecture", architecture.name},
                          {"layers", architecture.layers.size()},
                          {"longest_context", architecture.longest_context},
                          {"window", architecture.window},
                          {"experts", architecture.experts},
                          {"active_experts", architecture.active_experts}},
        .identity =
            Json{{"model", identity},
                 {"workload", Json{{"prompt_len", parameters.json(param::context)}, {"batch", 1}}}},
        .subject = fmt::format("{} ({})", as_text(identity, "id"),
                               trim(architecture.name + " " + as_text(identity, "dtype")))};
    const std::string cache_type =
        choose_cache_type(parameters[param::kv_dtype], model, result.findings);
    result.effective["kv_dtype"] = cache_type;
    add_figures(formats::footprint_of(model, architecture, tokens, kCacheTypes.at(cache_type)),
                result);
    if (architecture.longest_context && tokens > *architecture.longest_context)
      result.limitations.push_back(fmt::format("`context` is beyond the model's own {} tokens",
                                               *architecture.longest_context));
    return result;
  }
};

}  // namespace
}  // namespace model_size

std::unique_ptr<Workload> make_model_workload() {
  return std::make_unique<model_size::Model>();
}

}  // namespace ikbench
