"""Wrong clocks and resumed runs, in a fleet and in a history."""

import datetime
import json
import os
import re
import signal
import time
from subprocess import DEVNULL

import pytest
from driver import eventually, one
from generated import reseal, verdicts_of
from records import listed, put, stored

HOUR = 3600
YEAR = 365 * 24 * HOUR
METRICS = {"items": {"unit": "count", "better": "higher"}}
SUITE = one(
    "command", with_={"run": "cat out.json", "metrics": METRICS}, samples=6, gates=["items > 60"]
)
GOOD, BAD = 100, 50


def spell(moment):
    return datetime.datetime.fromtimestamp(moment, datetime.UTC).strftime("%FT%T.000Z")


def move(ikbench, run, dated, written):
    """Redates a run's manifest and its file, by seconds from now. Gives its new id."""
    file = ikbench.folder / "runs" / run / "evidence.json"
    record = json.loads(file.read_text())
    file.unlink()
    file.parent.rmdir()
    now = time.time()
    record["provenance"] |= {key: spell(now + offset) for key, offset in dated.items()}
    os.utime(put(ikbench, record := reseal(record)), (now, now + written))
    return record["evidence_id"]


def add(ikbench, node, items, ago=0, clock=0, file_clock=0):
    """A run of so many seconds ago, on a node whose clock was so far ahead."""
    ikbench.write("out.json", json.dumps({"items": items}))
    run = ikbench.run(SUITE, f"--label=node={node}").report["run"]
    dated = dict.fromkeys(("started", "ended"), clock - ago)
    return move(ikbench, run, dated, file_clock - ago) if ago or clock else run


def ask(ikbench, *words):
    done = ikbench.call(*words, "--report=json=-")
    return done.returncode, json.loads(done.stdout), " ".join(done.stderr.split())


@pytest.mark.parametrize("clock", [3 * HOUR, YEAR, 500 * YEAR])
@pytest.mark.parametrize("is_local", [False, True], ids=["server's file times", "node's"])
def test_a_run_dated_in_the_future_hides_no_later_failure(ikbench, clock, is_local):
    add(ikbench, "n1", GOOD, ago=HOUR, clock=clock, file_clock=is_local * min(clock, YEAR))
    add(ikbench, "n2", GOOD)
    failure = add(ikbench, "n1", BAD)
    for options in ([], ["--since=12h"]):
        code, report, _ = ask(ikbench, "fleet", *options)
        assert (code, verdicts_of(report)) == (1, {"n1": "FAIL", "n2": "PASS"})
    assert ask(ikbench, "report")[1]["run"] == failure
    _, history, console = ask(ikbench, "history", "suite", "--node=n1")
    assert [each["run"] for each in history["runs"]] == [failure]
    assert "in the future, so it is left out" in console


def test_a_run_dated_in_the_future_can_fail_but_cannot_pass(ikbench):
    add(ikbench, "n1", GOOD, clock=YEAR)
    for node in ("n2", "n3", "n4"):
        add(ikbench, node, GOOD, ago=HOUR)
    add(ikbench, "n2", BAD, clock=YEAR)
    add(ikbench, "n3", BAD, clock=YEAR, file_clock=YEAR)  # Which came first is not known.
    _, report, console = ask(ikbench, "fleet")
    assert verdicts_of(report) == {"n1": "NOT RUN", "n2": "FAIL", "n3": "NOT RUN", "n4": "PASS"}
    assert (report["bad_nodes"], console.count("in the future")) == (["n2"], 3)
    (since,) = report["nodes"][1]["since"]
    assert spell(time.time() + YEAR)[:7] not in since + report["ended"]


def test_a_failure_under_a_slow_clock_is_not_hidden_by_an_earlier_pass(ikbench):
    add(ikbench, "n1", GOOD, ago=HOUR)
    add(ikbench, "n1", BAD, clock=-YEAR)
    for options in ([], ["--since=12h"]):
        code, report, console = ask(ikbench, "fleet", *options)
        assert (code, report["bad_nodes"]) == (3, [])
        assert "was stored last and ended in FAIL" in console
    add(ikbench, "n1", GOOD)
    assert ask(ikbench, "fleet")[0] == 0


def test_a_copied_store_goes_by_its_dates(ikbench):
    add(ikbench, "n1", GOOD, ago=HOUR, file_clock=HOUR - 1)
    add(ikbench, "n1", BAD, ago=2 * HOUR, file_clock=2 * HOUR)
    assert ask(ikbench, "fleet")[0] == 0


def test_resuming_does_not_make_old_figures_fresh(ikbench):
    ikbench.write("out.json", json.dumps({"items": GOOD}))
    wait = ["sh", "-c", "touch waiting; test -e go || sleep 100"]
    last = {"name": "last", "workload": "command", "with": {"run": wait}, "samples": 1}
    suite = SUITE | {"benchmarks": [*SUITE["benchmarks"], last]}
    process = ikbench.start(suite, "--label=node=n1", stdout=DEVNULL, stderr=DEVNULL)
    eventually((ikbench.folder / "waiting").exists)
    process.send_signal(signal.SIGKILL)
    process.wait()
    ikbench.write("go", "")
    resumed = ikbench.run(suite, "--label=node=n1", "--resume")
    assert "whose figures date from" in " ".join(resumed.console.split())
    assert ask(ikbench, "fleet", "--since=12h")[0] == 0

    # It started with its plan, so this is as if it had lain stopped for two days.
    starts = {each["data"]["role"]: each["provenance"]["started"] for each in stored(ikbench)}
    assert starts["run"] == starts["plan"]
    run = move(ikbench, resumed.report["run"], {"started": -48 * HOUR}, 0)
    assert listed(ikbench, "--role=run", "--since=1h") == [run]
    ikbench.run(suite, "--label=node=n2")
    for options in ([], ["--since=12h"]):
        code, report, console = ask(ikbench, "fleet", *options)
        assert (code, verdicts_of(report)) == (3, {"n1": "NOT RUN", "n2": "PASS"})
        assert "its last run was resumed, and its figures date from" in console
    yesterday = time.time() - 24 * HOUR
    assert ask(ikbench, "history", "suite", "--node=n1")[1]["runs"][0]["ended"] < spell(yesterday)
    gauges = ikbench.call("report", run, "--report=prometheus=-").stdout
    assert float(re.search(r"^ikbench_run_end_timestamp\S+ (.*)", gauges, re.M)[1]) < yesterday
