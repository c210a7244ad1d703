"""The store under SIGKILL, a full disk and many writers; and `--resume`."""

import json
import random
import re
import shutil
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from subprocess import DEVNULL, PIPE

import pytest
from disks import after_mounting, needs_root
from driver import eventually, one
from records import faults, listed, rich_suite, stored


def cases_by_label(driver):
    records = stored(driver)
    labels = {r["evidence_id"]: r["data"]["labels"] for r in records if r["data"]["role"] == "plan"}
    return Counter(
        (labels[record["data"]["plan"]]["n"], record["data"]["case"])
        for record in records
        if record["data"]["role"] == "case"
    )


def test_two_hundred_killed_runs_leave_no_part_and_lose_no_case(scripted):
    suite = scripted.folder / scripted.suite_path(rich_suite(6))
    start = time.monotonic()
    scripted.run(suite, "--runs-dir", "timing")
    length = time.monotonic() - start
    chance = random.Random(6)
    announced, cut_short = set(), []
    for n in map(str, range(200)):
        process = scripted.start(suite, "--label", f"n={n}", stdout=DEVNULL, stderr=PIPE, text=True)
        first = process.stderr.readline() if chance.random() < 0.5 else ""
        time.sleep(chance.uniform(0, length) / (3 if first else 1))
        process.kill()
        with process:
            finished = re.findall(r"^\[\d/6\] (\S+)", first + process.stderr.read(), re.MULTILINE)
        announced |= {(n, case) for case in finished}
        if 0 < len(finished) < 6:
            cut_short.append(n)
    assert len(cut_short) >= 10
    assert faults(scripted) == []
    assert announced <= set(cases_by_label(scripted))

    for n in cut_short[:25]:
        assert scripted.run(suite, "--label", f"n={n}", "--resume").verdicts == ["PASS"] * 6
    assert set(cases_by_label(scripted).values()) == {1}
    assert faults(scripted) == []
    assert list(scripted.folder.glob("runs/.staging/*")) == []


def test_eight_runs_at_once_are_each_whole(scripted):
    suite = scripted.folder / scripted.suite_path(rich_suite(40))
    with ThreadPoolExecutor(9) as pool:
        runs = [pool.submit(scripted.run, suite, "--label", f"n={n}") for n in range(8)]
        while not all(run.done() for run in runs):
            assert "warning" not in scripted.call("evidence", "list").stderr
    assert [run.result().code for run in runs] == [0] * 8
    assert len(cases_by_label(scripted)) == 320
    assert len(listed(scripted, "--role", "run")) == 8
    assert faults(scripted) == []


@needs_root
def test_a_full_disk_keeps_what_fitted_and_resume_adds_the_rest(scripted, disk):
    make = "truncate -s 1M image; mkfs.ext4 -q -F -m 0 -N 512 -O ^has_journal image"
    mount = "mount -o loop image mounted"
    (disk / "mounted").mkdir()
    store = ("--runs-dir", disk / "mounted/runs")
    filled = f"{make}; {mount}; head -c 700000 /dev/zero > mounted/filler"
    full = after_mounting(scripted, filled, disk).run(rich_suite(20), *store)
    written = [case["evidence_id"] for case in full.report["cases"] if case["evidence_id"]]
    assert (full.code, full.verdicts) == (4, ["PASS"] * 20)
    assert "No space left" in full.console and 0 < len(written) < 20

    still_full = after_mounting(scripted, mount, disk)
    assert faults(still_full, *store) == []
    assert sorted(listed(still_full, "--role", "case", *store)) == sorted(written)
    freed = after_mounting(scripted, f"{mount}; rm -f mounted/filler", disk)
    resumed = freed.run(rich_suite(20), "--resume", *store)
    assert resumed.code == 0, resumed.console
    kept = {case["evidence_id"] for case in resumed.report["cases"]} & set(written)
    assert len(kept) >= len(written) - 1  # One may have been written without its child.
    assert faults(freed, *store) == []


SUITE = """
    name: nightly
    vars: {limit: 1h}
    benchmarks:
      - {name: first, workload: facts, with: {result: {artifacts: {log: "${env.WORDS}"}}}}
      - {name: broken, workload: facts, with: {fault: throw}}
      - name: pair
        workload: loop
        variants: {old: {}, new: {}}
      - name: last
        workload: command
        with: {run: "./wait inner.py ${env.TOKENIZER}"}
        samples: 6
    gates:
      - {benchmark: pair, regression: {metric: time, tolerance: 5%}}
      - {benchmark: last, check: "time < ${limit}"}
"""


def started(driver):
    """A run of SUITE that has reached its last case, which ends once the file `go` is there."""
    driver.env |= {"WORDS": "some words", "TOKENIZER": "some tokeniser", "OMP_NUM_THREADS": "1"}
    driver.write("inner.py", "")
    driver.write("wait", "#!/bin/sh\ntouch waiting\ntest -e go || sleep 100\n").chmod(0o755)
    process = driver.start(SUITE, stdout=DEVNULL, stderr=DEVNULL)
    eventually((driver.folder / "waiting").exists)
    return process


