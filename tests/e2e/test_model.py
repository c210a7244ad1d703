"""The `model` workload, against the `safetensors` and `gguf` packages."""

import json
import os
import resource
import struct

import model_files as mf
import pytest
from driver import one, values
from model_files import ATTENTION, CONFIG, KV_ROWS, LAYERS, MLP, VOCABULARY, WIDTH, zeros

ROW = {"embed_tokens": 1 / VOCABULARY, "token_embd": 1 / VOCABULARY}
KV = 2 * KV_ROWS * 2  # For a token and a layer.
FULL = KV * LAYERS * 1024
EXPERTS = {f"mlp.experts.{n}.up_proj.weight": zeros(64, WIDTH) for n in range(8)}
EXPERTS |= {
    "mlp.shared_experts.up_proj.weight": zeros(64, WIDTH),
    "mlp.gate.weight": zeros(8, WIDTH),
}
GPTQ = {f"self_attn.{x}_proj.qweight": zeros(WIDTH // 8, KV_ROWS, dtype="int32") for x in "kv"}
GPTQ |= {f"self_attn.{x}_proj.scales": zeros(2, KV_ROWS) for x in "kv"}
FLAT = {f"self_attn.{x}_proj.weight": zeros(KV_ROWS * WIDTH // 2, 1, dtype="uint8") for x in "kv"}
MLA = {"self_attn.kv_a_proj_with_mqa.weight": zeros(48, WIDTH)}
TOWERS = {"vision_tower.layers.0.k_proj.weight": zeros(99, 99), "mtp.fc.weight": zeros(9, 9)}
MOE = {"n_routed_experts": 8, "num_experts_per_tok": 2}

# The tensors, the changes to the config, the shares that a token reads, and the KV cache.
SAFETENSORS = {
    "dense": (mf.transformer(), {}, ROW, FULL),
    "tied": (mf.transformer(tied=True), {"tie_word_embeddings": True}, {}, FULL),
    "tied and stored": (mf.transformer(), {"tie_word_embeddings": True}, ROW, FULL),
    "experts": (mf.transformer(ATTENTION | EXPERTS), MOE, ROW | {".experts.": 1 / 4}, FULL),
    "gptq": (mf.transformer(GPTQ | MLP), {}, ROW, FULL),
    "flattened": (mf.transformer(FLAT | MLP), {}, ROW, FULL),
    "wide heads": (mf.transformer(), {"num_key_value_heads": None}, ROW, FULL),
    "sliding": (
        mf.transformer(),
        {"sliding_window": 100, "layer_types": ["sliding_attention", "full_attention"] * 3},
        ROW,
        KV * 3 * (100 + 1024),
    ),
    "gemma 3": (
        mf.transformer(),
        {"model_type": "gemma3_text", "sliding_window": 100},
        ROW,
        KV * (5 * 100 + 1024),
    ),
    "unused window": (
        mf.transformer(),
        {"sliding_window": 9, "use_sliding_window": False},
        ROW,
        FULL,
    ),
    "mla": (
        mf.transformer(MLA | EXPERTS, layers=LAYERS + 1),
        MOE | {"model_type": "deepseek_v3", "kv_lora_rank": 32, "qk_rope_head_dim": 16},
        ROW | {f"layers.{LAYERS}.": 0, ".experts.": 1 / 4},
        48 * 2 * LAYERS * 1024,
    ),
    "multimodal": (
        mf.transformer() | TOWERS,
        {"text_config": CONFIG, "num_hidden_layers": 1},
        ROW | {"vision": 0, "mtp": 0},
        FULL,
    ),
}


def measure(ikbench, path, **parameters):
    limit = (1 << 30,) * 2
    sanitised = "sanitize" in str(ikbench.binary)
    return ikbench.run(
        one("model", with_={"path": str(path), **parameters}),
        preexec_fn=None if sanitised else lambda: resource.setrlimit(resource.RLIMIT_AS, limit),
    )


def assert_counts(run, sizes, shares, cache):
    assert values(run.case) == {
        "weight_bytes": sum(sizes.values()),
        "active_weight_bytes": mf.active_bytes(sizes, shares),
        "bytes_per_token": mf.active_bytes(sizes, shares) + cache,
        "kv_bytes": cache,
        "upper_bound": 0,
    }, run.console


@pytest.mark.parametrize("name", SAFETENSORS)
def test_safetensors(ikbench, name):
    tensors, changes, shares, cache = SAFETENSORS[name]
    folder = mf.write_safetensors(ikbench.folder / "m", tensors, CONFIG | changes, shards=3)
    assert_counts(measure(ikbench, folder), mf.safetensors_sizes(folder), shares, cache)


STACKED = {"ffn_up_exps.weight": (8, 64, WIDTH), "ffn_up_shexp.weight": (64, WIDTH)}
GGUF_MOE = {"expert_count": 8, "expert_used_count": 2}
GGUF_MLA = {"attention.kv_lora_rank": 32, "rope.dimension_count": 16}
GGUF = {
    "dense": ({"shapes": mf.gguf_shapes()}, ROW, FULL),
    "tied": ({"shapes": mf.gguf_shapes(tied=True), "kind": "Q4_K"}, {}, FULL),
    "split": ({"shapes": mf.gguf_shapes(), "split_max_tensors": 10}, ROW, FULL),
    "experts": (
        {"shapes": mf.gguf_shapes(mf.GGUF_ATTENTION | STACKED), "keys": GGUF_MOE, "kind": "Q8_0"},
        ROW | {"_exps": 1 / 4},
        FULL,
    ),
    "sliding": (
        {
            "shapes": mf.gguf_shapes(),
            "keys": {"attention.sliding_window": 100},
            "architecture": "gemma2",
        },
        ROW,
        KV * 3 * (100 + 1024),
    ),
    "fused": ({"shapes": mf.gguf_shapes({"attn_qkv.weight": (384, WIDTH)})}, ROW, FULL),
    "mla": (
        {
            "shapes": mf.gguf_shapes({"attn_kv_a_mqa.weight": (48, WIDTH)}),
            "keys": GGUF_MLA | {"attention.key_length_mla": 80, "attention.value_length_mla": 64},
            "architecture": "deepseek2",
        },
        ROW,
        48 * 2 * LAYERS * 1024,
    ),
    "mla, cached in full": (
        {
            "shapes": mf.gguf_shapes({"attn_kv_a_mqa.weight": (48, WIDTH)}),
            "keys": GGUF_MLA | {"attention.key_length": 80, "attention.value_length": 64},
            "architecture": "deepseek2",
        },
        ROW,
        mf.KV_HEADS * (80 + 64) * 2 * LAYERS * 1024,
    ),
    "mla, with no length for values": (
        {
            "shapes": mf.gguf_shapes({"attn_kv_a_mqa.weight": (48, WIDTH)}),
            "keys": GGUF_MLA | {"attention.key_length": 80},
            "architecture": "minicpm3",
        },
        ROW,
        mf.KV_HEADS * (80 + WIDTH // mf.HEADS) * 2 * LAYERS * 1024,
    ),
}


@pytest.mark.parametrize("name", GGUF)
def test_gguf(ikbench, name):
    arguments, shares, cache = GGUF[name]
    mf.write_gguf(ikbench.folder / "m.gguf", **arguments)
    files = sorted(ikbench.folder.glob("*.gguf"))
    for path in (files[-1], ikbench.folder):
        assert_counts(measure(ikbench, path), mf.gguf_sizes(*files), shares, cache)


def test_every_gguf_type_has_the_package_s_size(ikbench):
    kinds = [kind.name for kind in mf.gguf().GGMLQuantizationType if kind.name != "Q8_1"]
    for kind in kinds:
        mf.write_gguf(ikbench.folder / f"{kind}.gguf", mf.gguf_shapes(), kind=kind)
    run = ikbench.run(one("model", with_={"path": "${kind}.gguf"}, matrix={"kind": kinds}))
    for kind, case in zip(kinds, run.report["cases"], strict=True):
        sizes = mf.gguf_sizes(ikbench.folder / f"{kind}.gguf")
        assert values(case)["weight_bytes"] == sum(sizes.values()), kind


def test_the_record_the_cache_s_type_and_a_gate(ikbench):
    folder = ikbench.folder / "models--org--name/snapshots/abc123"
    config = CONFIG | {"quantization_config": {"quant_method": "awq"}}
    mf.write_safetensors(folder, mf.transformer(), config)
    run = measure(ikbench, folder.parents[1], context=10, kv_dtype="q8_0")
    assert values(run.case)["kv_bytes"] == KV / 2 * 34 / 32 * LAYERS * 10
    record = run.record(run.case["evidence_id"])
    assert (record["kind"], record["claim_class"]) == ("roofline", "derived")
    identity = {"id": "org/name", "revision": "abc123", "dtype": "f16", "quant": "awq"}
    assert record["identity"]["model"] == identity
    assert "honestly beat" in run.console


@pytest.mark.parametrize(
    ("tensors", "changes", "words"),
    [
        (mf.transformer(), {"total_ut_steps": 4}, "`total_ut_steps` may run it several times"),
        (
            mf.transformer(),
            {"layer_types": ["full_attention", "odd"] * 3},
            "3 layers of an unknown",
        ),
        (mf.transformer({"mamba.in_proj.weight": zeros(9, 9)}), {}, "6 recurrent layers"),
        (mf.transformer({"odd.mix.weight": zeros(9, 9)}), {}, "6 layers of an unknown"),
        (mf.transformer(), {"sliding_window": 9}, "which layers have a sliding window"),
        (mf.transformer() | {"eye.weight": zeros(999, 999)}, {}, "large tensors"),
    ],
)
def test_what_is_half_understood_is_a_labelled_bound(ikbench, tensors, changes, words):
    run = measure(ikbench, mf.write_safetensors(ikbench.folder / "m", tensors, CONFIG | changes))
    assert values(run.case)["upper_bound"] == 1
    assert words in " ".join(run.console.split())


LLAMA4 = {"model_type": "llama4_text", "attention_chunk_size": 300}  # 1,024 is 124 into a chunk.


@pytest.mark.parametrize(
    ("changes", "tokens", "words"),
    [
        (LLAMA4 | {"no_rope_layers": []}, 5 * 124 + 1024, "present chunk"),
        (LLAMA4 | {"no_rope_layers": [1, 0] * 3}, 3 * (124 + 1024), "present chunk"),
        (LLAMA4 | {"layer_types": ["chunked_attention"] * 6}, 6 * 124, "present chunk"),
        ({"model_type": "deepseek_v32", "index_topk": 100}, 6 * 100, "attention is sparse"),
        ({"model_type": "novel", "local_span": 100}, 0, "6 layers of an unknown kind"),
        ({"window_size": 100}, 0, "`window_size` is not understood"),
        ({"linear_every": 2}, 0, "`linear_every` is not understood"),
        ({"attn_type_list": [0, 0, 1] * 2}, 2 * 1024, "4 recurrent layers"),
        ({"full_attention_interval": 6}, 1024, "5 recurrent layers"),
        ({"num_kv_shared_layers": 2}, 4 * 1024, "read again by 2 later layers"),
    ],
)
def test_a_bound_counts_only_the_cache_that_must_be_read(ikbench, changes, tokens, words):
    folder = mf.write_safetensors(ikbench.folder / "m", mf.transformer(), CONFIG | changes)
    run = measure(ikbench, folder)
    assert (values(run.case)["kv_bytes"], values(run.case)["upper_bound"]) == (KV * tokens, 1)
    assert words in " ".join(run.console.split())


def test_llama_4_s_chunk_is_known_though_gguf_does_not_give_it(ikbench):
    mf.write_gguf(ikbench.folder / "m.gguf", mf.gguf_shapes(), architecture="llama4")
    assert values(measure(ikbench, "m.gguf", context=8200).case)["kv_bytes"] == KV * (5 * 8 + 8200)


@pytest.mark.parametrize(
    ("tensors", "config", "words"),
    [
        (mf.transformer(), None, "no config.json"),
        (mf.transformer(), CONFIG | {"architectures": ["BertModel"]}, "not a decoder-only"),
        (
            mf.transformer(),
            {"architectures": ["XForRetrieval"], "llm_config": CONFIG},
            "not a decoder-only",
        ),
        (mf.transformer(), CONFIG | MOE, "experts' tensors were not recognised"),
        (mf.transformer(ATTENTION | EXPERTS), CONFIG, "how many a token uses"),
        (mf.transformer(layers=2), CONFIG, "no tensor is of layer 2"),
        (mf.transformer(), CONFIG | {"num_hidden_layers": 10**11}, "number of layers"),
        (mf.transformer() | {"eye.0.proj.weight": zeros(9)}, CONFIG, "several stacks"),
        (mf.transformer(tied=True), CONFIG | {"tie_word_embeddings": False}, "no output tensor"),
    ],
)
def test_what_is_not_understood_has_no_figure(ikbench, tensors, config, words):
    run = measure(ikbench, mf.write_safetensors(ikbench.folder / "m", tensors, config))
    got = values(run.case)
    assert (got["bytes_per_token"], got["weight_bytes"] > 0) == (None, True)
    assert words in " ".join(run.console.split())


def header(tensors, data=b"\0" * 8):
    text = tensors.encode() if isinstance(tensors, str) else json.dumps(tensors).encode()
    return struct.pack("<Q", len(text)) + text + data


def entry(dtype="F32", shape=(2,), span=(0, 8)):
    return {"dtype": dtype, "shape": shape, "data_offsets": span}


def gguf_start(tensors=0, keys=0, version=3):
    return b"GGUF" + struct.pack("<IQQ", version, tensors, keys)


def gguf_tensor(shape=(8,), kind=0, offset=0):
    return struct.pack(f"<Q1sI{len(shape)}QIQ", 1, b"t", len(shape), *shape, kind, offset)


BAD_FILES = {
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    "it is truncated, at 0 bytes": b"",
    "within its header": header({"t": entry()})[:20],
    "'t' ends past": header({"t": entry()}, b"\0"),
    "claims a header": b"\xff" * 99,
    "offsets do not span": header({"t": entry(shape=[3])}),
    "impossibly large": header({"t": entry(shape=[2**62, 4], span=[0, 0])}),
    "no valid `shape`": header({"t": entry(shape=[-2])}),
    "unknown dtype 'F99'": header({"t": entry("F99")}),
    "overlaps": header({"t": entry(), "u": entry()}),
    "is repeated": header('{"t": 1, "t": 1}'),
    "5,000,000 values": header("[" + "0," * 20_000_000 + "0]"),
    "PyTorch archive": b"PK\3\4" + bytes(99),
    "GGUF version 1": gguf_start(version=1),
    "big-endian": gguf_start(version=3 << 24),
    "past the limits": gguf_start(tensors=2**60),
    "claims more than the file": gguf_start(keys=1) + struct.pack("<Q1sIIQ", 1, b"k", 9, 8, 2**60),
    "unknown dtype 99": gguf_start(1) + gguf_tensor(kind=99),
    "no whole blocks of Q8_0": gguf_start(1) + gguf_tensor(kind=8),
    "ends past": gguf_start(1) + gguf_tensor(offset=2**64 - 8) + bytes(99),
}


@pytest.mark.parametrize("words", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(ikbench, words):
    run = measure(ikbench, ikbench.write("weights", BAD_FILES[words]))
    assert run.code == 4
    assert "weights: " in run.case["reason"] and words in run.case["reason"]


def test_shards_that_are_missing_or_at_odds(ikbench):
    folder = mf.write_safetensors(ikbench.folder / "m", mf.transformer(), shards=3)
    first, second, _ = sorted(folder.glob("*.safetensors"))
    second.write_bytes(first.read_bytes())
    assert f"is also in {first.name}" in measure(ikbench, folder).case["reason"]
    second.unlink()
    assert f"{second.name}: this shard is missing" in measure(ikbench, folder).case["reason"]
    (folder / "model.safetensors.index.json").unlink()
    assert f"{second.name}: this shard is missing" in measure(ikbench, folder).case["reason"]
    mf.write_gguf(ikbench.folder / "g.gguf", mf.gguf_shapes(), split_max_tensors=20)
    os.rename(min(ikbench.folder.glob("g-*")), ikbench.folder / "alone.gguf")
    assert "other parts are missing" in measure(ikbench, "alone.gguf").case["reason"]


def test_a_header_whose_length_spells_pk_is_no_archive(ikbench):
    file = ikbench.write("m.safetensors", header(json.dumps({"t": entry()}).ljust(0x4B50)))
    assert file.read_bytes().startswith(b"PK")
    assert values(measure(ikbench, file).case)["weight_bytes"] == 8


def test_weights_that_are_there_twice_count_once(ikbench):
    folder = mf.write_safetensors(ikbench.folder / "m", mf.transformer())
    sizes = mf.safetensors_sizes(folder)
    copy = {name.removeprefix("model."): each for name, each in mf.transformer().items()}
    copy["output.weight"] = copy.pop("lm_head.weight")
    mf.safetensors().save_file(copy, folder / "consolidated.safetensors")
    assert_counts(measure(ikbench, folder), sizes, ROW, FULL)
    (folder / "model.safetensors").unlink()
    assert_counts(measure(ikbench, folder), sizes, ROW, FULL)


def test_the_weights_are_not_read(ikbench):
    size = 1 << 40
    file = ikbench.write("huge.safetensors", header({"t": entry("U8", [size], [0, size])}, b""))
    os.truncate(file, file.stat().st_size + size)
    assert values(measure(ikbench, file).case)["weight_bytes"] == size
    file.unlink()
