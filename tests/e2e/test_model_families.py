"""The `model` workload goes by tensors and settings, whatever a family is called."""

import json
import struct

import model_files as mf
import pytest
from driver import one, values
from model_files import ATTENTION, KV_ROWS, LAYERS, MLP, VOCABULARY, WIDTH, zeros

CONTEXT = 3000
CONFIG = mf.CONFIG | {"model_type": "novel", "max_position_embeddings": 4096}
ROW = {"embed": 1 / VOCABULARY}
LAYER = 2 * KV_ROWS * CONTEXT  # The elements that a full layer caches.
FULL = LAYERS * LAYER
EXPERTS = {f"mlp.experts.{n}.up_proj.weight": zeros(16, WIDTH) for n in range(8)}
MAMBA = {"mamba.in_proj.weight": zeros(40, WIDTH), "mamba.conv1d.weight": zeros(40, 1, 4)}


def stack(layers, prefix="model.layers", embed="model.embed_tokens", head="lm_head"):
    tensors = {f"{name}.weight": zeros(VOCABULARY, WIDTH) for name in (embed, head)}
    for n, layer in enumerate(layers):
        tensors |= {f"{prefix}.{n}.{name}": each for name, each in layer.items()}
    return tensors


def measure(ikbench, path, **parameters):
    return ikbench.run(one("model", with_={"path": str(path), "context": CONTEXT, **parameters}))


def assert_exact(ikbench, folder, shares, elements):
    run = measure(ikbench, folder)
    got = values(run.case)
    active = mf.active_bytes(mf.safetensors_sizes(folder), shares)
    assert (got["active_weight_bytes"], got["kv_bytes"], got["upper_bound"]) == (
        active,
        2 * elements,
        0,
    ), run.console


TWO_KINDS = {
    "layer_types": ["sliding_attention", "sliding_attention", "full_attention"] * 2,
    "sliding_window": 70,
    "global_head_dim": 48,
    "num_global_key_value_heads": 1,
    "attention_k_eq_v": True,
}
PACKED = {"self_attn.k_proj.qweight": zeros(8, 8, dtype="int32")}
COMPRESSED = {
    "num_key_value_heads": 1,
    "head_dim": 96,
    "sliding_window": 50,
    "compress_ratios": [0, 4, 64, 4, 64, 4, 0],
    "index_topk": 20,
    "index_head_dim": 24,
}
ONE_VECTOR = {"attn.wkv.weight": zeros(96, WIDTH), "attn.indexer.wk.weight": zeros(24, WIDTH)}

# The tensors, the config, the shares that a token reads, and the elements in the cache.
EXACT = {
    "a new name": (mf.transformer(), CONFIG | {"sliding_window": None}, ROW, FULL),
    "keys as values": (
        stack([ATTENTION, ATTENTION, {"self_attn.k_proj.weight": zeros(48, WIDTH)}] * 2),
        CONFIG | TWO_KINDS,
        ROW,
        4 * 2 * KV_ROWS * 70 + 2 * 96 * CONTEXT,
    ),
    "keys as values, quantised": (
        mf.transformer(PACKED),
        CONFIG | TWO_KINDS,
        ROW,
        4 * 2 * KV_ROWS * 70 + 2 * 96 * CONTEXT,
    ),
    "layers with no attention": (stack([ATTENTION, MLP, MLP] * 2), CONFIG, ROW, 2 * LAYER),
    "fused, with the KV heads unsaid": (
        mf.transformer({"attn.qkv_proj.weight": zeros(WIDTH + 2 * KV_ROWS, WIDTH)}),
        CONFIG | {"num_key_value_heads": None},
        ROW,
        FULL,
    ),
    "compressed": (
        stack([ONE_VECTOR] * LAYERS, "layers", "embed", "head"),
        CONFIG | COMPRESSED,
        ROW,
        96 * (6 * 50 + 3 * 20 + 2 * 46) + 3 * 24 * 750,
    ),
    "within a wrapper": (
        mf.transformer() | {"mlp1.0.weight": zeros(WIDTH, WIDTH)},
        {"architectures": ["ChatModel"], "llm_config": CONFIG},
        ROW | {"mlp1": 0},
        FULL,
    ),
    "numbered matrices": (
        mf.transformer()
        | {f"model.altup_projections.{n}.weight": zeros(WIDTH, WIDTH) for n in range(8)},
        CONFIG,
        ROW,
        FULL,
    ),
    "moe_k": (
        mf.transformer(ATTENTION | EXPERTS),
        CONFIG | {"moe_num_experts": 8, "moe_k": 3},
        ROW | {"experts": 3 / 8},
        FULL,
    ),
    "experts by layer": (
        mf.transformer(ATTENTION | EXPERTS),
        CONFIG | {"num_experts": 8, "moe_topk": [1, 4, 4, 4, 4, 4]},
        ROW | {"layers.0.mlp.experts": 1 / 8, "experts": 1 / 2},
        FULL,
    ),
}


