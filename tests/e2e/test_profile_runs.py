"""`run --profile`, with the real perf. Scripts stand in for the profilers that need a GPU."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import profile_files as files
import profiled
import pytest
from driver import eventually, one, processes_of, values
from profile_files import SECRET
from profiled import slowed

ON_FAIL = ("--profile", "on-fail")
FAILING = one("command", ["time <= 1ns"], with_={"run": ["true"]}, samples=6)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return profiled.compile_into(tmp_path_factory.mktemp("built"), "a (1)", profiled.PROGRAM)


@pytest.fixture(autouse=True)
def temporary_files(tmp_path, monkeypatch):
    """Nothing of a capture may be left behind."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    yield
    assert not list((tmp_path / "tmp").iterdir())


def first_change(run):
    assert run.code == 1, run.console
    base, new = run.report["profiles"]
    assert (base["diff"], new["baseline"]) == (None, "variant old"), run.console
    return new["diff"]["changes"][0]


def stored_text(folder):
    return "".join(each.read_text() for each in folder.rglob("*.json"))


def test_a_slowed_function_is_named_first_in_every_report(ikbench, program):
    ikbench.env["PLAIN"] = SECRET
    suite = slowed("command", lambda factor: {"run": [program, factor]})
    reports = ("--report", "markdown=r.md", "--report", "html=r.html", "--export", "out")
    run = ikbench.run(suite, *ON_FAIL, *reports, "--report", "junit=r.xml")
    change = first_change(run)
    assert change["name"] == "codec::checksum"
    assert change["new"] > 2 * change["base"]
    for text in (
        run.console,
        *((ikbench.folder / name).read_text() for name in ("r.md", "r.html")),
    ):
        under_gate = text[text.index("Profile of one iteration, by perf, against variant old") :]
        assert under_gate.index("codec::") == under_gate.index("codec::checksum")
        assert text.index("codec::checksum") < text.index("Comparisons")
    failures = ElementTree.parse(ikbench.folder / "r.xml").iter("failure")
    assert ["codec::checksum" in each.text for each in failures] == [False, True]
    page = (ikbench.folder / "r.html").read_text()
    assert "▲ codec::checksum</div>" in page
    assert ">codec::encode</div>" in page

    assert SECRET not in stored_text(ikbench.folder)
    assert "codec::checksum" in stored_text(ikbench.folder / "out")
    assert ikbench.call("evidence", "verify", "./out").returncode == 0
    again = json.loads(ikbench.call("report", "latest", "--report", "json=-").stdout)
    assert again["profiles"] == run.report["profiles"]


def test_a_slowed_python_function_is_named_first(ikbench):
    ikbench.write("codec.py", profiled.MODULE)
    ikbench.write("profile.py", "raise SystemExit('shadowed')")
    parameters = {"call": "codec:encode", "python": sys.executable}
    suite = slowed("python", lambda factor: {"args": [int(factor) ** 2]}, with_=parameters)
    change = first_change(ikbench.run(suite, *ON_FAIL))
    assert (change["name"], change["base_count"], change["new_count"]) == (
        "checksum (codec.py)",
        1,
        1,
    )


def test_gbench_is_compared_for_equal_work(ikbench):
    binary = profiled.compile_into(ikbench.folder, "bench", profiled.BENCHMARK, "-lbenchmark")
    # On a busy machine, a loop's speed can vary by as much as the usual factor adds.
    wider = {"1": "1", "4": "16"}
    suite = slowed(
        "gbench", lambda factor: {"env": {"FACTOR": wider[factor]}}, with_={"run": [binary]}
    )
    run = ikbench.run(suite, *ON_FAIL)
    assert first_change(run)["name"] == "codec::checksum"
    diff = run.report["profiles"][1]["diff"]
    for case, side in zip(run.report["cases"], ("base", "new"), strict=True):
        assert 1 / 3 < diff["total"][side] / values(case)["cpu_time"] < 3
    # A stray sample of the set-up remains when perf finds none of its callers.
    times = {each["name"]: each["base"] for each in diff["changes"]}
    assert times.get("load", 0) < times["codec::checksum"] / 2


def test_a_service_is_profiled_in_place_of_its_client(ikbench):
    server = profiled.compile_into(ikbench.folder, "server", profiled.SERVER)
    suite = slowed(
        "command",
        lambda factor: {"service": {"run": [server, factor, "${service.port}"]}},
        with_={"run": ["bash", "-c", profiled.CLIENT]},
    )
    assert first_change(ikbench.run(suite, *ON_FAIL))["name"] == "codec::checksum"
    assert processes_of(ikbench) == []


def test_a_workload_inside_ikbench_is_profiled_too(ikbench):
    suite = one(
        "memory", ["bandwidth >= 1000TB/s"], with_={"op": "copy", "size": "1MiB"}, samples=6
    )
    (found,) = ikbench.run(suite, *ON_FAIL).report["profiles"]
    functions = found["profile"]["functions"]
    assert (
        any("ikbench::memory" in each["name"] for each in functions)
        or "mem" in functions[0]["name"]
    )
    assert found["work"] > 100


