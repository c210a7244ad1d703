#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "harness/base/fields.h"
#include "harness/os/descriptor.h"
#include "harness/os/long_file.h"
#include "harness/types/verdict.h"
#include "tests/scripted/scripted.h"

namespace ikbench::scripted {
namespace {

/// A file with no name, to which each case adds a byte.
class Tally final : public Fixture {
 public:
  explicit Tally(Parameters parameters)
      : parameters_(std::move(parameters)), file_(::memfd_create("tally", MFD_CLOEXEC)) {}
  ~Tally() override {
    if (const auto path = optional_text(parameters_.json(), "farewell"))
      std::ofstream(*path, std::ios::app) << "bye\n";
  }

  FixtureView view() const override { return {{file_.get()}, Json{{"keeper", ::getpid()}}}; }

 private:
  Parameters parameters_;
  Descriptor file_;
};

Reading read_reading(const Json& script) {
  const auto number = [](const Json& text) { return std::stod(as_text(text)); };
  if (script.is_string()) return Exact{number(script)};
  if (script.is_array()) {
    Samples samples;
    for (const Json& item : as_list(script)) samples.push_back(number(item));
    return samples;
  }
  if (find_member(script, "missing") != nullptr) return Missing{as_text(script, "missing")};
  if (find_member(script, "ramp") != nullptr) {
    // 1 ms to 1 s, evenly and shuffled, over a second.
    Distribution distribution;
    const int count = std::stoi(as_text(script, "ramp"));
    for (int i = 0; i < count; ++i)
      distribution.add(Seconds(1.0 * i / count), (i * 617 % 1000 + 1) * 1e-3);
    return distribution;
  }
  Estimate estimate{number(lookup(script, "value"))};
  if (find_member(script, "low") != nullptr) estimate.low = number(lookup(script, "low"));
  if (find_member(script, "high") != nullptr) estimate.high = number(lookup(script, "high"));
  return estimate;
}

Result read_result(const Json& script) {
  Result result{.identity = lookup(script, "identity"),
                .subject = optional_text(script, "subject").value_or(""),
                .limitations = as_texts(script, "limitations"),
                .name = optional_text(script, "name").value_or(""),
                .error = optional_text(script, "error")};
  for (const auto& [name, reading] : members_of(lookup(script, "metrics")))
    result.metrics[name] = read_reading(reading);
  for (const auto& [name, verdict] : members_of(lookup(script, "checks"))) {
    result.checks.push_back({name, enum_named<Verdict>(as_text(verdict)), "as scripted"});
  }
  for (const auto& [name, content] : members_of(lookup(script, "artifacts")))
    result.artifacts.push_back({name, as_text(content), "log"});
  if (const Json* children = find_member(script, "children")) {
    for (const Json& child : as_list(*children)) result.children.push_back(read_result(child));
  }
  return result;
}

/// Its `line`, so many `times`.
Artifact long_artifact(const Json& script, const std::string& folder) {
  Artifact artifact{.name = "long.txt", .file = make_scratch_file(folder)};
  std::string text;
  for (int i = std::stoi(as_text(script, "times")); i > 0; --i)
    text += as_text(script, "line") + "\n";
  write_all(::fileno(artifact.file.get()), text, "a scratch file");
  return artifact;
}

Declaration declare_once(Mode mode) {
  Declaration declaration{
      .name = mode == Mode::SelfTimed ? "stream" : "facts",
      .summary = "Reports the result that it is given.",
      .mode = mode,
      .record_kind = mode == Mode::SelfTimed ? "serve_benchmark" : "roofline",
      .claim_class = mode == Mode::SelfTimed ? "observed" : "derived",
      .parameters = {{.name = "result", .type = ParameterType::Structure, .role = Role::UnderTest},
                     {.name = "duration", .type = ParameterType::Duration},
                     {.name = "n", .type = ParameterType::Integer},
                     {.name = "fixture", .type = ParameterType::Text},
                     {.name = "farewell", .type = ParameterType::Path},
                     {.name = "variable", .type = ParameterType::Text}},
      .metrics = {{"items", unit::kCount},
                  {"weight", unit::kBytes},
                  {"rate", unit::kRate, Better::Higher, MetricKind::Sampled},
                  {"latency", unit::kSeconds, Better::Lower, MetricKind::Distribution},
                  {"capacity", unit::kRate, Better::Higher, MetricKind::Estimate}}};
  declare_faults(declaration);
  return declaration;
}

class OnceWorkload final : public Workload {
 public:
  explicit OnceWorkload(Mode mode) : Workload(declare_once(mode)) {}

  Seconds expected_duration(const Parameters& parameters) const override {
    return Seconds(optional_number(parameters.json(), "duration").value_or(0));
  }

  std::optional<std::string> fixture_key(const Parameters& parameters) const override {
    return optional_text(parameters.json(), "fixture");
  }

  std::unique_ptr<Fixture> make_fixture(const CaseContext& context) override {
    misbehave(context.parameters, "fixture");
    return std::make_unique<Tally>(context.parameters);
  }

  Result measure(const CaseContext& context) override {
    misbehave(context.parameters, "work");
    Result result = read_result(lookup(context.parameters.json(), "result"));
    result.effective = Json{{"pid", ::getpid()},
                            {"seed", context.seed},
                            {"warmup_count", context.warmup_count},
                            {"fixture", context.fixture.facts}};
    if (const Json& script = lookup(context.parameters.json(), "result", "long_artifact");
        !script.is_null())
      result.artifacts.push_back(long_artifact(script, context.scratch_folder));
    if (context.warmup_time) result.effective["warmup_time"] = context.warmup_time->count();
    if (context.budget) result.effective["budget"] = context.budget->count();
    if (const auto name = optional_text(context.parameters.json(), "variable")) {
      const char* value = std::getenv(name->c_str());
      result.effective["variable"] = value != nullptr ? Json(value) : Json();
    }
    for (const int tally : context.fixture.descriptors) {
      write_all(tally, "x", "the tally");
      result.metrics["items"] = Exact{static_cast<double>(::lseek(tally, 0, SEEK_END))};
    }
    return result;
  }
};

}  // namespace

std::unique_ptr<Workload> make_once(Mode mode) {
  return std::make_unique<OnceWorkload>(mode);
}

}  // namespace ikbench::scripted
