"""One comparison of two commands by each tool, with the verdict of each rule that it feeds."""

import hashlib
import json
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..pairs import BUILD, CannotCompare, output_of, require_program
from .formulas import u_test
from .rows import BUDGET_SECONDS, TOLERANCE_PERCENT, Command

# `verdicts` by rule, the `seconds` that they took, the values of the `baseline` and the
# `candidate`, and the `version` of the tool.
Outcome = dict[str, Any]


def run_suite(benchmark: dict[str, Any], gates: list[dict[str, Any]]) -> dict[str, Any]:
    """The JSON report, with the run's `seconds` and its `comparison_records`' data."""
    if not (BUILD / "ikbench").exists():
        raise CannotCompare(f"{BUILD / 'ikbench'} is not built: run ci/build")
    with tempfile.TemporaryDirectory(prefix="ikbench-peers-") as folder:
        suite, runs = Path(folder) / "gates.yaml", Path(folder) / "runs"
        benchmarks = [{"name": "work", "workload": "command", **benchmark}]
        suite.write_text(json.dumps({"benchmarks": benchmarks, "gates": gates}))
        started = time.monotonic()
        done = subprocess.run(
            [BUILD / "ikbench", "run", suite, "--runs-dir", runs, "--report", "json=-"],
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.monotonic() - started
        if done.returncode not in (0, 1, 3):
            raise CannotCompare(f"ikbench ended with status {done.returncode}:\n{done.stderr}")
        records = [json.loads(path.read_text()) for path in runs.glob("*/evidence.json")]
    comparisons = [record["data"] for record in records if record["kind"] == "comparison"]
    return {**json.loads(done.stdout), "seconds": seconds, "comparison_records": comparisons}


def median_seconds(command: list[str]) -> float:
    (case,) = run_suite({"with": {"run": command}, "samples": 31}, [])["cases"]
    return float(case["metrics"]["time"]["value"])


def with_ikbench(command: Command, base: list[str], change: list[str]) -> Outcome:
    regression = {"metric": command.metric, "tolerance": f"{TOLERANCE_PERCENT}%"}
    report = run_suite(
        {
            "variants": {"base": {"run": base}, "change": {"run": change}},
            "budget": f"{BUDGET_SECONDS}s",
        },
        [{"name": "no slower", "benchmark": "work", "regression": regression}],
    )
    (gate,) = report["gates"]
    if gate["verdict"] not in ("PASS", "FAIL", "UNPROVEN"):
        raise CannotCompare(f"the gate is {gate['verdict']}: {gate['reason']}")
    (record,) = report["comparison_records"]
    series = {(each["metric"], each["stat"]): each for each in record["series"]}
    return {
        "verdicts": {"ikbench": gate["verdict"]},
        "seconds": report["seconds"],
        "baseline": series[command.metric, "median"]["baseline"],
        "candidate": series[command.metric, "median"]["candidate"],
        "method": record["method"],
        "version": hashlib.sha256((BUILD / "ikbench").read_bytes()).hexdigest()[:12],
    }


def peer_verdicts(baseline: list[float], candidate: list[float]) -> dict[str, str]:
    """compare.py's test has no tolerance. A difference fails here only if it is for the worse."""
    ratio = statistics.fmean(candidate) / statistics.fmean(baseline)
    slower = statistics.median(candidate) > statistics.median(baseline)
    return {
        "U test": "FAIL" if slower and u_test(baseline, candidate) < 0.05 else "PASS",
        "means": "FAIL" if ratio > 1 + TOLERANCE_PERCENT / 100 else "PASS",
    }


def with_hyperfine(command: Command, base: list[str], change: list[str]) -> Outcome:
    """All of the base and then all of the change, as often as fills the budget when undisturbed."""
    require_program("hyperfine", package="hyperfine")
    runs = 1000 * BUDGET_SECONDS // (2 * command.milliseconds)
    sides = [shlex.join(base), shlex.join(change)]
    if command.metric == "time":
        options = ["--warmup=1", f"--runs={runs}", *sides]
    else:  # It exports only a command's mean CPU time, so make each run a command.
        options = ["--runs=1", *(side for side in sides for _ in range(1 + runs))]
    with tempfile.NamedTemporaryFile(prefix="ikbench-peers-") as export:
        started = time.monotonic()
        output_of(["hyperfine", "-N", "--style=none", "--export-json", export.name, *options])
        seconds = time.monotonic() - started
        results = json.loads(Path(export.name).read_text())["results"]
    if command.metric == "time":
        baseline, candidate = (result["times"] for result in results)
    else:
        values = [result["user"] + result["system"] for result in results]
        baseline, candidate = values[1 : 1 + runs], values[-runs:]
    return {
        "verdicts": peer_verdicts(baseline, candidate),
        "seconds": seconds,
        "baseline": baseline,
        "candidate": candidate,
        "version": output_of(["hyperfine", "--version"]).split()[-1],
    }


TOOLS: dict[str, Callable[[Command, list[str], list[str]], Outcome]] = {
    "ikbench": with_ikbench,
    "hyperfine": with_hyperfine,
}
