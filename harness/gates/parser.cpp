#include "harness/gates/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "harness/base/regex.h"
#include "harness/base/text.h"

namespace ikbench::gates {
namespace {

constexpr std::size_t kLongestCheck = 4096;
constexpr int kDeepestBrackets = 64;
constexpr const char* kExample = "a check compares two values, as in: time <= 2 * other.time + 5ms";

/// What the parser knows of a sub-expression.
struct Type {
  Dimension dimension;
  /// Made of numbers without units, so it can stand for bytes or a rate.
  bool bare = false;
  /// The unit of a metric that it stands for, if it is no more than that metric scaled.
  std::string unit;
  std::size_t begin = 0;
  std::size_t end = 0;
};

std::string example_unit(Dimension dimension) {
  if (dimension == kTime) return "200ms";
  if (dimension == kBandwidth) return "20GB/s";
  if (dimension == kSize) return "256MiB";
  if (dimension == kRate) return "100/s";
  if (dimension == kPower) return "350W";
  if (dimension == kEnergy) return "2kJ";
  if (dimension == kTemperature) return "85°C";
  return "1000 or 65%";
}

class Parser {
 public:
  Parser(std::string_view text, const Measured& own, const std::vector<Measured>& benchmarks)
      : text_(text), own_(own), benchmarks_(benchmarks) {
    if (text_.size() > kLongestCheck)
      fail("", fmt::format("a check may have {} characters at most", kLongestCheck), "split it");
  }

  Check parse(bool is_condition) {
    const Type left = sum(check_.left, 0);
    check_.relation = relation();
    const Type right = sum(check_.right, 0);
    if (!rest().empty()) {
      fail(rest(), fmt::format("'{}' is left over after the comparison", shorten(rest(), 30)),
           "a check holds one comparison: write a gate for each");
    }
    if (!is_condition && check_.operands().empty()) {
      fail("", "this check names no metric, so no measurement can change its verdict", kExample);
    }
    const Type both = agree(left, right, "compared with");
    check_.unit = both.unit.empty() ? base_unit_of(both.dimension) : both.unit;
    // As in `rate * size / bandwidth >= 50%`.
    if (both.unit.empty() && both.dimension == kPlain &&
        text_of(both).find('%') != std::string::npos)
      check_.unit = unit::kRatio;
    return std::move(check_);
  }

  Derived parse_derived() {
    const Type type = sum(check_.left, 0);
    if (!rest().empty())
      fail(rest(), fmt::format("'{}' is left over after the formula", shorten(rest(), 30)),
           "calculate with + - * /, and compare in a gate");
    if (check_.operands().empty())
      fail("", "this formula names no metric", "write it as in time / n");
    Derived derived{{.unit = type.unit.empty() ? base_unit_of(type.dimension) : type.unit},
                    check_.left};
    MetricKind& kind = derived.spec.kind;
    for (const Operand& operand : check_.operands()) {
      const MetricKind own = find(own_, operand.metric)->kind;
      if (own == MetricKind::Exact) continue;
      const bool by_sample = own == MetricKind::Sampled && operand.statistic == Statistic::Median &&
                             kind != MetricKind::Estimate;
      kind = by_sample ? MetricKind::Sampled : MetricKind::Estimate;
    }
    return derived;
  }

  Operand parse_metric() {
    metric(check_.left, own_, 0);
    if (!rest().empty()) {
      fail(rest(), fmt::format("'{}' is left over after the metric", shorten(rest(), 30)),
           "name one metric, as in time or time.p95");
    }
    if (check_.operands().empty()) fail("", fmt::format("'{}' is an axis", text_), "name a metric");
    return check_.left.front().operand;
  }

 private:
  [[noreturn]] static void fail(std::string_view focus, const std::string& message,
                                std::string fix) {
    throw CheckMistake(Mistake(message, std::move(fix)), std::string(focus));
  }

  /// What is still to read, from its first token.
  std::string_view rest() {
    at_ = std::min(text_.size(), text_.find_first_not_of(" \t\n", at_));
    return text_.substr(at_);
  }