def test_profiled_samples_count_for_nothing_and_steps_are_left_out(ikbench, program):
    suite = one(
        "command",
        ["time <= 10s"],
        with_={"run": ["sh", "-c", "echo run >> log"], "prepare": [program, "1"]},
        setup=["sh", "-c", "echo setup >> log"],
        teardown=["sh", "-c", "echo teardown >> log"],
        samples=6,
        warmup=1,
    )
    assert "profiles" not in ikbench.run(suite, *ON_FAIL).report
    (ikbench.folder / "log").unlink()
    run = ikbench.run(suite, "--profile", "always", "--keep-profiles", "raw")
    assert (run.code, run.case["metrics"]["time"]["n"]) == (0, 6)
    log = (ikbench.folder / "log").read_text().split()
    assert log[:11] + log[-1:] == ["setup", *["run"] * 7, "teardown", "setup", "run", "teardown"]
    assert "Profiles\n  a\n" in run.console
    assert "codec::" not in stored_text(ikbench.folder)
    (raw,) = (ikbench.folder / "raw").iterdir()
    assert raw.stat().st_mode & 0o077 == 0
    assert ikbench.call("profile", "summary", raw).returncode == 0


def test_a_stored_baselines_profile_is_compared_with(ikbench, program):
    gate = {"regression": {"metric": "time", "tolerance": "3%", "noise": "3%"}}
    suite = lambda factor: one("command", [gate], with_={"run": [program, factor]}, samples=9)  # noqa: E731
    ikbench.run(suite("1"), "--profile", "always")
    run = ikbench.run(suite("20"), "--baseline", "latest", *ON_FAIL)
    (found,) = run.report["profiles"]
    assert found["diff"]["changes"][0]["name"] == "codec::checksum"


def test_waiting_is_told_from_work(ikbench):
    run = ikbench.run(
        slowed("command", lambda factor: {"run": ["sleep", f"0.0{factor}"]}), *ON_FAIL
    )
    assert "the program waited" in run.report["profiles"][1]["diff"]["notes"][0]


def install(ikbench, name, script):
    ikbench.write(f"bin/{name}", script).chmod(0o755)
    ikbench.env["PATH"] = f"{ikbench.folder}/bin:{ikbench.env['PATH']}"


DENIED = "#!/bin/sh\necho 'Consider adjusting /proc/sys/kernel/perf_event_paranoid' >&2; exit 255"


@pytest.mark.parametrize(
    ("script", "note"),
    [
        (None, "perf is not on the PATH; install linux-perf"),
        (DENIED, "sysctl kernel.perf_event_paranoid=2"),
        ("#!/bin/sh\necho broken; kill -SEGV $$", "it failed under perf"),
    ],
)
@pytest.mark.parametrize(("check", "code"), [("time <= 1ns", 1), ("time <= 10s", 0)])
def test_a_missing_profiler_is_a_note_and_changes_no_verdict(ikbench, script, note, check, code):
    true = shutil.which("true")
    ikbench.env["PATH"] = "/nonexistent"
    if script:
        install(ikbench, "perf", script)
    run = ikbench.run(
        one("command", [check], with_={"run": [true]}, samples=6), "--profile", "always"
    )
    assert run.code == code
    assert note in run.report["profiles"][0]["notes"][0]
    assert "No profile: " in run.console


def test_a_server_that_is_not_a_service_is_not_profiled(ikbench, server):
    suite = one(
        "serve", ["e2e <= 1ns"], with_={"url": server.url, "requests": 8, "output_tokens": 4}
    )
    assert "make it a `service`" in ikbench.run(suite, *ON_FAIL).report["profiles"][0]["notes"][0]


def test_an_interrupt_leaves_no_profiler_and_keeps_the_cases(ikbench):
    process = ikbench.start(FAILING, *ON_FAIL, "--report", "json=r.json", stderr=subprocess.DEVNULL)
    eventually(lambda: list(ikbench.folder.glob("tmp/*/*/capture.data")))
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    assert processes_of(ikbench) == []
    assert json.loads((ikbench.folder / "r.json").read_text())["gates"][0]["verdict"] == "FAIL"
    assert ikbench.run(FAILING, "--resume").code == 1


def test_a_kill_or_a_time_out_leaves_no_capture(ikbench):
    process = ikbench.start(FAILING, *ON_FAIL, stderr=subprocess.DEVNULL)
    eventually(lambda: list(ikbench.folder.glob("tmp/*/*/capture.data")))
    process.kill()
    process.wait()
    eventually(lambda: not processes_of(ikbench))
    slow = one("profile", with_={"run": ["sleep", "60"], "tool": "perf"}, timeout="1s")
    assert "timed out" in ikbench.run(slow).case["reason"]


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests then run without privileges")
def test_a_user_without_privileges_gets_a_profile(ikbench):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("this kernel lets no such user sample")
    words = ["setpriv", "--bounding-set=-all", "--inh-caps=-all", ikbench.binary, "run"]
    words += [ikbench.suite_path(FAILING), *ON_FAIL]
    done = subprocess.run(words, cwd=ikbench.folder, capture_output=True, text=True, check=False)
    assert "Profile of one iteration, by perf" in done.stdout


