"""suites/pcie.yaml, on PoCL and on simulated GPUs."""

import pytest
from driver import ROOT
from fake_machine import Gpu, capacity, cuda_and_hip, hide_real_gpus, install, values

SUITE = ROOT / "suites/pcie.yaml"
SMALLER = ("--set", "size=8MiB")


def link_gates(run):
    return [gate for gate in run.gates if gate["name"] == "link is healthy"]


def test_without_a_gpu_it_measures_the_cpu_device_and_does_not_pass(ikbench):
    hide_real_gpus(ikbench)
    run = ikbench.run(SUITE)
    assert run.code == 3, run.console
    assert "OpenCL on the CPU, chosen by auto" in " ".join(run.console.split())
    assert "not a PCIe link" in run.console
    assert [gate["verdict"] for gate in link_gates(run)] == ["NOT RUN"] * 2
    for name, case in run.cases.items():
        if "peer" in name:
            assert case["status"] == "skipped"
        elif not name.startswith("pinning"):
            assert values(case)["bandwidth"] > 0
            assert values(case)["link_limit"] is None


@pytest.mark.parametrize(
    ("backend", "link", "options"),
    [
        ("cuda", (4, 16), ()),
        ("cuda", (5, 16), SMALLER),
        ("hip", (4, 16), SMALLER),
        ("hip", (5, 16), SMALLER),
    ],
)
def test_a_healthy_link_passes(ikbench, backend, link, options):
    install(ikbench, Gpu(link), backend=backend)
    run = ikbench.run(SUITE, *options)
    assert run.code == 0, run.console
    # The health gates are optional, and this HIP device has no counters.
    assert set(run.verdicts) == ({"PASS"} if backend == "cuda" else {"PASS", "NOT RUN"})
    assert [gate["verdict"] for gate in link_gates(run)] == ["PASS"] * 2
    for gate in link_gates(run):
        assert values(run.cases[gate["case"]])["link_limit"] == pytest.approx(capacity(link))
    assert f"Gen{link[0]} x16" in run.console


@cuda_and_hip
@pytest.mark.parametrize(
    ("negotiated", "cause", "cases"),
    [
        ((4, 8), "the link runs at Gen4 x8: half of the 16 lanes expected", "."),
        ((3, 16), "the link runs at Gen3 x16: 1 generation below the Gen4 expected", "^pinned"),
    ],
)
def test_the_one_degraded_link_fails_with_its_cause(ikbench, backend, negotiated, cause, cases):
    install(ikbench, Gpu(), Gpu(negotiated=negotiated), backend=backend)
    run = ikbench.run(SUITE, *SMALLER, "--filter", cases)
    assert run.code == 1, run.console
    assert {case["status"] for case in run.cases.values()} == {"ok"}
    assert cause in " ".join(run.console.split())
    assert len(link_gates(run)) == 4
    for gate in link_gates(run):
        degraded = "device:1" in gate["case"]
        assert gate["verdict"] == ("FAIL" if degraded else "PASS")
        assert (cause in gate["reason"]) == degraded


def test_a_sick_device_fails_each_health_gate(ikbench):
    sick = {"clock_events": 0x40, "replays_per_copy": 50, "ecc_errors_per_copy": 1}
    install(ikbench, Gpu(settings=sick))
    run = ikbench.run(SUITE, *SMALLER, "--filter", "^pinned")
    assert run.code == 1
    failed = {gate["name"] for gate in run.gates if gate["verdict"] == "FAIL"}
    assert failed == {"no throttling", "no memory errors", "few packets are resent"}


@cuda_and_hip
def test_when_nothing_can_be_allocated_nothing_passes(ikbench, backend):
    install(ikbench, Gpu(settings={"memory": 0}), backend=backend)
    run = ikbench.run(SUITE)
    assert run.code == 3
    copies = [case for name, case in run.cases.items() if not name.startswith("pinning")]
    assert {case["status"] for case in copies} == {"skipped"}
    assert set(run.verdicts) == {"NOT RUN"}
