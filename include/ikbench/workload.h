#pragma once

// Adds a workload to ikbench. Link ikbench::main, which holds main() and the built-in workloads.
//
//   void fill(benchmark::State& state, ikbench::Case& given) {
//     std::vector<char> bytes(given.integer("size"));
//     for (auto _ : state) { std::ranges::fill(bytes, 1); benchmark::ClobberMemory(); }
//     state.SetBytesProcessed(state.iterations() * bytes.size());
//   }
//   const auto added = ikbench::define("fill", "Fills memory", fill)
//                          .parameter("size", ikbench::Type::Size, "1MiB", "How much");

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <vector>

namespace ikbench {

namespace extension {
struct Defined;
}

/// How a suite writes a parameter, and which of Case's functions reads it.
enum class Type {
  Integer,   ///< integer()
  Size,      ///< 4KiB; integer(), in bytes
  Number,    ///< 0.5 or 50%; number()
  Duration,  ///< 20ms; number(), in seconds
  Flag,      ///< flag()
  Text,      ///< text()
  Path,      ///< From the suite's folder; text(), absolute
};

/// The case that is being measured. It lives in a worker process, where a crash costs only itself.
class Case {
 public:
  virtual ~Case() = default;

  /// These throw if there is no such parameter of that type, which makes the case an error.
  virtual std::int64_t integer(const std::string& name) const = 0;
  virtual double number(const std::string& name) const = 0;
  virtual bool flag(const std::string& name) const = 0;
  virtual std::string text(const std::string& name) const = 0;

  /// Differs from case to case and from run to run, and is recorded.
  virtual std::uint64_t seed() const = 0;

  /// Ends the case as skipped, since this machine lacks what it needs. It does not return.
  virtual void skip(const std::string& reason) const = 0;

  /// What the lambda `make` gives. It is called in the case's first sample, and not again.
  template <typename Make>
  auto& once(Make make) {
    using Made = decltype(make());
    std::shared_ptr<void>& kept = kept_[typeid(Make)];
    if (!kept) kept = std::shared_ptr<Made>(new Made(make()));
    return *static_cast<Made*>(kept.get());
  }

 private:
  std::map<std::type_index, std::shared_ptr<void>> kept_;
};

/// An ordinary Google Benchmark function, which is called for each sample. Only its loop is timed.
/// An exception or State::SkipWithError makes the case an error.
///
/// Every workload has the metric `time`, for one iteration. SetBytesProcessed gives it `bandwidth`,
/// and SetItemsProcessed `item_rate`.
using Body = std::function<void(benchmark::State& state, Case& given)>;

/// What a workload says of itself. Suites are checked against it, and `ikbench workloads` shows it.
/// A mistake here is reported when the program starts.
class Definition {
 public:
  explicit Definition(extension::Defined& defined) : defined_(&defined) {}

  /// `usual` is its default, as a suite would write it. If that is empty, a suite must give it.
  Definition parameter(const std::string& name, Type type, const std::string& usual,
                       const std::string& help) const;

  /// One of some lower-case words, by default the first. Case::text reads it.
  Definition choice(const std::string& name, const std::vector<std::string>& words,
                    const std::string& help) const;

  /// That parameter says what is being tested, so a stored baseline applies even if it differs.
  Definition under_test(const std::string& name) const;

  /// Makes a metric of `state.counters[name]`, with the counter's flags applied. `unit` is "s",
  /// "B", "B/s", "1/s", "ratio" or "count"; `better` is "higher", "lower" or "neither".
  Definition counter(const std::string& name, const std::string& unit, const std::string& better,
                     const std::string& help) const;

  /// The loop reports its own time, through State::SetIterationTime.
  Definition manual_time() const;

 private:
  extension::Defined* defined_;
};

#ifdef __OPTIMIZE__
constexpr bool kCallerIsOptimised = true;
#else
constexpr bool kCallerIsOptimised = false;
#endif

/// Call it before main(), to initialise a variable. Leave out the last argument.
Definition define(const std::string& name, const std::string& summary, Body body,
                  bool is_optimised = kCallerIsOptimised);

}  // namespace ikbench
