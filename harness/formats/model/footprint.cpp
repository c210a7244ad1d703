#include "harness/formats/model/footprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/core/text.h"
#include "harness/formats/model/tensor_names.h"

namespace ikbench::formats {
namespace {

using Use = TensorRole::Use;

struct LayerTensors {
  bool is_present = false;
  bool attends = false;
  bool recurs = false;
  std::optional<double> key_rows;
  std::optional<double> value_rows;
};

/// A quantiser may flatten a matrix into one column.
std::optional<double> rows_of(const Tensor& tensor) {
  if (tensor.shape.size() != 2 || tensor.shape.back() <= 1) return std::nullopt;
  return static_cast<double>(tensor.shape.front());
}

/// The tensors' bytes, by how a token uses them.
struct Tally {
  double all = 0;
  double in_full = 0;
  double embedding = 0;
  double embedding_row = 0;
  double output = 0;
  double experts = 0;
  double constants = 0;
  /// Outside the layers, with a name that tells nothing.
  double unexplained = 0;
  std::vector<LayerTensors> layers;
  std::set<std::string> stacks;

  void add(const Tensor& tensor) {
    const auto bytes = static_cast<double>(tensor.bytes);
    const double row = tensor.shape.empty() || bytes == 0
                           ? bytes
                           : bytes / static_cast<double>(tensor.shape.front());
    const TensorRole role = role_of(tensor.name);
    all += bytes;
    // Layers past the declared number predict further tokens.
    if (role.use == Use::Idle || role.layer >= layers.size()) return;
    if (role.layer) add_to_layer(tensor, role);
    if (role.use == Use::Embedding) {
      embedding += bytes;
      embedding_row += row;
    } else if (role.use == Use::RoutedExpert) {
      experts += bytes;
    } else {
      (role.use == Use::Other && !role.layer ? unexplained : in_full) +=
          role.use == Use::Lookup ? row : bytes;
    }
    if (role.use == Use::Output && tensor.shape.size() > 1) output += bytes;
    if (role.use == Use::Constant) constants += bytes;
  }

  void add_to_layer(const Tensor& tensor, const TensorRole& role) {
    stacks.insert(role.stack);
    LayerTensors& layer = layers[*role.layer];
    layer.is_present = true;
    layer.attends = layer.attends || role.use == Use::Attention || role.use == Use::KeyProjection;
    layer.recurs = layer.recurs || role.use == Use::Recurrence;
    if (role.use == Use::KeyProjection) layer.key_rows = rows_of(tensor);
    if (role.use == Use::ValueProjection) layer.value_rows = rows_of(tensor);
  }
};

std::optional<std::string> obstacle_in(const Tally& tally, const Architecture& architecture) {
  if (architecture.obstacle) return architecture.obstacle;
  if (tally.stacks.size() > 1) {
    return fmt::format(
        "it has several stacks of layers, such as '{}' and '{}', and which decodes is not known",
        shorten(*tally.stacks.begin(), 60), shorten(*tally.stacks.rbegin(), 60));
  }
  if (const auto absent = std::ranges::find(tally.layers, false, &LayerTensors::is_present);
      absent != tally.layers.end())
    return fmt::format("its settings count {}, but no tensor is of layer {}",
                       count_of(tally.layers.size(), "layer"), absent - tally.layers.begin());
  if (tally.embedding == 0) return "its embedding table was not recognised";
  if (tally.output == 0 && architecture.is_declared_untied)
    return "it has no output tensor, and its embedding is not tied";
  if (tally.experts == 0 && architecture.experts > 1)
    return "its experts' tensors were not recognised";
  if (tally.experts > 0 &&
      !(architecture.active_experts && architecture.active_experts <= architecture.experts))
    return "it has experts, but its settings do not say how many a token uses";
  return std::nullopt;
}

/// How many of the cached tokens a layer of a known kind attends to.
double tokens_seen(Layer::Kind kind, const Architecture& architecture, double context) {
  const double reach = kind == Layer::Kind::Full      ? context
                       : kind == Layer::Kind::Chunked ? std::fmod(context, *architecture.chunk)
                                                      : std::min(context, *architecture.window);
  return std::min(reach, architecture.picked_tokens.value_or(reach));
}

void add_cache(const Tally& tally, const Architecture& architecture, double context, double element,
               Footprint& footprint) {
  using Kind = Layer::Kind;
  std::size_t unknown = 0;
  bool is_window_unsure = false;
  for (std::size_t index = 0; index < tally.layers.size(); ++index) {
    const LayerTensors& tensors = tally.layers[index];
    const Layer& layer = architecture.layers[index];
    constexpr double kNotKnown = -1;
    double width =
        tensors.attends && !tensors.recurs ? layer.cache_width.value_or(kNotKnown) : kNotKnown;
    if (tensors.key_rows && tensors.value_rows && !architecture.has_latent_cache && !tensors.recurs)
      width = *tensors.key_rows + *tensors.value_rows;
    if (width == kNotKnown || layer.kind == Kind::Unknown) {
      ++unknown;
      continue;
    }
    const double tokens = tokens_seen(layer.kind, architecture, context);
    is_window_unsure = is_window_unsure || (layer.kind == Kind::PerhapsSliding && tokens < context);
    footprint.kv_bytes += width * element * tokens;
  }
  if (unknown > 0)
    footprint.doubts.push_back(fmt::format(
        "the cache or state of {} of an unknown kind is not counted", count_of(unknown, "layer")));
  if (is_window_unsure)
    footprint.doubts.emplace_back(
        "it does not say which layers have a sliding window, so all are taken to");
  if (architecture.chunk && context >= *architecture.chunk)
    footprint.doubts.emplace_back("a chunked layer counts only the tokens of its present chunk");
  if (architecture.picked_tokens)
    footprint.doubts.emplace_back(
        "its attention is sparse, and what it reads to pick the tokens is not counted");
}

}  // namespace

Footprint footprint_of(const ModelFiles& model, const Architecture& architecture, double context,
                       double element) {
  Tally tally{.layers = std::vector<LayerTensors>(architecture.layers.size())};
  for (const TensorFile& file : model.files) {
    for (const Tensor& tensor : file.tensors) tally.add(tensor);
  }
  Footprint footprint{.weight_bytes = tally.all, .obstacle = obstacle_in(tally, architecture)};
  if (footprint.obstacle) return footprint;

  footprint.constant_bytes = tally.constants;
  // A tied table is the output's matrix too, so it is read whole.
  footprint.active_weight_bytes =
      tally.in_full + (tally.output > 0 ? tally.embedding_row : tally.embedding);
  if (tally.experts > 0)
    footprint.active_weight_bytes +=
        tally.experts * *architecture.active_experts / *architecture.experts;
  // A final norm is small. Anything large may be a part that decoding never runs.
  if (tally.unexplained > 0.01 * tally.all) {
    footprint.doubts.emplace_back(
        "large tensors outside its layers were not recognised, and are not counted");
  } else {
    footprint.active_weight_bytes += tally.unexplained;
  }
  add_cache(tally, architecture, context, element, footprint);
  if (!architecture.is_known) {
    footprint.doubts.push_back(fmt::format(
        "the architecture '{}' is not known, and is taken to read each of its layers once",
        architecture.name));
  }
  return footprint;
}

}  // namespace ikbench::formats
