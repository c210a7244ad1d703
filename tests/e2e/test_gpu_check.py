"""ci/gpu-check, on a simulated GPU."""

import json
import shutil
import subprocess

import pytest
from driver import BUILD, ROOT
from fake_machine import Gpu, install


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """Moved away from where it was made, as it is on its way to a GPU machine."""
    build = tmp_path_factory.mktemp("build")
    shutil.copy(BUILD / "ikbench", build)
    subprocess.run(
        ["env", f"IKBENCH_BUILD_DIR={build}", ROOT / "ci/gpu-check", "--bundle"], check=True
    )
    return (build / "gpu-check").rename(tmp_path_factory.mktemp("elsewhere") / "bundle")


def gpu_check(ikbench, bundle, *options):
    ikbench.binary = bundle / "gpu-check"
    return ikbench.call("--mib", "8", "--report", "json=-", *options)


def test_the_gpu_check_agrees_with_plain_cuda(ikbench, bundle):
    install(ikbench, Gpu())
    done = gpu_check(ikbench, bundle)
    assert done.returncode == 0, done.stderr
    names = [gate["name"] for gate in json.loads(done.stdout)["gates"]]
    assert "link is healthy" in names
    assert sum("plain CUDA" in name for name in names) == 6
    assert list((bundle / "lib").glob("libstdc++*"))


@pytest.mark.parametrize(("plain", "side"), [("30GB/s", "below"), ("20GB/s", "above")])
def test_the_gpu_check_fails_when_the_two_differ(ikbench, bundle, plain, side):
    install(ikbench, Gpu())
    done = gpu_check(ikbench, bundle, "--filter", "^beside", "--set", f"plain_d2h={plain}")
    assert done.returncode == 1, done.stderr
    failed = [g["name"] for g in json.loads(done.stdout)["gates"] if g["verdict"] == "FAIL"]
    assert failed == [f"d2h is not {side} plain CUDA"]


def test_the_gpu_check_needs_a_gpu(ikbench, bundle):
    install(ikbench)
    done = gpu_check(ikbench, bundle)
    assert done.returncode == 2
    assert "cuInit failed" in done.stderr
