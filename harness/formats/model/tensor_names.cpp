#include "harness/formats/model/tensor_names.h"

#include <algorithm>
#include <vector>

#include "harness/base/text.h"

namespace ikbench::formats {
namespace {

using Use = TensorRole::Use;
using Parts = std::vector<std::string>;
using Words = std::initializer_list<std::string_view>;

bool has_part(const Parts& parts, Words words) {
  return std::ranges::find_first_of(parts, words) != parts.end();
}

bool has_part_starting(const Parts& parts, Words starts) {
  return std::ranges::find_first_of(parts, starts,
                                    [](const std::string& part, std::string_view start) {
                                      return part.starts_with(start);
                                    }) != parts.end();
}

bool is_idle(const Parts& parts) {
  return has_part_starting(parts, {"vision", "visual", "audio", "mtp", "nextn", "multi_modal",
                                   "mm_projector", "embed_vision", "embed_audio", "medusa",
                                   "patch_merger", "pre_mm_projector"}) ||
         has_part({parts.front()}, {"v", "a", "mm", "mlp1", "vpm", "resampler"});
}

Use use_in_a_layer(const Parts& parts) {
  const bool is_stacked_expert =
      std::ranges::any_of(parts, [](const std::string& part) { return part.ends_with("_exps"); });
  if (is_stacked_expert || has_part(parts, {"experts", "switch_mlp"}) ||
      (has_part(parts, {"block_sparse_moe"}) &&
       has_part(parts, {"input_linear", "output_linear"}))) {
    return Use::RoutedExpert;
  }
  if (has_part_starting(parts,
                        {"ssm_", "mamba", "linear_attn", "time_mix", "shortconv", "conv", "A_log"}))
    return has_part(parts, {"in_proj", "ssm_in"}) ? Use::RecurrenceInput : Use::Recurrence;
  // These have keys too, but not those of the layer's cache.
  if (has_part_starting(parts, {"cross_attn", "indexer", "compressor"})) return Use::Other;
  if (has_part(parts, {"tid2eid"})) return Use::Lookup;
  if (parts.back() == "weight" && has_part(parts, {"k_proj", "wk", "attn_k"}))
    return Use::KeyProjection;
  if (parts.back() == "weight" && has_part(parts, {"v_proj", "wv", "attn_v"}))
    return Use::ValueProjection;
  if (parts.size() == 2 && parts.front() == "attn" && parts.back() == "bias") return Use::Constant;
  if (has_part_starting(
          parts, {"qkv_proj", "attn_qkv", "c_attn", "query_key_value", "Wqkv", "wqkv", "W_pack"}))
    return parts.back() == "weight" ? Use::FusedProjection : Use::Attention;
  if (has_part_starting(parts, {"k_proj", "kv_proj", "kv_a_proj", "attn_kv", "wk"}))
    return Use::Attention;
  const bool is_dense =
      has_part_starting(parts, {"mlp", "ffn", "feed_forward", "block_sparse_moe"}) ||
      has_part(parts, {"up_proj", "down_proj", "gate_proj", "gate"});
  return is_dense ? Use::Dense : Use::Other;
}

Use use_outside_layers(const Parts& parts) {
  if (has_part(parts, {"embed_tokens", "token_embd", "wte", "word_embeddings", "tok_embeddings",
                       "embed_in", "embeddings", "embed"}))
    return Use::Embedding;
  if (has_part(parts, {"embed_tokens_per_layer", "per_layer_token_embd"})) return Use::Lookup;
  if (has_part(parts, {"lm_head", "output", "embed_out", "output_layer", "head"}))
    return Use::Output;
  if (has_part_starting(parts, {"altup_", "per_layer_model_proj"})) return Use::Dense;
  return has_part(parts, {"wpe", "position_embd", "embed_positions"}) ? Use::Constant : Use::Other;
}

}  // namespace

TensorRole role_of(const std::string& name) {
  constexpr std::size_t kMostDigits = 9;
  const Parts parts = split(name, '.');
  if (is_idle(parts)) return {Use::Idle};
  const auto number = std::ranges::find_if(parts, [](const std::string& part) {
    return !part.empty() && part.size() <= kMostDigits && std::ranges::all_of(part, is_digit);
  });
  if (number == parts.end() || number + 1 == parts.end()) return {use_outside_layers(parts)};
  // In "projections.2.weight" the number is that of one matrix, and not of a layer.
  if (has_part_starting({number[1]}, {"weight", "bias", "scale", "qweight", "qzeros", "g_idx"}))
    return {use_outside_layers(parts)};
  return {use_in_a_layer({number + 1, parts.end()}), std::stoul(*number),
          join({parts.begin(), number}, ".")};
}

}  // namespace ikbench::formats
