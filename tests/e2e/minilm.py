"""A real embedder and a real reranker, by Sentence Transformers under Apache 2.0, as GGUF."""

import contextlib
import json
from functools import reduce

import consumers
import hub
import model_files as mf
import real_server

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
FILES = ["config.json", "tokenizer.json", "model.safetensors"]
EMBEDDER_FILES = ["modules.json", "sentence_bert_config.json", "1_Pooling/config.json"]
GGUF_NAMES = {
    "embeddings.word_embeddings": "token_embd",
    "embeddings.position_embeddings": "position_embd",
    "embeddings.token_type_embeddings": "token_types",
    "embeddings.LayerNorm": "token_embd_norm",
    "encoder.layer": "blk",
    **{f"attention.self.{x}": f"attn_{x[0]}" for x in ("query", "key", "value")},
    "attention.output.dense": "attn_output",
    "attention.output.LayerNorm": "attn_output_norm",
    "intermediate.dense": "ffn_up",
    "output.dense": "ffn_down",
    "output.LayerNorm": "layer_output_norm",
    "pooler.dense": "cls",
    "classifier": "cls.output",
}


def folder(name):
    """Takes EMBEDDER or RERANKER."""
    return hub.download(name, FILES + (EMBEDDER_FILES if name == EMBEDDER else []))


def embedder(dtype="f32"):
    return converted(EMBEDDER, dtype)


def reranker(dtype="f32"):
    """Its scores are not the published ones: llama.cpp marks every token as the query's."""
    return converted(RERANKER, dtype)


def converted(name, dtype):
    consumers.program("llama-server")  # Without it, the download would be for nothing.
    source = folder(name)
    path = source.with_name(f"{source.name}-{dtype}.gguf")
    if not path.exists():
        with hub.writing(path) as partial:
            write_gguf(source, partial, dtype, ranks=name == RERANKER)
    return path


def add_vocabulary(writer, vocabulary):
    def spelt(token):
        """WordPiece marks the rest of a word, where llama.cpp marks its start."""
        if token in special:
            return token
        return token[2:] if token.startswith("##") else f"\u2581{token}"

    special = {token for token in vocabulary if token[0] == "[" and token[-1] == "]"}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("bert")
    writer.add_token_list([spelt(token) for token in tokens])
    writer.add_token_types([3 if token in special else 1 for token in tokens])
    writer.add_bos_token_id(vocabulary["[CLS]"])
    writer.add_eos_token_id(vocabulary["[SEP]"])
    writer.add_sep_token_id(vocabulary["[SEP]"])


def write_gguf(source, path, dtype, ranks):
    gguf, config = mf.gguf(), json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "bert")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.RANK if ranks else gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    add_vocabulary(writer, json.loads((source / "tokenizer.json").read_text())["model"]["vocab"])
    if ranks:  # These make a pair [CLS] query [SEP] document [SEP].
        writer.add_add_eos_token(True)
        writer.add_add_sep_token(False)
    for stored, array in mf.safetensors().load_file(source / "model.safetensors").items():
        name = reduce(
            lambda text, pair: text.replace(*pair), GGUF_NAMES.items(), stored.removeprefix("bert.")
        )
        if name.endswith("position_ids") or (name.startswith("cls.") and not ranks):
            continue
        is_large = array.ndim == 2 and name.startswith(("blk.", "token_embd."))
        kind = gguf.GGMLQuantizationType[dtype.upper() if is_large else "F32"]
        writer.add_tensor(name, gguf.quantize(array, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextlib.contextmanager
def serving(gguf_path, mode, log):
    """`mode` is "embeddings" or "reranking". An input may have 512 tokens."""
    port = real_server.free_port()
    url = f"http://127.0.0.1:{port}"
    command = [consumers.program("llama-server"), "--model", gguf_path, f"--{mode}"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--threads", "1"]
    with real_server.running(command, f"{url}/health", log, {"HOME": log.parent}):
        yield url
