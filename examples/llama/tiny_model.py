"""Writes a llama model of under 1 MB with random weights, in GGUF. Usage: tiny_model.py FILE"""

import math
import random
import string
import struct
import sys
from array import array
from pathlib import Path

WIDTH, HIDDEN, LAYERS, HEADS = 64, 128, 2, 2
ALIGNMENT = 32
# GGUF's numbers for the types of values, and of tokens.
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
NORMAL, UNKNOWN, CONTROL, BYTE = 1, 2, 3, 6

UNSPOKEN = [("<unk>", UNKNOWN), ("<s>", CONTROL), ("</s>", CONTROL)]
UNSPOKEN += [(f"<0x{byte:02X}>", BYTE) for byte in range(256)]
TOKENS = UNSPOKEN + [(text, NORMAL) for text in "▁" + string.ascii_letters]


def text(value: str) -> bytes:
    return struct.pack("<Q", len(value.encode())) + value.encode()


def listed(kind: int, items: list[bytes]) -> bytes:
    return struct.pack("<IIQ", ARRAY, kind, len(items)) + b"".join(items)


def metadata() -> dict[str, bytes]:
    counts = {
        "context_length": 8192,
        "embedding_length": WIDTH,
        "feed_forward_length": HIDDEN,
        "block_count": LAYERS,
        "attention.head_count": HEADS,
    }
    return {
        "general.architecture": struct.pack("<I", STRING) + text("llama"),
        **{f"llama.{key}": struct.pack("<II", UINT32, count) for key, count in counts.items()},
        "llama.attention.layer_norm_rms_epsilon": struct.pack("<If", FLOAT32, 1e-5),
        "tokenizer.ggml.model": struct.pack("<I", STRING) + text("llama"),
        "tokenizer.ggml.tokens": listed(STRING, [text(token) for token, _ in TOKENS]),
        "tokenizer.ggml.token_type": listed(INT32, [struct.pack("<i", kind) for _, kind in TOKENS]),
    }


def tensors() -> dict[str, tuple[list[int], list[float]]]:
    """Each one's shape, with the length of a row first, and its values."""
    chance = random.Random(0)

    def noise(shape: list[int], scale: float = 0.05) -> tuple[list[int], list[float]]:
        return shape, [chance.gauss(0, scale) for _ in range(math.prod(shape))]

    ones = [WIDTH], [1.0] * WIDTH
    # Stray bytes would make invalid UTF-8, so letters must always score far higher.
    shape, output = noise([WIDTH, len(TOKENS)], 1)
    output[: WIDTH * len(UNSPOKEN)] = [0] * (WIDTH * len(UNSPOKEN))
    weights = {"token_embd": noise(shape, 1), "output_norm": ones, "output": (shape, output)}
    for layer in range(LAYERS):
        block = {f"attn_{part}": noise([WIDTH, WIDTH]) for part in ("q", "k", "v", "output")}
        block |= {f"ffn_{part}": noise([WIDTH, HIDDEN]) for part in ("gate", "up")}
        block |= {"ffn_down": noise([HIDDEN, WIDTH]), "attn_norm": ones, "ffn_norm": ones}
        weights |= {f"blk.{layer}.{name}": tensor for name, tensor in block.items()}
    return weights


def main() -> None:
    keys, weights = metadata(), tensors()
    header = b"GGUF" + struct.pack("<IQQ", 3, len(weights), len(keys))
    header += b"".join(text(key) + value for key, value in keys.items())
    data = b""  # Every tensor's size is a multiple of the alignment.
    for name, (shape, values) in weights.items():
        header += text(f"{name}.weight")
        header += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 0, len(data))
        data += array("f", values).tobytes()
    Path(sys.argv[1]).write_bytes(header + bytes(-len(header) % ALIGNMENT) + data)


if __name__ == "__main__":
    main()
