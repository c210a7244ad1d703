// The output of `perf script`. A sample starts `comm tid time: period event:`. Its frames follow,
// the innermost first, each as `address symbol+0xoffset (file)`. Without stacks, the one frame is
// on the sample's own line.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include <utility>

#include "harness/base/quantity.h"
#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/formats/profile/call_tree.h"
#include "harness/formats/profile/profile_file.h"
#include "harness/formats/profile/readers.h"

namespace ikbench::formats::profile {
namespace {

constexpr std::size_t kMostPerfEvents = 32;
constexpr std::size_t kDeepestStack = 10'000;
constexpr std::string_view kUnknown = "[unknown]";

/// Takes the next word off `text`.
std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(word.size());
  return word;
}

struct SampleLine {
  std::optional<std::uint64_t> period;
  std::string_view event;
  std::string_view frame;
  /// Known only if the line has `pid/tid`.
  bool is_main_thread = false;
};

/// A command's name may hold anything, so this looks for the time.
std::optional<SampleLine> parse_sample(std::string_view line) {
  if (line.starts_with('\t')) return std::nullopt;
  std::string_view previous;
  for (std::string_view word = take_word(line); !word.empty();
       previous = std::exchange(word, take_word(line))) {
    if (!word.ends_with(':') || !contains(word, ".") || previous.empty() ||
        !(is_digit(previous.back()) || previous.back() == ']') ||
        !parse_number<double>(word.substr(0, word.size() - 1)))
      continue;
    std::string_view rest = line;
    SampleLine sample{.event = take_word(rest)};
    sample.period = parse_number<std::uint64_t>(sample.event);
    if (sample.period) sample.event = take_word(rest);
    if (!sample.event.ends_with(':')) continue;
    sample.event.remove_suffix(1);
    sample.frame = trim(rest);
    if (const std::size_t slash = previous.find('/'); slash != previous.npos)
      sample.is_main_thread = previous.substr(0, slash) == previous.substr(slash + 1);
    return sample;
  }
  return std::nullopt;
}

/// "cycles" for "cycles:ppp", and for both "cpu_core/cycles/P" and "cpu_atom/cycles/P".
std::string event_called(std::string_view event) {
  static const Regex decorated(R"(^(?:\w+/([^/:]+)(?::\w*)?/\w*|([^:]+):[ukhpPGHSDIWeb]+)$)");
  const auto found = decorated.search(event);
  return shorten(repair_utf8(!found                 ? event
                             : found->at(1).empty() ? found->at(2)
                                                    : found->at(1)),
                 60);
}

bool is_clock(std::string_view event) {
  return event == "cpu-clock" || event == "task-clock";
}

struct StackFrame {
  std::string function;
  bool is_system = false;
  bool is_named = false;
  bool is_in_loader = false;
};

/// Without its offset and its version, and without the marks of a compiler's clones, which differ
/// from build to build.
std::string_view plain_symbol(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.rfind("+0x"));
  if (symbol.starts_with("py::")) return symbol;
  for (const char* mark : {"@@", "@GLIBC", " [clone ", ".constprop.", ".isra.", ".part.", ".cold",
                           ".lto_priv.", ".llvm."})
    symbol = symbol.substr(0, symbol.find(mark));
  return symbol;
}

std::optional<StackFrame> parse_frame(std::string_view line) {
  const std::string_view address = take_word(line);
  if (address.empty() || address.find_first_not_of("0123456789abcdef") != address.npos)
    return std::nullopt;
  // Both the symbol and the file may hold spaces and brackets.
  std::size_t split = line.find(" (/");
  if (split == line.npos) split = line.rfind(" (");
  if (!line.ends_with(')')) split = line.npos;
  const std::string_view file =
      split == line.npos ? "" : line.substr(split + 2, line.size() - split - 3);
  const std::string_view symbol = plain_symbol(trim(line.substr(0, split)));
  StackFrame frame{std::string(symbol),
                   file.starts_with('[') || file.starts_with("/lib") ||
                       file.starts_with("/usr/lib") || symbol == "_start",
                   !symbol.empty() && symbol != kUnknown, contains(file, "/ld-linux")};
  if (frame.is_named) return frame;
  const std::string_view name = file.substr(file.rfind('/') + 1);
  frame.function = name.empty() || name == kUnknown ? std::string(kUnknown)
                                                    : fmt::format("[unnamed code in {}]", name);
  return frame;
}

class PerfScript {
 public:
  explicit PerfScript(std::string_view within) : within_(within) {}

  void read(std::string_view line) {
    if (line.starts_with('#')) return;
    if (trim(line).empty()) return end_sample();
    if (const std::optional<SampleLine> sample = parse_sample(line)) {
      end_sample();
      begin_sample(*sample);
      line = sample->frame;
    }
    if (event_ == nullptr || stack_.size() == kDeepestStack) return;
    if (std::optional<StackFrame> frame = parse_frame(line)) stack_.push_back(std::move(*frame));
  }

