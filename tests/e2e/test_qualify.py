"""suites/qualify.yaml with its configs, and outlier gates across devices, on simulated GPUs."""

import re

import pytest
from driver import ROOT, one
from fake_machine import SMALL_KERNELS, Gpu, healthy, hide_real_gpus, install

SUITE = ROOT / "suites/qualify.yaml"
SMALLER = ["--set", "size=8MiB", "--set", "pinnable=32MiB", "--set", "file_size=16MiB"]
SMALLER += ["--set", "duration=300ms", "--set", "disk_floor=1MB/s"]
SMALLER += [f"--set={key}={value}" for key, value in SMALL_KERNELS.items()]
KERNELS_ONLY = ["--filter", "^(gpu_memory|memtest|gemm|burn)"]
GPUS_ONLY = ["--filter", "^(inventory|health|pcie)"]


def failures(run):
    return {(gate["name"], gate["case"]) for gate in run.gates if gate["verdict"] == "FAIL"}


def test_an_unknown_machine_passes_by_its_own_limits(ikbench):
    install(ikbench, *[healthy()] * 3)
    run = ikbench.run(SUITE, *SMALLER, "--tag", "long")
    assert (run.code, set(run.verdicts)) == (0, {"PASS"}), run.console
    assert len({case["benchmark"] for case in run.cases.values()}) == 12
    short = {name.split("/")[0] for name in ikbench.list(SUITE, "--tag", "short")}
    assert short == {"inventory", "health", "memory", "pcie"}


def test_a_slow_device_within_its_own_limit_is_caught_by_its_siblings(ikbench):
    install(ikbench, healthy(), healthy(rate=0.87 * Gpu().rate), healthy(), healthy())
    run = ikbench.run(SUITE, *SMALLER, *GPUS_ONLY)
    assert failures(run) == {
        ("link keeps up with other GPUs", f"pcie/direction:{way}/device:1")
        for way in ("h2d", "d2h")
    }


def test_a_gpu_that_the_driver_does_not_show_fails(ikbench):
    install(ikbench, healthy(), healthy())
    ikbench.env["FAKE_GPUS"] = ikbench.env["FAKE_GPUS"].split(";")[0]
    run = ikbench.run(SUITE, *SMALLER, *GPUS_ONLY)
    assert (run.code, failures(run)) == (1, {("every GPU is there", "inventory")})


def test_a_node_that_has_lost_every_gpu_fails_beside_its_siblings(ikbench):
    install(ikbench, healthy(), healthy(), sysfs=False)
    inventory = ["qualify", "--filter=^inventory"]
    for node in ("n1", "n2", "n3", "n4"):
        ikbench.call("run", *inventory, f"--label=node={node}")
    ikbench.env["FAKE_GPUS"] = ikbench.env["FAKE_GPUS"].split(";")[0]
    ikbench.call("run", *inventory, "--label=node=small", "--set=gpus=1")
    ikbench.env["FAKE_GPUS"] = ""
    ikbench.call("run", *inventory, "--label=node=n4")
    assert ikbench.call("fleet", "--report=nodes=-").stdout == "n4\n"


def test_a_failure_is_dated_by_its_gate_where_no_figure_steps(ikbench):
    install(ikbench, healthy())
    for fault in ("", " remap_pending=1", ""):
        ikbench.env["FAKE_GPUS"] += fault
        ikbench.call("run", "qualify", "--filter=^health", "--label=node=n1")
    console = ikbench.call("fleet").stdout
    assert "since: health/device:0: it has failed since" in console
    assert "or earlier" not in console


@pytest.mark.parametrize(
    ("name", "backend", "link", "memory"),
    [
        ("a100", "cuda", (4, 16), 39.4),
        ("h100", "cuda", (5, 16), 79.1),
        ("h200", "cuda", (5, 16), 139.7),
        ("mi300x", "hip", (5, 16), 191.9),
    ],
)
def test_a_config_passes_its_machine_and_misses_a_gpu(ikbench, name, backend, link, memory):
    gpu = healthy(link, memory=round(memory * 2**30))
    install(ikbench, gpu, gpu, backend=backend, peers="fabric", fabric_rate=400e9)
    options = ["--config", ROOT / f"configs/{name}.yaml", "--filter", "^(inventory|health|p[ce])"]
    run = ikbench.run(SUITE, *options, "--set", "size=16MiB", "--set", "gpus=2")
    assert run.code == 0, run.console
    run = ikbench.run(SUITE, *options[:2], "--filter", "^inventory")
    assert failures(run) == {("every GPU is there", "inventory")}


@pytest.mark.parametrize(
    ("name", "backend", "settings", "floors"),
    [
        ("a100", "cuda", {"architecture": "ampere"}, {"fp32", "tf32", "16", "GPU"}),
        ("h100", "cuda", {}, {"fp32", "16", "fp8", "GPU"}),
        ("h200", "cuda", {}, {"fp32", "16", "fp8", "GPU"}),
        ("mi300x", "hip", {"memory_rate": 4e12}, {"fp32", "16", "fp8", "GPU"}),
    ],
)
def test_a_config_has_floors_for_kernels(ikbench, name, backend, settings, floors):
    install(ikbench, healthy(blas_flops=1.3e15, **settings), backend=backend)
    options = [*SMALLER, *KERNELS_ONLY, "--config", name]
    run = ikbench.run(SUITE, *options)
    assert run.code == 0, run.console
    ikbench.env["FAKE_GPUS"] += " blas_flops=1e13 memory_rate=1.9e12"
    assert {gate.split()[0] for gate, _ in failures(ikbench.run(SUITE, *options))} == floors


