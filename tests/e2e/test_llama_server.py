"""The serving workloads against a real llama-server, with the example's tiny model."""

import itertools
import os
import re
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor, wait

import consumers
import pytest
import real_server
from driver import ROOT, values
from serving import requests_of, serve

EXAMPLE = ROOT / "examples/llama"


@pytest.fixture
def model(ikbench):
    folder = os.path.dirname(consumers.program("llama-server"))
    ikbench.env["PATH"] += os.pathsep + folder
    subprocess.run(
        [sys.executable, EXAMPLE / "tiny_model.py", ikbench.folder / "tiny.gguf"], check=True
    )
    return ikbench.folder / "tiny.gguf"


def llama(model):
    run = f"llama-server --model {model} --port ${{service.port}} --chat-template chatml"
    run += " --parallel 2 --threads 1 --ctx-size 2048"
    return {"run": run, "ready": "/health", "timeout": "1min"}


def test_token_counts_equal_the_servers_own(ikbench, model):
    # The server logs a request after it has answered, so the last case's log may lack its end.
    matrix = {"api": ["chat", "completions"], "prompt_tokens": [150, 301, 200]}
    run = ikbench.run(
        serve(
            None,
            keys={"service": llama(model), "matrix": matrix},
            concurrency=2,
            output_tokens=17,
            requests=6,
        )
    )
    assert run.code == 0, run.console
    log = "".join(
        (run.runs / case["evidence_id"] / "service.log").read_text() for case in run.report["cases"]
    )
    # Its own account of each request, apart from the API. Probes ask for one token.
    own = re.findall(
        r"prompt eval time =.*?/\s*(\d+) tokens.*?\n.*? eval time =.*?/\s*(\d+) tokens", log
    )
    assert (
        sorted(each for each in own if each[1] != "1" and each[0] != "200")
        == [("150", "17")] * 16 + [("301", "17")] * 16
    )
    for case, length in zip(run.report["cases"], [150, 301, 200] * 2, strict=True):
        got = values(case)
        assert [got["prompt_tokens.min"], got["prompt_tokens.max"]] == [length] * 2
        assert [got["output_tokens.min"], got["output_tokens.max"], got["cached_tokens.max"]] == [
            17,
            17,
            0,
        ]
    identity = run.record(case["evidence_id"])["identity"]
    assert (identity["engine"]["name"], identity["model"]["id"]) == ("llama.cpp", "tiny.gguf")


def test_a_shared_prefix_is_served_from_its_cache(ikbench, model):
    run = ikbench.run(
        serve(None, keys={"service": llama(model)}, prompt_tokens=400, shared_prefix=200)
    )
    assert run.code == 0, run.console
    assert 200 <= values(run.case)["cached_tokens"] < 300


def test_later_turns_are_served_from_its_cache(ikbench, model):
    given = {"turns": 4, "prompt_tokens": 100, "requests": 8}
    run = ikbench.run(serve(None, keys={"service": llama(model)}, **given))
    assert run.code == 0, run.console
    table = requests_of(run, run.case)
    for before, row in itertools.pairwise(table):
        if row["turn"] != "1":
            assert int(row["cached_tokens"]) >= int(before["prompt_tokens"]) - 1
    got = values(run.case)
    assert 0.9 <= got["cache_hit_rate"] / got["expected_cache_hit_rate"] <= 1.05


def test_server_metrics_agree_with_its_own_page(ikbench, model):
    url = f"http://127.0.0.1:{real_server.free_port()}"
    command = llama(model)["run"].replace("${service.port}", url.rpartition(":")[2]).split()
    pages = []

    def read_page():
        with urllib.request.urlopen(f"{url}/metrics", timeout=30) as page:
            pages.append(dict(re.findall(r"^llamacpp:(\w+) (\S+)$", page.read().decode(), re.M)))

    given = {"concurrency": 5, "output_tokens": 400, "requests": None, "duration": "3s"}
    suite = serve(url, server_metrics=True, **given)
    log = ikbench.folder / "server.log"
    with (
        real_server.running([*command, "--metrics"], f"{url}/health", log, ikbench.env),
        ThreadPoolExecutor() as pool,
    ):
        running = pool.submit(ikbench.run, suite)
        while not wait([running], timeout=0.2).done:
            read_page()
    run = running.result()
    got = values(run.case)
    for ours, its, most in (("queue", "deferred", 3), ("running", "processing", 2)):
        told = max(float(page[f"requests_{its}"]) for page in pages)
        assert got[f"server_{ours}.max"] == told == most, run.console
    assert got["server_preemptions"] is None  # It has no such count.


def test_a_prompt_beyond_its_context_is_a_failure_in_its_words(ikbench, model):
    run = ikbench.run(serve(None, keys={"service": llama(model)}, prompt_tokens=5000))
    assert run.code == 4
    assert "context size" in run.case["reason"]


def test_the_example_runs(ikbench, model):
    run = ikbench.run(
        EXAMPLE / "suite.yaml", f"--set=model={model}", "--set=duration=300ms", "--set=ttft=1h"
    )
    assert [case["status"] for case in run.report["cases"]] == ["ok"] * 4, run.console
    assert set(run.verdicts) <= {"PASS", "UNPROVEN"}


def assert_no_false_alarm(run):
    """The limits on speed are for a quiet machine, which this may not be."""
    assert {case["status"] for case in run.report["cases"]} == {"ok"}, run.console
    probes = [gate["verdict"] for gate in run.gates if gate["case"] == "integrity"]
    assert len(probes) == 4 and "FAIL" not in probes, run.console
    assert "NOT RUN" not in run.verdicts


def test_the_suite_from_init_runs_unedited_on_one_start_of_the_server(ikbench, model):
    assert ikbench.call("init", "--model", model, "--devices", "0").returncode == 0
    run = ikbench.run(ikbench.folder / "ikbench.yaml")
    assert_no_false_alarm(run)
    assert re.match(r"[\d.]+% ", run.gates[0]["reason"])
    logs = [path.read_text() for path in run.runs.glob("*/service.log")]
    assert sum("server is listening" in log for log in logs) == 1


def test_the_template_runs_with_its_config(ikbench, model):
    config = ROOT / "configs/smollm2-135m.yaml"
    without_load = ["--filter", "^(?!load)"]  # This model is too small to time.
    arguments = ["--config", config, "--set", f"model={model}", "--set", "users=1"]
    assert_no_false_alarm(
        ikbench.run(ROOT / "suites/model.yaml", *arguments, "--set", "lengths=128", *without_load)
    )
