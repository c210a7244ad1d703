"""What the tests of the disk workloads share."""

import os
import subprocess

import pytest
from driver import Driver, one

needs_root = pytest.mark.skipif(
    os.geteuid() != 0
    or subprocess.run(["unshare", "--mount", "true"], capture_output=True, check=False).returncode,
    reason="only root, outside a container, can mount file systems",
)


def storage(path, gates=(), matrix=None, **parameters):
    short = {"path": str(path), "file_size": "8MiB", "block_size": "64KiB", "duration": "200ms"}
    given = {key: value for key, value in (short | parameters).items() if key not in (matrix or {})}
    return one("storage", gates, with_=given, **({"matrix": matrix} if matrix else {}))


def after_mounting(driver, script, folder):
    """A driver that first runs `script` in `folder`. Its mounts and daemons end with each run."""
    inner = driver.write("inner", f'set -e\n(cd "{folder}"\n{script}\n) >&2\nexec "$@"\n')
    unshare = "unshare --mount --pid --fork --mount-proc"
    outer = driver.write(
        "outer", f'#!/bin/sh\nexec {unshare} sh "{inner}" "{driver.binary}" "$@"\n'
    )
    outer.chmod(0o755)
    return Driver(outer, driver.folder)


def assert_error(run, *words):
    assert (run.code, run.case["status"]) == (4, "error"), run.console
    assert all(metric["value"] is None for metric in run.case["metrics"].values())
    for each in words:
        assert each in run.case["reason"]
