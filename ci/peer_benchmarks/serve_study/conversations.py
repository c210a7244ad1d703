"""The same conversations through ikbench and aiperf, as a real llama-server counts their tokens."""

import contextlib
import csv
import json
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from ..pairs import ROOT, CannotCompare, output_of
from .clients import TOKENISER, find_peer, ikbench_serving, offline

CONVERSATIONS = 12
FIELDS = {"temperature": 0, "ignore_eos": True, "cache_prompt": False}
# For each request in order: the tokens of its prompt and of its reply.
Counts = list[tuple[int, int]]


def write_conversations(path: Path) -> int:
    """Gives the number of turns."""
    draw = random.Random(1)
    words = ["why", "is", "the", "sky", "blue", "at", "noon"]
    sessions = [
        [
            {
                "text": " ".join(draw.choices(words, k=draw.randint(3, 20))),
                "output_length": draw.randint(8, 30),
            }
            for _ in range(draw.randint(2, 5))
        ]
        for _ in range(CONVERSATIONS)
    ]
    rows = ({"session_id": f"s{n}", "turns": turns} for n, turns in enumerate(sessions))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return sum(map(len, sessions))


@contextlib.contextmanager
def llama_server(folder: Path) -> Iterator[str]:
    program = shutil.which("llama-server") or shutil.which(
        "llama-server", path=ROOT / ".cache/llama-server/bin"
    )
    if program is None:
        raise CannotCompare("llama-server is missing: ci/test installs it")
    output_of([sys.executable, ROOT / "examples/llama/tiny_model.py", folder / "tiny.gguf"])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--model tiny.gguf --port {port} --chat-template chatml"
    options += " --parallel 1 --threads 1 --log-disable"
    with subprocess.Popen([program, *options.split()], cwd=folder) as server:
        try:
            while server.poll() is None:
                with (
                    contextlib.suppress(OSError),
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/health"),
                ):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def by_ikbench(url: str, folder: Path, requests: int) -> Counts:
    given = {"url": url, "prompts": "turns.jsonl", "turns": "all", "cache": "as_is"}
    command = ikbench_serving(given | {"requests": requests, "extra_body": FIELDS}, folder)
    output_of(["env", "-C", folder, *command])
    (table,) = folder.glob("runs/*/requests.csv")
    rows = csv.DictReader(table.read_text().splitlines())
    return [(int(row["prompt_tokens"]), int(row["output_tokens"])) for row in rows]


def by_aiperf(url: str, folder: Path) -> Counts:
    options = f"""--model=tiny.gguf --url={url} --endpoint-type=chat --streaming --concurrency=1
        --conversation-num={CONVERSATIONS} --tokenizer={TOKENISER} --input-file=turns.jsonl
        --custom-dataset-type=multi_turn --use-server-token-count --use-legacy-max-tokens
        --no-gpu-telemetry --no-server-metrics --ui-type=none --artifact-dir=out"""
    # llama-server closes a connection after a stream, and aiperf fails a request that reuses it.
    options += " --connection-reuse-strategy=never"
    command = [
        find_peer("aiperf"),
        "profile",
        *options.split(),
        "--extra-inputs",
        json.dumps(FIELDS),
    ]
    output_of(["env", "-C", folder, *offline(folder), *command])
    records = [
        json.loads(line) for line in (folder / "out/profile_export.jsonl").read_text().splitlines()
    ]
    records.sort(
        key=lambda each: (
            int(each["metadata"]["conversation_id"][1:]),
            each["metadata"]["turn_index"],
        )
    )
    return [
        (
            each["metrics"]["input_sequence_length"]["value"],
            each["metrics"]["output_sequence_length"]["value"],
        )
        for each in records
    ]


def count_with_both() -> tuple[Counts, Counts]:
    with (
        tempfile.TemporaryDirectory(prefix="ikbench-peers-") as name,
        llama_server(Path(name)) as url,
    ):
        requests = write_conversations(Path(name, "turns.jsonl"))
        return by_ikbench(url, Path(name), requests), by_aiperf(url, Path(name))
