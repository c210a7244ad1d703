"""What surrounds a command's samples and a benchmark's cases, and metrics from text."""

import signal
import subprocess

import pytest
from driver import eventually, one, values


def note(word):
    return ["sh", "-c", f"echo {word} >> log"]


def log_of(driver):
    return (driver.folder / "log").read_text().split()


def command(keys=None, **parameters):
    return one("command", with_=parameters, **{"samples": 2, "warmup": 0} | (keys or {}))


def test_steps_come_in_their_order(ikbench):
    keys = {"setup": note("setup"), "teardown": note("teardown"), "matrix": {"n": [1, 2]}}
    suite = command(keys, run=note("run${n}"), prepare=note("prepare"), cleanup=note("cleanup"))
    assert ikbench.run(suite).code == 0
    samples = [word for n in (1, 1, 2, 2) for word in ("prepare", f"run{n}", "cleanup")]
    assert log_of(ikbench) == ["setup", *samples, "teardown"]


@pytest.mark.parametrize("step", ["setup", "prepare", "cleanup", "teardown"])
def test_a_failed_step_is_an_error_and_teardown_still_runs(ikbench, step):
    failing = {step: ["sh", "-c", f"echo {step} >> log; echo no room >&2; exit 7"]}
    keys = {"teardown": note("teardown")} | (failing if step in ("setup", "teardown") else {})
    run = ikbench.run(command(keys, run="true", **({} if step in keys else failing)))
    said = " ".join(run.console.split())
    assert run.code == 4
    assert f"`{step}` failed" in said and "no room" in said
    assert log_of(ikbench)[-1] == "teardown"


@pytest.mark.parametrize("stage", ["setup", "run"])
def test_teardown_runs_after_ctrl_c(ikbench, stage):
    waits = ["sh", "-c", "echo began >> log; exec sleep 600"]
    keys = {"teardown": note("teardown")} | ({"setup": waits} if stage == "setup" else {})
    with ikbench.start(command(keys, run=waits), stdout=subprocess.DEVNULL) as process:
        eventually((ikbench.folder / "log").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert log_of(ikbench) == ["began", "teardown"]


def test_any_workload_has_setup_and_a_deselected_one_does_not_run_it(scripted):
    suite = one(setup=note("a"), samples=1)
    suite["benchmarks"].append({"name": "b", "workload": "loop", "setup": note("b")})
    assert scripted.run(suite, "--filter", "^a").code == 0
    assert log_of(scripted) == ["a"]


def test_each_sample_reads_stdin_from_its_start_in_cwd(ikbench):
    ikbench.write("input.txt", "one two\n")
    ikbench.write("data/log", "")
    assert ikbench.run(command(run=["tee", "-a", "log"], stdin="input.txt", cwd="data")).code == 0
    assert (ikbench.folder / "data/log").read_text() == "one two\n" * 2
    for name in ("stdin", "cwd"):
        run = ikbench.run(command(run="true", **{name: "absent"}))
        assert run.code == 4 and "absent" in run.case["reason"]


@pytest.mark.parametrize(("script", "code"), [("exit 1", 0), ("exit 0", 4), ("kill -HUP $$$$", 4)])
def test_only_the_listed_exit_codes_are_allowed(ikbench, script, code):
    assert ikbench.run(command(run=["sh", "-c", script], exit_codes=[1, 129])).code == code


def speed_of(driver, script, regex="speed: ([0-9.]+)"):
    metrics = {"speed": {"unit": "MB/s", "better": "higher", "regex": regex}}
    return driver.run(command(run=["sh", "-c", script], metrics=metrics))


@pytest.mark.parametrize(
    "script",
    [
        "echo speed: 2.5 MB/s",
        "echo speed: 2.5 >&2",
        r"printf 'speed: 1\rspeed: 2.5\r\n'",
        r"printf '\377 speed: 2.5.'",
    ],
)
def test_a_regex_takes_the_last_number_from_either_output(ikbench, script):
    assert values(speed_of(ikbench, script).case)["speed"] == 2.5e6


@pytest.mark.parametrize(
    ("printed", "reason"),
    [("sped: 1", "matches nothing"), ("speed: 1,234", "takes only"), ("speed: 1e3", "takes only")],
)
def test_a_number_that_is_missing_or_cut_is_an_error(ikbench, printed, reason):
    run = speed_of(ikbench, f"echo {printed}")
    assert run.code == 4 and reason in run.case["reason"]


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        (command(run="true", exit_codes=[256]), "from 0 to 255"),
        (command(run="true", prepare="rm a && rm b"), "sh, -c"),
        (command({"setup": "make ${n}", "matrix": {"n": [1]}}, run="true"), "cannot use the axis"),
        (
            command(run="true", metrics={"m": {"unit": "s", "better": "lower", "regex": "\\d+"}}),
            "needs one",
        ),
    ],
)
def test_mistakes_are_refused(ikbench, suite, message):
    assert message in " ".join(ikbench.refuse(suite).split())
