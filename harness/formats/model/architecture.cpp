#include "harness/formats/model/architecture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "harness/core/text.h"
#include "harness/formats/loose_json.h"

namespace ikbench::formats {
namespace {

namespace fs = std::filesystem;
using Keys = std::initializer_list<const char*>;
using Kind = Layer::Kind;

constexpr double kMostLayers = 10'000;

/// One spelling for "qwen3_moe" and "qwen3moe", "gemma3_text" and "gemma3".
std::string plain_name(std::string name) {
  name = to_lower(trim(name));
  if (name.ends_with("_text")) name.resize(name.size() - 5);
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  return name;
}

bool is_known(const std::string& name) {
  static const std::set<std::string> known{
      "bloom",      "cohere",     "cohere2",  "commandr", "deepseek",  "deepseek2", "deepseekv2",
      "deepseekv3", "falcon",     "gemma",    "gemma2",   "gemma3",    "glm4",      "glm4moe",
      "gpt2",       "gptbigcode", "gptj",     "gptneox",  "gptoss",    "granite",   "granitemoe",
      "internlm2",  "kimik2",     "llama",    "minicpm3", "ministral", "mistral",   "mistral3",
      "mixtral",    "olmo",       "olmo2",    "olmoe",    "phi",       "phi2",      "phi3",
      "phimoe",     "qwen2",      "qwen25vl", "qwen2moe", "qwen2vl",   "qwen3",     "qwen3moe",
      "qwen3vl",    "qwen3vlmoe", "smollm3",  "stablelm", "starcoder2"};
  return known.contains(name);
}

/// As in "128" and "false". Other text may be meant, such as a pattern of "LLLG".
bool is_quoted_by_mistake(const Value& value) {
  if (!value.is_text()) return false;
  const std::string text = to_lower(trim(value.text()));
  return text == "true" || text == "false" ||
         (!text.empty() && text.find_first_not_of("0123456789.,") == std::string::npos);
}

/// The settings, with GGUF's prefix or a multimodal config's `text_config` taken away.
class Settings {
 public:
  explicit Settings(const ModelFiles& model) : model_(model), outer_(members_of(model.settings)) {
    if (model.is_gguf) prefix_ = text("general.architecture") + ".";
    for (const char* key : {"text_config", "language_config", "llm_config"}) {
      if (const Value& inner = find(outer_, key); inner.is_map()) inner_ = members_of(inner);
    }
  }

  /// Throws std::runtime_error for a number or a flag in quotes, which would pass for one not
  /// given.
  const Value& operator[](const char* key) const {
    const Value& own = find(is_gguf() ? outer_ : inner_, prefix_ + key);
    const Value& value = own.is_null() ? find(outer_, key) : own;
    if (model_.is_gguf || !is_quoted_by_mistake(value)) return value;
    throw std::runtime_error(fmt::format("{}: `{}` is the text \"{}\"; remove its quotes",
                                         (model_.entry / "config.json").string(), key,
                                         printable(shorten(value.text(), 40))));
  }

  bool is_gguf() const { return !prefix_.empty(); }

  std::string text(const char* key) const {
    return (*this)[key].is_text() ? shorten((*this)[key].text(), 200) : "";
  }

  /// The first of `keys` that is a count above zero. A list has one for each layer.
  std::optional<double> count(Keys keys, std::size_t layer = 0) const {
    for (const char* key : keys) {
      const Value* value = &(*this)[key];
      if (value->is_list() && layer < value->list().size()) value = &value->list()[layer];
      if (value->is_number() && value->number() >= 1 && value->number() < 1e12)
        return std::floor(value->number());
    }
    return std::nullopt;
  }

 private:
  using Members = std::unordered_map<std::string_view, const Value*>;

  /// Of a key that stands twice the later counts, as it does for the engines, which use Python.
  static Members members_of(const Value& map) {
    Members members;
    if (!map.is_map()) return members;
    for (const auto& [key, value] : map.map()) {
      const std::size_t marked = key.ends_with(kRepeatedKey) ? kRepeatedKey.size() : 0;
      members[std::string_view(key).substr(0, key.size() - marked)] = &value;
    }
    return members;
  }

  static const Value& find(const Members& members, std::string_view key) {
    static const Value null;
    const auto found = members.find(key);
    return found == members.end() ? null : *found->second;
  }