  Profile summarise() {
    end_sample();
    if (events_.empty()) throw EmptyCapture("it holds no sample");
    // Different events cannot be added up.
    const auto best = std::ranges::max_element(events_, {}, [](const auto& each) {
      return std::tuple(is_clock(each.first), each.first == "cycles", each.second.samples);
    });
    auto& [name, event] = *best;
    const bool is_time = is_clock(name) && has_periods_;
    Profile profile = event.tree.summarise({is_time ? 1e-9 : 1, true});
    profile.format = "perf";
    profile.is_user_only = is_user_only_;
    if (is_time) profile.time_within = event.period_within * 1e-9;
    if (!is_time) profile.unit = has_periods_ ? name : "samples";
    if (events_.size() > 1) {
      profile.notes.push_back(
          fmt::format("it has {} kinds of event, and only {} is counted", events_.size(), name));
    }
    if (const double share =
            static_cast<double>(event.unnamed) / static_cast<double>(event.samples);
        event.samples > 0 && share > 0.25) {
      profile.notes.push_back(fmt::format(
          "{} of the samples are in code without symbols; profile a build that is not stripped",
          format_quantity(share, unit::kRatio, 2)));
    }
    return profile;
  }

 private:
  struct Event {
    CallTree tree;
    std::int64_t samples = 0;
    std::int64_t unnamed = 0;
    double period_within = 0;
  };

  void begin_sample(const SampleLine& sample) {
    static const Regex user_only(R"([:/][pPH]*u[pPH]*$)");
    if (sample.event != last_event_.first) {
      last_event_ = {std::string(sample.event), event_called(sample.event)};
      is_user_only_ = is_user_only_ || user_only.is_in(sample.event);
    }
    event_ = &events_[last_event_.second];
    if (events_.size() > kMostPerfEvents)
      throw std::runtime_error("it is past the limit of 32 kinds of event");
    has_periods_ = has_periods_ && sample.period;
    period_ = static_cast<double>(sample.period.value_or(1));
    is_main_thread_ = sample.is_main_thread;
  }

  bool has_frame(std::string_view start) const {
    return std::ranges::any_of(stack_,
                               [&](auto& each) { return each.function.starts_with(start); });
  }

  bool is_outside() const {
    return !within_.empty() && !has_frame(within_) &&
           (has_frame("__libc_start") || stack_.back().function == "main");
  }

  /// Takes a sample that is not outside. Unwinding may lose its way below the function that is
  /// looked for, so such a stack of a main thread counts too, unless it is the dynamic loader's.
  bool is_within() const {
    if (within_.empty()) return false;
    return has_frame(within_) || (is_main_thread_ && !stack_.back().is_in_loader);
  }

  void end_sample() {
    if (event_ == nullptr) return;
    if (stack_.empty()) stack_.push_back({std::string(kUnknown)});
    // Where unwinding loses its way, it ends in addresses that are no code.
    while (stack_.size() > 1 && stack_.back().function == kUnknown) stack_.pop_back();
    if (is_outside()) {
      stack_.clear();
      event_ = nullptr;
      return;
    }
    if (is_within()) event_->period_within += period_;
    // Unwinding gets more or less far through the C library's start-up, which would split the
    // graph.
    const auto main = std::ranges::find(stack_, "main", &StackFrame::function);
    if (stack_.end() - main > 1 && (main + 1)->is_system) stack_.erase(main + 1, stack_.end());
    CallTree::Node node = CallTree::kRoot;
    for (const StackFrame& frame : std::views::reverse(stack_))
      node = event_->tree.call(node, frame.function, frame.is_system);
    event_->tree.charge(node, period_);
    ++event_->samples;
    event_->unnamed += stack_.front().is_named ? 0 : 1;
    stack_.clear();
    event_ = nullptr;
  }

  std::string_view within_;
  std::map<std::string, Event> events_;
  /// As it was written, and as events_ has it.
  std::pair<std::string, std::string> last_event_;
  bool has_periods_ = true;
  bool is_user_only_ = false;
  /// These four are of the sample that is being read.
  Event* event_ = nullptr;
  double period_ = 0;
  bool is_main_thread_ = false;
  std::vector<StackFrame> stack_;
};

}  // namespace

bool is_perf_sample(std::string_view line) {
  return parse_sample(line).has_value();
}

Profile read_perf_script(Input& input, std::string_view within) {
  PerfScript script(within);
  for (std::string line; input.read_line(line);) {
    if (input.ended_within_line() && !trim(line).empty() && !line.ends_with(')'))
      throw std::runtime_error("it is cut short: its last line has no end");
    script.read(line);
  }
  return script.summarise();
}

}  // namespace ikbench::formats::profile
