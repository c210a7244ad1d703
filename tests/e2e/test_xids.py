"""What a driver announces during a case, on simulated GPUs."""

import contextlib
import socket

import pytest
from driver import one
from fake_machine import address_of, healthy, install, values

SMALL = {"m": 16, "n": 16, "k": 16}
WORKLOADS = {
    "device_copy": {"with_": {"size": "64KiB"}, "samples": 6, "iterations": 1},
    "device_memory": {"with_": {"size": "64KiB"}, "samples": 6},
    "device_memtest": {"with_": {"size": "64KiB"}},
    "gemm": {"with_": SMALL, "samples": 6},
    "burn": {"with_": SMALL | {"duration": "100ms"}},
}


def suite(workload="device_memtest", **settings):
    keys = WORKLOADS[workload]
    return one(workload, **keys | {"with_": keys["with_"] | settings})


def counts(case):
    return values(case)["xids"], values(case)["other_xids"]


@pytest.mark.parametrize("workload", WORKLOADS)
def test_a_hardware_xid_fails_any_case_without_a_gate(ikbench, workload):
    install(ikbench, healthy(xid=48))
    run = ikbench.run(suite(workload))
    assert (run.code, counts(run.case)) == (1, (1, 0))
    assert run.gates[0]["reason"].startswith("device 0: the driver announced Xid 48")


@pytest.mark.parametrize("workload", WORKLOADS)
def test_an_error_quotes_the_xid_behind_it(ikbench, workload):
    install(ikbench, healthy(xid=79, vanishes=1))
    assert "Xid 79" in ikbench.run(suite(workload)).case["reason"]


@pytest.mark.parametrize("sends_events", [0, 1])
@pytest.mark.parametrize(
    ("xid", "settings", "expected"),
    [
        (79, {}, (1, 0)),
        (13, {}, (0, 1)),
        (94, {}, (0, 1)),
        (94, {"hardware_xids": [79, 94]}, (1, 0)),
        (79, {"hardware_xids": "48, 64"}, (0, 1)),
    ],
)
def test_blame_is_told_apart_on_the_right_device(ikbench, sends_events, xid, settings, expected):
    install(
        ikbench, healthy(sends_events=sends_events), healthy(xid=xid, sends_events=sends_events)
    )
    run = ikbench.run(suite(device="all", **settings))
    assert [counts(case) for case in run.cases.values()] == [(0, 0), expected]
    assert run.code == expected[0]


def test_an_old_xid_does_not_count(ikbench):
    install(ikbench, healthy(sends_events=0))
    ikbench.write("root/dev/kmsg", f"4,1,1,-;NVRM: Xid (PCI:{address_of(0)[:-2]}): 79, pid=1\n")
    assert counts(ikbench.run(suite()).case) == (0, 0)


@pytest.mark.parametrize(
    ("line", "expected"),
    [("1_uncorrectable_hardware_errors_detected", (1, 0)), ("[gfxhub]_page_fault_(src", (0, 1))],
)
def test_amdgpus_lines_count_as_xids_do(ikbench, line, expected):
    install(ikbench, healthy(log_line=f"amdgpu_{address_of(0)}:_{line}"), backend="hip")
    assert counts(ikbench.run(suite()).case) == expected


def test_with_no_events_and_no_log_the_count_is_unknown(ikbench):
    install(ikbench, healthy(sends_events=0))
    log = ikbench.folder / "root/dev/kmsg"
    log.unlink()
    with socket.socket(socket.AF_UNIX) as unopenable:
        with contextlib.chdir(log.parent):
            unopenable.bind(log.name)
        run = ikbench.run(suite())
    assert counts(run.case) == (None, None)
    assert "/dev/kmsg cannot be read" in str(run.case)


@pytest.mark.parametrize("workload", ["gemm", "burn"])
def test_a_hardware_xid_is_not_lost_with_a_case_that_is_skipped(ikbench, workload):
    install(ikbench, healthy(xid=48, memory=1e6))
    case = ikbench.run(suite(workload)).case
    assert (case["status"], "Xid 48" in case["reason"]) == ("error", True)
