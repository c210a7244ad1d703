#include <ikbench/workload.h>

#include <algorithm>
#include <random>
#include <vector>

namespace {

void sort_numbers(benchmark::State& state, ikbench::Case& given) {
  const std::vector<unsigned>& shuffled = given.once("numbers", [&] {
    std::vector<unsigned> numbers(given.integer("count"));
    std::generate(numbers.begin(), numbers.end(), std::mt19937(given.seed()));
    return numbers;
  });
  const bool is_stable = given.text("algorithm") == "stable";
  std::vector<unsigned> numbers;
  for (auto _ : state) {
    numbers = shuffled;
    is_stable ? std::stable_sort(numbers.begin(), numbers.end())
              : std::sort(numbers.begin(), numbers.end());
  }
  if (!std::is_sorted(numbers.begin(), numbers.end())) state.SkipWithError("they are not in order");
  state.SetItemsProcessed(state.iterations() * given.integer("count"));
}

const auto added = ikbench::define("sort", "Sorts random numbers", sort_numbers)
                       .parameter("count", ikbench::Type::Integer, "1000", "How many.")
                       .choice("algorithm", {"quick", "stable"}, "Which of the library's to use.");

}  // namespace
