"""However a command ends, no earlier report is left to be taken for its own."""

import os
import signal

import pytest
from driver import one

EARLIER = "n1,n2\n"
SERIES = 'ikbench_run_exit_code{suite="a {b}",node="n1"}'


@pytest.mark.parametrize(
    "words",
    [
        "run gone.yaml",
        "run suite.yaml --fliter=x",
        "run suite.yaml --baseline=gone",
        "run suite.yaml --report=json=gone/x",
        "run suite.yaml --slurm --deadline=0s",
        "fleet",
        "fleet --since=never",
        "fleeet",
        "report",
        "compare gone latest",
        "history gone",
    ],
)
def test_a_refusal_leaves_no_earlier_report(ikbench, words):
    ikbench.suite_path(one("command", with_={"run": ["true"]}))
    files = [ikbench.write(kind, EARLIER) for kind in ("nodes", "json", "html", "junit")]
    (ikbench.folder / "runs").mkdir()
    gauges = ikbench.write("x.prom", f'{SERIES} 0\nikbench_node_bad{{node="n1"}} 1\n')
    reports = [f"--report={file.name}={file.name}" for file in files]
    done = ikbench.call(*words.split(), *reports, "--report", "prometheus=x.prom")
    assert done.returncode == 2
    assert [file.read_text() for file in files] == [""] * 4
    assert [line for line in gauges.read_text().splitlines() if line[0] != "#"] == [f"{SERIES} 2"]


def test_a_store_that_cannot_be_read_leaves_none(ikbench):
    earlier = ikbench.write("bad.txt", EARLIER)
    done = ikbench.call("fleet", "--runs-dir=unmounted", "--report=nodes=bad.txt")
    assert (done.returncode, earlier.read_text()) == (4, "")


def test_a_run_that_is_killed_before_it_measures_leaves_none(ikbench):
    earlier = ikbench.write("bad.txt", EARLIER)
    suite = ikbench.folder / "suite.yaml"
    os.mkfifo(suite)
    process = ikbench.start(suite, "--report=nodes=bad.txt")
    with suite.open("w"):  # This waits until it reads its suite.
        process.kill()
    assert (process.wait(), earlier.read_text()) == (-signal.SIGKILL, "")


def test_inputs_are_never_emptied_and_no_file_is_made(ikbench):
    files = [ikbench.write(name, EARLIER) for name in ("suite", "config", "included.yaml")]
    reports = [f"--report=json=./{name}" for name in ("suite", "config", "included.yaml", "new")]
    assert ikbench.call("run", "suite", "--config=config", *reports).returncode == 2
    assert [file.read_text() for file in files] == [EARLIER] * 3
    assert not (ikbench.folder / "new").exists()
    assert ikbench.call("run", "--help", "--report=json=suite").returncode == 0
    assert files[0].read_text() == EARLIER
