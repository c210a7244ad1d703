"""A node is bad for a fault of its own, and never for one of the suite."""

import json

import pytest
from driver import one
from fake_machine import Gpu, copies, install
from generated import verdicts_of

MIB = 1 << 20


def run_on(ikbench, nodes, suite, *options):
    """Gives what each node's own run reports as bad."""
    named = []
    for node in nodes:
        ikbench.run(suite, f"--label=node={node}", "--report=nodes=own.txt", *options)
        named += (ikbench.folder / "own.txt").read_text().split()
    return named


def judge(ikbench):
    done = ikbench.call("fleet", "--report=json=-")
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("nodes", [["n1"], ["n1", "n2", "n3"]])
@pytest.mark.parametrize(
    "suite",
    [
        one("storage", with_={"path": "/var/tpm"}, gates=["bandwidth > 1MB/s"]),
        one("command", with_={"run": ["./no-such-program"]}),
        one("command", with_={"run": ["sh", "-c", "echo Input/output error >&2; exit 1"]}),
    ],
    ids=["folder", "program", "status"],
)
def test_a_mistake_in_the_suite_makes_no_node_bad(ikbench, suite, nodes):
    assert run_on(ikbench, nodes, suite) == []
    code, report = judge(ikbench)
    assert (code, report["bad_nodes"]) == (4, [])
    assert verdicts_of(report) == dict.fromkeys(nodes, "ERROR")
    assert "The fault may lie in the suite" in report["limitations"][0]


@pytest.mark.parametrize(
    ("gpu", "host", "timeout", "is_bad"),
    [
        ({}, {"init_status": 803}, "30s", True),
        ({"fault": "drop", "fault_size": 8 * MIB}, {}, "30s", True),
        ({"fault": "crash", "fault_size": 8 * MIB}, {}, "30s", True),
        ({"fault": "hang", "fault_size": 8 * MIB}, {}, "50ms", False),
        ({"rate": 100e9}, {}, "30s", False),
    ],
    ids=["dead driver", "corrupt copies", "crash", "short time-out", "above its limit"],
)
def test_a_devices_fault_is_bad_even_on_every_node(ikbench, gpu, host, timeout, is_bad):
    install(ikbench, Gpu(settings=gpu), **host)
    bad = ["n1", "n2"] if is_bad else []
    assert run_on(ikbench, ["n1", "n2"], copies("device: 0", timeout=timeout)) == bad
    code, report = judge(ikbench)
    assert (code, report["bad_nodes"]) == (4, bad)


def test_an_error_is_a_nodes_own_if_most_others_run_the_same_case(ikbench):
    suite = one("command", with_={"run": ["test", "-e", "${file}"]}, samples=1)
    suite["vars"] = {"file": "here"}
    run_on(ikbench, ["n1", "n2"], suite)
    ikbench.write("here", "")
    run_on(ikbench, ["n3"], suite)
    assert judge(ikbench)[1]["bad_nodes"] == []
    run_on(ikbench, ["n2"], suite)
    assert judge(ikbench)[1]["bad_nodes"] == ["n1"]
    # Here it was given another suite than the others.
    run_on(ikbench, ["n1"], suite, "--set=file=heer")
    code, report = judge(ikbench)
    assert (code, report["bad_nodes"]) == (4, [])


def test_a_gate_that_every_node_fails_is_pointed_out(ikbench):
    suite = one("command", with_={"run": ["true"]}, samples=6, gates=["time < 1ns"])
    assert run_on(ikbench, ["n1", "n2"], suite) == ["n1", "n2"]
    code, report = judge(ikbench)
    assert (code, report["bad_nodes"]) == (1, ["n1", "n2"])
    assert "every node that ran fails 'time < 1ns'" in report["limitations"][0]


def test_a_lost_report_does_not_make_its_node_bad(ikbench):
    suite = one("command", with_={"run": ["true"]}, samples=1)
    assert run_on(ikbench, ["n1"], suite, "--report=csv=/dev/full") == []
