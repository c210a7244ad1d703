"""From scripted measurements to verdicts and exit codes."""

import pytest
from driver import one

# Six samples close the median's interval at their ends: 3.5 ms [1 ms, 6 ms].
SPREAD = {"with_": {"times": [n / 1000 for n in range(1, 7)]}, "samples": 6}


@pytest.mark.parametrize(
    ("check", "verdict", "code"),
    [
        ("time <= 6ms", "PASS", 0),
        ("time < 6ms", "UNPROVEN", 3),
        ("time <= 1ms", "UNPROVEN", 3),
        ("time < 1ms", "FAIL", 1),
        ("time.max < 6ms", "FAIL", 1),
        ("time.min == 1ms", "PASS", 0),
        ("bytes / time >= 160MB/s", "PASS", 0),
        ("bandwidth >= 65% * limit", "NOT RUN", 3),
    ],
)
def test_the_whole_interval_decides(scripted, check, verdict, code):
    run = scripted.run(one(gates=[check], **SPREAD))
    assert (run.verdicts, run.report["verdict"], run.code) == ([verdict], verdict, code)


def test_confidence_none_judges_the_value(scripted):
    run = scripted.run(one(gates=[{"check": "time < 4ms", "confidence": "none"}], **SPREAD))
    assert run.verdicts == ["PASS"]
    assert run.gates[0]["margin"] == pytest.approx(0.125)


def test_allow_unproven_forgives_unproven_alone(scripted):
    run = scripted.run(one(gates=["time < 4ms"], **SPREAD), "--allow-unproven")
    assert (run.code, run.report["verdict"]) == (0, "UNPROVEN")
    run = scripted.run(one(gates=["time < 4ms", "limit > 1GB/s"], **SPREAD), "--allow-unproven")
    assert run.code == 3


def test_optional_forgives_not_run_alone(scripted):
    run = scripted.run(one(gates=[{"check": "limit > 1GB/s", "optional": True}], **SPREAD))
    assert (run.verdicts, run.code) == (["NOT RUN"], 0)
    assert "no limit was given" in run.gates[0]["reason"]
    assert scripted.run(one(gates=[{"check": "time > 1s", "optional": True}], **SPREAD)).code == 1


def test_too_few_samples_are_warned_of_and_never_pass(scripted):
    run = scripted.run(one(samples=5, gates=["time < 1h"]))
    assert "warning: this gate can never pass" in run.console
    assert run.verdicts == ["UNPROVEN"]
    assert "5 samples and its interval needs 6" in run.gates[0]["reason"]


@pytest.mark.parametrize(("statistic", "needed"), [("p95", 72), ("p99", 368)])
def test_sampling_goes_on_until_a_percentile_can_be_judged(scripted, statistic, needed):
    gates = [f"time.{statistic} < 1s"]
    run = scripted.run(one("single", gates=gates))
    assert run.verdicts == ["PASS"]
    assert run.case["metrics"][f"time.{statistic}"]["n"] >= needed
    assert scripted.run(one("single", samples=needed, gates=gates)).code == 0
    assert scripted.run(one("single", samples=needed - 1, gates=gates)).code == 3


def test_every_selected_case_must_pass_and_a_failure_names_its_cause(scripted):
    gate = {"name": "big", "check": "bytes >= 2kB", "where": {"size": ["1kB", "2kB"]}}
    suite = one(
        with_={"findings": ["half the lanes"]},
        matrix={"size": [1, "1kB", "2kB"]},
        samples=1,
        gates=[gate],
    )
    run = scripted.run(suite)
    assert [(gate["name"], gate["case"], gate["verdict"]) for gate in run.gates] == [
        ("big", "a/size:1kB", "FAIL"),
        ("big", "a/size:2kB", "PASS"),
    ]
    assert "half the lanes" in run.gates[0]["reason"]
    assert run.code == 1


def test_any_needs_one_along_the_axis_and_names_the_best(scripted):
    suite = one(
        with_={"size": "${base}${digit}"},
        matrix={"base": [1, 2], "digit": [0, 9, 5]},
        samples=1,
        gates=[{"check": "bytes >= 25", "any": "digit"}],
    )
    assert [(gate["case"], gate["verdict"]) for gate in scripted.run(suite).gates] == [
        ("a/base:1/digit:9", "FAIL"),
        ("a/base:2/digit:9", "PASS"),
    ]


def referring(other_matrix):
    return {
        "defaults": {"workload": "loop", "samples": 6},
        "benchmarks": [
            {"name": "a", "matrix": {"size": ["1kB", "2kB"], "text": ["x", "y"]}},
            {"name": "ref-1", "with": {"times": [0.002]}, "matrix": other_matrix},
        ],
        "gates": [{"benchmark": "a", "check": "bandwidth == 2 * ref-1.bandwidth"}],
    }