@pytest.mark.parametrize("name", EXACT)
def test_what_the_tensors_and_settings_settle_is_exact(ikbench, name):
    tensors, config, shares, elements = EXACT[name]
    assert_exact(
        ikbench, mf.write_safetensors(ikbench.folder / "m", tensors, config), shares, elements
    )


@pytest.mark.parametrize(
    ("window", "tokens"),
    [(None, 6 * CONTEXT), (90, 6 * 90), ([None, 90, 90], 2 * CONTEXT + 4 * 90)],
)
def test_params_json_gives_the_settings(ikbench, window, tokens):
    layer = {f"attention.w{x}.weight": zeros(KV_ROWS, WIDTH) for x in "kv"} | EXPERTS
    tensors = stack([layer] * LAYERS, "layers", "tok_embeddings", "output")
    folder = mf.write_safetensors(ikbench.folder / "m", tensors, None)
    moe = {"num_experts": 8, "num_experts_per_tok": 2}
    params = {"dim": WIDTH, "n_layers": LAYERS, "sliding_window": window, "moe": moe}
    (folder / "params.json").write_text(json.dumps(params))
    assert_exact(ikbench, folder, ROW | {"experts": 1 / 4}, 2 * KV_ROWS * tokens)


@pytest.mark.parametrize(
    ("other", "cached", "words"),
    [
        (MAMBA, 2, "4 recurrent layers"),
        (MAMBA | ATTENTION, 6, "4 recurrent layers"),
        (ATTENTION | {"self_attn.A_log": zeros(8)}, 2, "4 recurrent layers"),
        ({"cross_attn.k_proj.weight": zeros(KV_ROWS, WIDTH)}, 2, "4 layers of an unknown kind"),
    ],
)
def test_a_hybrid_counts_the_cache_of_its_attention(ikbench, other, cached, words):
    tensors = stack([other, ATTENTION, other] * 2)
    run = measure(ikbench, mf.write_safetensors(ikbench.folder / "m", tensors, CONFIG))
    assert (values(run.case)["kv_bytes"], values(run.case)["upper_bound"]) == (
        2 * cached * LAYER,
        1,
    )
    assert words in " ".join(run.console.split())


def test_a_hybrid_in_gguf(ikbench):
    linear = {"attn_qkv.weight": (768, WIDTH), "ssm_conv1d.weight": (768, 4)}
    shapes = {"token_embd.weight": (VOCABULARY, WIDTH)}
    for n, layer in enumerate([linear, linear, mf.GGUF_ATTENTION] * 2):
        shapes |= {f"blk.{n}.{name}": shape for name, shape in layer.items()}
    mf.write_gguf(ikbench.folder / "m.gguf", shapes, {"full_attention_interval": 3}, "novel")
    assert values(measure(ikbench, "m.gguf").case)["kv_bytes"] == 2 * 2 * LAYER


def test_q2_0_has_64_numbers_in_18_bytes(ikbench):
    header = b"GGUF" + struct.pack("<IQQQ1sI2QIQ", 3, 1, 0, 1, b"t", 2, 192, 5, 42, 0)
    file = ikbench.write("m.gguf", header + bytes(400))
    assert values(measure(ikbench, file).case)["weight_bytes"] == 3 * 5 * 18


FP8 = {"kv_cache_scheme": {"num_bits": 8, "type": "float"}}


@pytest.mark.parametrize(
    ("own", "beside", "parameters", "element", "is_noted"),
    [
        (FP8, None, {"kv_dtype": "auto"}, 1, False),
        (None, "FP8", {"kv_dtype": "auto"}, 1, False),
        (None, "NVFP4", {"kv_dtype": "auto"}, 2, True),
        ({"kv_cache_scheme": None}, None, {"kv_dtype": "auto"}, 2, False),
        (FP8, None, {"kv_dtype": "f32"}, 4, True),
        (None, "FP8", {}, 2, True),
    ],
)
def test_a_declared_cache_type_is_followed_or_noted(
    ikbench, own, beside, parameters, element, is_noted
):
    config = CONFIG | {"quantization_config": own}
    folder = mf.write_safetensors(ikbench.folder / "m", mf.transformer(), config)
    quantization = {"quantization": {"kv_cache_quant_algo": beside}}
    (folder / "hf_quant_config.json").write_text(json.dumps(quantization))
    run = measure(ikbench, folder, **parameters)
    assert values(run.case)["kv_bytes"] == element * FULL
    assert ("declares a KV cache" in " ".join(run.console.split())) == is_noted
