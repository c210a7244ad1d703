"""`derive`, axes in checks, `severity`, `expect`, `if` and the units of compute and power."""

import json
import re
import xml.etree.ElementTree as ET

import pytest
from driver import one, values

FAILS, PASSES = "time <= 1us", "time <= 1s"


def loop(*gates, **keys):
    """Each sample takes 1 ms."""
    return one("loop", gates, samples=6, **keys)


@pytest.mark.parametrize(
    ("gate", "code", "label", "junit", "annotations"),
    [
        ({"check": FAILS, "severity": "warn"}, 0, "WARN", "skipped", ["::warning"]),
        ({"check": FAILS, "expect": "fail"}, 0, "XFAIL", "skipped", []),
        ({"check": PASSES, "expect": "Fail"}, 1, "XPASS", "failure", ["::error"]),
    ],
)
def test_every_report_shows_the_consequence(scripted, gate, code, label, junit, annotations):
    formats = ("junit", "markdown", "html", "prometheus")
    scripted.env["GITHUB_ACTIONS"] = "true"
    options = [word for each in formats for word in ("--report", f"{each}={each}.out")]
    run = scripted.run(loop(gate | {"name": "quick", "reason": "a slow <path>"}), *options)
    text = {each: (scripted.folder / f"{each}.out").read_text() for each in formats}
    assert run.code == code
    assert run.verdicts == ["FAIL" if gate["check"] == FAILS else "PASS"]
    assert run.gates[0]["author_reason"] == "a slow <path>"
    assert all(label in each for each in (run.console, text["markdown"], text["html"]))
    assert "a slow &lt;path&gt;" in text["html"]
    assert ("FAIL" if code else label) in text["prometheus"]
    (case,) = [
        each
        for each in ET.fromstring(text["junit"]).iter("testcase")
        if "quick" in each.get("name")
    ]
    assert case[0].tag == junit
    assert re.findall(r"^::(?:error|warning)", run.console, re.MULTILINE) == annotations
    again = scripted.call("report", "latest", "--report", "json=-")
    assert json.loads(again.stdout)["gates"] == run.gates


def test_only_a_failure_is_expected_and_an_error_is_never_a_warning(scripted):
    unproven = one("loop", [{"check": FAILS, "expect": "fail"}], samples=2)
    assert scripted.run(unproven).code == 3
    crash = loop({"check": FAILS, "severity": "warn"}, with_={"leave_early": True})
    assert scripted.run(crash).code == 4


def test_axes_are_names_in_checks_and_in_derived_metrics(scripted):
    run = scripted.run(
        loop(
            "time <= count * 2us",
            "per_item <= 2us",
            "bandwidth >= size / 2ms",
            matrix={"count": [100, 1000], "size": ["1MB"]},
            derive={"per_item": {"value": "time / count", "better": "lower"}},
        )
    )
    assert run.verdicts == ["FAIL", "PASS", "FAIL", "PASS", "PASS", "PASS"]
    assert [values(case)["per_item"] for case in run.cases.values()] == pytest.approx([1e-5, 1e-6])


def test_a_derived_metric_can_be_gated_for_regression(scripted):
    suite = one(
        "loop",
        [{"regression": {"metric": "speed", "tolerance": "3%"}}],
        variants={"a": {"times": [1]}, "b": {"times": [1.25]}},
        derive={"speed": {"value": "2 GFLOP/s * 1s / time", "better": "higher"}},
    )
    run = scripted.run(suite, "--report", "html=page.html")
    assert run.verdicts == ["FAIL"]
    assert [values(case)["speed"] for case in run.cases.values()] == pytest.approx([2e9, 1.6e9])
    assert "tolerance -3%" in (scripted.folder / "page.html").read_text()


@pytest.mark.parametrize(
    ("condition", "verdicts"),
    [
        (False, []),
        ("${cores} >= 8", []),
        ("${cores} >= 4", ["FAIL", "FAIL"]),
        ("count > 1", ["FAIL"]),
        ("b.bytes >= 2MB", []),
        ("b.bytes >= 1MB", ["FAIL", "FAIL"]),
        ("b.limit >= 1MB/s", ["NOT RUN", "NOT RUN"]),
    ],
)
def test_a_false_if_deselects_the_gate_and_an_unknown_one_does_not(scripted, condition, verdicts):
    suite = loop({"check": FAILS, "if": condition}, matrix={"count": [1, 2]})
    suite["benchmarks"].append({"name": "b", "workload": "loop", "samples": 6})
    run = scripted.run(suite | {"vars": {"cores": 4}} if "cores" in str(condition) else suite)
    assert (run.verdicts, run.code == 0) == (verdicts, not verdicts)


@pytest.mark.parametrize(
    ("unit", "printed", "check"),
    [
        ("TFLOP/s", 2, "m == 2000 GFLOP/s"),
        ("mW", 2500, "m == 2.5W"),
        ("kJ", 2, "m == 1kW * 2s"),
        ("Gbit/s", 8, "m == 1GB/s"),
        ("°C", 70, "m == 70°C"),
    ],
)
def test_units_of_compute_power_energy_links_and_heat(ikbench, unit, printed, check):
    metrics = {"m": {"unit": unit, "better": "higher", "regex": "(.+)"}}
    suite = one("command", [check], with_={"run": f"echo {printed}", "metrics": metrics}, samples=6)
    assert ikbench.run(suite).verdicts == ["PASS"]
    suite["gates"][0]["check"] = "m <= 1s"
    assert "a time" in ikbench.call("run", ikbench.suite_path(suite)).stderr


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        (loop({"check": FAILS, "severity": "warning"}), "error, warn"),
        (loop("time <= count", matrix={"count": [1]}), "a time"),
        (loop(derive={"x": {"value": "tmie / 2", "better": "lower"}}), "'time'"),
        (loop(derive={"time": {"value": "time / 2", "better": "lower"}}), "already"),
    ],
)
def test_mistakes_are_refused(scripted, suite, message):
    assert message in " ".join(scripted.refuse(suite).split())
