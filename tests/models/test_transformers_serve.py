"""The serving workloads against a real `transformers serve`, on a CPU. They take a few minutes."""

import json

import consumers
import pytest
import real_server
import smollm
from driver import BUILD, Driver, one, values
from serving import serve


@pytest.fixture
def ikbench(tmp_path):
    return Driver(BUILD / "ikbench", tmp_path, timeout=900)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    program, home = consumers.program("transformers"), tmp_path_factory.mktemp("transformers")
    port = real_server.free_port()
    command = [program, "serve", smollm.download(), "--host", "127.0.0.1", "--port", str(port)]
    command += ["--device", "cpu", "--dtype", "float32"]
    env = {"HOME": home, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    with real_server.running(command, f"http://127.0.0.1:{port}/health", home / "log", env):
        yield f"http://127.0.0.1:{port}"


@pytest.mark.parametrize("api", ["chat", "completions"])
def test_prompts_are_sized_by_its_usage(ikbench, url, api):
    given = {"api": api, "prompt_tokens": 120, "output_tokens": 4, "requests": 3}
    run = ikbench.run(serve(url, keys={"warmup": 0}, **given))
    assert run.code == 0, run.console
    got = values(run.case)
    assert 110 <= got["prompt_tokens.min"] <= got["prompt_tokens.max"] <= 130
    assert got["output_tokens.max"] == 4


def test_it_agrees_with_its_earlier_answers(ikbench, url):
    questions = ["Name a large animal.", "What is snow?", "Say good morning in French."]
    ikbench.write("prompts.jsonl", "\n".join(json.dumps({"prompt": each}) for each in questions))
    given = {"url": url, "prompts": "prompts.jsonl", "output_tokens": 6}
    golden = ikbench.run(one("serve_quality", with_=given))
    assert golden.code == 0, golden.console
    given["reference"] = golden.report["run"]
    run = ikbench.run(one("serve_quality", ["exact_match >= 25%"], with_=given))
    assert (run.verdicts, values(run.case)["exact_match"]) == (["PASS"], 1), run.console


def test_the_probes_say_what_it_cannot_show_and_none_fails(ikbench, url):
    given = {
        "url": url,
        "reference": url,
        "probes": ["token_count", "output_length", "sampling", "template"],
        # Without this it ignores the temperature, unless the model's own settings ask for sampling.
        "extra_body": json.dumps({"generation_config": json.dumps({"do_sample": True})}),
    }
    run = ikbench.run(one("serve_integrity", with_=given))
    assert run.verdicts == ["UNPROVEN"] * 3 + ["PASS"], run.console
    lacks = ["one count at most", "ignore_eos", "no top logprobs"]
    for gate, words in zip(run.gates, lacks, strict=False):
        assert words in gate["reason"]
