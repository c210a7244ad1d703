"""The `storage` workload on real mounts that are not what they seem."""

import sys

import consumers
import pytest
from disks import after_mounting, assert_error, needs_root, storage

pytestmark = needs_root

TMPFS = "mkdir ram; mount -t tmpfs none ram"
OVERLAY = "mkdir {0}/low {0}/up {0}/work; "
OVERLAY += "mount -t overlay none -o lowerdir={0}/low,upperdir={0}/up,workdir={0}/work mnt"
IMAGE = "truncate -s 32M {0}/image; mkfs.ext4 -q -b 4096 {0}/image; mount -o loop{1} {0}/image mnt"
FAIL_WHEN_READ = """
import fcntl, os, struct, time
mount = os.open("mnt", os.O_RDONLY)
device = os.fstat(mount).st_dev
stat = f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/stat"
sectors_read = lambda: int(open(stat).read().split()[2])
enough = sectors_read() + 32768
if os.fork() == 0:
    while sectors_read() < enough:
        time.sleep(0.01)
    fcntl.ioctl(mount, 0x8004587D, struct.pack("I", 2))
"""


@pytest.fixture
def run_on(ikbench, disk):
    def run(script, **parameters):
        (disk / "mnt").mkdir()
        suite = storage(disk / "mnt", **parameters)
        return after_mounting(ikbench, script, disk).run(suite)

    return run


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("mount -t tmpfs none mnt", "kept in memory, not on a disk: it is on tmpfs"),
        ("mount -t ramfs none mnt", "kept in memory"),
        (f"{TMPFS}; rmdir mnt; ln -s ram mnt", "ram is kept in memory"),
        (f"{TMPFS}; {IMAGE.format('ram', '')}", "kept in memory"),
        (f"{TMPFS}; {IMAGE.format('ram', '')}; rm ram/image", "kept in memory"),
        (f"{TMPFS}; {OVERLAY.format('ram')}", "the overlay may keep its files in memory"),
        (IMAGE.format(".", ",data=journal"), "the page cache cannot be bypassed"),
        ("mount --bind -o ro mnt mnt", "Read-only file system"),
        (f"{IMAGE.format('.', '')}; fallocate -l 20M mnt/other", "not enough free space"),
    ],
    ids=["tmpfs", "ramfs", "link", "loop", "deleted", "overlay", "journal", "read-only", "full"],
)
def test_what_cannot_be_measured_is_refused(run_on, script, words):
    assert_error(run_on(script, gates=["bandwidth > 1B/s"]), words)


@pytest.mark.parametrize(
    ("script", "medium"),
    [
        (OVERLAY.format("."), "overlay"),
        (IMAGE.format(".", ""), "loop"),
        ("mkdir real; bindfs real mnt", "fuse"),
    ],
    ids=["overlay", "loop", "fuse"],
)
def test_what_is_not_a_local_disk_is_measured_and_labelled(run_on, disk, script, medium):
    consumers.program("bindfs")
    run = run_on(
        script, pattern="rw", gates=["bandwidth.mean > 1B/s"], require=["local", "mountpoint"]
    )
    assert (run.code, run.verdicts) == (1, ["PASS", "FAIL", "PASS"]), run.console
    assert run.effective[0]["volume"]["medium"] == medium
    assert medium in " ".join(run.record(run.case["evidence_id"])["limitations"]).lower()
    assert not list(disk.rglob(".ikbench*"))


@pytest.mark.parametrize("script", ["true", "mount --bind mnt mnt"])
def test_a_disk_that_was_never_mounted_fails(run_on, script):
    run = run_on(script, require=["mountpoint"])
    assert (run.code, run.verdicts) == (1, ["FAIL"])
    assert run.case["metrics"]["bandwidth"]["value"] is None
    assert "no file system of its own is mounted" in run.gates[0]["reason"]


def test_one_benchmarks_file_makes_room_for_the_next(ikbench, disk):
    (disk / "mnt").mkdir()
    (first,) = storage(disk / "mnt", file_size="16MiB", duration="50ms")["benchmarks"]
    suite = {"benchmarks": [first | {"name": name} for name in "abcd"]}
    run = after_mounting(ikbench, IMAGE.format(".", ""), disk).run(suite)
    assert run.code == 0, run.console


def test_a_block_size_below_the_disks_sector_is_named(run_on):
    script = """
        truncate -s 32M image; mkfs.ext4 -q -b 4096 image
        loop=$(losetup --find --show --sector-size 4096 image)
        trap 'losetup --detach $loop' EXIT
        mount $loop mnt"""
    assert_error(run_on(script, block_size=512), "misaligned", "a multiple of 4KiB")


def test_a_block_device_is_never_opened(run_on):
    assert_error(
        run_on("rmdir mnt; mknod mnt b 60 0", pattern="write"), "is not a folder", "mounted"
    )


@pytest.mark.parametrize("engine", ["io_uring", "libaio", "psync"])
def test_an_io_error_is_named(run_on, disk, engine):
    # Once the case reads, EXT4_IOC_SHUTDOWN makes the test's own file system fail every request.
    (disk / "fail.py").write_text(FAIL_WHEN_READ)
    script = f"{IMAGE.format('.', '')}; {sys.executable} fail.py"
    run = run_on(script, engine=engine, queue_depth=4, duration="60s")
    assert_error(run, "a read of 64 KiB at offset", "Input/output error")
