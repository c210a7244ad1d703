"""Servers that a benchmark starts."""

import signal
import socket
import subprocess
import sys

import llm_server
import pytest
from driver import eventually, one, processes_of
from serving import everything_written, notes_of, serve


def service(name="a", ttft=0, before="", **keys):
    """Notes its start and its graceful end in `life`, and leaves a child in another session."""
    script = f"""
        echo start {name} >>life; trap 'echo stop {name} >>life; exit' TERM
        setsid sleep 600 & {before}
        {sys.executable} {llm_server.__file__} $1 {ttft} & wait"""
    return {"run": ["sh", "-c", script, "sh", "${service.port}"], "ready": "/health", **keys}


def life_of(driver):
    return (driver.folder / "life").read_text().splitlines()


def test_each_command_starts_once_and_is_stopped(ikbench):
    keys = {"service": service("${flag}"), "matrix": {"concurrency": [1, 2], "flag": ["x", "y"]}}
    run = ikbench.run(serve(None, keys=keys))
    assert run.code == 0, run.console
    assert [name[-1] for name in run.cases] == list("xxyy")
    assert life_of(ikbench) == ["start x", "stop x", "start y", "stop y"]
    assert not processes_of(ikbench)


def test_any_workload_can_use_one_and_its_log_is_kept_without_secrets(ikbench):
    fetch = "import sys, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(sys.argv[1])"
    started = service(before="echo my keys are $HF_TOKEN $3", env={"HF_TOKEN": "sesame-1234"})
    started["run"] += ["--api-key", "sesame-5678"]
    del started["ready"]
    command = [sys.executable, "-c", fetch, "${service.url}/health"]
    run = ikbench.run(one("command", with_={"run": command}, service=started, samples=1, warmup=0))
    assert run.code == 0, run.console
    assert (
        run.runs / run.case["evidence_id"] / "service.log"
    ).read_text() == "my keys are [redacted] [redacted]\n"
    assert "sesame" not in everything_written(run)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_it_ends_with_us(ikbench, how):
    suite = serve(None, keys={"service": service()}, requests=None, duration="1min")
    with ikbench.start(suite, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        eventually((ikbench.folder / "life").exists)
        process.send_signal(how)
    eventually(lambda: not processes_of(ikbench))


@pytest.mark.parametrize(
    ("started", "words"),
    [
        (
            service(before="echo no such model; exit 3"),
            "exited with status 3 before it was ready; its log ended: no such model",
        ),
        (
            service(before="yes loading | head -c 9000000", ready="/absent", timeout="2s"),
            "not ready within its `timeout` of 2s",
        ),
    ],
)
def test_a_failed_start_is_an_error_for_all_its_cases_and_is_not_tried_again(
    ikbench, started, words
):
    run = ikbench.run(serve(None, keys={"service": started, "matrix": {"concurrency": [1, 2]}}))
    assert [words in case["reason"] for case in run.report["cases"]] == [True, True], run.console
    assert (run.code, life_of(ikbench).count("start a")) == (4, 1)
    (log,) = run.runs.glob("*/service.log")
    assert log.stat().st_size <= 1 << 20


def test_a_busy_port_is_an_error(ikbench, server):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert (
            f"port {port} is busy"
            in ikbench.run(serve(None, keys={"service": service(port=port)})).case["reason"]
        )
    run = ikbench.run(serve(server.url, keys={"service": service(ready=server.url + "/health")}))
    assert "`ready` answers before" in run.case["reason"]
    assert not (ikbench.folder / "life").exists()


def test_a_death_costs_its_case_and_the_next_starts_it_again(ikbench):
    started = service(before="echo $$$$ >pid; echo last words")
    command = ["sh", "-c", "test ${kill} = no || { kill -9 $(cat pid); sleep 0.3; }"]
    run = ikbench.run(
        one(
            "command",
            with_={"run": command},
            matrix={"kill": ["yes", "no"]},
            service=started,
            samples=1,
            warmup=0,
        )
    )
    first, second = run.report["cases"]
    assert (
        "the service was killed by signal 9 (SIGKILL); its log ended: last words" in first["reason"]
    )
    assert second["status"] == "ok"


@pytest.mark.parametrize("workload", ["serve", "command"])
def test_two_services_as_variants_restart_for_each_block_one_at_a_time(ikbench, workload):
    keys = {
        "service": service("old"),
        "variants": {"old": {}, "new": {"service": {"run": service("new", 0.05)["run"]}}},
        "samples": 3,
        "warmup": 0,
    }
    run = ikbench.run(
        serve(None, keys=keys, requests=2)
        if workload == "serve"
        else one(workload, with_={"run": "true"}, **keys)
    )
    assert run.code == 0, run.console
    life = life_of(ikbench)
    assert sorted(life[::2]) == ["start new"] * 3 + ["start old"] * 3
    assert [line.replace("start", "stop") for line in life[::2]] == life[1::2]
    assert "replicated" not in notes_of(run, run.report["cases"][0])


def test_a_baseline_applies_though_the_command_and_the_port_differ(ikbench):
    gate = {
        "regression": {"metric": "ttft", "tolerance": "10%", "noise": "1%"},
        "confidence": "none",
    }
    ikbench.run(serve(None, keys={"service": service()}))
    run = ikbench.run(
        serve(None, [gate], keys={"service": service(ttft=0.1)}, requests=12), "--baseline=latest"
    )
    assert run.verdicts == ["FAIL"], run.console
    assert "the service's `run` was" in " ".join(run.console.split())


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"service": {"ready": "/health"}}, "has no `run`"),
        ({"service": {"run": "server", "redy": "/"}}, "did you mean 'ready'"),
        ({"service": {"run": "server --port 8000"}}, "never told which port"),
        ({"service": {"run": "server ${service.port}", "ready": "health"}}, "must be a URL"),
        (
            {"service": service(), "with_": {"url": "http://127.0.0.1:1"}},
            "not where this benchmark's service",
        ),
        ({"with_": {"url": "${service.url}"}}, "only a benchmark with a `service`"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(ikbench, keys, words):
    assert words in ikbench.refuse(one("serve", **keys))