def stop(driver, how=signal.SIGKILL):
    process = started(driver)
    process.send_signal(how)
    process.wait()
    driver.write("go", "")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_resume_measures_only_what_was_not_finished(scripted, how):
    stop(scripted, how)
    before = listed(scripted, "--role", "case")
    run = scripted.run("    # A comment moves every line.\n" + SUITE.lstrip("\n"), "--resume")
    ids = [case["evidence_id"] for case in run.report["cases"]]
    assert (len(before), sorted(ids[:4])) == (4, sorted(before))
    assert (run.code, run.verdicts) == (4, ["PASS", "PASS"])
    assert "it had finished 4 of its 5 cases" in run.console
    assert len(listed(scripted, "--role", "comparison")) == 1
    assert json.loads(scripted.call("report", "--report", "json=-").stdout) == run.report
    assert faults(scripted) == []
    # Its interrupted self is no second run.
    assert "is 1 run" in scripted.call("baseline", "set", "all", "last:9").stdout
    again = scripted.run(SUITE, "--resume")
    assert "starts anew" in again.console
    assert not set(ids) & {case["evidence_id"] for case in again.report["cases"]}


def simulate(driver, path, content):
    driver.write(f"root/{path}", content)


@pytest.mark.parametrize(
    ("words", "arguments", "change"),
    [
        ("gates have changed", ["--set", "limit=2h"], None),
        ("number of cases was 5, is 1", ["--filter", "last"], None),
        ("the labels", ["--label", "node=n2"], None),
        ("environment variable", [], lambda d: d.env.update(WORDS="other words")),
        ("program that the suite runs", [], lambda d: d.write("wait", "#!/bin/sh\n")),
        ("program that the suite runs", [], lambda d: d.write("inner.py", "# changed")),
        ("environment variable", [], lambda d: d.env.update(TOKENIZER="another tokeniser")),
        ("OMP_NUM_THREADS", [], lambda d: d.env.update(OMP_NUM_THREADS="64")),
        ("another machine", [], lambda d: simulate(d, "proc/sys/kernel/hostname", "elsewhere")),
        ("`kernel`", [], lambda d: simulate(d, "proc/sys/kernel/osrelease", "9.9")),
        ("`memory`", [], lambda d: simulate(d, "proc/meminfo", "MemTotal: 1000 kB")),
        ("`gpu_module`", [], lambda d: simulate(d, "sys/module/nvidia/version", "1.2")),
    ],
)
def test_resume_refuses_after_a_change(scripted, words, arguments, change):
    scripted.env["IKBENCH_SYSROOT"] = str(scripted.folder / "root")
    stop(scripted)
    before = listed(scripted)
    if change:
        change(scripted)
    done = scripted.call("run", "suite.yaml", "--resume", *arguments)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert listed(scripted) == before


def test_resume_refuses_other_benchmarks_and_a_run_that_is_alive(scripted):
    process = started(scripted)
    try:
        assert "still running" in scripted.call("run", "suite.yaml", "--resume").stderr
    finally:
        process.kill()
        process.wait()
    other = scripted.suite_path(SUITE.replace("samples: 6", "samples: 7"))
    assert "benchmarks have changed" in scripted.call("run", other, "--resume").stderr


def test_resume_builds_on_nothing_that_was_edited_or_half_done(scripted):
    stop(scripted)
    runs = scripted.folder / "runs"
    before = set(listed(scripted, "--role", "case"))
    (first,) = listed(scripted, "--case", "first")
    (runs / first / "log").write_text("edited")
    (comparison,) = listed(scripted, "--role", "comparison")
    shutil.rmtree(runs / comparison)
    run = scripted.run(SUITE, "--resume")
    assert [name for name, case in run.cases.items() if case["evidence_id"] in before] == ["broken"]
    assert "'log' has been changed" in run.console
    assert faults(scripted, "latest") == []


def test_a_finished_run_puts_an_end_to_earlier_tries(scripted):
    stop(scripted)
    scripted.run(SUITE, "--filter", "first")
    assert scripted.call("run", "suite.yaml", "--set", "limit=2h", "--resume").returncode == 2
    scripted.run(SUITE, "--set", "limit=2h")
    assert "starts anew" in scripted.run(SUITE, "--resume").console


def test_no_report_or_export_holds_a_secret(scripted):
    scripted.env["HF_TOKEN"] = secret = "hf_s3cr3tvalue"
    result = {"artifacts": {"log": secret}, "limitations": [secret], "subject": secret}
    result |= {"error": secret, "checks": {f"check {secret}": "FAIL"}}
    gates = [{"name": f"gate {secret}", "check": "items > 0"}]
    suite = one("facts", with_={"result": result}, matrix={"variable": [secret]}, gates=gates)
    formats = ["console", "junit", "markdown", "csv", "gbench", "bencher", "prometheus"]
    (scripted.folder / "out").mkdir()
    scripted.env |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "out/summary"}
    arguments = [f"--report={each}=out/{each}" for each in formats]
    arguments += ["--export", "out", "--label", f"note={secret}"]
    run = scripted.run(suite | {"name": f"suite {secret}"}, *arguments)
    listed(scripted)
    files = [path for name in ("out", "runs") for path in (scripted.folder / name).rglob("*")]
    everything = b"".join(path.read_bytes() for path in files if path.is_file())
    assert b"${env.HF_TOKEN}" in everything
    assert b"s3cr3t" not in everything + (run.console + json.dumps(run.report)).encode()