  bool take(std::string_view token) {
    if (!rest().starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  template <typename Predicate>
  std::string_view take_while(Predicate predicate) {
    const std::size_t begin = at_;
    while (at_ < text_.size() && predicate(text_[at_])) ++at_;
    return text_.substr(begin, at_ - begin);
  }

  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  std::string_view since(std::size_t begin) const { return text_.substr(begin, at_ - begin); }
  std::string_view text_of(const Type& type) const {
    return trim(text_.substr(type.begin, type.end - type.begin));
  }

  Relation relation() {
    for (const Relation candidate : {Relation::AtMost, Relation::AtLeast, Relation::Equal,
                                     Relation::Less, Relation::Greater}) {
      if (take(name_of(candidate))) return candidate;
    }
    if (rest().empty()) fail("", "this check compares nothing", kExample);
    fail(rest(), fmt::format("an operator is needed before '{}'", shorten(rest(), 30)),
         "calculate with + - * / and compare with < <= > >= ==");
  }

  Type agree(const Type& a, const Type& b, std::string_view verb) const {
    Type both{a.dimension, a.bare && b.bare, a.unit.empty() ? b.unit : a.unit, a.begin, b.end};
    if (a.dimension == b.dimension) return both;
    const bool blame_first = a.bare || (a.unit.empty() && !b.unit.empty());
    const Type& wrong = blame_first ? a : b;
    const Type& other = blame_first ? b : a;
    both.dimension = other.dimension;
    if (wrong.bare && (other.dimension == kSize || other.dimension == kRate)) return both;
    const std::string message =
        wrong.bare ? fmt::format("'{}' needs a unit, since '{}' is {}", text_of(wrong),
                                 text_of(other), describe(other.dimension))
                   : fmt::format("'{}' is {}, and cannot be {} '{}', which is {}", text_of(wrong),
                                 describe(wrong.dimension), verb, text_of(other),
                                 describe(other.dimension));
    fail(text_of(wrong), message,
         fmt::format("write {} such as {}", describe(other.dimension),
                     example_unit(other.dimension)));
  }

  Type sum(Expression& out, int depth) {
    Type type = product(out, depth);
    while (true) {
      const bool add = take("+");
      if (!add && !take("-")) return type;
      type = agree(type, product(out, depth), add ? "added to" : "taken from");
      out.push_back({add ? Term::Kind::Add : Term::Kind::Subtract});
    }
  }

  Type product(Expression& out, int depth) {
    Type type = factor(out, depth);
    while (true) {
      const bool multiply = take("*");
      if (!multiply && !take("/")) return type;
      const Type next = factor(out, depth);
      const Dimension dimension = type.dimension.times(next.dimension, multiply ? 1 : -1);
      std::string unit;
      if (next.unit.empty() && next.dimension == kPlain) unit = type.unit;
      if (multiply && type.unit.empty() && type.dimension == kPlain) unit = next.unit;
      type = {dimension, type.bare && next.bare, unit, type.begin, next.end};
      out.push_back({multiply ? Term::Kind::Multiply : Term::Kind::Divide});
    }
  }

  Type factor(Expression& out, int depth) {
    if (depth > kDeepestBrackets) {
      fail("", fmt::format("a check may nest {} levels at most", kDeepestBrackets), "simplify it");
    }
    if (rest().empty()) fail("", "this check ends where a value is needed", kExample);
    const std::size_t begin = at_;
    Type type;
    if (const Measured* other = take_benchmark()) {
      type = metric(out, *other, begin);
    } else if (take("(")) {
      type = sum(out, depth + 1);
      if (!take(")")) fail(text_.substr(begin), "this bracket is not closed", "add a ')'");
    } else if (take("-")) {
      type = factor(out, depth + 1);
      out.push_back({Term::Kind::Negate});
    } else if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      type = literal(out);
    } else if (is_word_char(peek())) {
      type = metric(out, own_, begin);
    } else {
      fail(rest(), fmt::format("a value is needed at '{}'", shorten(rest(), 30)), kExample);
    }
    type.begin = begin;
    type.end = at_;
    return type;
  }

  Type literal(Expression& out) {
    static const Regex number(
        R"(^[0-9.,_]+([eE][-+]?[0-9]+)?[ \t\n]*[a-zA-Z%\x80-\xFF]*(/[sS]\b)?)");
    const std::string_view written = trim(number.search(rest())->front());
    at_ += written.size();
    try {
      const Quantity quantity = parse_quantity(written);
      out.push_back({Term::Kind::Number, quantity.value});
      return {quantity.dimension, !quantity.has_unit};
    } catch (const Mistake& mistake) {
      throw CheckMistake(mistake, std::string(written));
    }
  }

  /// Takes "name." if a metric follows. Matching whole names lets them hold a '-'.
  const Measured* take_benchmark() {
    const Measured* longest = nullptr;
    for (const Measured& benchmark : benchmarks_) {
      if (!rest().starts_with(benchmark.name + ".")) continue;
      const std::string_view after = rest().substr(benchmark.name.size() + 1);
      const std::string word(after.begin(), std::ranges::find_if_not(after, is_word_char));
      const bool is_own_statistic = statistic_called(word) && find(own_, benchmark.name) != nullptr;
      if (!is_identifier(word) || is_own_statistic) continue;
      if (longest == nullptr || benchmark.name.size() > longest->name.size()) longest = &benchmark;
    }
    if (longest != nullptr) at_ += longest->name.size() + 1;
    return longest;
  }

  static const MetricSpec* find(const Measured& benchmark, std::string_view name) {
    return find_in(benchmark.metrics, name, &MetricSpec::name);
  }

  [[noreturn]] void unknown_name(const Measured& benchmark, std::string_view name) {
    if (&benchmark == &own_ && take(".") && !statistic_called(take_while(is_word_char)))
      fail(name, fmt::format("there is no benchmark '{}'", name),
           suggest(name, list_of(benchmarks_, &Measured::name)));
    auto names = list_of(benchmark.metrics, &MetricSpec::name);
    for (const auto& [axis, dimension] : benchmark.axes) names.push_back(axis);
    fail(name, fmt::format("benchmark '{}' has no metric '{}'", benchmark.name, name),
         suggest(name, names));
  }

  Statistic statistic(const Measured& benchmark, const MetricSpec& spec, std::size_t begin) {
    if (peek() != '.') return Statistic::Median;
    ++at_;
    const std::string_view name = take_while(is_word_char);
    const std::optional<Statistic> chosen = statistic_called(name);
    if (!chosen) {
      fail(since(begin), fmt::format("there is no statistic '{}'", name),
           "choose from: median, mean, min, max, p90, p95, p99, p999");
    }
    const bool one_value = spec.kind == MetricKind::Exact || spec.kind == MetricKind::Estimate;
    if (one_value && chosen != Statistic::Median) {
      fail(since(begin), fmt::format("'{}' is a single value, so it has no {}", spec.name, name),
           fmt::format("remove '.{}'", name));
    }
    if (tail_share_of(*chosen) && spec.kind == MetricKind::Sampled &&
        !benchmark.samples_are_single) {
      fail(since(begin),
           fmt::format("each sample of '{}' is the mean of a batch, whose {} would hide the tail",
                       spec.name, name),
           benchmark.looped ? fmt::format("gate the median, or give benchmark '{}' `iterations: 1`",
                                          benchmark.name)
                            : "gate the median, or a metric of single operations");
    }
    return *chosen;
  }

  Type metric(Expression& out, const Measured& benchmark, std::size_t begin) {
    const std::string_view name = take_while(is_word_char);
    const MetricSpec* spec = find(benchmark, name);
    if (const auto axis = own_.axes.find(name);
        spec == nullptr && &benchmark == &own_ && axis != own_.axes.end()) {
      out.push_back({Term::Kind::Axis, 0, {0, axis->first}});
      return {axis->second};
    }
    if (spec == nullptr) unknown_name(benchmark, name);
    Operand operand{0, spec->name, statistic(benchmark, *spec, begin)};
    if (benchmark.name != own_.name) {
      auto& references = check_.references;
      const auto found = std::ranges::find(references, benchmark.name);
      operand.source = static_cast<std::size_t>(found - references.begin()) + 1;
      if (found == references.end()) references.push_back(benchmark.name);
    }
    out.push_back({Term::Kind::Metric, 0, std::move(operand)});
    return {dimension_of(spec->unit), false, spec->unit};
  }

  std::string_view text_;
  const Measured& own_;
  const std::vector<Measured>& benchmarks_;
  std::size_t at_ = 0;
  Check check_;
};

}  // namespace

Check parse_check(std::string_view text, const Measured& own,
                  const std::vector<Measured>& benchmarks, bool is_condition) {
  return Parser(text, own, benchmarks).parse(is_condition);
}

Derived parse_derived(std::string_view text, const Measured& own) {
  return Parser(text, own, {}).parse_derived();
}

Operand parse_metric(std::string_view text, const Measured& own) {
  return Parser(trim(text), own, {own}).parse_metric();
}

}  // namespace ikbench::gates
