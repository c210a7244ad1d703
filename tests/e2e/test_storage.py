"""The `storage` workload on a real disk: its figures, its engines and its scratch file."""

import contextlib
import errno
import lzma
import os
import resource
import shutil
import signal
import subprocess
import zlib
from pathlib import Path

import consumers
import pytest
from disks import assert_error, needs_root, storage
from driver import ROOT, Driver, eventually, one, processes_of, values

PATTERNS = ["read", "randread", "write", "randwrite", "rw", "randrw"]


def forbidding(*calls):
    """What Docker's seccomp profile does."""
    seccomp = consumers.module("seccomp")
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for call in calls:
        rules.add_rule(seccomp.ERRNO(errno.EPERM), call)
    return rules.load


def scratch_files(driver, disk):
    """The run's open descriptors of files in `disk`."""
    found = []
    for pid in processes_of(driver):
        with contextlib.suppress(OSError):
            found += [
                fd for fd in Path(f"/proc/{pid}/fd").iterdir() if fd.readlink().parent == disk
            ]
    return found


@contextlib.contextmanager
def measuring(driver, disk, **parameters):
    """A long run, once the worker has been handed the scratch file."""
    with driver.start(
        storage(disk, duration="60s", **parameters), stderr=subprocess.DEVNULL
    ) as process:
        try:
            eventually(lambda: len({fd.parts[2] for fd in scratch_files(driver, disk)}) >= 3)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("engine", ["io_uring", "libaio", "psync"])
def test_every_pattern_gives_figures_that_the_kernel_confirms(ikbench, disk, engine):
    # The reads at the end verify a file that the writes have changed.
    matrix = {"pattern": PATTERNS[::-1]}
    run = ikbench.run(storage(disk, matrix=matrix, engine=engine, queue_depth=4, threads=2))
    if run.report["cases"][0]["status"] == "skipped":
        pytest.skip(run.report["cases"][0]["reason"])
    assert run.code == 0, run.console
    for pattern, case, used in zip(
        matrix["pattern"], run.report["cases"], run.effective, strict=True
    ):
        got, claimed = values(case), used["bytes_claimed"]
        assert (used["engine"], used["queue_depth"]) == (engine, 1 if engine == "psync" else 4)
        assert (claimed["read"] > 0, claimed["written"] > 0) == (
            "write" not in pattern,
            "read" not in pattern,
        )
        assert all(used["bytes_counted"][way] >= claimed[way] for way in claimed)
        assert 0 < got["bandwidth.mean"] * 0.2 <= sum(claimed.values()) + 1
        assert got["bandwidth"] == pytest.approx(got["iops"] * 65536)
        assert 0 < got["latency"] <= got["latency.p99"] <= got["latency.max"]
        if "blocked while submitting" in " ".join(case["findings"]):
            assert (got["depth"], used["queue_depth"]) == (None, 4)
        else:
            assert 0 < got["depth"] <= used["queue_depth"] + 1e-6
        assert got["cpu_per_io.mean"] > 0
        assert used["bytes_verified"] >= 65536
        assert (got["write_bandwidth"] is not None) == pattern.endswith("rw")
    assert ("one request in flight" in run.console) == (engine == "psync")
    assert not list(disk.iterdir())


def test_a_mix_has_the_share_of_reads_asked_for(ikbench, disk):
    suite = storage(disk, pattern="randrw", read_share="90%", block_size="4k", queue_depth=16)
    run = ikbench.run(suite)
    metrics = run.case["metrics"]
    count = metrics["latency"]["n"]
    assert metrics["read_latency"]["n"] + metrics["write_latency"]["n"] == count
    assert metrics["read_latency"]["n"] == pytest.approx(0.9 * count, abs=2 * count**0.5)


def test_the_record_names_the_mount_behind_a_symlink(ikbench, disk):
    (ikbench.folder / "link").symlink_to(disk)
    volume = ikbench.run(storage("link")).effective[0]["volume"]
    command = ["findmnt", "--noheadings", "--first-only", "-o", "TARGET,FSTYPE", "--target", disk]
    assert [volume["mount"], volume["file_system"]] == subprocess.check_output(
        command, text=True
    ).split()
    assert volume["path"] == str(disk)


@pytest.mark.parametrize(
    ("calls", "engine"), [(["io_uring_setup"], "libaio"), (["io_uring_setup", "io_setup"], "psync")]
)
def test_auto_falls_back_and_says_so(ikbench, disk, calls, engine):
    run = ikbench.run(storage(disk), preexec_fn=forbidding(*calls))
    assert (run.code, run.effective[0]["engine"]) == (0, engine)
    assert f"measured with {engine}, since io_uring is forbidden" in run.console


def test_a_named_engine_is_never_swapped(ikbench, disk):
    run = ikbench.run(storage(disk, engine="io_uring"), preexec_fn=forbidding("io_uring_setup"))
    assert (run.code, run.case["status"]) == (3, "skipped")
    assert "Docker" in run.case["reason"]


def test_a_baseline_from_another_engine_does_not_apply(ikbench, disk):
    gate = {"regression": {"metric": "bandwidth", "tolerance": "99%", "noise": "1%"}}
    suite = storage(disk, [gate])
    ikbench.run(suite, preexec_fn=forbidding("io_uring_setup"))
    run = ikbench.run(
        suite, "--baseline=latest", preexec_fn=forbidding("io_uring_setup", "io_setup")
    )
    assert run.verdicts == ["NOT RUN"]
    assert "the I/O engine was libaio, is psync" in run.gates[0]["reason"]