# These take only the options that ikbench gives. tests/profilers runs the real nsys and ncu.
NSYS = """#!/bin/bash
set -eu; cd "$(dirname "$0")"; echo "$1" >> calls
case $1 in
  launch) shift; while [[ $1 == --* ]]; do shift; done; cd "$OLDPWD"; exec "$@" ;;
  start) echo "${*: -1}" > output ;;
  stop) echo 'NVIDIA Tegra Profiler Report' > "$(cat output)" ;;
  export) cp next.sqlite "$5"; [[ ! -e later.sqlite ]] || mv later.sqlite next.sqlite ;;
esac
"""
ROCPROF = """#!/bin/bash
set -eu; folder=$4; shift 5; "$@"
mkdir -p "$folder/host"; cp "$(dirname "$0")/next.db" "$folder/host/9_results.db"
"""


def with_gpu(ikbench, driver):
    ikbench.write(f"root/dev/{driver}", "")
    ikbench.env["IKBENCH_SYSROOT"] = str(ikbench.folder / "root")


def test_a_machine_with_a_gpu_gets_its_kernels_and_a_timeline(ikbench):
    with_gpu(ikbench, "nvidiactl")
    install(ikbench, "nsys", NSYS)
    files.nsys(ikbench.folder / "bin/next.sqlite", files.STEP)
    files.nsys(
        ikbench.folder / "bin/later.sqlite", [*files.STEP, files.Work("<b>k</b>", 5, 900_000)]
    )
    suite = slowed("command", lambda factor: {"run": ["sleep", f"0.0{factor}"]})
    run = ikbench.run(suite, *ON_FAIL, "--report", "html=r.html")
    assert "<b>k</b>" in [each["name"] for each in run.report["profiles"][1]["diff"]["changes"]]
    assert (ikbench.folder / "bin/calls").read_text().split() == [
        "launch",
        "start",
        "stop",
        "export",
    ] * 2
    assert run.record(run.report["profiles"][0]["evidence_id"])["kind"] == "nsys_timeline"
    page = (ikbench.folder / "r.html").read_text()
    assert "busiest GPU" in page
    assert "<b>k</b>" not in page
    assert SECRET not in stored_text(ikbench.folder)


def test_a_case_that_uses_no_gpu_falls_back_to_perf(ikbench):
    with_gpu(ikbench, "nvidiactl")
    install(ikbench, "nsys", NSYS)
    files.nsys(ikbench.folder / "bin/next.sqlite", [])
    (found,) = ikbench.run(FAILING, *ON_FAIL).report["profiles"]
    assert (found["profile"]["format"], found["notes"]) == ("perf", ["nsys saw no work on a GPU"])


def test_under_rocprof_python_exits_by_itself(ikbench):
    with_gpu(ikbench, "kfd")
    install(ikbench, "rocprofv3", ROCPROF)
    files.rocpd(ikbench.folder / "bin/next.db", files.STEP)
    ikbench.write("m.py", "import atexit, os\natexit.register(os.mkdir, 'exited')\ndef f(): pass")
    suite = one("python", ["time <= 1ns"], with_={"call": "m:f", "python": sys.executable})
    (found,) = ikbench.run(suite, *ON_FAIL).report["profiles"]
    assert found["profile"]["kernel_launches"] == 4
    assert (ikbench.folder / "exited").exists()


def test_the_profile_workload_runs_a_program_under_perf(ikbench, program):
    parameters = {"run": [program, "50"], "tool": "perf", "match": "checksum"}
    run = ikbench.run(one("profile", ["matched_time >= 1ms"], with_=parameters))
    assert (run.code, values(run.case)["gpu_idle"]) == (0, None), run.console
    failed = ikbench.run(one("profile", ["cpu_time < 9s"], with_={"run": "false", "tool": "perf"}))
    assert failed.code == 4
    assert "under perf, 'false' exited with status 1" in failed.case["reason"]


def test_the_profile_workload_is_skipped_without_ncus_permission(ikbench):
    install(ikbench, "ncu", "#!/bin/sh\necho '==ERROR== ERR_NVGPUCTRPERM'; exit 1")
    run = ikbench.run(one("profile", ["kernel_time < 1s"], with_={"run": "true", "tool": "ncu"}))
    assert (run.code, run.case["status"]) == (3, "skipped")
    assert "NVreg_RestrictProfilingToAdminUsers=0" in run.case["reason"]
