#include "harness/formats/model/architecture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/base/text.h"
#include "harness/formats/model/settings.h"

namespace ikbench::formats {
namespace {

namespace fs = std::filesystem;
using Kind = Layer::Kind;

constexpr double kMostLayers = 10'000;

/// One spelling for "qwen3_moe" and "qwen3moe", "gemma3_text" and "gemma3".
std::string plain_name(std::string name) {
  name = to_lower(trim(name));
  if (name.ends_with("_text")) name.resize(name.size() - 5);
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  return name;
}

/// The rank of a compressed (MLA) cache. llama.cpp keeps one only if the file has the two lengths
/// below, and otherwise caches every head in full.
std::optional<double> latent_rank(const ModelSettings& settings) {
  if (!settings.is_gguf()) return settings.count({"kv_lora_rank"});
  if (!settings.count({"attention.key_length_mla"}) ||
      !settings.count({"attention.value_length_mla"}))
    return std::nullopt;
  return settings.count({"attention.kv_lora_rank"});
}

/// Sets the widths of a layer whose kind is known.
void add_widths(const ModelSettings& settings, const Architecture& model, std::size_t index,
                Layer& layer) {
  if (const auto rank = latent_rank(settings)) {
    if (const auto rope = settings.count({"qk_rope_head_dim", "rope.dimension_count"}))
      layer.cache_width = *rank + *rope;
    return;
  }
  const auto heads =
      settings.count({"num_attention_heads", "n_head", "n_heads", "attention.head_count"}, index);
  const auto width =
      settings.count({"hidden_size", "n_embd", "n_embed", "dim", "embedding_length"});
  // Full and sliding layers may each have heads of their own size and number.
  const bool is_full = layer.kind == Kind::Full;
  auto key = settings.count({is_full ? "global_head_dim" : "attention.key_length_swa", "head_dim",
                             "attention_head_dim", "attention.key_length"});
  auto value =
      is_full
          ? settings.count({"v_head_dim", "attention.value_length"})
          : settings.count({"attention.value_length_swa", "v_head_dim", "attention.value_length"});
  auto shared = settings.count(
      {"num_key_value_heads", "num_kv_heads", "n_kv_heads", "attention.head_count_kv"}, index);
  if (const auto global = settings.count({"num_global_key_value_heads"});
      global && is_full && settings["attention_k_eq_v"] != false)
    shared = global;
  if (!key && heads && width) key = *width / *heads;
  // In GGUF the one length is no default for the other.
  if (!value && settings.is_gguf() && heads && width) value = *width / *heads;
  if (settings["multi_query"] == true && settings["new_decoder_architecture"] != true) shared = 1;
  if (!shared) shared = heads;
  if (!shared || !key) return;
  // Where the context is compressed, one vector serves as both key and value.
  layer.cache_width = *shared * (*key + (model.compresses_context ? 0 : value.value_or(*key)));
  if (heads) layer.query_width = *heads * *key;
}

std::optional<double> window_of(const ModelSettings& settings) {
  if (settings["use_sliding_window"] == false) return std::nullopt;
  // A list has a null for each full layer. The least of its windows is never too much.
  std::optional<double> least = settings.count({"sliding_window", "attention.sliding_window"});
  for (std::size_t at = 1; at < items_of(settings["sliding_window"]).size(); ++at) {
    if (const auto window = settings.count({"sliding_window"}, at))
      least = std::min(*window, least.value_or(*window));
  }
  return least;
}

std::optional<double> experts_in(const ModelSettings& settings, std::size_t layer) {
  return settings.count({"num_experts", "num_local_experts", "n_routed_experts", "moe_num_experts",
                         "num_routed_experts", "expert_count"},
                        layer);
}

std::optional<double> active_experts_in(const ModelSettings& settings, std::size_t layer) {
  // A token may pick experts that have no weights, so their number says nothing of its bytes.
  if (settings.count({"zero_expert_num"})) return std::nullopt;
  return settings.count({"num_experts_per_tok", "top_k_experts", "moe_top_k", "moe_topk", "moe_k",
                         "num_experts_per_token", "experts_per_token", "expert_used_count"},
                        layer);
}

std::optional<double> chunk_of(const ModelSettings& settings, const std::string& name) {
  // Llama 4's is in llama.cpp, and not in its file.
  if (settings.is_gguf() && name == "llama4") return 8192;
  return settings.count({"attention_chunk_size"});
}

/// As in Llama 4, where the layers without RoPE see the whole context.
bool is_chunked(const ModelSettings& settings, std::size_t layer) {
  // Despite its name, this list has a 1 for each layer with RoPE.
  if (const Json& roped = settings["no_rope_layers"];
      roped.is_array() && layer < as_list(roped).size())
    return as_list(roped)[layer] != Json(0);
  const double period = settings.count({"no_rope_layer_interval"}).value_or(4);
  return std::fmod(static_cast<double>(layer + 1), period) != 0;
}

/// If the settings have a list of the layers' kinds.
std::optional<Kind> listed_kind(const ModelSettings& settings, const Architecture& model,
                                std::size_t layer) {
  for (const char* key : {"layer_types", "attention.sliding_window_pattern"}) {
    if (!settings[key].is_array()) continue;
    const Json type =
        layer < as_list(settings[key]).size() ? as_list(settings[key])[layer] : Json();
    if (type == "full_attention" || type == "attention" || type == false) return Kind::Full;
    if (type == "chunked_attention" && model.chunk) return Kind::Chunked;
    if (type == "linear_attention") return Kind::Recurrent;
    const bool slides = type == "sliding_attention" || type == true;
    return slides && model.window ? Kind::Sliding : Kind::Unknown;
  }
  if (const Json::array_t& types = items_of(settings["attn_type_list"]); layer < types.size())
    return types[layer] == Json(1) ? Kind::Full : Kind::Recurrent;
  // This list repeats until the layers end.
  if (const Json::array_t& windows = items_of(settings["sliding_window"]);
      model.window && !windows.empty()) {
    const auto own = settings.count({"sliding_window"}, layer % windows.size());
    return !own ? Kind::Full : own == model.window ? Kind::Sliding : Kind::PerhapsSliding;
  }
  return std::nullopt;
}

Kind kind_of(const ModelSettings& settings, const Architecture& model, std::size_t layer) {
  if (model.compresses_context) return model.window ? Kind::Sliding : Kind::Unknown;
  if (const auto listed = listed_kind(settings, model, layer)) return *listed;
  if (model.chunk) return is_chunked(settings, layer) ? Kind::Chunked : Kind::Full;
  const auto index = static_cast<double>(layer);
  if (const auto interval = settings.count({"full_attention_interval"})) {
    if (std::fmod(index + 1, *interval) == 0) return Kind::Full;
    return model.window ? Kind::Sliding : Kind::Recurrent;
  }
  if (model.local_setting) return Kind::Unknown;
  if (!model.window) return model.linear_setting ? Kind::PerhapsRecurrent : Kind::Full;
  if (settings.is_params()) return Kind::Sliding;
  // The engines know, though these families' settings need not say it, that every nth layer sees
  // the whole context. With 0, none does.
  static const std::map<std::string, double> periods{
      {"gemma2", 2},  {"gemma3", 6},  {"cohere2", 4}, {"gptoss", 2},
      {"mistral", 0}, {"mixtral", 0}, {"phi3", 0},    {"starcoder2", 0}};
  auto period = settings.count({"sliding_window_pattern", "attention.sliding_window_pattern"});
  if (const auto usual = periods.find(plain_name(model.name)); !period && usual != periods.end())
    period = usual->second;
  if (period) return *period > 0 && std::fmod(index + 1, *period) == 0 ? Kind::Full : Kind::Sliding;
  if (const Json& first = settings["max_window_layers"]; first.is_number())
    return index < as_number(first) ? Kind::Full : Kind::Sliding;
  return Kind::PerhapsSliding;
}

Layer layer_of(const ModelSettings& settings, const Architecture& model, std::size_t index) {
  Layer layer{
      .kind = kind_of(settings, model, index),
      .compression = settings.count({"compress_ratios", "attention.compress_ratios"}, index)};
  add_widths(settings, model, index, layer);
  const auto experts = experts_in(settings, index);
  if (const auto active = active_experts_in(settings, index); active && active <= experts)
    layer.expert_share = *active / *experts;
  return layer;
}

/// A family may name a feature in its own way. The words in a key then tell that the model is not a
/// plain one, though not what to count.
void add_unclear_settings(const ModelSettings& settings, Architecture& model) {
  if (!model.window && !model.picked_tokens && settings["use_sliding_window"] != false) {
    model.local_setting = settings.key_with(
        {"window", "sliding", "swa_", "local", "_span", "sparse"},
        {"expert", "moe", "mlp", "sparse_step", "max_window_layers", "window_pattern", "rope"});
  }
  model.linear_setting = settings.key_with({"linear", "lightning", "layer_group_size", "attn_mode"},
                                           {"bias", "rope", "moe", "mlp"});
  model.loop_setting = settings.key_with({"loop", "ut_steps", "recurrence"}, {});
}

bool generates(const Json& classes) {
  return std::ranges::any_of(items_of(classes), [](const Json& name) {
    return name.is_string() &&
           (as_text(name).ends_with("CausalLM") || as_text(name).ends_with("LMHeadModel") ||
            as_text(name).ends_with("ConditionalGeneration"));
  });
}

std::optional<std::string> obstacle_in(const ModelFiles& model, const ModelSettings& settings) {
  if (model.settings.is_null()) return "there is no config.json or params.json beside the weights";
  const Json& classes = lookup(model.settings, "architectures");
  const bool names_a_task = std::ranges::any_of(items_of(classes), [](const Json& name) {
    return name.is_string() && as_text(name).find("For") != std::string::npos;
  });
  // A wrapper that names no task of its own does what the language model within it does.
  const bool decodes = !classes.is_array() || generates(classes) ||
                       (!names_a_task && generates(settings["architectures"]));
  if (!decodes || settings["is_encoder_decoder"] == true || settings["attention.causal"] == false)
    return "it is not a decoder-only language model";
  return std::nullopt;
}

/// That which holds the most bytes.
std::string main_dtype(const ModelFiles& model) {
  std::map<std::string, std::uint64_t> bytes;
  for (const TensorFile& file : model.files) {
    for (const Tensor& tensor : file.tensors) bytes[tensor.dtype] += tensor.bytes;
  }
  return std::ranges::max_element(bytes, {}, [](const auto& each) { return each.second; })->first;
}

}  // namespace

Architecture architecture_of(const ModelFiles& model) {
  const ModelSettings settings(model);
  Architecture found{
      .name = settings.text(model.is_gguf ? "general.architecture" : "model_type"),
      .obstacle = obstacle_in(model, settings),
      .longest_context =
          settings.count({"max_position_embeddings", "n_positions", "context_length"}),
      .picked_tokens = settings.count({"index_topk", "attention.indexer.top_k"}),
      .index_width = settings.count({"index_head_dim", "attention.indexer.key_length"}),
      .hides_cache_width = latent_rank(settings).has_value() ||
                           lookup(settings["quantization_config"], "quant_method") == "bitnet",
      .compresses_context = settings["compress_ratios"].is_array() ||
                            settings["attention.compress_ratios"].is_array(),
      .experts = experts_in(settings, 0),
      .active_experts = active_experts_in(settings, 0),
      .is_declared_untied = settings["tie_word_embeddings"] == false};
  found.chunk = chunk_of(settings, found.name);
  found.window = window_of(settings);
  add_unclear_settings(settings, found);
  // GGUF counts the layers that predict further tokens among its blocks.
  const double layers =
      settings.count({"num_hidden_layers", "n_layer", "n_layers", "num_layers", "block_count"})
          .value_or(0) -
      (model.is_gguf ? settings.count({"nextn_predict_layers"}).value_or(0) : 0);
  if (layers < 1 || layers > kMostLayers) {
    if (!found.obstacle) found.obstacle = "its settings give no possible number of layers";
    return found;
  }
  const double sharing =
      settings.count({"num_kv_shared_layers", "attention.shared_kv_layers"}).value_or(0);
  for (std::size_t index = 0; index < static_cast<std::size_t>(layers); ++index) {
    found.layers.push_back(layer_of(settings, found, index));
    if (static_cast<double>(index) >= layers - sharing) found.layers.back().kind = Kind::Sharing;
  }
  return found;
}

std::optional<std::string> declared_cache_type(const ModelFiles& model) {
  if (model.is_gguf) return std::nullopt;
  const ModelSettings settings(model);
  const Json& own = settings["quantization_config"];
  const Json beside = read_json_file(model.entry / "hf_quant_config.json");
  for (const Json* section :
       {&own, &lookup(own, "quantization"), &beside, &lookup(beside, "quantization")}) {
    for (const char* key : {"kv_cache_quant_algo", "kv_cache_scheme"}) {
      const Json& scheme = lookup(*section, key);
      if (scheme.is_string() && !as_text(scheme).empty() && to_lower(as_text(scheme)) != "none")
        return to_lower(printable(shorten(as_text(scheme), 40)));
      if (lookup(scheme, "num_bits").is_number())
        return fmt::format("{}{}", lookup(scheme, "type") == "int" ? "int" : "fp",
                           as_number(scheme, "num_bits"));
    }
  }
  return std::nullopt;
}

Json identity_of(const ModelFiles& model) {
  const ModelSettings settings(model);
  const fs::path place = (fs::absolute(model.entry).lexically_normal() / "").parent_path();
  const fs::path folder = model.is_gguf ? place.parent_path() : place;
  Json identity{{"id", (model.is_gguf ? place.stem() : place.filename()).string()}};
  if (const std::string name = settings.text("general.name"); !name.empty()) identity["id"] = name;
  // A Hugging Face cache has models--ORGANISATION--NAME/snapshots/REVISION.
  std::string cached = folder.parent_path().parent_path().filename();
  if (folder.parent_path().filename() == "snapshots" && cached.starts_with("models--")) {
    cached.erase(0, 8);
    if (const std::size_t dashes = cached.find("--"); dashes != cached.npos)
      cached.replace(dashes, 2, "/");
    identity["id"] = cached;
    identity["revision"] = folder.filename().string();
  }
  const std::string dtype = main_dtype(model);
  const bool is_float = dtype == "F32" || dtype == "F16" || dtype == "BF16" || dtype == "F64";
  const Json& method = lookup(settings["quantization_config"], "quant_method");
  identity["dtype"] = to_lower(dtype);
  identity["quant"] = method.is_string() ? Json(shorten(as_text(method), 100))
                      : is_float         ? Json()
                                         : to_lower(dtype);
  return identity;
}

bool has_chat_template(const ModelFiles& model) {
  if (model.is_gguf) return lookup(model.settings, "tokenizer.chat_template").is_string();
  return fs::exists(model.entry / "chat_template.jinja") ||
         fs::exists(model.entry / "chat_template.json") ||
         !lookup(read_json_file(model.entry / "tokenizer_config.json"), "chat_template").is_null();
}

}  // namespace ikbench::formats
