#include "harness/workloads/tensor_trace/dump.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/formats/model/model_files.h"
#include "harness/workloads/tensor_trace/scan.h"

namespace ikbench::tensor_trace {
namespace {

namespace fs = std::filesystem;

/// The first number that is a word of its own, as in "h.3.fc1" and "layer_3", or that follows a
/// word for a layer, as in "h3" and unlike "fc1" or "fp16".
std::optional<std::int64_t> layer_in(const std::string& name) {
  static const Regex layer(
      R"((?:layer|block|(?:^|[^a-z])(?:h|l|blk|hidden|layers|blocks)|^|[^a-z0-9])(\d{1,9})(?:\D|$))");
  // GPT-2's ln_1 is a part of a layer.
  const std::string lower = replace_all(to_lower(name), "ln_", "ln");
  const auto found = layer.search(lower);
  return found ? parse_number<std::int64_t>(found->back()) : std::nullopt;
}

/// Pads each number, so that "step.10" sorts after "step.9".
std::string sortable(const std::string& name) {
  static const Regex number(R"(\d+)");
  static const Regex too_wide(R"(0*(\d{12,}))");
  return too_wide.replace(number.replace(name, R"(000000000000\0)"), R"(\1)");
}

/// Inputs and embeddings come before the layers, and whatever else has none after them.
auto place_of(const Step& step) {
  const std::string lower = to_lower(step.tensor.name);
  const auto has = [&](const char* word) { return lower.find(word) != lower.npos; };
  const int stage = step.layer                                             ? 1
                    : has("emb") || has("inp") || has("wte") || has("wpe") ? 0
                    : has("logit") || has("head")                          ? 3
                                                                           : 2;
  return std::tuple(stage, step.layer, sortable(lower));
}

Dump open_tensors(const fs::path& path) {
  const std::vector<formats::TensorFile> files = fs::is_directory(path)
                                                     ? formats::read_model_files(path).files
                                                     : std::vector{formats::read_tensor_file(path)};
  Dump dump;
  std::vector<std::pair<decltype(place_of({})), Step>> placed;
  for (const formats::TensorFile& file : files) {
    for (const formats::Tensor& tensor : file.tensors) {
      if (tensor.dtype.starts_with('I') || tensor.dtype.starts_with('U') ||
          tensor.dtype == "BOOL") {
        ++dump.passed_over;
      } else if (can_scan(tensor.dtype)) {
        const Step step{tensor, layer_in(tensor.name), file.path};
        placed.emplace_back(place_of(step), step);
      } else {
        throw std::runtime_error(fmt::format("{}: {} has the dtype {}; dump it as F32, F16 or BF16",
                                             file.path.string(), formats::mention(tensor.name),
                                             tensor.dtype));
      }
    }
  }
  std::ranges::stable_sort(placed, {}, [](const auto& each) -> const auto& { return each.first; });
  for (auto& [place, step] : placed) dump.steps.push_back(std::move(step));
  return dump;
}

Step doppler_step(const Json& entry) {
  const Json& output = lookup(entry, "output");
  const Json& stats = lookup(output, "stats");
  if (!stats.is_object()) throw std::runtime_error("it has no `output.stats`");
  Step step{.tensor = {as_text(entry, lookup(entry, "label").is_string() ? "label" : "name"),
                       optional_text(output, "dtype").value_or("")},
            .statistics = {optional_number(stats, "min"), optional_number(stats, "max"),
                           optional_number(stats, "maxAbs"), optional_number(stats, "mean"),
                           optional_number(stats, "std"), lookup(output, "hasNaN") == true,
                           lookup(output, "hasInf") == true}};
  if (optional_number(entry, "layer") >= 0) step.layer = as_integer(entry, "layer");
  for (const Json& length : as_list(output, "shape"))
    step.tensor.shape.push_back(static_cast<std::uint64_t>(as_integer(length)));
  Statistics& own = step.statistics;
  if (formats::product_of(step.tensor.shape) == 0) return {step.tensor, step.layer};
  // JavaScript writes a number that is not finite as null.
  if (!own.magnitude && !own.has_nan && !own.has_infinity)
    throw std::runtime_error("it has no `maxAbs`");
  return step;
}

Dump open_doppler(const fs::path& path) {
  const Json trace = formats::read_json_file(path);
  if (!lookup(trace, "steps").is_array())
    throw std::runtime_error(path.string() + ": it has no list of `steps`");
  Dump dump;
  for (const Json& entry : as_list(trace, "steps")) {
    try {
      dump.steps.push_back(doppler_step(entry));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          fmt::format("{}: step {}: {}", path.string(), dump.steps.size(), error.what()));
    }
  }
  return dump;
}

}  // namespace

std::string Step::label() const {
  const std::string name = shorten(tensor.name, 80);
  return layer ? fmt::format("layer {} ({})", *layer, name) : name;
}

Dump open_dump(const fs::path& path) {
  if (!fs::exists(path)) throw std::runtime_error(path.string() + ": there is no such file");
  Dump dump =
      to_lower(path.extension().string()) == ".json" ? open_doppler(path) : open_tensors(path);
  if (dump.steps.empty()) throw std::runtime_error(path.string() + ": it holds no activations");
  return dump;
}

}  // namespace ikbench::tensor_trace
