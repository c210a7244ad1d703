"""`ikbench init`, and the template for a family of models."""

import json

import jsonschema
import model_files as mf
import pytest
import yaml
from driver import ROOT
from fake_machine import Gpu, hide_real_gpus, install

VALIDATOR = jsonschema.Draft7Validator(json.loads((ROOT / "schemas/suite.v1.json").read_text()))


def init(ikbench, *args, file="ikbench.yaml"):
    """The suite that it wrote, and its cases."""
    done = ikbench.call("init", file, *args)
    assert done.returncode == 0, done.stderr
    suite = yaml.safe_load((ikbench.folder / file).read_text())
    VALIDATOR.validate(suite)
    return suite, ikbench.list(ikbench.folder / file)


def test_the_starter_runs_and_nothing_is_overwritten(ikbench):
    assert ikbench.call("init").returncode == 0
    file = ikbench.folder / "ikbench.yaml"
    assert [case["status"] for case in ikbench.run(file).report["cases"]] == ["ok"] * 3
    file.write_text("mine")
    (ikbench.folder / "link.yaml").symlink_to("nowhere")
    for args in ([], ["link.yaml"]):
        done = ikbench.call("init", *args)
        assert (done.returncode, "is already there" in done.stderr) == (2, True)
    assert file.read_text() == "mine"


def test_on_a_gpu_the_roofline_is_the_devices_memory(ikbench):
    install(ikbench, Gpu())
    name = 'a "model" ${x}: #1'
    mf.write_safetensors(ikbench.folder / name, mf.transformer())
    (ikbench.folder / "suites").mkdir()
    suite, cases = init(ikbench, "--model", name, file="suites/a.yaml")
    benchmarks = {each["name"]: each for each in suite["benchmarks"]}
    assert (benchmarks["memory"]["workload"], benchmarks["memory"]["with"]) == (
        "device_memory",
        {"op": "read"},
    )
    assert "(${devices} * memory.bandwidth)" in suite["gates"][0]["check"]
    assert benchmarks["grid"]["matrix"]["prompt_tokens"] == [128, 1024]  # Of its 2,048.
    assert benchmarks["grid"]["service"]["run"].startswith("vllm serve")
    assert suite["defaults"]["with"]["api"] == "completions"
    assert "integrity" in cases
    assert ikbench.run(ikbench.folder / "suites/a.yaml", "--filter", "weights").code == 0
    suite, _ = init(ikbench, "--model", name, "--devices", "4")
    assert "--tensor-parallel-size 4" in suite["benchmarks"][-1]["service"]["run"]


def test_a_short_context_bounds_the_grid(ikbench):
    hide_real_gpus(ikbench)
    mf.write_gguf(ikbench.folder / "m.gguf", mf.gguf_shapes(), {"context_length": 256})
    suite, cases = init(ikbench, "--model", "m.gguf")
    assert suite["vars"]["context"] + suite["defaults"]["with"]["output_tokens"] <= 256
    assert [case for case in cases if "prompt_tokens:512" in case] == []
    assert suite["benchmarks"][1]["workload"] == "memory"


def test_a_server_whose_weights_are_unknown_gets_no_roofline(ikbench, server):
    server.models = ("one", "two")
    assert "--served-model" in ikbench.call("init", "--url", server.url).stderr
    suite, _ = init(ikbench, "--url", server.url, "--served-model", "two")
    assert [each["name"] for each in suite["benchmarks"]] == ["grid", "integrity"]
    assert suite["defaults"]["with"]["model"] == "two"


def test_a_bad_model_writes_nothing(ikbench):
    ikbench.write("m/model.safetensors", "version https://git-lfs.github.com/spec/v1\n")
    done = ikbench.call("init", "--model", "m")
    assert (done.returncode, "git lfs pull" in done.stderr) == (2, True)
    assert not (ikbench.folder / "ikbench.yaml").exists()


@pytest.mark.parametrize("config", ["smollm2-135m", "qwen3-8b"])
def test_the_template_loads_with_each_config(ikbench, config):
    arguments = ["--config", ROOT / f"configs/{config}.yaml", "--set", "model=m"]
    assert "decode" in ikbench.list(ROOT / "suites/model.yaml", *arguments)


def test_the_roofline_fits_the_server_that_the_suite_starts(ikbench):
    install(ikbench, Gpu())
    mf.write_gguf(ikbench.folder / "m.gguf", mf.gguf_shapes(), {})
    suite, _ = init(ikbench, "--model", "m.gguf", "--devices", "2")
    assert suite["vars"]["devices"] == 1


@pytest.mark.parametrize("url", ["http://bob:hunter2@127.0.0.1:1", "http://127.0.0.1:1?k=hunter2"])
def test_a_url_with_a_secret_is_not_written_into_a_suite(ikbench, url):
    done = ikbench.call("init", "--url", url)
    assert (done.returncode, "OPENAI_API_KEY" in done.stderr) == (2, True)
    assert "hunter2" not in done.stderr
