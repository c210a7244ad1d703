"""The command workload."""

import hashlib
import json

import pytest
from driver import one


def suite(settings, rest=""):
    return f"""
        name: command
        benchmarks:
          - name: c
            workload: command
            with: {{{settings}}}
            warmup: 1
            samples: 6
            {rest}
        """


def script(ikbench, name, body):
    path = ikbench.write(name, f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_a_program_runs_once_a_sample_in_the_suites_folder(ikbench):
    script(ikbench, "sub/tool", 'echo "$1 $VERSION" >> calls; sleep 0.01')
    path = ikbench.write("sub/suite.yaml", suite("run: [./tool, 010], env: {VERSION: 1.10}"))
    run = ikbench.run(path)
    assert run.code == 0, run.console
    assert (ikbench.folder / "sub/calls").read_text() == "010 1.10\n" * 7
    assert run.case["metrics"]["time"]["value"] >= 0.01
    assert run.case["metrics"]["max_rss"]["unit"] == "B"


def test_own_metrics_are_stored_in_base_units_and_gated(ikbench):
    script(ikbench, "tool", """echo loading; echo '{"rate": 2.5, "runs": [{"ms": 200}]}'""")
    run = ikbench.run("""
        name: command
        benchmarks:
          - name: c
            workload: command
            samples: 6
            with:
              run: ./tool
              metrics:
                rate: {unit: GB/s, better: higher}
                delay: {unit: ms, better: lower, path: "runs[0].ms"}
        gates:
          - {name: fast, benchmark: c, check: rate >= 2GB/s}
          - {name: prompt, benchmark: c, check: delay <= 100ms}
        """)
    metrics = run.case["metrics"]
    assert (metrics["rate"]["value"], metrics["rate"]["unit"]) == (2.5e9, "B/s")
    assert (metrics["delay"]["value"], metrics["delay"]["unit"]) == (0.2, "s")
    assert (run.code, run.verdicts) == (1, ["PASS", "FAIL"])


def test_a_failing_program_costs_its_own_case(ikbench):
    script(ikbench, "tool", 'echo "no model $1" >&2; exit "$1"')
    run = ikbench.run(suite('run: [./tool, "${status}"]', "matrix: {status: [3, 0]}"))
    failed, passed = run.cases.values()
    assert (run.code, failed["status"], passed["status"]) == (4, "error", "ok")
    assert "exited with status 3; its stderr ends: no model 3" in failed["reason"]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ("run: no-such-program", "it is not on the PATH"),
        ("run: [echo, '{}'], metrics: {x: {unit: s, better: lower}}", "has no 'x'"),
    ],
)
def test_what_cannot_be_measured_is_an_error(ikbench, settings, reason):
    run = ikbench.run(suite(settings))
    assert run.code == 4
    assert reason in run.case["reason"]


def test_a_program_that_hangs_is_ended_and_the_next_runs(ikbench):
    run = ikbench.run("""
        name: command
        benchmarks:
          - name: c
            workload: command
            with: {run: [sleep, "${seconds}"]}
            matrix: {seconds: [100, 0]}
            samples: 1
            timeout: 2s
        """)
    assert [case["status"] for case in run.cases.values()] == ["error", "ok"]


def test_evidence_names_the_program_and_holds_no_arguments_or_values(ikbench):
    tool = script(ikbench, "tool", "true")
    run = ikbench.run(suite("run: [./tool, quiet-argument], env: {SETTING: quiet-value}"))
    assert run.data(run.case)["effective"] == {
        "program": "tool",
        "sha256": hashlib.sha256(tool.read_bytes()).hexdigest(),
    }
    for path in run.runs.rglob("*.json"):
        assert "quiet-" not in path.read_text()


def test_a_mistake_in_a_metric_is_refused_where_it_is(ikbench):
    message = ikbench.refuse("""
        name: command
        benchmarks:
          - name: c
            workload: command
            with:
              run: "true"
              metrics:
                delay:
                  better: lower
                  unit: msec
        """)
    assert "suite.yaml:10:" in message
    assert "'msec' is not a unit" in message


def test_a_path_from_the_command_line_reaches_a_command_in_another_folder(ikbench):
    ikbench.write("data/input", "")
    suite = one("command", with_={"run": ["test", "-f", "${path.folder}/input"]}, samples=1)
    path = ikbench.write("suites/a.yaml", json.dumps(suite | {"vars": {"folder": "data"}}))
    assert ikbench.run(path).case["status"] == "error"
    assert ikbench.run(path, "--set", "folder=data").case["status"] == "ok"
