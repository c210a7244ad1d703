#include "harness/formats/model/footprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/base/text.h"
#include "harness/formats/model/tensor_names.h"

namespace ikbench::formats {
namespace {

using Use = TensorRole::Use;
using Kind = Layer::Kind;

/// A layer that compresses its context by this much picks among the entries with an indexer. One
/// that compresses it further reads them all.
constexpr double kIndexedCompression = 4;

struct LayerTensors {
  bool is_present = false;
  bool attends = false;
  bool recurs = false;
  bool has_recurrence_input = false;
  /// It has a matrix whose name tells nothing, which may belong to a kind of attention.
  bool has_other_matrix = false;
  double expert_bytes = 0;
  std::optional<double> fused_rows;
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
    layer.attends |= role.use == Use::Attention || role.use == Use::KeyProjection ||
                     role.use == Use::FusedProjection;
    layer.recurs |= role.use == Use::Recurrence || role.use == Use::RecurrenceInput;
    layer.has_recurrence_input |= role.use == Use::RecurrenceInput;
    layer.has_other_matrix |= role.use == Use::Other && tensor.shape.size() > 1;
    if (role.use == Use::RoutedExpert) layer.expert_bytes += static_cast<double>(tensor.bytes);
    // GPT-2 stores this one transposed.
    if (role.use == Use::FusedProjection && rows_of(tensor))
      layer.fused_rows = static_cast<double>(std::ranges::max(tensor.shape));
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
  for (std::size_t index = 0; index < tally.layers.size(); ++index) {
    if (tally.layers[index].expert_bytes > 0 && !architecture.layers[index].expert_share)
      return "it has experts, but its settings do not say how many a token uses";
  }
  return std::nullopt;
}

/// The elements that a layer caches for each token.
std::optional<double> width_of(const LayerTensors& tensors, const Layer& layer,
                               const Architecture& architecture) {
  if (!tensors.attends) return std::nullopt;
  if (architecture.hides_cache_width) return layer.cache_width;
  // With no V projection the values are made from the keys, and engines still keep both.
  if (tensors.key_rows) return *tensors.key_rows + tensors.value_rows.value_or(*tensors.key_rows);
  // The settings may give the KV heads by a key that is not known, and the rows may hold a gate.
  if (layer.cache_width && layer.query_width && tensors.fused_rows > layer.query_width)
    return std::min(*layer.cache_width, *tensors.fused_rows - *layer.query_width);
  return layer.cache_width;
}

/// How many of the cached tokens a layer with a cache of a known kind attends to.
double tokens_seen(Kind kind, const Architecture& architecture, double context) {
  double reach = context;
  if (kind == Kind::Chunked) reach = std::fmod(context, *architecture.chunk);
  if (kind == Kind::Sliding || kind == Kind::PerhapsSliding)
    reach = std::min(context, *architecture.window);
  if (architecture.compresses_context) return reach;
  return std::min(reach, architecture.picked_tokens.value_or(reach));
}

/// The elements that a layer reads of its compressed context, and of its indexer's keys.
double compressed_elements(const Layer& layer, double width, const Architecture& architecture,
                           double context) {
  if (!layer.compression) return 0;
  const double entries = std::floor(context / *layer.compression);
  if (*layer.compression > kIndexedCompression) return width * entries;
  return width * std::min(entries, architecture.picked_tokens.value_or(0)) +
         architecture.index_width.value_or(0) * entries;
}

/// What the layers read of their caches, and the number of layers for which that is not all.
struct CacheTally {
  double elements = 0;
  std::size_t recurrent = 0;
  std::size_t sharing = 0;
  std::size_t unknown = 0;
  bool is_window_unsure = false;
};

CacheTally tally_cache(const Tally& tally, const Architecture& architecture, double context) {
  const bool tensors_show_recurrence = std::ranges::any_of(tally.layers, &LayerTensors::recurs);
  CacheTally cache;
  for (std::size_t index = 0; index < tally.layers.size(); ++index) {
    const LayerTensors& tensors = tally.layers[index];
    const Layer& layer = architecture.layers[index];
    if (!tensors.attends && !tensors.recurs && !tensors.has_other_matrix) continue;
    if (tensors.recurs || layer.kind == Kind::Recurrent) {
      ++cache.recurrent;
      const bool attends_too = tensors.has_recurrence_input && tensors.key_rows;
      if (!attends_too || layer.kind == Kind::Recurrent) continue;
    }
    const auto width = width_of(tensors, layer, architecture);
    if (layer.kind == Kind::Sharing) {
      ++cache.sharing;
    } else if (!width || layer.kind == Kind::Unknown ||
               (layer.kind == Kind::PerhapsRecurrent && !tensors_show_recurrence)) {
      ++cache.unknown;
    } else {
      const double tokens = tokens_seen(layer.kind, architecture, context);
      cache.is_window_unsure |= layer.kind == Kind::PerhapsSliding && tokens < context;
      cache.elements += *width * tokens + compressed_elements(layer, *width, architecture, context);
    }
  }
  return cache;
}

void add_doubts(const CacheTally& cache, const Architecture& architecture, double context,
                std::vector<std::string>& doubts) {
  if (cache.unknown > 0) {
    const auto& setting =
        architecture.local_setting ? architecture.local_setting : architecture.linear_setting;
    doubts.push_back(fmt::format("the cache or state of {} of an unknown kind is not counted{}",
                                 count_of(cache.unknown, "layer"),
                                 setting ? " (`" + *setting + "` is not understood)" : ""));
  }
  if (cache.recurrent > 0)
    doubts.push_back(
        fmt::format("the state of {}, which does not grow with the context, is left out",
                    count_of(cache.recurrent, "recurrent layer")));
  if (cache.sharing > 0)
    doubts.push_back(fmt::format("a cache counts once, though it is read again by {} with no cache",
                                 count_of(cache.sharing, "later layer")));
  if (cache.is_window_unsure)
    doubts.emplace_back("it does not say which layers have a sliding window, so all are taken to");
  if (architecture.chunk && context >= *architecture.chunk)
    doubts.emplace_back("a chunked layer counts only the tokens of its present chunk");
  if (architecture.compresses_context ? !architecture.picked_tokens || !architecture.index_width
                                      : architecture.picked_tokens.has_value())
    doubts.emplace_back(
        "its attention is sparse, and what it reads to pick the tokens is not counted");
  if (architecture.loop_setting)
    doubts.push_back(fmt::format("each layer counts once, though `{}` may run it several times",
                                 *architecture.loop_setting));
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
  for (std::size_t index = 0; index < tally.layers.size(); ++index) {
    footprint.active_weight_bytes += std::round(
        tally.layers[index].expert_bytes * architecture.layers[index].expert_share.value_or(0));
  }
  // A final norm is small. Anything large may be a part that decoding never runs.
  if (tally.unexplained > 0.01 * tally.all) {
    footprint.doubts.emplace_back(
        "large tensors outside its layers were not recognised, and are not counted");
  } else {
    footprint.active_weight_bytes += tally.unexplained;
  }
  const CacheTally cache = tally_cache(tally, architecture, context);
  footprint.kv_bytes = cache.elements * element;
  add_doubts(cache, architecture, context, footprint.doubts);
  return footprint;
}

}  // namespace ikbench::formats
