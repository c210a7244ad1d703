"""The suites and configs of each release, taken from git, still run."""

import subprocess

import catalogue
import pytest
from driver import ROOT
from fake_machine import healthy, install

RELEASES = ["a8fad6d"]
SMALL_FILE = {"file_size": "16MiB", "duration": "200ms"}


@pytest.fixture(scope="module", params=RELEASES)
def released(request, tmp_path_factory):
    command = ["git", "-C", ROOT, "archive", request.param, "suites", "configs"]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode != 0:
        pytest.skip(f"git cannot give {request.param}: {archive.stderr.decode()}")
    folder = tmp_path_factory.mktemp(request.param)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def assert_passes(ikbench, suite, *options, **settings):
    run = ikbench.run(suite, *options, *(f"--set={key}={value}" for key, value in settings.items()))
    assert (run.code, "PASS" in run.verdicts) == (0, True), run.console


def test_quick(ikbench, released):
    settings = {"floor": "1B/s", "disk_floor": "1B/s", "start_limit": "1min"}
    assert_passes(ikbench, released / "suites/quick.yaml", **settings)


def test_memory(ikbench, released):
    floors = dict.fromkeys(["thread_floor", "machine_floor", "node_floor"], "1B/s")
    assert_passes(ikbench, released / "suites/memory.yaml", "--filter=op:read|size:64B", **floors)


def test_nvme(ikbench, released, disk):
    limits = {"bandwidth_floor": "1B/s", "iops_floor": "1/s", "latency_limit": "1min"}
    suite = released / "suites/nvme.yaml"
    assert_passes(ikbench, suite, path=disk, require="[]", **SMALL_FILE, **limits)


def test_pcie(ikbench, released):
    install(ikbench, healthy())
    assert_passes(ikbench, released / "suites/pcie.yaml", size="8MiB")


def test_qualify_with_a_config(ikbench, released):
    machine = catalogue.load("hgx-h100")
    catalogue.install(ikbench, machine)
    options = ["--config", released / "configs/h100.yaml", "--filter=^(?!.*peer:[2-9])"]
    settings = {"gpus": len(machine["gpus"]), "size": "8MiB", "pinnable": "8MiB"} | SMALL_FILE
    settings |= {"disk_floor": "1B/s", "memory_floor": "1B/s"}
    assert_passes(ikbench, released / "suites/qualify.yaml", *options, **settings)


def test_serving(ikbench, released, server):
    load = {"url": server.url, "users": "[1,2]", "output_tokens": 4}
    limits = {"ttft": "1min", "tpot": "1min", "budget": "400ms"}
    assert_passes(ikbench, released / "suites/serving.yaml", "--tag=grid", **load, **limits)


def test_each_config_loads(ikbench, released):
    configs = sorted((released / "configs").iterdir())
    assert configs
    for config in configs:
        suite = "model" if "suites/model.yaml" in config.read_text() else "qualify"
        options = ["--config", config, *["--set=model=m"] * (suite == "model")]
        assert ikbench.list(released / f"suites/{suite}.yaml", *options)
