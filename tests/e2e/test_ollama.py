"""The serving workloads against a real Ollama, with the example's tiny model from a file."""

import subprocess
import sys

import consumers
import pytest
import real_server
from driver import ROOT, one, values
from serving import serve

CONTEXT = 512
# What each model adds to its Modelfile.
MODELS = {
    "tiny": [],
    "narrow": ["PARAMETER top_k 1"],
    # After a "c" the tiny model's likeliest letters are "Hit", whatever went before.
    "terse": [
        'TEMPLATE "{{ .Prompt }}c"',
        "PARAMETER top_k 1",
        "PARAMETER repeat_penalty 1",
        "PARAMETER stop t",
    ],
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    program, home = consumers.program("ollama"), tmp_path_factory.mktemp("ollama")
    address = f"127.0.0.1:{real_server.free_port()}"
    env = {
        "HOME": home,
        "OLLAMA_MODELS": home / "models",
        "OLLAMA_HOST": address,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT),
    }
    tiny = home / "tiny.gguf"
    subprocess.run([sys.executable, ROOT / "examples/llama/tiny_model.py", tiny], check=True)
    with real_server.running(
        [program, "serve"], f"http://{address}/api/version", home / "log", env
    ):
        for name, settings in MODELS.items():
            lines = [f"FROM {tiny}", "PARAMETER num_thread 1", *settings]
            (home / "Modelfile").write_text("\n".join(lines))
            subprocess.run([program, "create", name], cwd=home, env=env, check=True)
        yield f"http://{address}"


def test_it_is_recognised_and_a_prompt_that_fits_is_read_whole(ikbench, url):
    run = ikbench.run(serve(url, ["e2e <= 1h"], model="tiny", prompt_tokens=300, requests=6))
    assert run.verdicts == ["PASS"], run.console
    got = values(run.case)
    assert 270 <= got["prompt_tokens.min"] <= got["prompt_tokens.max"] <= 330
    assert got["output_tokens.min"] == got["output_tokens.max"] == 8
    assert run.record(run.case["evidence_id"])["identity"]["engine"]["name"] == "ollama"


def test_a_cut_prompt_is_an_error_that_names_the_setting(ikbench, url):
    run = ikbench.run(serve(url, ["ttft <= 1h"], model="tiny", prompt_tokens=3000, requests=6))
    assert run.code == 4 and "PASS" not in run.verdicts, run.console
    assert "cut 6 of 6 prompts" in run.case["reason"]
    assert "OLLAMA_CONTEXT_LENGTH" in run.case["reason"]


def test_short_replies_prove_nothing_of_e2e_unless_they_are_accepted(ikbench, url):
    given = {"model": "terse", "output_tokens": 200, "requests": 6}
    run = ikbench.run(serve(url, ["e2e <= 1h"], **given))
    assert (run.code, run.verdicts) == (3, ["UNPROVEN"]), run.console
    assert "output_length: natural" in run.gates[0]["reason"]
    run = ikbench.run(serve(url, ["e2e <= 1h"], output_length="natural", **given))
    assert (run.code, run.verdicts) == (0, ["PASS"]), run.console
    assert values(run.case)["output_tokens"] < 100


def test_it_passes_the_probes_with_its_repeat_penalty(ikbench, url):
    # `caching` goes by timings, and `rare_tokens` needs a model that can repeat a text.
    probes = ["token_count", "output_length", "sampling", "template", "speculation"]
    given = {"url": url, "model": "tiny", "reference": url, "probes": probes}
    unnamed = ikbench.run(one("serve_integrity", with_=given))
    assert "name one with `reference_model`" in unnamed.case["reason"]
    run = ikbench.run(one("serve_integrity", with_=given | {"reference_model": "tiny"}))
    assert (run.code, run.verdicts) == (0, ["PASS"] * len(probes)), run.console


def test_a_top_k_that_no_request_can_lift_is_no_failure(ikbench, url):
    given = {"url": url, "model": "narrow", "probes": ["sampling"]}
    run = ikbench.run(one("serve_integrity", with_=given))
    assert run.verdicts == ["UNPROVEN"], run.console
    assert "`top_k`" in run.gates[0]["reason"]
