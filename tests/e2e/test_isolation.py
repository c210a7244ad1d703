"""A worker's death costs one case, and a run's death leaves no process."""

import json
import os
import signal
import subprocess

import pytest
from driver import eventually, one, processes_of


def noted_pids(driver):
    path = driver.folder / "pids"
    return path.read_text().split() if path.exists() else []


def between_healthy_cases(fault, at="work", **keys):
    rows = [{"count": 1}, {"count": 2, "fault": fault}, {"count": 3}]
    return one(with_={"at": at, "pid_file": "pids"}, extra=rows, samples=6, **keys)


@pytest.mark.parametrize("at", ["prepare", "work", "finish", "destroy"])
def test_a_crash_costs_its_own_case(scripted, at):
    run = scripted.run(between_healthy_cases("crash", at, gates=["time < 1s"]))
    cases = run.report["cases"]
    assert [case["status"] for case in cases] == ["ok", "error", "ok"]
    assert "SIGSEGV" in cases[1]["reason"]
    assert "last words" in cases[1]["reason"]
    assert (run.verdicts, run.code) == (["PASS", "NOT RUN", "PASS"], 4)


@pytest.mark.parametrize(
    ("fault", "status", "words", "code"),
    [
        ("exit", "error", "exited", 4),
        ("throw", "error", "thrown as scripted", 4),
        ("skip", "skipped", "skipped as scripted", 0),
    ],
)
def test_other_ends_of_a_case(scripted, fault, status, words, code):
    run = scripted.run(between_healthy_cases(fault))
    assert [case["status"] for case in run.report["cases"]] == ["ok", status, "ok"]
    assert words in run.report["cases"][1]["reason"]
    assert run.code == code


def test_a_hang_costs_its_own_case_and_what_it_started_is_killed(scripted):
    suite = between_healthy_cases("daemon_hang", timeout="${patience}")
    for row in suite["benchmarks"][0]["extra"]:
        row["patience"] = "2s" if "fault" in row else "1min"
    run = scripted.run(suite)
    assert [case["status"] for case in run.report["cases"]] == ["ok", "error", "ok"]
    assert "timed out after 2s" in run.report["cases"][1]["reason"]
    assert run.code == 4
    assert len(noted_pids(scripted)) == 2
    assert processes_of(scripted) == []


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_a_failed_discovery_costs_its_own_benchmark(scripted, fault):
    suite = one(with_={"unit": "all", "fault": fault, "at": "discover"}, timeout="500ms")
    suite["benchmarks"].append({"name": "b", "workload": "facts"})
    run = scripted.run(suite)
    assert [case["status"] for case in run.report["cases"]] == ["error", "ok"]
    assert run.code == 4


def test_a_workloads_output_neither_blocks_it_nor_reaches_the_report(scripted):
    run = scripted.run(between_healthy_cases("chatter", "prepare"))
    assert run.code == 0
    assert "xxxx" not in run.console


def test_a_finished_run_leaves_no_daemon(scripted):
    with_ = {"fixture": "x", "fault": "daemon", "at": "fixture", "pid_file": "pids"}
    assert scripted.run(one("facts", with_=with_)).code == 0
    assert noted_pids(scripted)
    assert processes_of(scripted) == []


def start_and_hang(driver, **options):
    suite = between_healthy_cases("daemon_hang", gates=["time < 1s"])
    process = driver.start(suite, "--report", "json=report.json", **options)
    eventually(lambda: len(noted_pids(driver)) == 2)
    assert set(noted_pids(driver)) < set(processes_of(driver))
    return process


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupt_keeps_the_finished_cases(scripted, sent, code):
    process = start_and_hang(scripted, stdout=subprocess.PIPE, text=True)
    os.killpg(process.pid, sent)
    assert process.communicate(timeout=30)[0].startswith("INTERRUPTED")
    assert process.returncode == code
    assert processes_of(scripted) == []
    report = json.loads((scripted.folder / "report.json").read_text())
    assert ([case["id"] for case in report["cases"]], report["unfinished"]) == (["a/count:1"], 2)
    assert [gate["verdict"] for gate in report["gates"]] == ["PASS", "NOT RUN", "NOT RUN"]
    assert (scripted.folder / "runs" / report["run"] / "evidence.json").exists()


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["the process", "its group"])
def test_sigkill_leaves_no_process_and_only_whole_records(scripted, kill):
    process = start_and_hang(scripted)
    kill(process.pid, signal.SIGKILL)
    process.wait()
    eventually(lambda: processes_of(scripted) == [])
    records = scripted.folder.glob("runs/*/evidence.json")
    roles = [json.loads(path.read_text())["data"]["role"] for path in records]
    assert sorted(roles) == ["case", "environment", "plan"]


def test_an_interrupt_during_discovery_leaves_no_process(scripted):
    with_ = {"unit": "all", "fault": "daemon_hang", "at": "discover", "pid_file": "pids"}
    process = scripted.start(one(with_=with_))
    eventually(lambda: len(noted_pids(scripted)) == 2)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(timeout=30) in (130, -signal.SIGINT)
    eventually(lambda: processes_of(scripted) == [])
