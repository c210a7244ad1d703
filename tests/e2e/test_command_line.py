"""Usage, help, and where output goes."""

import contextlib
import json
import os
import pty
import re

import pytest
from driver import one

PASSING = one(matrix={"count": [1, 2]}, samples=6, gates=["time < 1s"])


def test_version_and_help(ikbench):
    assert re.fullmatch(r"ikbench \d+\.\d+\.\d+\S*\n", ikbench.call("--version").stdout)
    for command in (
        [],
        ["run"],
        *zip(["list", "workloads", "report", "compare", "baseline", "noise"]),
    ):
        done = ikbench.call(*command, "--help")
        assert done.returncode == 0
        assert "Examples:\n  ikbench " in done.stdout
    assert ikbench.call().returncode == 2


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("rnu suite.yaml", "did you mean 'run'?"),
        ("run", "SUITE is required"),
        ("run gone.yaml", "No such file"),
        ("run .", "directory"),
        ("run suite.yaml --fliter x", "did you mean '--filter'?"),
        ("run suite.yaml --filter (", "not a regular expression"),
        ("run suite.yaml --filter a --filter b", "--filter is given twice"),
        ("run suite.yaml --tag gpuu", "no benchmark has this tag"),
        ("run suite.yaml suite.yaml", "name each suite once"),
        ("run suite.yaml --report json=included.yaml", "would overwrite"),
        ("run suite.yaml --set x", "not name=value"),
        ("run suite.yaml --label x", "not name=value"),
        ("run suite.yaml --report jsno=x", "did you mean 'json'?"),
        ("run suite.yaml --report json=gone/x", "cannot write a report"),
        ("run suite.yaml --report json=suite.yaml", "would overwrite"),
        ("run suite.yaml --report json=- --report console=-", "two reports"),
        ("workloads memroy", "did you mean 'memory'?"),
    ],
)
def test_bad_usage_is_exit_2_and_runs_nothing(scripted, args, words):
    scripted.suite_path(PASSING)
    done = scripted.call(*args.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert not list(scripted.folder.glob("runs/ev_*"))


def test_list_writes_nothing(scripted):
    scripted.list(PASSING)
    assert [path.name for path in scripted.folder.iterdir()] == ["suite.yaml"]


def test_the_report_goes_to_stdout_and_plain_progress_to_stderr(scripted):
    done = scripted.call("run", scripted.suite_path(PASSING), "--report", "json=report.json")
    assert done.stdout.startswith("PASS  suite: 2 gates passed; 2 cases measured\n")
    assert done.stderr == (
        "[1/2] a/count:1  bandwidth 1.00 GB/s [1.00, 1.00]\n"
        "[2/2] a/count:2  bandwidth 1.00 GB/s [1.00, 1.00]\n"
    )
    assert "\x1b" not in done.stdout
    report = json.loads((scripted.folder / "report.json").read_text())
    assert report["schema"] == "ikbench.run.v1"
    assert f"runs/{report['run']}" in done.stdout


def test_a_report_that_cannot_be_written_is_exit_4(scripted):
    done = scripted.call("run", scripted.suite_path(PASSING), "--report", "json=/dev/full")
    assert done.returncode == 4
    assert "No space left" in done.stderr


def on_a_terminal(driver, suite):
    ours, theirs = pty.openpty()
    driver.env["TERM"] = "xterm"
    process = driver.start(suite, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0
    return shown.decode()


def test_a_terminal_gets_the_time_left_and_colour(scripted):
    suite = one("command", with_={"run": "sleep 0.3${n}"}, matrix={"n": [1, 2, 3]})
    shown = on_a_terminal(scripted, suite | {"defaults": {"warmup": 0, "samples": 1}})
    assert re.search(r"\r\x1b\[K\[2/3\] about \d+ s left  a/n:2", shown)
    assert re.search(r"\x1b\[[\d;]+mPASS", shown)


def test_no_color_is_obeyed(scripted):
    scripted.env["NO_COLOR"] = "1"
    shown = on_a_terminal(scripted, PASSING)
    assert "PASS" in shown
    assert not re.search(r"\x1b\[[\d;]*m", shown)


def test_shipped_suites_and_configs_are_found_by_name(ikbench):
    (ikbench.folder / "qualify").mkdir()
    assert "inventory" in ikbench.call("list", "qualify", "--config", "cpu").stdout
    for words, fix in ((["qualfy"], "'qualify'"), (["qualify", "--config", "h10"], "'h100'")):
        done = ikbench.call("list", *words)
        assert (done.returncode, f"did you mean {fix}" in done.stderr) == (2, True)
    ikbench.write("quick", "benchmarks: [{name: mine, workload: memory}]")
    assert ikbench.call("list", "quick").stdout == "mine\n"
