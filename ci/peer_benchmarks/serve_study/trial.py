"""One run of one client against the pacer, each on a CPU of its own."""

import contextlib
import os
import resource
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..pairs import TIMEOUT_SECONDS, CannotCompare, output_of, require_program

CERTIFICATE = "pacer.pem"


@dataclass(frozen=True)
class Load:
    streams: int
    requests: int
    tokens: int
    ttft_milliseconds: int = 200
    tpot_milliseconds: int = 10
    https: bool = False


@dataclass(frozen=True)
class Truth:
    """When the server read a request, and sent its first and last tokens."""

    read: float
    first: float
    last: float


@dataclass(frozen=True)
class Trial:
    folder: Path
    truths: list[Truth]
    load_cpu: float  # Of all the client's processes, from the first request to the last token.
    server_cpu: float  # In the same time.
    whole_cpu: float
    largest_process: int  # In bytes.


# Gives the command that puts a load on a URL, and keeps its results in a folder.
Command = Callable[[str, Load, Path], Sequence[str | Path]]


def build_pacer(folder: Path) -> Path:
    require_program("cc", package="gcc")
    source = Path(__file__).with_name("pacer.c")
    output_of(["cc", "-O2", "-Wall", "-Werror", source, "-o", folder / "pacer", "-lssl"])
    return folder / "pacer"


def write_certificate(folder: Path) -> str:
    require_program("openssl", package="openssl")
    path = str(folder / CERTIFICATE)
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", path]
    name = ["-subj", "/CN=pacer", "-addext", "subjectAltName=IP:127.0.0.1"]
    output_of(["openssl", "req", "-x509", *key, *name, "-out", path])
    return path


def cpu_seconds_below(pid: int) -> float:
    """Of a process and its descendants, living or reaped."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        lists = [each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(cpu_seconds_below(int(child)) for child in " ".join(lists).split())


@contextlib.contextmanager
def started(
    command: Sequence[str | Path], cpu: int, output: int, folder: str
) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        ["taskset", "--cpu-list", str(cpu), *command],
        cwd=folder,
        stdout=output,
        stderr=subprocess.STDOUT,
        text=True,
        process_group=0,
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def run_trial(pacer: Path, command: Command, load: Load) -> Iterator[Trial]:
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        raise CannotCompare("the server and the client need a CPU each")
    require_program("/usr/bin/time", package="time")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    pace = [
        str(n) for n in (load.ttft_milliseconds, load.tpot_milliseconds, load.tokens, load.requests)
    ]
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ikbench-peers-"))
        log = stack.enter_context(Path(folder, "log").open("w+"))
        if load.https:
            pace.append(write_certificate(Path(folder)))
        server = stack.enter_context(started([pacer, *pace], cpus[-1], subprocess.PIPE, folder))
        assert server.stdout is not None
        lines = server.stdout
        words = command(
            f"{'https' if load.https else 'http'}://127.0.0.1:{int(lines.readline())}",
            load,
            Path(folder),
        )
        # A child of ours would seem as large as we are, and GNU time is small.
        words = ["/usr/bin/time", "--format=%M", "--output=kibibytes", *words]
        client = stack.enter_context(started(words, cpus[0], log.fileno(), folder))
        marks: list[tuple[float, float]] = []
        truths: list[Truth] = []

        def listen() -> None:
            for line in lines:
                if line[0].isdigit():
                    truths.append(Truth(*map(float, line.split())))
                else:
                    marks.append((cpu_seconds_below(client.pid), cpu_seconds_below(server.pid)))

        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        watchdog = threading.Timer(TIMEOUT_SECONDS, client.kill)
        watchdog.start()
        stack.callback(watchdog.cancel)
        _, status, usage = os.wait4(client.pid, 0)
        deadline = time.monotonic() + 60
        while status == 0 and len(truths) < load.requests and time.monotonic() < deadline:
            time.sleep(0.1)
        server.kill()
        listener.join()
        if status != 0 or len(truths) != load.requests:
            log.seek(0)
            raise CannotCompare(f"a client did not finish the load:\n{log.read()[-3000:]}")
        whole = usage.ru_utime + usage.ru_stime
        ours, its = (end - start for start, end in zip(*marks, strict=True))
        largest = 1024 * int(Path(folder, "kibibytes").read_text())
        yield Trial(Path(folder), truths, ours, its, whole, largest)
