#pragma once

// Adds a workload to ikbench. Link ikbench::main, which holds main() and the built-in workloads.
//
//   void fill(benchmark::State& state, ikbench::Case& given) {
//     std::vector<char> bytes(given.integer("size"));
//     for (auto _ : state) { bytes.assign(bytes.size(), 1); benchmark::ClobberMemory(); }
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
#include <utility>
#include <vector>

namespace ikbench {

/// No part of the interface.
namespace extension {
struct Defined;
struct CaseFacts;
#ifdef __OPTIMIZE__
constexpr bool kIsOptimised = true;
#else
constexpr bool kIsOptimised = false;
#endif
}  // namespace extension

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

enum class Unit {
  Second,
  Byte,
  BytePerSecond,
  PerSecond,
  Ratio,
  Count,
  FlopPerSecond,
  Watt,
  Joule,
  Celsius
};

/// Which way a metric is better.
enum class Want { Higher, Lower, Neither };

/// The case that is being measured. It lives in a worker process, where a crash costs only itself.
class Case final {
 public:
  /// These throw if there is no such parameter of that type, which makes the case an error.
  std::int64_t integer(const std::string& name) const;
  double number(const std::string& name) const;
  bool flag(const std::string& name) const;
  std::string text(const std::string& name) const;

  /// Differs from run to run, and is recorded. For the same data each time, use a parameter.
  std::uint64_t seed() const;

  /// Ends the case as skipped, since this machine lacks what it needs.
  [[noreturn]] void skip(const std::string& reason) const;

  /// What `make` gives. It is called only the first time that this case asks for that name.
  template <typename Make>
  auto& once(const std::string& name, Make make) {
    using Made = decltype(make());
    std::shared_ptr<void>& kept = kept_[{name, typeid(Made)}];
    if (!kept) kept = std::shared_ptr<Made>(new Made(make()));
    return *static_cast<Made*>(kept.get());
  }

 private:
  friend struct extension::CaseFacts;
  explicit Case(const extension::CaseFacts& facts) : facts_(&facts) {}

  const extension::CaseFacts* facts_;
  std::map<std::pair<std::string, std::type_index>, std::shared_ptr<void>> kept_;
};

/// An ordinary Google Benchmark function, which is called for each sample. Only its loop is timed.
/// An exception or State::SkipWithError makes the case an error.
///
/// Every workload has the metric `time`, for one iteration. SetBytesProcessed gives it `bandwidth`,
/// and SetItemsProcessed `item_rate`.
using Body = std::function<void(benchmark::State& state, Case& given)>;

/// What a workload says of itself. Suites are checked against it, and `ikbench workloads` shows it.
/// A mistake here is reported when the program starts.
class Definition final {
 public:
  /// A suite must give it.
  Definition parameter(const std::string& name, Type type, const std::string& help) const;

  /// `usual` is its default, as a suite would write it.
  Definition parameter(const std::string& name, Type type, const std::string& usual,
                       const std::string& help) const;

  /// One of some lower-case words, by default the first. Case::text reads it.
  Definition choice(const std::string& name, const std::vector<std::string>& words,
                    const std::string& help) const;

  /// That parameter says what is being tested, so a stored baseline applies even if it differs.
  Definition under_test(const std::string& name) const;

  /// Makes a metric of `state.counters[name]`, with the counter's flags applied.
  Definition counter(const std::string& name, Unit unit, Want want, const std::string& help) const;

  /// The loop reports its own time, through State::SetIterationTime.
  Definition manual_time() const;

 private:
  friend struct extension::Defined;
  explicit Definition(extension::Defined& defined) : defined_(&defined) {}

  extension::Defined* defined_;
};

/// Call it before main(), to initialise a variable. Leave out the last argument.
Definition define(const std::string& name, const std::string& summary, Body body,
                  bool is_optimised = extension::kIsOptimised);

}  // namespace ikbench
