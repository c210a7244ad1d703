"""The disk workloads where a cache would answer, and the shipped suites where /var/tmp is no disk.

ZFS and gVisor are played by their files in /proc and /sys, over a real disk. The mounts are real.
"""

import mmap
import os
import tempfile
from pathlib import Path

import pytest
from disks import after_mounting, assert_error, needs_root, storage
from driver import ROOT, Driver, one

QUICK = (ROOT / "suites/quick.yaml", "--filter=disk", "--set=disk_floor=1B/s")
OTHERS_TOO = ("--filter=disk|process", "--set=start_limit=1h")
POOL = "proc/spl/kstat/zfs/tank/iostats"
VERSION = "sys/module/zfs/version"
ENABLED = "sys/module/zfs/parameters/zfs_dio_enabled"
NO_DIRECT_IO = "name type data\ndirect_read_bytes 4 0\ndirect_write_bytes 4 0\n"


def weights(disk):
    (disk / "m.gguf").write_bytes(os.urandom(2 << 20))
    return one("weights_load", with_={"path": str(disk)})


both_workloads = pytest.mark.parametrize("suite_for", [storage, weights])


def play(ikbench, disk, file_system, files):
    """Makes the mount that holds `disk` seem to be of another type, on no block device."""
    folder = os.open(disk, os.O_PATH)
    with open(f"/proc/self/fdinfo/{folder}") as facts:
        (mount,) = (line.split()[1] for line in facts if line.startswith("mnt_id"))
    os.close(folder)
    mounts = {"proc/self/mountinfo": f"{mount} 1 0:999 / / rw - {file_system} tank/data rw\n"}
    for name, content in (mounts | files).items():
        ikbench.write(f"root/{name}", content)
    ikbench.env["IKBENCH_SYSROOT"] = str(ikbench.folder / "root")


@both_workloads
@pytest.mark.parametrize(
    ("file_system", "files", "words"),
    [
        ("zfs", {VERSION: "0.8.3-1ubuntu12"}, "ZFS 0.8.3-1ubuntu12 accepts O_DIRECT and ignores"),
        ("zfs", {VERSION: "2.2.7-1"}, "use OpenZFS 2.3 or later"),
        ("zfs", {}, "its version cannot be read"),
        ("zfs", {VERSION: "2.3.0-1", ENABLED: "0"}, "`zfs_dio_enabled=0`"),
        ("zfs", {VERSION: "2.4.0-1", ENABLED: "1", POOL: NO_DIRECT_IO}, "`direct=disabled`"),
        ("9p", {"proc/sys/kernel/osrelease": "4.19.0-gvisor"}, "gVisor does not pass O_DIRECT on"),
    ],
    ids=["0.8", "2.2", "unknown", "module", "dataset", "gvisor"],
)
def test_a_cache_is_refused_with_the_cause(ikbench, disk, suite_for, file_system, files, words):
    play(ikbench, disk, file_system, files)
    assert_error(ikbench.run(suite_for(disk)), words)


@both_workloads
def test_zfs_with_direct_io_is_measured_and_counted(ikbench, disk, suite_for):
    play(ikbench, disk, "zfs", {VERSION: "2.10.0-1"})
    run = ikbench.run(suite_for(disk))
    assert run.code == 0, run.console
    (used,) = run.effective
    assert used["bytes_counted"]["read"] >= used["bytes_claimed"]["read"] > 0
    assert used["zfs_record_size"] == os.statvfs(disk).f_bsize


def test_zfs_takes_no_request_below_a_page(ikbench, disk):
    play(ikbench, disk, "zfs", {VERSION: "2.4.0-1"})
    run = ikbench.run(storage(disk, block_size=512))
    assert_error(run, f"a multiple of {mmap.PAGESIZE >> 10}KiB")


def test_quick_measures_var_tmp_where_that_is_a_disk(ikbench):
    run = ikbench.run(*QUICK)
    assert (run.code, run.verdicts) == (0, ["PASS"]), run.console
    assert run.effective[0]["volume"]["path"] == os.path.realpath("/var/tmp")


@needs_root
@pytest.mark.parametrize(
    "script",
    [
        "",
        "; cd /var/tmp; mkdir l u w; mount -t overlay none -o lowerdir=l,upperdir=u,workdir=w $PWD",
    ],
    ids=["tmpfs", "overlay"],
)
def test_quick_finds_another_disk_where_var_tmp_is_memory(ikbench, disk, script):
    # The disk's folder is about to be hidden, so it is given a second name.
    home = ikbench.folder / "home"
    home.mkdir()
    ikbench.env["HOME"] = str(home)
    script = f"mount --bind {disk} {home}; mount -t tmpfs none /var/tmp{script}"
    run = after_mounting(ikbench, script, "/").run(*QUICK)
    assert (run.code, run.verdicts) == (0, ["PASS"]), run.console
    (used,) = run.effective
    assert used["volume"]["path"] != "/var/tmp"
    assert used["bytes_counted"]["read"] >= used["bytes_claimed"]["read"] > 0
    assert any("measured in" in note and "/var/tmp" in note for note in run.case["limitations"])


@needs_root
def test_quick_passes_on_a_machine_with_no_disk(ikbench):
    script = "mount -t tmpfs none /var/tmp; mount --rbind /tmp /tmp; mount -o remount,bind,ro /tmp"
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        driver = after_mounting(Driver(ikbench.binary, Path(folder)), script, "/")
        driver.env["HOME"] = folder
        run = driver.run(QUICK[0], *OTHERS_TOO)
    assert (run.code, run.verdicts) == (0, ["PASS", "NOT RUN"]), run.console
    assert "/var/tmp is kept in memory" in run.cases["disk"]["reason"]


@needs_root
def test_quick_still_refuses_a_named_path_in_memory(ikbench):
    driver = after_mounting(ikbench, "mount -t tmpfs none /var/tmp", "/")
    assert_error(driver.run(*QUICK, "--set=path=/var/tmp"), "kept in memory")


def test_quick_passes_under_gvisor_and_says_that_no_disk_was_measured(ikbench, disk):
    play(ikbench, disk, "9p", {"proc/sys/kernel/osrelease": "4.19.0-gvisor"})
    run = ikbench.run(QUICK[0], *OTHERS_TOO)
    assert (run.code, run.verdicts) == (0, ["PASS", "NOT RUN"]), run.console
    assert run.cases["disk"]["status"] == "skipped"
    assert run.cases["disk"]["reason"].startswith("no disk was found to measure (/var/tmp")


def test_any_disk_does_not_pass_over_a_disk_that_is_full(ikbench):
    assert_error(ikbench.run(storage("any_disk", file_size="1000TiB")), "not enough free space")


def test_qualify_does_not_waive_a_disk_that_a_cache_hides(ikbench, disk):
    play(ikbench, disk, "9p", {"proc/sys/kernel/osrelease": "4.19.0-gvisor"})
    run = ikbench.run(ROOT / "suites/qualify.yaml", "--filter=^(disk|inventory)", "--set=gpus=0")
    assert (run.code, run.cases["disk"]["status"]) == (3, "skipped"), run.console
