"""Starts a real engine for the tests of a file to share."""

import contextlib
import os
import signal
import socket
import subprocess
import time
import urllib.request


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def answers(url):
    with contextlib.suppress(OSError), urllib.request.urlopen(url, timeout=5):
        return True
    return False


@contextlib.contextmanager
def running(command, ready, log, env):
    """Waits until the URL `ready` answers. At the end, kills the server and what it started."""
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=env, stdout=output, stderr=output, process_group=0) as server,
    ):
        try:
            deadline = time.monotonic() + 600
            while not answers(ready):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
