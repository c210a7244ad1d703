#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/support/device_kernels.h"
#include "harness/workloads/support/device_workload.h"

namespace ikbench {
namespace device_memtest {
namespace {

using devices::Word;
using devices::WordPattern;

/// OpenCL limits a buffer, and a display's watchdog the time of a kernel.
constexpr std::uint64_t kLargestPiece = 1 << 30;
constexpr std::size_t kAddressesKept = 16;
constexpr std::size_t kAddressesShown = 3;

namespace param {
using namespace devices::param;
const Parameter<std::string> size{
    {.name = "size",
     .help = "How much to test: a size such as 8GiB, or a share of the free memory such as 50%. "
             "`auto` is 95%, or 25% on a device that uses the host's memory.",
     .default_value = "auto",
     .keywords = {"auto"}}};
const Parameter<std::int64_t> passes{{.name = "passes",
                                      .type = ParameterType::Integer,
                                      .help = "How often to go through the four patterns.",
                                      .default_value = "2",
                                      .minimum = 1,
                                      .maximum = 100'000}};
}  // namespace param

namespace metric {
const MetricSpec errors{"errors",
                        unit::kCount,
                        Better::Lower,
                        MetricKind::Exact,
                        "How often a word of 8 bytes was read back wrong. Any one fails the run.",
                        true};
const MetricSpec tested{.name = "tested",
                        .unit = unit::kBytes,
                        .help = "The memory that was tested.",
                        .headline = true};
const MetricSpec tested_share{.name = "tested_share",
                              .unit = unit::kRatio,
                              .help = "That, as a share of all the device's memory."};
}  // namespace metric

/// Bytes, or else a share of the free memory.
struct Amount {
  double value = 0;
  bool is_share = false;
};

std::optional<Amount> parse_amount(std::string_view text) {
  try {
    const bool is_share = trim(text).ends_with('%');
    const double value = parse_quantity(text, is_share ? kPlain : kSize).value;
    const bool fits = is_share ? value > 0 && value <= 1 : value >= 4096 && value <= 0x1p44;
    return fits ? std::optional(Amount{value, is_share}) : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

struct NamedPattern {
  const char* name;
  WordPattern words;
};

/// Each is also tested as its complement. A constant finds bits that are stuck or that disturb
/// their neighbours, and a pattern with no word twice finds two addresses that share a cell.
std::vector<NamedPattern> patterns_of(std::int64_t pass, std::mt19937_64& random) {
  const Word walking = Word{0x0101010101010101} << (pass / 2 % 8);
  return {{"address", {.step = sizeof(Word)}},
          {"zeros and ones", {}},
          {"moving inversions", {.start = pass % 2 == 0 ? Word{0x5555555555555555} : walking}},
          {"random", {.start = random(), .step = 1, .is_hashed = true}}};
}

std::string describe_bits(Word bits) {
  if (std::popcount(bits) > 4)
    return count_of(static_cast<std::size_t>(std::popcount(bits)), "bit");
  std::vector<int> places;
  for (; bits != 0; bits &= bits - 1) places.push_back(std::countr_zero(bits));
  return fmt::format("bit{} {}", places.size() == 1 ? "" : "s", fmt::join(places, ", "));
}

class MemoryTest {
 public:
  explicit MemoryTest(platform::Device& device) : kernels_(device) {}

  /// Unless it `must_fit`, it takes what it can get.
  void allocate(std::uint64_t bytes, bool must_fit) {
    const std::uint64_t largest =
        std::min(kLargestPiece, kernels_.device().facts().largest_buffer.value_or(kLargestPiece));
    while (bytes - tested_ >= sizeof(Word)) {
      try {
        devices::Array piece =
            kernels_.allocate(std::min(largest, bytes - tested_) / sizeof(Word) * sizeof(Word));
        // Some drivers find the memory only when it is first used.
        kernels_.fill(piece, {});
        kernels_.stream().drain();
        tested_ += piece.bytes;
        pieces_.push_back(std::move(piece));
      } catch (const platform::OutOfMemory&) {
        if (must_fit || pieces_.empty()) throw;
        return;
      }
    }
    if (pieces_.empty()) throw Skip("the device has no free memory to test");
  }

  /// All of it is written before any is read, so that a write to a wrong address shows.
  void test(const NamedPattern& pattern) {
    each_piece([&](const devices::Array& piece, std::uint64_t first) {
      kernels_.fill(piece, pattern.words.from(first));
    });
    check(pattern.name, pattern.words);
    check(pattern.name, pattern.words.inverted());
  }

  /// Throws unless a wrong bit in the very last word is found there.
  void find_planted_error() {
    const devices::Array& piece = pieces_.back();
    const Word wrong = 1;
    kernels_.fill(piece, {});
    kernels_.upload(piece, piece.bytes - sizeof wrong, &wrong, sizeof wrong);
    kernels_.check_and_invert(piece, {});
    const devices::Mismatches found = kernels_.take_mismatches();
    if (found.words != 1 || found.some.front().index != piece.words() - 1)
      throw std::runtime_error("its check does not find just the error that was planted");
  }

  std::uint64_t tested() const { return tested_; }
  std::uint64_t errors() const { return errors_; }

  std::string describe_errors() const {
    std::vector<std::string> places;
    for (const auto& [offset, bad] : bad_words_) {
      if (places.size() == kAddressesShown) break;
      places.push_back(fmt::format(
          "offset {:#x} held {:#018x} instead of {:#018x} ({}, pattern: {})", offset, bad.found,
          bad.expected, describe_bits(bad.found ^ bad.expected), bad.pattern));
    }
    const platform::DeviceFacts& device = kernels_.device().facts();
    return fmt::format("device {} gave {}: {}{}", device.index, count_of(errors_, "wrong read"),
                       join(places, "; "), device.whereabouts());
  }

  Json bad_words() const {
    Json::array_t list;
    for (const auto& [offset, bad] : bad_words_) {
      list.push_back({{"offset", offset},
                      {"expected", fmt::format("{:#018x}", bad.expected)},
                      {"found", fmt::format("{:#018x}", bad.found)},
                      {"pattern", bad.pattern}});
    }
    return list;
  }

 private:
  struct BadWord {
    Word expected;
    Word found;
    const char* pattern;
  };

  /// With the number of each piece's first word among all.
  void each_piece(const std::function<void(const devices::Array&, std::uint64_t)>& step) {
    std::uint64_t first = 0;
    for (const devices::Array& piece : pieces_) {
      step(piece, first);
      first += piece.words();
    }
  }

  void check(const char* name, WordPattern pattern) {
    each_piece([&](const devices::Array& piece, std::uint64_t first) {
      kernels_.check_and_invert(piece, pattern.from(first));
      const devices::Mismatches found = kernels_.take_mismatches();
      errors_ += found.words;
      for (const auto& [index, expected, seen] : found.some)
        bad_words_.try_emplace((first + index) * sizeof(Word), BadWord{expected, seen, name});
      while (bad_words_.size() > kAddressesKept) bad_words_.erase(std::prev(bad_words_.end()));
    });
  }

  devices::Kernels kernels_;
  std::vector<devices::Array> pieces_;
  std::uint64_t tested_ = 0;
  std::uint64_t errors_ = 0;
  /// By offset.
  std::map<std::uint64_t, BadWord> bad_words_;
};

/// `room` is the memory that was free, or zero if `wanted` is no share of that.
void report_coverage(const platform::DeviceFacts& device, double tested, double wanted, double room,
                     Result& result) {
  result.metrics[metric::tested] = Exact{tested};
  result.metrics[metric::tested_share] = Missing{"the driver does not say how much memory it has"};
  if (device.memory_bytes)
    result.metrics[metric::tested_share] =
        Exact{tested / static_cast<double>(*device.memory_bytes)};
  if (tested < 4 * static_cast<double>(device.cache_bytes.value_or(0)))
    result.limitations.emplace_back(
        "so little was tested that the device's cache may have held it");
  if (room == 0) return;
  // With most of it in other hands, a share of the rest says little of the device.
  const double whole = static_cast<double>(device.memory_bytes.value_or(0));
  const bool is_busy = !device.uses_host_memory() && room < whole / 2;
  if (tested >= 0.8 * wanted && !is_busy) return;
  const std::string note = fmt::format("only {} of {} was tested", format_bytes(tested),
                                       format_bytes(is_busy ? whole : wanted));
  result.limitations.push_back(note);
  result.doubts.push_back(
      {metric::errors, Verdict::Pass,
       note + ": end the programs that use the device, or set `size` in bytes"});
}

class DeviceMemtest final : public devices::DeviceWorkload {
 public:
  DeviceMemtest()
      : DeviceWorkload(
            {.name = "device_memtest",
             .summary = "Writes patterns over a GPU's free memory, and finds the bad bits",
             .mode = Mode::OneShot,
             .parameters = {param::size, param::passes, param::backend, param::device,
                            param::hardware_xids},
             .metrics =
                 devices::with_health({metric::errors, metric::tested, metric::tested_share})}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = DeviceWorkload::validate(parameters);
    const std::string& size = parameters[param::size];
    if (size != "auto" && !parse_amount(size)) {
      problems.push_back({{"size"},
                          "'" + shorten(size, 40) + "' is not an amount of memory to test",
                          "write a size from 4KiB to 16TiB, or a share of at most 100%"});
    }
    return problems;
  }

  /// A pass over 100 GB at 50 GB/s.
  Seconds further_time(const Parameters& parameters) const override {
    return Seconds(40) * parameters[param::passes];
  }

  Result measure(const CaseContext& context) override {
    const platform::BackendChoice choice = choose_backend(context.parameters);
    platform::Device& device = choice.backend.device(context.parameters[param::device]);
    devices::Health health(device.facts(), context.parameters);
    Result result;
    platform::describe_device(choice, device, result);
    health.explaining([&] { test(device, context, health, result); });
    health.report(result);
    return result;
  }

 private:
  static void test(platform::Device& device, const CaseContext& context, devices::Health& health,
                   Result& result) {
    MemoryTest memory(device);
    const Amount amount =
        parse_amount(context.parameters[param::size])
            .value_or(Amount{device.facts().uses_host_memory() ? 0.25 : 0.95, true});
    const auto room = static_cast<double>(devices::room_on(device));
    const double wanted = amount.is_share ? amount.value * room : amount.value;
    if (wanted > room) {
      throw Skip(fmt::format("device {} has no room for {}: {} is free", device.facts().index,
                             format_bytes(wanted), format_bytes(room)));
    }
    memory.allocate(static_cast<std::uint64_t>(wanted), !amount.is_share);
    health.start_measuring();

    std::mt19937_64 random(context.seed);
    const std::int64_t passes = context.parameters[param::passes];
    auto shown = Clock::now();
    for (std::int64_t pass = 0; pass < passes; ++pass) {
      for (const NamedPattern& pattern : patterns_of(pass, random)) {
        memory.test(pattern);
        if (Clock::now() - shown < Seconds(0.25)) continue;
        shown = Clock::now();
        health.look();
        context.show_progress(
            fmt::format("pass {} of {}, {}", pass + 1, passes, count_of(memory.errors(), "error")));
      }
    }
    result.metrics[metric::errors] = Exact{static_cast<double>(memory.errors())};
    report_coverage(device.facts(), static_cast<double>(memory.tested()), wanted,
                    amount.is_share ? room : 0, result);
    if (memory.errors() == 0) return memory.find_planted_error();
    result.effective["bad_words"] = memory.bad_words();
    result.checks.push_back({"memory holds its data", Verdict::Fail, memory.describe_errors()});
  }
};

}  // namespace
}  // namespace device_memtest

std::unique_ptr<Workload> make_device_memtest_workload() {
  return std::make_unique<device_memtest::DeviceMemtest>();
}

}  // namespace ikbench
