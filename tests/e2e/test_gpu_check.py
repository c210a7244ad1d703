"""ci/gpu-check, on a simulated GPU."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import catalogue
import pytest
from driver import BUILD, ROOT, Driver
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
    smaller = [
        "--matrix=16",
        "--set=array_size=64KiB",
        "--set=memtest_size=64KiB",
        "--set=burn_time=200ms",
    ]
    return ikbench.call("--mib", "8", *smaller, "--report", "json=-", *options)


def test_the_gpu_check_agrees_with_plain_cuda(ikbench, bundle):
    install(ikbench, Gpu(settings={"memory_rate": 3.5e12}))
    done = gpu_check(ikbench, bundle)
    assert done.returncode == 0, done.stderr
    names = [gate["name"] for gate in json.loads(done.stdout)["gates"]]
    assert "link is healthy" in names
    assert sum("plain CUDA" in name for name in names) == 6
    assert sum("plain cuBLASLt" in name for name in names) == 2


def test_the_gpu_check_fails_slow_reads_and_a_gemm_that_differs(ikbench, bundle):
    install(ikbench, Gpu())
    done = gpu_check(
        ikbench, bundle, "--filter=^(plain|gpu_memory)", "--set=plain_flops=650TFLOP/s"
    )
    failed = [g["name"] for g in json.loads(done.stdout)["gates"] if g["verdict"] == "FAIL"]
    assert failed == ["reads near the limit", "gemm is not below plain cuBLASLt"]


def test_the_gpu_check_says_when_it_lacks_cublas(ikbench, bundle):
    install(ikbench, Gpu(), libraries=["cuda", "nvml"])
    done = gpu_check(ikbench, bundle, "--filter=gemm|^plain")
    assert (done.returncode, "cuBLASLt is absent" in done.stderr) == (0, True), done.stderr


def test_the_bundle_takes_only_the_c_library_from_the_machine(ikbench, bundle):
    install(ikbench, Gpu())
    ikbench.env |= {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(ikbench.folder / "loaded")}
    assert gpu_check(ikbench, bundle, "--filter", "^beside").returncode == 0
    logs = [path.read_text() for path in ikbench.folder.glob("loaded.*")]
    loaded = {
        Path(name)
        for log in logs
        if "libyaml-cpp" in log
        # The log of the first process starts with the shell that it was before.
        for name in re.findall(r"calling init: (/\S+)", log.rpartition("program: bash")[2])
    }
    assert any(path.is_relative_to(bundle) for path in loaded)
    foreign = [p.name for p in loaded if not (p.is_relative_to(bundle) or p.is_relative_to(BUILD))]
    assert all(re.match(r"ld-|lib(c|m|dl|rt|pthread|resolv)\.so", name) for name in foreign), (
        foreign
    )


def test_in_the_repository_the_check_renews_a_stale_bundle(ikbench, bundle):
    install(ikbench, Gpu())
    build = ikbench.folder / "build"
    shutil.copytree(bundle, build / "gpu-check")
    shutil.copy(BUILD / "ikbench", build)
    (build / "gpu-check/ci/gpu_check/agreement.yaml").write_text("no longer a suite")
    ikbench.env["IKBENCH_BUILD_DIR"] = str(build)
    done = gpu_check(ikbench, ROOT / "ci", "--filter", "^beside")
    assert done.returncode == 0, done.stderr


def test_the_gpu_check_fails_on_a_degraded_link_though_the_two_agree(ikbench, bundle):
    install(ikbench, Gpu(negotiated=(4, 8)))
    done = gpu_check(ikbench, bundle, "--filter", "^(beside|pinned)")
    assert done.returncode == 1, done.stderr
    failed = {g["name"] for g in json.loads(done.stdout)["gates"] if g["verdict"] == "FAIL"}
    assert failed == {"link is healthy"}


@pytest.mark.parametrize(("plain", "side"), [("30GB/s", "below"), ("20GB/s", "above")])
def test_the_gpu_check_fails_when_the_two_differ(ikbench, bundle, plain, side):
    install(ikbench, Gpu())
    done = gpu_check(ikbench, bundle, "--filter", "^beside", "--set", f"plain_d2h={plain}")
    assert done.returncode == 1, done.stderr
    failed = [g["name"] for g in json.loads(done.stdout)["gates"] if g["verdict"] == "FAIL"]
    assert failed == [f"d2h is not {side} plain CUDA"]


def test_the_gpu_check_takes_the_machines_link(ikbench, bundle):
    catalogue.install(ikbench, catalogue.load("ovh-l4"))
    assert gpu_check(ikbench, bundle, "--filter", "^pinned").returncode == 3
    assert gpu_check(ikbench, bundle, "--filter", "^pinned", "--link", "gen4 x8").returncode == 0


@pytest.mark.parametrize("name", ["aws-g4dn", "gcp-a2", "ibm-h100", "gh200", "vultr-a16-vgpu"])
def test_the_machine_that_it_saves_is_judged_as_the_original(ikbench, bundle, name):
    def judged(report):
        limits = [case["metrics"]["link_limit"]["value"] for case in report["cases"]]
        return limits, [(gate["name"], gate["verdict"]) for gate in report["gates"]]

    catalogue.install(ikbench, catalogue.load(name))
    done = gpu_check(ikbench, bundle, "--filter", "^pinned", "--out", "saved")
    saved = catalogue.read((ikbench.folder / "saved/machine.yaml").read_text())
    assert "nvmlDeviceGetMaxPcieLinkWidth" in saved["gpus"][0]["nvml"]
    again = Driver(BUILD / "ikbench", ikbench.folder / "again")
    catalogue.install(again, saved)
    run = again.run(ROOT / "suites/pcie.yaml", "--filter", "^pinned", "--set", "size=8MiB")
    assert judged(run.report) == judged(json.loads(done.stdout))


def test_the_gpu_check_gives_up_on_a_driver_that_hangs(ikbench, bundle):
    install(ikbench, Gpu(settings={"fault": "hang", "fault_size": 4096}))
    done = gpu_check(ikbench, bundle, "--filter", "^sweep", "--seconds", "10")
    assert (done.returncode, "did not end in 10 seconds" in done.stderr) == (2, True), done.stderr


def test_the_gpu_check_needs_no_compiler_where_a_bundle_came_along(ikbench, bundle):
    install(ikbench, Gpu())
    shutil.copytree(bundle, ikbench.folder / "build/gpu-check")
    ikbench.write("build/ikbench", "newer than the bundle")
    ikbench.env |= {"IKBENCH_BUILD_DIR": str(ikbench.folder / "build"), "CC": "no-such-compiler"}
    assert gpu_check(ikbench, ROOT / "ci", "--filter", "^beside").returncode == 0


def test_the_gpu_check_needs_a_gpu(ikbench, bundle):
    install(ikbench)
    done = gpu_check(ikbench, bundle)
    assert done.returncode == 2
    assert "cuInit failed" in done.stderr