@pytest.mark.parametrize(
    "lack", [{"libraries": ["cuda", "nvml"]}, {"blas_status": 1}, {"blas_lacks": "all"}]
)
def test_without_a_blas_library_a_machine_passes_its_config(ikbench, lack):
    install(ikbench, healthy(), **lack)
    run = ikbench.run(SUITE, *SMALLER, *KERNELS_ONLY, "--config", "h100")
    assert run.code == 0, run.console
    assert "our own kernel" in " ".join(run.console.split())


def test_a_library_without_a_type_that_the_gpu_has_waives_no_floor(ikbench):
    install(ikbench, healthy(), blas_lacks="fp8")
    run = ikbench.run(SUITE, *SMALLER, "--filter=^gemm", "--config", "h100")
    assert (run.code, "cannot do fp8 on device 0" in " ".join(run.console.split())) == (3, True)


def test_a_gpu_too_full_to_test_does_not_pass(ikbench):
    install(ikbench, healthy(), healthy(memory_in_use=(4 << 30) - 1000))
    assert ikbench.run(SUITE, *SMALLER, "--filter=^(memtest|burn)").code == 3


def test_throttling_in_the_burn_fails_only_a_machine_with_a_config(ikbench):
    install(ikbench, healthy(clock_events=0x20))
    assert ikbench.run(SUITE, *SMALLER, "--filter=^burn").code == 0
    assert ikbench.run(SUITE, *SMALLER, "--filter=^burn", "--config", "h100").code == 1


def test_a_config_from_a_good_run_has_floors_for_products(ikbench):
    install(ikbench, healthy())
    ikbench.run(SUITE, *SMALLER, *KERNELS_ONLY)
    assert ikbench.call("init", "good.yaml", "--from-run", "latest").returncode == 0
    text = (ikbench.folder / "good.yaml").read_text()
    assert len(re.findall(r"flops >= [\d.]+[GT]FLOP/s", text)) == 6


def test_without_a_compiler_a_machine_passes_unless_it_has_a_config(ikbench):
    install(ikbench, healthy(), jit_status=221)
    assert ikbench.run(SUITE, *SMALLER).code == 0
    assert ikbench.run(SUITE, *SMALLER, *KERNELS_ONLY, "--config", "h100").code == 3


@pytest.mark.parametrize("libraries", [None, ["cuda", "nvml"]])
def test_a_slow_chip_is_caught_by_its_siblings(ikbench, libraries):
    install(ikbench, healthy(), healthy(sag=0.7), healthy(), libraries=libraries)
    failed = failures(ikbench.run(SUITE, *SMALLER, *KERNELS_ONLY))
    assert failed >= {
        ("GPU memory keeps up with other GPUs", "gpu_memory/op:read/device:1"),
        ("products keep up with other GPUs", "gemm/dtype:fp32/device:1"),
        ("every GPU keeps up when hot", "burn"),
    }
    assert all(case == "burn" or case.endswith("device:1") for _, case in failed)


def test_a_machine_without_gpus_passes_only_if_it_is_meant_to_have_none(ikbench):
    hide_real_gpus(ikbench)
    assert ikbench.run(SUITE, *SMALLER, *GPUS_ONLY).code != 0
    run = ikbench.run(SUITE, *SMALLER, "--config", ROOT / "configs/cpu.yaml")
    assert run.code == 0, run.console
    assert run.console.count("NOT RUN") == 1


def test_a_config_from_a_good_run_fails_a_lesser_machine(ikbench):
    install(ikbench, healthy(), healthy())
    assert ikbench.run(SUITE, *SMALLER, *GPUS_ONLY).code == 0
    assert ikbench.call("init", "good.yaml", "--from-run", "latest").returncode == 0
    options = [*SMALLER, *GPUS_ONLY, "--config", "good.yaml"]
    assert ikbench.run(SUITE, *options).code == 0
    ikbench.env["FAKE_GPUS"] += f" rate={0.85 * Gpu().rate}"
    failed = {case for _, case in failures(ikbench.run(SUITE, *options))}
    assert failed == {"pcie/direction:h2d/device:1", "pcie/direction:d2h/device:1"}
    done = ikbench.call("init", "bad.yaml", "--from-run", "latest")
    assert done.returncode == 2
    assert "known to be good" in done.stderr


@pytest.mark.parametrize(
    ("items", "verdicts"),
    [
        ([100, 101, 99, 90.5], "PPPP"),
        ([100, 101, 99, 80], "PPPF"),
        ([100, 101, 99, 50, 51], "PPPFF"),
        ([100, 130, 70, 115, 85], "PPUPU"),
        ([100, 101, 82, 83], "PPUU"),
        ([100, 101, 50, 50.1, 50.2], "PPUUU"),
        ([100, 50], "UU"),
    ],
)
def test_outliers_are_judged_by_their_siblings_spread(ikbench, items, verdicts):
    metrics = {"items": {"unit": "count", "better": "higher"}}
    suite = one(
        "command",
        with_={"run": ["echo", '{"items": ${n}}'], "metrics": metrics},
        matrix={"n": items},
        samples=6,
        gates=[{"outlier": {"metric": "items", "across": "n", "tolerance": "10%"}}],
    )
    assert "".join(verdict[0] for verdict in ikbench.run(suite).verdicts) == verdicts