def test_paths_on_one_device_get_a_warning_that_lasts(ikbench, disk):
    (disk / "other").mkdir()
    (disk / "same").symlink_to(".")
    assert (
        "share"
        not in ikbench.run(storage("", matrix={"path": [str(disk), f"{disk}/same"]})).console
    )
    run = ikbench.run(storage("", matrix={"path": [str(disk), f"{disk}/other"]}))
    assert "these paths share a device" in run.console
    assert "these paths share a device" in ikbench.call("report", "latest").stdout


def test_the_scratch_file_is_full_of_incompressible_and_distinct_sectors(ikbench, disk):
    with measuring(ikbench, disk):
        content = scratch_files(ikbench, disk)[0].read_bytes()
    assert len(zlib.compress(content, 1)) >= len(content) == 8 << 20
    assert (
        len({content[at : at + 512] for at in range(0, len(content), 512)}) == len(content) // 512
    )


def test_timed_writes_keep_it_incompressible(ikbench, disk):
    with measuring(ikbench, disk, pattern="write", block_size="4KiB", file_size="1MiB"):
        file = scratch_files(ikbench, disk)[0]
        first = file.read_bytes()

        def all_rewritten():
            now = file.read_bytes()
            return all(now[at : at + 16] != first[at : at + 16] for at in range(0, len(now), 4096))

        eventually(all_rewritten)
        assert len(lzma.compress(file.read_bytes(), preset=1)) >= 0.99 * len(first)


def test_a_benchmarks_cases_share_one_scratch_file(ikbench, disk):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock
    run = ikbench.run(storage(disk, matrix={"queue_depth": [1, 2, 3]}))
    written = 512 * (resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - before)
    assert run.code == 0
    assert 8 << 20 <= written < 16 << 20


def test_nothing_is_left_after_kill_9(ikbench, disk):
    with measuring(ikbench, disk) as process:
        assert not list(disk.iterdir())
        process.send_signal(signal.SIGKILL)
        eventually(lambda: not processes_of(ikbench))
    assert not list(disk.iterdir())


def test_only_a_folder_will_do(ikbench, disk):
    (disk / "precious").write_text("data")
    assert_error(ikbench.run(storage(disk / "precious", pattern="write")), "is not a folder")
    assert (disk / "precious").read_text() == "data"
    assert_error(ikbench.run(storage(disk / "absent")), "absent: No such file or directory")


def test_room_is_checked_first(ikbench, disk):
    assert_error(ikbench.run(storage(disk, file_size="1000TiB")), "not enough free space")
    run = ikbench.run(
        storage(disk), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20,) * 2)
    )
    assert_error(run, "ulimit -f")


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"block_size": "4kB"}, "4000 bytes is misaligned"),
        ({"block_size": "8MiB", "threads": 2}, "less than the 16MiB that would be in flight"),
        ({"require": ["mountpiont"]}, "did you mean 'mountpoint'"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(ikbench, disk, parameters, words):
    assert words in ikbench.refuse(storage(disk, **parameters))


@needs_root
def test_an_ordinary_user_can_measure_with_little_locked_memory(ikbench, disk):
    def limit():
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (8 << 20,) * 2)

    os.chown(disk, 65534, 65534)
    user = Driver(shutil.copy(ikbench.binary, disk), disk)
    as_user = {"user": 65534, "group": 65534, "extra_groups": [], "preexec_fn": limit}
    matrix = {"threads": [1, 4], "block_size": ["4KiB", "256KiB", "1MiB"]}
    run = user.run(storage(disk, matrix=matrix, queue_depth=32, file_size="128MiB"), **as_user)
    assert run.code == 0, run.console
    (engine,) = {used["engine"] for used in run.effective}
    assert [used["registered_buffers"] for used in run.effective[:3:2]] == [
        engine == "io_uring",
        False,
    ]
    (disk / "roots").mkdir()
    assert_error(user.run(storage(disk / "roots"), **as_user), "Permission denied")


@pytest.mark.parametrize(
    ("floors", "verdict"),
    [(("1B/s", "1/s", "1h"), "PASS"), (("1PB/s", "1e12/s", "1ns"), "FAIL")],
)
def test_every_gate_of_the_nvme_suite_can_pass_and_fail(ikbench, disk, floors, verdict):
    names = (
        "bandwidth_floor",
        "iops_floor",
        "latency_limit",
        "path",
        "file_size",
        "duration",
        "require",
    )
    settings = zip(names, (*floors, disk, "32MiB", "500ms", "[]"), strict=True)
    run = ikbench.run(
        ROOT / "suites/nvme.yaml", *(f"--set={name}={value}" for name, value in settings)
    )
    assert run.verdicts == [verdict] * 3, run.console
    assert [used["bytes_claimed"]["written"] for used in run.effective] == [0] * 3


def test_a_soak_that_the_budget_cuts_short_passes_nothing(ikbench, disk):
    with_ = {"path": str(disk), "file_size": "8MiB", "duration": "1h"}
    run = ikbench.run(one("storage", ["bandwidth.mean > 1B/s"], with_=with_, budget="200ms"))
    assert run.verdicts == ["UNPROVEN"]
    assert "raise `budget`" in run.gates[0]["reason"]
