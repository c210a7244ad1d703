#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "harness/os/descriptor.h"
#include "tests/scripted/scripted.h"

namespace ikbench::scripted {
namespace {

/// A file with no name, to which each case adds a byte.
class Tally final : public Fixture {
 public:
  explicit Tally(Parameters parameters)
      : parameters_(std::move(parameters)), file_(::memfd_create("tally", MFD_CLOEXEC)) {}
  ~Tally() override {
    if (const auto path = parameters_["farewell"].text_or_none())
      std::ofstream(*path, std::ios::app) << "bye\n";
  }

  FixtureView view() const override { return {{file_.get()}, Value::Map{{"keeper", ::getpid()}}}; }

 private:
  Parameters parameters_;
  Descriptor file_;
};

Reading read_reading(const Value& script) {
  const auto number = [](const Value& text) { return std::stod(text.text()); };
  if (script.is_text()) return Exact{number(script)};
  if (script.is_list()) {
    Samples samples;
    for (const Value& item : script.list()) samples.push_back(number(item));
    return samples;
  }
  if (script.find("missing") != nullptr) return Missing{script["missing"].text()};
  if (script.find("ramp") != nullptr) {
    // 1 ms to 1 s, evenly and shuffled, over a second.
    Distribution distribution;
    const int count = std::stoi(script["ramp"].text());
    for (int i = 0; i < count; ++i)
      distribution.add(Seconds(1.0 * i / count), (i * 617 % 1000 + 1) * 1e-3);
    return distribution;
  }
  Estimate estimate{number(script["value"])};
  if (script.find("low") != nullptr) estimate.low = number(script["low"]);
  if (script.find("high") != nullptr) estimate.high = number(script["high"]);
  return estimate;
}

Result read_result(const Value& script) {
  Result result{.identity = script["identity"],
                .subject = script["subject"].text_or_none().value_or(""),
                .limitations = script["limitations"].texts(),
                .name = script["name"].text_or_none().value_or(""),
                .error = script["error"].text_or_none()};
  const auto members = [&](const char* key) {
    return script[key].is_map() ? script[key].map() : Value::Map();
  };
  for (const auto& [name, reading] : members("metrics"))
    result.metrics[name] = read_reading(reading);
  for (const auto& [name, verdict] : members("checks")) {
    result.checks.push_back({name, verdict_named(verdict.text()), "as scripted"});
  }
  for (const auto& [name, content] : members("artifacts"))
    result.artifacts.push_back({name, content.text(), "log"});
  if (const Value* children = script.find("children")) {
    for (const Value& child : children->list()) result.children.push_back(read_result(child));
  }
  return result;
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
    return Seconds(parameters["duration"].number_or_none().value_or(0));
  }

  std::optional<std::string> fixture_key(const Parameters& parameters) const override {
    return parameters["fixture"].text_or_none();
  }

  std::unique_ptr<Fixture> make_fixture(const CaseContext& context) override {
    misbehave(context.parameters, "fixture");
    return std::make_unique<Tally>(context.parameters);
  }

  Result measure(const CaseContext& context) override {
    misbehave(context.parameters, "work");
    Result result = read_result(context.parameters["result"]);
    result.effective = Value::Map{{"pid", ::getpid()},
                                  {"seed", context.seed},
                                  {"warmup_count", context.warmup_count},
                                  {"fixture", context.fixture.facts}};
    if (context.warmup_time) result.effective.set("warmup_time", context.warmup_time->count());
    if (context.budget) result.effective.set("budget", context.budget->count());
    if (const auto name = context.parameters["variable"].text_or_none()) {
      const char* value = std::getenv(name->c_str());
      result.effective.set("variable", value != nullptr ? Value(value) : Value());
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