  const ModelFiles& model_;
  Members outer_;
  Members inner_;
  std::string prefix_;
};

/// The rank of a compressed (MLA) cache. llama.cpp keeps one only if the file has the two lengths
/// below, and otherwise caches every head in full.
std::optional<double> latent_rank(const Settings& settings) {
  if (!settings.is_gguf()) return settings.count({"kv_lora_rank"});
  if (!settings.count({"attention.key_length_mla"}) ||
      !settings.count({"attention.value_length_mla"}))
    return std::nullopt;
  return settings.count({"attention.kv_lora_rank"});
}

std::optional<double> cache_width(const Settings& settings, std::size_t layer) {
  if (const auto rank = latent_rank(settings)) {
    const auto rope = settings.count({"qk_rope_head_dim", "rope.dimension_count"});
    return rope ? std::optional(*rank + *rope) : std::nullopt;
  }
  const auto heads =
      settings.count({"num_attention_heads", "n_head", "attention.head_count"}, layer);
  const auto width = settings.count({"hidden_size", "n_embd", "n_embed", "embedding_length"});
  auto key = settings.count({"head_dim", "attention.key_length"});
  auto value = settings.count({"v_head_dim", "attention.value_length"});
  if (!key && heads && width) key = *width / *heads;
  // In GGUF the one length is no default for the other.
  if (!value && settings.is_gguf() && heads && width) value = *width / *heads;
  auto shared =
      settings.count({"num_key_value_heads", "num_kv_heads", "attention.head_count_kv"}, layer);
  if (settings["multi_query"] == Value(true) && settings["new_decoder_architecture"] != Value(true))
    shared = 1;
  if (!shared) shared = heads;
  if (!shared || !key) return std::nullopt;
  return *shared * (*key + value.value_or(*key));
}

std::optional<double> chunk_of(const Settings& settings, const std::string& name) {
  // Llama 4's is in llama.cpp, and not in its file.
  if (settings.is_gguf() && name == "llama4") return 8192;
  return settings.count({"attention_chunk_size"});
}

/// As in Llama 4, where the layers without RoPE see the whole context.
bool is_chunked(const Settings& settings, std::size_t layer) {
  // Despite its name, this list has a 1 for each layer with RoPE.
  if (const Value& roped = settings["no_rope_layers"];
      roped.is_list() && layer < roped.list().size())
    return roped.list()[layer] != Value(0);
  const double period = settings.count({"no_rope_layer_interval"}).value_or(4);
  return std::fmod(static_cast<double>(layer + 1), period) != 0;
}

Kind kind_of(const Settings& settings, const Architecture& model, std::size_t layer) {
  for (const char* key : {"layer_types", "attention.sliding_window_pattern"}) {
    if (!settings[key].is_list()) continue;
    const Value type = layer < settings[key].list().size() ? settings[key].list()[layer] : Value();
    if (type == Value("full_attention") || type == Value("attention") || type == Value(false))
      return Kind::Full;
    if (type == Value("chunked_attention") && model.chunk) return Kind::Chunked;
    const bool slides = type == Value("sliding_attention") || type == Value(true);
    return slides && model.window ? Kind::Sliding : Kind::Unknown;
  }
  if (model.chunk) return is_chunked(settings, layer) ? Kind::Chunked : Kind::Full;
  // An architecture that is not known may limit its attention by a setting that is not known
  // either.
  if (!model.window) return model.is_known || model.picked_tokens ? Kind::Full : Kind::Unknown;
  // In these, every nth layer sees the whole context. With 0, none does.
  static const std::map<std::string, double> periods{
      {"gemma2", 2},  {"gemma3", 6},  {"cohere2", 4}, {"gptoss", 2},
      {"mistral", 0}, {"mixtral", 0}, {"phi3", 0},    {"starcoder2", 0}};
  auto period = settings.count({"sliding_window_pattern", "attention.sliding_window_pattern"});
  if (const auto usual = periods.find(plain_name(model.name)); !period && usual != periods.end())
    period = usual->second;
  const auto index = static_cast<double>(layer);
  if (period) return *period > 0 && std::fmod(index + 1, *period) == 0 ? Kind::Full : Kind::Sliding;
  if (const Value& first = settings["max_window_layers"]; first.is_number())
    return index < first.number() ? Kind::Full : Kind::Sliding;
  return Kind::PerhapsSliding;
}

std::optional<std::string> obstacle_in(const ModelFiles& model, const Settings& settings) {
  if (model.settings.is_null()) return "there is no config.json beside the weights";
  const Value& classes = model.settings["architectures"];
  const auto generates = [](const Value& name) {
    return name.is_text() &&
           (name.text().ends_with("CausalLM") || name.text().ends_with("LMHeadModel") ||
            name.text().ends_with("ConditionalGeneration"));
  };
  if (settings["is_encoder_decoder"] == Value(true) ||
      settings["attention.causal"] == Value(false) ||
      (classes.is_list() && std::ranges::none_of(classes.list(), generates))) {
    return "it is not a decoder-only language model";
  }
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
  const Settings settings(model);
  Architecture found{
      .name = settings.text(model.is_gguf ? "general.architecture" : "model_type"),
      .obstacle = obstacle_in(model, settings),
      .longest_context =
          settings.count({"max_position_embeddings", "n_positions", "context_length"}),
      .picked_tokens = settings.count({"index_topk", "attention.indexer.top_k"}),
      .has_latent_cache = latent_rank(settings).has_value(),
      .experts = settings.count({"num_experts", "num_local_experts", "n_routed_experts",
                                 "moe_num_experts", "num_routed_experts", "expert_count"}),
      .active_experts = settings.count({"num_experts_per_tok", "top_k_experts", "moe_top_k",
                                        "num_experts_per_token", "expert_used_count"}),
      .is_declared_untied = settings["tie_word_embeddings"] == Value(false)};
  found.is_known = is_known(plain_name(found.name));
  found.chunk = chunk_of(settings, found.name);
  if (settings["use_sliding_window"] != Value(false))
    found.window = settings.count({"sliding_window", "attention.sliding_window"});
  // GGUF counts the layers that predict further tokens among its blocks.
  const double layers =
      settings.count({"num_hidden_layers", "n_layer", "num_layers", "block_count"}).value_or(0) -
      (model.is_gguf ? settings.count({"nextn_predict_layers"}).value_or(0) : 0);
  if (layers < 1 || layers > kMostLayers) {
    if (!found.obstacle) found.obstacle = "its settings give no possible number of layers";
    return found;
  }
  for (std::size_t layer = 0; layer < static_cast<std::size_t>(layers); ++layer)
    found.layers.push_back({kind_of(settings, found, layer), cache_width(settings, layer)});
  return found;
}

Value identity_of(const ModelFiles& model) {
  const Settings settings(model);
  const fs::path place = (fs::absolute(model.entry).lexically_normal() / "").parent_path();
  const fs::path folder = model.is_gguf ? place.parent_path() : place;
  Value identity = Value::Map{{"id", (model.is_gguf ? place.stem() : place.filename()).string()}};
  if (const std::string name = settings.text("general.name"); !name.empty())
    identity.set("id", name);
  // A Hugging Face cache has models--ORGANISATION--NAME/snapshots/REVISION.
  std::string cached = folder.parent_path().parent_path().filename();
  if (folder.parent_path().filename() == "snapshots" && cached.starts_with("models--")) {
    cached.erase(0, 8);
    if (const std::size_t dashes = cached.find("--"); dashes != cached.npos)
      cached.replace(dashes, 2, "/");
    identity.set("id", cached);
    identity.set("revision", folder.filename().string());
  }
  const std::string dtype = main_dtype(model);
  const bool is_float = dtype == "F32" || dtype == "F16" || dtype == "BF16" || dtype == "F64";
  const Value& method = settings["quantization_config"]["quant_method"];
  identity.set("dtype", to_lower(dtype));
  identity.set("quant", method.is_text() ? Value(shorten(method.text(), 100))
                        : is_float       ? Value()
                                         : to_lower(dtype));
  return identity;
}

bool has_chat_template(const ModelFiles& model) {
  if (model.is_gguf) return model.settings["tokenizer.chat_template"].is_text();
  return fs::exists(model.entry / "chat_template.jinja") ||
         fs::exists(model.entry / "chat_template.json") ||
         !read_json_file(model.entry / "tokenizer_config.json")["chat_template"].is_null();
}

}  // namespace ikbench::formats
