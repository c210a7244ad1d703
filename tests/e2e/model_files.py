"""Writes models with the `safetensors` and `gguf` packages, and reads their sizes back."""

import json
import sys

import consumers
import numpy
from driver import ROOT

sys.path.append(str(ROOT / ".cache/model-readers"))

WIDTH, HEADS, KV_HEADS, VOCABULARY, LAYERS = 256, 8, 2, 512, 6
KV_ROWS = WIDTH // HEADS * KV_HEADS
CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "hidden_size": WIDTH,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": HEADS,
    "num_key_value_heads": KV_HEADS,
    "max_position_embeddings": 2048,
}


def safetensors():
    return consumers.module("safetensors.numpy")


def gguf():
    return consumers.module("gguf")


def zeros(*shape, dtype="float16"):
    return numpy.zeros(shape, dtype)


def in_each_layer(prefix, tensors, layers=LAYERS):
    return {f"{prefix}.{n}.{name}": each for n in range(layers) for name, each in tensors.items()}


ATTENTION = {f"self_attn.{x}_proj.weight": zeros(WIDTH, WIDTH) for x in "qo"}
ATTENTION |= {f"self_attn.{x}_proj.weight": zeros(KV_ROWS, WIDTH) for x in "kv"}
MLP = {"mlp.up_proj.weight": zeros(512, WIDTH), "input_layernorm.weight": zeros(WIDTH)}


def transformer(layer=None, tied=False, layers=LAYERS):
    tensors = in_each_layer("model.layers", layer or ATTENTION | MLP, layers)
    tensors |= {"model.embed_tokens.weight": zeros(VOCABULARY, WIDTH)}
    tensors |= {"model.norm.weight": zeros(WIDTH)}
    return tensors | ({} if tied else {"lm_head.weight": zeros(VOCABULARY, WIDTH)})


def write_safetensors(folder, tensors, config=CONFIG, shards=1):
    folder.mkdir(parents=True, exist_ok=True)
    names = ["model.safetensors"]
    if shards > 1:
        names = [f"model-{n + 1:05}-of-{shards:05}.safetensors" for n in range(shards)]
    homes = {tensor: names[n % shards] for n, tensor in enumerate(tensors)}
    for name in names:
        own = {tensor: each for tensor, each in tensors.items() if homes[tensor] == name}
        safetensors().save_file(own, folder / name, {"format": "pt"})
    if shards > 1:
        (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": homes}))
    if config:
        (folder / "config.json").write_text(json.dumps(config))
    return folder


def safetensors_sizes(folder):
    """By name, as the package reads them. It needs no NumPy type for BF16 this way."""
    read = consumers.module("safetensors").deserialize
    files = folder.glob("*.safetensors")
    return {name: len(each["data"]) for file in files for name, each in read(file.read_bytes())}


def write_gguf(path, shapes, keys=None, architecture="llama", kind="F16", **splitting):
    """Each matrix is of `kind`, and each vector F32."""
    writer = gguf().GGUFWriter(path, architecture, **splitting)
    usual = {
        "block_count": LAYERS,
        "embedding_length": WIDTH,
        "context_length": 2048,
        "attention.head_count": HEADS,
        "attention.head_count_kv": KV_HEADS,
    }
    for key, value in (usual | (keys or {})).items():
        add = writer.add_array if isinstance(value, list) else writer.add_uint32
        add(f"{architecture}.{key}", value)
    writer.add_token_list([f"token {n}" for n in range(VOCABULARY)])
    for name, shape in shapes.items():
        own = gguf().GGMLQuantizationType[kind if len(shape) > 1 else "F32"]
        content = zeros(*gguf().quant_shape_to_byte_shape(shape, own), dtype="uint8")
        writer.add_tensor(name, content, raw_dtype=own)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def gguf_sizes(*files):
    return {
        each.name: int(each.n_bytes) for file in files for each in gguf().GGUFReader(file).tensors
    }


GGUF_ATTENTION = {f"attn_{x}.weight": (KV_ROWS, WIDTH) for x in "kv"}
GGUF_LAYER = {"attn_q.weight": (WIDTH, WIDTH), "attn_norm.weight": (WIDTH,)}


def gguf_shapes(layer=None, tied=False):
    shapes = in_each_layer("blk", GGUF_LAYER | (layer or GGUF_ATTENTION))
    shapes |= {"token_embd.weight": (VOCABULARY, WIDTH), "output_norm.weight": (WIDTH,)}
    return shapes | ({} if tied else {"output.weight": (VOCABULARY, WIDTH)})


def active_bytes(sizes, shares):
    """`shares` maps a part of a name to the share of those tensors that a token reads."""
    return sum(
        size * next((share for part, share in shares.items() if part in name), 1)
        for name, size in sizes.items()
    )
