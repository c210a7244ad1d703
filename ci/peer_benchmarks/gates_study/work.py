"""Builds work.c, sizes its work for this machine, and runs it as a neighbour."""

import contextlib
import os
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from ..pairs import CannotCompare, output_of, require_program
from .rows import ROWS, Row
from .tools import Side, median_seconds

# For each kind of work: the seconds that a process takes for no work, and for each further unit.
Calibration = dict[str, tuple[float, float]]
SIZED = {row.work for row in ROWS if row.work.milliseconds}
DICTIONARY_ROUNDS = 100


def build(folder: Path) -> Path:
    require_program("cc", package="gcc")
    program = folder / "work"
    output_of(["cc", "-O2", "-Wall", "-Werror", Path(__file__).with_name("work.c"), "-o", program])
    return program


def calibrate(program: Path) -> Calibration:
    calibration = {}
    for kind in sorted({work.kind for work in SIZED}):
        seconds = max(work.milliseconds for work in SIZED if work.kind == kind) / 1000
        start = median_seconds([str(program), kind, "0"])
        units = 4000
        for _ in range(2):  # Memory's cost depends on its size, so end near the size to be used.
            each = (median_seconds([str(program), kind, str(units)]) - start) / units
            if each <= 0 or 2000 * start > min(work.milliseconds for work in SIZED):
                raise CannotCompare("the machine is too busy to calibrate the work: try again")
            units = round((seconds - start) / each)
        calibration[kind] = (start, each)
    return calibration


def sides(program: Path, row: Row, calibration: Calibration) -> tuple[Side, Side]:
    """The base and the change. The slowdown is a share of the whole process, start included."""
    if row.work.kind == "dictionary":
        more = DICTIONARY_ROUNDS * (100 + row.slowdown_percent) // 100
        return {"args": [DICTIONARY_ROUNDS]}, {"args": [more]}
    if row.work.working_sets:
        base, change = ({"run": [str(program), "chase", str(n)]} for n in row.work.working_sets)
        return base, change
    start, each = calibration[row.work.kind]

    def lasting(percent: int) -> Side:
        seconds = row.work.milliseconds / 1000 * percent / 100
        return {"run": [str(program), row.work.kind, str(round((seconds - start) / each))]}

    return lasting(100), lasting(100 + row.slowdown_percent)


@contextlib.contextmanager
def neighbour(program: Path) -> Iterator[None]:
    """As many processes as CPUs, each busy about a quarter of the time, in bursts of its own."""
    with contextlib.ExitStack() as stack:
        processes = []
        for _ in os.sched_getaffinity(0):
            command = [str(program), "neighbour", str(random.getrandbits(31))]
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(process.kill)
            processes.append(process)
        for process in processes:
            assert process.stdout is not None
            process.stdout.readline()
        yield
        if any(process.poll() is not None for process in processes):
            raise CannotCompare("the neighbour ended before the comparison did")
