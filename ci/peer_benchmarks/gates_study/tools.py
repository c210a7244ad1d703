"""One comparison of two commands by each tool, with the verdict of each rule that it feeds."""

import hashlib
import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..pairs import BUILD, CannotCompare, output_of, require_program
from .formulas import u_test
from .rows import BUDGET_SECONDS, Row

# `verdicts` by rule, the `seconds` that they took, the values of the `baseline` and the
# `candidate`, and the `version` of the tool.
Outcome = dict[str, Any]
# The parameters in which the base and the change differ.
Side = dict[str, Any]

DICTIONARY = Path(__file__).with_name("dictionary.py")
PYTHON = "/usr/bin/python3"  # The one that has Debian's pytest-benchmark.
PYTEST_FILE = """
import os
import dictionary
def test_count(benchmark):
    benchmark(dictionary.count, int(os.environ["ROUNDS"]))
"""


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


def with_ikbench(row: Row, base: Side, change: Side) -> Outcome:
    metric = row.gate.metric
    regression = {"metric": metric, "tolerance": f"{row.gate.tolerance_percent}%"}
    function = {"call": "dictionary:count", "cwd": str(DICTIONARY.parent), "python": [PYTHON, "-B"]}
    report = run_suite(
        {
            **({"workload": "python", "with": function} if "args" in base else {}),
            "variants": {"base": base, "change": change},
            "pairing": row.gate.pairing,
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
        "baseline": series[metric, "median"]["baseline"],
        "candidate": series[metric, "median"]["candidate"],
        "method": record["method"],
        "version": hashlib.sha256((BUILD / "ikbench").read_bytes()).hexdigest()[:12],
    }


def peer_verdicts(baseline: list[float], candidate: list[float], percent: int) -> dict[str, str]:
    """compare.py's test has no tolerance. A difference fails here only if it is for the worse."""
    ratio = statistics.fmean(candidate) / statistics.fmean(baseline)
    slower = statistics.median(candidate) > statistics.median(baseline)
    return {
        "U test": "FAIL" if slower and u_test(baseline, candidate) < 0.05 else "PASS",
        "means": "FAIL" if ratio > 1 + percent / 100 else "PASS",
    }


def with_hyperfine(row: Row, base: Side, change: Side) -> Outcome:
    """All of the base and then all of the change, as often as fills the budget when undisturbed."""
    require_program("hyperfine", package="hyperfine")
    runs = 1000 * BUDGET_SECONDS // (2 * row.work.milliseconds)
    sides = [shlex.join(base["run"]), shlex.join(change["run"])]
    if row.gate.metric == "time":
        options = ["--warmup=1", f"--runs={runs}", *sides]
    else:  # It exports only a command's mean CPU time, so make each run a command.
        options = ["--runs=1", *(side for side in sides for _ in range(1 + runs))]
    with tempfile.NamedTemporaryFile(prefix="ikbench-peers-") as export:
        started = time.monotonic()
        output_of(["hyperfine", "-N", "--style=none", "--export-json", export.name, *options])
        seconds = time.monotonic() - started
        results = json.loads(Path(export.name).read_text())["results"]
    if row.gate.metric == "time":
        baseline, candidate = (result["times"] for result in results)
    else:
        values = [result["user"] + result["system"] for result in results]
        baseline, candidate = values[1 : 1 + runs], values[-runs:]
    return {
        "verdicts": peer_verdicts(baseline, candidate, row.gate.tolerance_percent),
        "seconds": seconds,
        "baseline": baseline,
        "candidate": candidate,
        "version": output_of(["hyperfine", "--version"]).split()[-1],
    }


def with_pytest_benchmark(row: Row, base: Side, change: Side) -> Outcome:
    """Saves a run of the base, and has the change's run fail by each of three figures."""
    fields = ("min", "median", "mean")
    limits = [f"{each}:{row.gate.tolerance_percent}%" for each in fields]
    compare = ["--benchmark-compare", "--benchmark-compare-fail", *limits]
    with tempfile.TemporaryDirectory(prefix="ikbench-peers-") as folder:
        shutil.copy(DICTIONARY, folder)
        (Path(folder) / "test_count.py").write_text(PYTEST_FILE)
        common = [f"--benchmark-max-time={BUDGET_SECONDS / 2}", "--benchmark-autosave"]
        started = time.monotonic()
        for side, options in ((base, []), (change, compare)):
            done = subprocess.run(
                [PYTHON, "-m", "pytest", *common, "--benchmark-save-data", *options],
                cwd=folder,
                env=os.environ | {"ROUNDS": str(side["args"][0])},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )
        seconds = time.monotonic() - started
        saved = [json.loads(path.read_text()) for path in sorted(Path(folder).rglob("000*.json"))]
    failed = {each for each in fields if f"Field '{each}' has failed" in done.stdout}
    if len(saved) != 2 or bool(failed) != bool(done.returncode):
        raise CannotCompare(f"python3-pytest-benchmark did not compare:\n{done.stdout[-2000:]}")
    baseline, candidate = (run["benchmarks"][0]["stats"]["data"] for run in saved)
    return {
        "verdicts": {f"pytest {each}": "FAIL" if each in failed else "PASS" for each in fields},
        "seconds": seconds,
        "baseline": baseline,
        "candidate": candidate,
        "version": saved[0]["version"],
    }


def can_compare(tool: str, row: Row) -> bool:
    """The peers have one way to compare, so they share the rows that take turns."""
    if tool == "ikbench":
        return True
    if row.gate.pairing != "turns" or row.work.working_sets:
        return False
    return (tool == "pytest-benchmark") == (row.work.kind == "dictionary")


TOOLS: dict[str, Callable[[Row, Side, Side], Outcome]] = {
    "ikbench": with_ikbench,
    "hyperfine": with_hyperfine,
    "pytest-benchmark": with_pytest_benchmark,
}
