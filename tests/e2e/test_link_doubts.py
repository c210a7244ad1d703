"""Where a machine's facts cannot tell a healthy link from a sick one, and where they can."""

import catalogue
import pytest
from fake_machine import Gpu, copies, install, values
from machine_faults import halve_lanes, slow_down
from test_machines import run_suite


def link_verdicts(ikbench, name, change, **settings):
    machine = catalogue.load(name)
    change(machine, machine["gpus"][0])
    catalogue.install(ikbench, machine)
    run = run_suite(ikbench, machine, "pcie", "--filter", "^pinned.*device:0", **settings)
    return {gate["verdict"] for gate in run.gates if gate["name"] == "link is healthy"}


def halve_rate(_, gpu):
    slow_down(gpu, 0.5)


def forget_the_instance_type(machine, _):
    machine["files"].clear()


def hide_that_it_is_virtual(_, gpu):
    gpu["driver"]["virtualisation"] = 0


def narrow_the_uplink(_, gpu):
    for port in gpu["pci"][:2]:
        port["current_link_width"] = 8
    slow_down(gpu, 0.5)


def narrow_a_lone_uplink(machine, gpu):
    del machine["gpus"][1:]
    narrow_the_uplink(machine, gpu)


@pytest.mark.parametrize(
    ("name", "change", "settings", "verdict"),
    [
        ("ibm-h100", halve_lanes, {}, "UNPROVEN"),
        ("ibm-h100", halve_lanes, {"link": "gen5 x16"}, "FAIL"),
        ("ibm-h100", halve_rate, {}, "FAIL"),
        ("ibm-h100", hide_that_it_is_virtual, {}, "PASS"),
        ("hgx-h100", halve_lanes, {}, "FAIL"),
        ("hgx-h100", narrow_the_uplink, {}, "FAIL"),
        ("gcp-a3", narrow_the_uplink, {}, "FAIL"),
        ("gcp-a3", narrow_a_lone_uplink, {}, "UNPROVEN"),
        ("aws-g4dn", halve_lanes, {}, "FAIL"),
        ("aws-g4dn", forget_the_instance_type, {}, "UNPROVEN"),
        ("aws-g6", forget_the_instance_type, {}, "PASS"),
        ("ovh-l4", halve_rate, {}, "FAIL"),
        ("gvisor", halve_rate, {}, "UNPROVEN"),
        ("gvisor", halve_lanes, {}, "FAIL"),
        ("aws-g3", lambda *_: None, {"floor": "85%"}, "FAIL"),
    ],
)
def test_the_verdict_on_a_link(ikbench, name, change, settings, verdict):
    assert link_verdicts(ikbench, name, change, **settings) == {verdict}


@pytest.mark.parametrize(
    ("link", "per_minute", "verdict", "watched"),
    [
        ((5, 16), 0, "PASS", 5),
        ((5, 16), 28, "PASS", 60),
        ((5, 16), 34, "FAIL", 57),
        ((3, 16), 28, "FAIL", 20),
        ((4, 16), 6000, "FAIL", 5),
    ],
)
def test_replays_are_watched_until_their_rate_is_known(ikbench, link, per_minute, verdict, watched):
    install(ikbench, Gpu(link, settings={"replay_rate": per_minute / 60}))
    run = ikbench.run(copies("watch: 5s", check="replay_rate <= replay_limit"))
    facts = values(run.case)
    assert (run.verdicts, facts["watched"]) == ([verdict], pytest.approx(watched, abs=1.5))
    assert facts["replay_rate"] * 60 == pytest.approx(per_minute, rel=0.1)
    assert facts["replay_limit"] * 60 == pytest.approx({3: 8, 4: 16, 5: 31}[link[0]])


def test_samples_alone_give_no_rate_of_replays(ikbench):
    install(ikbench, Gpu())
    run = ikbench.run(copies(check="replay_rate <= replay_limit"))
    assert run.verdicts == ["NOT RUN"] and "set `watch`" in run.gates[0]["reason"]


def test_error_counts_that_amdgpu_cannot_give_are_unknown(ikbench):
    install(ikbench, Gpu(files={"ras/aca_umc": "Query currently inaccessible"}), backend="hip")
    assert values(ikbench.run(copies()).case)["ecc_errors"] is None