def test_a_reference_is_the_case_that_agrees_on_the_shared_axes(scripted):
    assert scripted.run(referring({"size": ["2kB", "1kB", "3kB"]})).verdicts == ["PASS"] * 4


def test_a_reference_must_mean_one_case(scripted):
    assert "could mean 2 cases" in scripted.refuse(referring({"count": [1, 2]}))
    assert "no case of 'ref-1' agrees" in scripted.refuse(referring({"size": ["1kB"]}))


def test_a_filter_deselects_gates_and_keeps_what_the_others_refer_to(scripted):
    run = scripted.run(referring({"size": ["1kB", "2kB"]}), "--filter", "^a/size:2kB/text:x")
    assert list(run.cases) == ["a/size:2kB/text:x", "ref-1/size:2kB"]
    assert (run.verdicts, run.report["deselected"], run.code) == (["PASS"], 3, 0)


def test_a_run_that_measured_nothing_does_not_pass(scripted):
    assert scripted.run(one(), "--filter", "nothing").code == 3
    assert scripted.run(one(with_={"fault": "skip"})).code == 3


def test_a_failure_outranks_an_error_which_outranks_not_run(scripted):
    keys = {"matrix": {"fault": ["throw", "none"]}, "samples": 6}
    run = scripted.run(one(gates=["time > 1s"], **keys))
    assert (run.verdicts, run.code) == (["NOT RUN", "FAIL"], 1)
    run = scripted.run(one(gates=["time < 1s"], **keys))
    assert (run.verdicts, run.code) == (["NOT RUN", "PASS"], 4)


def test_estimates_and_distributions_are_judged_by_their_own_intervals(scripted):
    metrics = {"capacity": {"value": 10, "low": 10, "high": 12}, "latency": {"ramp": 20000}}
    checks = {
        "capacity >= 10/s": "PASS",
        "capacity >= 11/s": "UNPROVEN",
        "capacity >= 13/s": "FAIL",
        "latency.p95 <= 970ms": "PASS",
        "latency.p95 <= 930ms": "FAIL",
        "latency.max == 1s": "PASS",
    }
    run = scripted.run(one("stream", with_={"result": {"metrics": metrics}}, gates=checks))
    assert run.verdicts == list(checks.values())


@pytest.mark.parametrize(
    ("verdict", "code"), [("PASS", 0), ("FAIL", 1), ("UNPROVEN", 3), ("NOT RUN", 3)]
)
def test_a_workloads_checks_count_like_gates(scripted, verdict, code):
    run = scripted.run(one("facts", with_={"result": {"checks": {"own": verdict}}}))
    assert [(gate["name"], gate["verdict"]) for gate in run.gates] == [("own", verdict)]
    assert run.code == code


def test_a_case_in_error_keeps_its_figures_but_passes_nothing(scripted):
    result = {"metrics": {"items": 3}, "checks": {"own": "PASS"}, "error": "wrong bytes"}
    run = scripted.run(one("facts", with_={"result": result}, gates=["items == 3"]))
    assert run.case["metrics"]["items"]["value"] == 3
    assert (run.verdicts, run.code) == (["NOT RUN", "NOT RUN"], 4)


@pytest.mark.parametrize(
    ("trouble", "pattern", "code"),
    [
        ({"fault": "crash", "at": "discover"}, "^b|unit:1", 4),
        ({"units": []}, "^b|unit:1", 3),
        ({"units": []}, "^b", 0),
    ],
)
def test_a_filter_does_not_hide_what_discovery_could_not_find(scripted, trouble, pattern, code):
    suite = one(with_={"unit": "all", **trouble}, gates=["time < 1s"])
    suite["benchmarks"].append({"name": "b", "workload": "facts"})
    assert scripted.run(suite, "--filter", pattern).code == code


def test_too_few_requests_for_a_percentile_are_told_on_loading(ikbench):
    def warnings(requests):
        settings = {"url": "http://127.0.0.1:1", "requests": requests}
        suite = one("serve", with_=settings, gates=["ttft.p99 < 1s"])
        return ikbench.call("list", ikbench.suite_path(suite)).stderr

    assert "ttft.p99 needs 368 requests" in warnings(367)
    assert warnings(368) == ""


def test_one_sample_cannot_pass_against_a_baseline(scripted):
    gate = {"regression": {"metric": "time", "tolerance": "50%", "noise": "5%"}}
    suite = one(samples=1, gates=[gate])
    scripted.run(suite)
    assert scripted.run(suite, "--baseline", "latest").verdicts == ["UNPROVEN"]
