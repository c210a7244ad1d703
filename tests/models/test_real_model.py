"""The model workloads on a real model and a real llama-server. These take twenty minutes."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import urllib.request
from collections import Counter
from pathlib import Path

import consumers
import model_files as mf
import numpy
import pytest
import smollm
from driver import BUILD, ROOT, Driver, eventually, one, values


@pytest.fixture
def ikbench(tmp_path):
    driver = Driver(BUILD / "ikbench", tmp_path, timeout=1800)
    driver.env["PATH"] += os.pathsep + os.path.dirname(consumers.program("llama-server"))
    return driver


@pytest.fixture(scope="module")
def folder():
    return smollm.download()


@pytest.fixture(scope="module")
def gguf(folder):
    with tempfile.TemporaryDirectory(prefix="ikbench-", dir="/var/tmp") as place:
        smollm.write_gguf(folder, Path(place, "smollm.gguf"))
        yield Path(place, "smollm.gguf")


@contextlib.contextmanager
def serving(model):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"

    def is_ready():
        with contextlib.suppress(OSError):
            return urllib.request.urlopen(f"{url}/health", timeout=5).status == 200

    command = [consumers.program("llama-server"), "-m", model, "--port", str(port), "-c", "4096"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(is_ready)
            yield url
        finally:
            server.kill()


def quantise(gguf, kind):
    tool = Path(consumers.program("llama-server")).with_name("llama-quantize")
    copy = gguf.with_name(f"{kind}.gguf")
    subprocess.run([tool, gguf, copy, kind], check=True, capture_output=True)
    return copy


@pytest.fixture(scope="module")
def quantised(gguf):
    """A CPU decodes it several times as fast."""
    return quantise(gguf, "Q8_0")


def test_byte_counts_are_the_packages(ikbench, folder, gguf):
    mixed = quantise(gguf, "Q4_K_M")
    cache = 30 * 2 * 3 * 64 * 2 * 1024  # Layers, K and V, heads, their size, bytes, tokens.
    for path, sizes in (
        (folder, mf.safetensors_sizes(folder)),
        (gguf, mf.gguf_sizes(gguf)),
        (mixed, mf.gguf_sizes(mixed)),
    ):
        got = values(ikbench.run(one("model", with_={"path": str(path)})).case)
        total = sum(sizes.values())  # It is tied, so a token reads all of it.
        assert (got["weight_bytes"], got["bytes_per_token"]) == (total, total + cache)


def test_the_suite_from_init_runs_unedited_and_stays_under_the_roofline(ikbench, quantised):
    assert ikbench.call("init", "--model", quantised, "--devices", "0").returncode == 0
    run = ikbench.run(ikbench.folder / "ikbench.yaml")
    print(run.console)
    assert {case["status"] for case in run.report["cases"]} == {"ok"}
    assert "FAIL" not in run.verdicts
    ceiling = [gate for gate in run.gates if gate["name"] == "decode is under the roofline"]
    assert [gate["verdict"] for gate in ceiling] == ["PASS"] or "honestly beat" in run.console


def test_init_finds_the_weights_of_a_running_server(ikbench, gguf):
    with serving(gguf) as url:
        assert str(gguf) in ikbench.call("init", "-", "--url", url).stdout


@pytest.mark.parametrize(("model", "runs"), [("random", 20), ("real", 5)])
def test_no_probe_fails_an_honest_server(ikbench, quantised, model, runs):
    tiny = ikbench.folder / "tiny.gguf"
    subprocess.run([sys.executable, ROOT / "examples/llama/tiny_model.py", tiny], check=True)
    verdicts = Counter()
    with serving(tiny if model == "random" else quantised) as url:
        for _ in range(runs):
            run = ikbench.run(one("serve_integrity", with_={"url": url, "reference": url}))
            assert len(run.gates) == 7 and "FAIL" not in run.verdicts, run.console
            verdicts.update(f"{gate['name']} {gate['verdict']}" for gate in run.gates)
            print([gate["reason"] for gate in run.gates if gate["verdict"] != "PASS"], flush=True)
    print(json.dumps(verdicts, indent=1, sort_keys=True))


def test_it_agrees_with_itself_and_not_with_a_worse_copy(ikbench, folder, gguf):
    def agreement(model, **parameters):
        with serving(model) as url:
            given = {"url": url, "output_tokens": 32, **parameters}
            run = ikbench.run(one("serve_quality", ["agreement >= 95%"], with_=given))
        print(model.name, values(run.case))
        return run

    golden = agreement(gguf).report["run"]
    again = agreement(gguf, reference=golden)
    assert (again.verdicts, values(again.case)["exact_match"]) == (["PASS"], 1)
    damaged = gguf.with_name("damaged.gguf")
    smollm.write_gguf(
        folder, damaged, lambda each: each["model.layers.15.mlp.down_proj.weight"].fill(0)
    )
    for worse in (quantise(gguf, "Q2_K"), damaged):
        assert agreement(worse, reference=golden).verdicts == ["FAIL"]


def test_a_planted_nan_is_found_at_its_layer(ikbench, folder):
    def plant(layer, hidden):
        if layer == 17:
            hidden[2, 100] = numpy.nan

    words = ["The", "Ġcapital", "Ġof", "ĠFrance", "Ġis"]
    healthy = smollm.activations(folder, words)
    vocabulary = smollm.read(folder, "tokenizer.json")["model"]["vocab"]
    assert healthy["logits"][-1].argmax() == vocabulary["ĠParis"]
    mf.safetensors().save_file(healthy, ikbench.folder / "good.safetensors")
    mf.safetensors().save_file(
        smollm.activations(folder, words, plant), ikbench.folder / "bad.safetensors"
    )
    good, bad = (
        ikbench.run(one("tensor_trace", with_={"path": path, "reference": "good.safetensors"}))
        for path in ("good.safetensors", "bad.safetensors")
    )
    print(good.console, bad.console)
    assert (good.code, values(good.case)["max_error"]) == (0, 0)
    assert (bad.code, values(bad.case)["first_departure_layer"]) == (1, 17)
    assert "NaN first appears in layer 17" in bad.gates[0]["reason"]
