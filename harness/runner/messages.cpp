#include "harness/runner/messages.h"

#include "harness/base/lists.h"
#include "harness/os/long_file.h"
#include "harness/records/result_fields.h"

namespace ikbench {
namespace {

/// A reading travels as [which alternative, its fields].
Json pack_readings(const std::map<std::string, Reading>& readings) {
  JsonMembers packed;
  for (const auto& [name, reading] : readings) {
    Json content = std::visit([](const auto& held) { return encode(held); }, reading);
    packed.emplace_back(name, Json::array({reading.index(), std::move(content)}));
  }
  return map_of(std::move(packed));
}

template <std::size_t Index = 0>
Reading unpack_reading(const Json& packed) {
  if constexpr (Index + 1 < std::variant_size_v<Reading>) {
    if (packed.at(0) != Index) return unpack_reading<Index + 1>(packed);
  }
  return decode<std::variant_alternative_t<Index, Reading>>(packed.at(1));
}

std::map<std::string, Reading> unpack_readings(const Json& packed) {
  std::map<std::string, Reading> readings;
  for (const auto& [name, reading] : as_map(packed)) readings[name] = unpack_reading(reading);
  return readings;
}

/// Its children's too.
std::vector<Artifact*> artifacts_in(Result& result) {
  auto all = list_of(result.artifacts, [](Artifact& each) { return &each; });
  for (Result& child : result.children) append(all, artifacts_in(child));
  return all;
}

}  // namespace

void fields(auto& field, Missing& missing) {
  field("reason", missing.reason);
  field("applies", missing.applies);
}

void fields(auto& field, Exact& exact) {
  field("value", exact.value);
  field("label", exact.label);
}

void fields(auto& field, Estimate& estimate) {
  field("value", estimate.value);
  field("low", estimate.low);
  field("high", estimate.high);
}

void fields(auto& field, Ceiling& ceiling) {
  field("metric", ceiling.metric);
  field("value", ceiling.value);
  field("description", ceiling.description);
}

void fields(auto& field, Artifact& artifact) {
  field("name", artifact.name);
  field("content", artifact.content);
  field("role", artifact.role);
}

void fields(auto& field, Result& result) {
  field.converted("metrics", result.metrics, pack_readings, unpack_readings);
  field("ceilings", result.ceilings);
  field("doubts", result.doubts);
  field("effective", result.effective);
  field("identity", result.identity);
  field("subject", result.subject);
  field("limitations", result.limitations);
  field("findings", result.findings);
  field("checks", result.checks);
  field("artifacts", result.artifacts);
  field("children", result.children);
  field("name", result.name);
  field("error", result.error);
  field("plots", result.plots);
}

void fields(auto& field, CaseContext& context) {
  field.converted(
      "parameters", context.parameters, [](const Parameters& all) { return all.json(); },
      decode<Json>);
  field("seed", context.seed);
  field("warmup_count", context.warmup_count);
  field("warmup_time", context.warmup_time);
  field("budget", context.budget);
  field("facts", context.fixture.facts);
  field("scratch_folder", context.scratch_folder);
  field("is_profiled", context.is_profiled);
  field("profile_file", context.profile_file);
}

namespace runner {

Json request_for(Step step) {
  Json request = map_with_room(5);
  request["step"] = static_cast<int>(step);
  return request;
}

Json request_for(Step step, const Workload& workload, const CaseContext& context) {
  Json request = request_for(step);
  request["workload"] = workload.declaration().name;
  request["context"] = encode(context);
  return request;
}

CaseContext context_from(const Json& request) {
  return decode<CaseContext>(lookup(request, "context"));
}

std::vector<int> pack(Result& result, Json& reply) {
  std::vector<int> descriptors;
  const std::vector<Artifact*> artifacts = artifacts_in(result);
  for (std::size_t place = 0; place < artifacts.size(); ++place) {
    std::FILE* file = artifacts[place]->file.get();
    if (file == nullptr) continue;
    if (std::fflush(file) != 0) throw_errno("cannot write " + artifacts[place]->name);
    descriptors.push_back(::fileno(file));
    reply["files"].push_back(place);
  }
  reply["result"] = encode(result);  // Last, since a map that grows copies what it holds.
  return descriptors;
}

Result unpack_result(Message reply) {
  auto result = decode<Result>(lookup(reply.body, "result"));
  const Json::array_t& places = items_of(lookup(reply.body, "files"));
  for (std::size_t i = 0; i < places.size(); ++i) {
    artifacts_in(result).at(as_integer_of<std::size_t>(places[i]))->file =
        as_stream(reply.descriptors.at(i));
  }
  return result;
}

}  // namespace runner
}  // namespace ikbench
