#include "harness/extension/definitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <list>

namespace ikbench {
namespace extension {
namespace {

std::list<Defined>& all_defined() {
  static std::list<Defined> defined;
  return defined;
}

ParameterType type_for(Type type) {
  switch (type) {
    case Type::Integer: return ParameterType::Integer;
    case Type::Size: return ParameterType::Size;
    case Type::Number: return ParameterType::Number;
    case Type::Duration: return ParameterType::Duration;
    case Type::Flag: return ParameterType::Boolean;
    case Type::Path: return ParameterType::Path;
    case Type::Text: break;
  }
  return ParameterType::Text;
}

class DefinedWorkload final : public Workload {
 public:
  explicit DefinedWorkload(const Defined& defined)
      : Workload(defined.declaration), defined_(defined) {}

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    return make_loop(defined_, context);
  }

 private:
  const Defined& defined_;
};

}  // namespace

void add_defined_workloads(Registry& registry) {
  for (const Defined& defined : all_defined()) {
    if (!defined.mistake.empty())
      throw std::logic_error(
          fmt::format("workload '{}' {}", defined.declaration.name, defined.mistake));
    registry.add(std::make_unique<DefinedWorkload>(defined));
  }
}

}  // namespace extension

Definition define(const std::string& name, const std::string& summary, Body body,
                  bool is_optimised) {
  const auto sampled = [](const char* metric, const char* unit, Better better, const char* help) {
    return MetricSpec{metric, unit, better, MetricKind::Sampled, help, true};
  };
  return extension::all_defined()
      .emplace_back(extension::Defined{
          .declaration = {.name = name,
                          .summary = summary,
                          .metrics = {sampled("bandwidth", unit::kBandwidth, Better::Higher,
                                              "If the loop calls SetBytesProcessed."),
                                      sampled("item_rate", unit::kRate, Better::Higher,
                                              "If the loop calls SetItemsProcessed."),
                                      sampled("time", unit::kSeconds, Better::Lower,
                                              "For one iteration.")}},
          .body = std::move(body),
          .is_optimised = is_optimised,
          .counters = {{"bandwidth", "bytes_per_second"}, {"item_rate", "items_per_second"}}})
      .definition();
}

Definition Definition::parameter(const std::string& name, Type type,
                                 const std::string& help) const {
  defined_->declaration.parameters.push_back(
      {.name = name, .type = extension::type_for(type), .help = help, .required = true});
  return *this;
}

Definition Definition::parameter(const std::string& name, Type type, const std::string& usual,
                                 const std::string& help) const {
  defined_->declaration.parameters.push_back(
      {.name = name, .type = extension::type_for(type), .help = help, .default_value = usual});
  return *this;
}

Definition Definition::choice(const std::string& name, const std::vector<std::string>& words,
                              const std::string& help) const {
  if (words.empty()) {
    defined_->mistake = fmt::format("has no words for '{}'", name);
    return *this;
  }
  defined_->declaration.parameters.push_back({.name = name,
                                              .type = ParameterType::Choice,
                                              .help = help,
                                              .default_value = words.front(),
                                              .keywords = words});
  return *this;
}

Definition Definition::under_test(const std::string& name) const {
  std::vector<ParameterSpec>& parameters = defined_->declaration.parameters;
  if (const auto found = std::ranges::find(parameters, name, &ParameterSpec::name);
      found != parameters.end()) {
    found->role = Role::UnderTest;
  } else {
    defined_->mistake = fmt::format("has no parameter '{}' to put under test", name);
  }
  return *this;
}

Definition Definition::counter(const std::string& name, Unit unit, Want want,
                               const std::string& help) const {
  // In the order of the enumerators.
  constexpr std::array kUnits{unit::kSeconds, unit::kBytes, unit::kBandwidth,
                              unit::kRate,    unit::kRatio, unit::kCount};
  constexpr std::array kWants{Better::Higher, Better::Lower, Better::Neither};
  defined_->declaration.metrics.push_back({name, kUnits.at(static_cast<std::size_t>(unit)),
                                           kWants.at(static_cast<std::size_t>(want)),
                                           MetricKind::Sampled, help, true});
  defined_->counters.emplace_back(name, name);
  return *this;
}

Definition Definition::manual_time() const {
  defined_->declaration.manual_time = true;
  return *this;
}

}  // namespace ikbench
