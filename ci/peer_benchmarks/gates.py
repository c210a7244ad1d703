"""Counts how often a regression gate is right, on real processes whose difference is known.

A row is some work, a gate, a load on the machine and a slowdown. Each comparison is appended to
a results file as it ends, so the same command line goes on where it stopped. A full count takes
many hours.

Exit status: 0 every target is met; 1 one is missed; 2 a side cannot run; 3 one is unproven.
"""

import argparse
import contextlib
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from .gates_study import table, tools, work
from .gates_study.results import Results
from .gates_study.rows import ROWS, Row
from .pairs import BUILD, CannotCompare


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="ci/peers gates", description=__doc__)
    add = parser.add_argument
    add("--rows", default="", metavar="REGEX", help=f"matched in names such as {ROWS[1].name}")
    add("--tools", nargs="+", choices=tools.TOOLS, default=list(tools.TOOLS))
    add("--count", type=int, help="for a row and tool (default: what the row's targets need)")
    add("--minutes", type=float, default=float("inf"), help="start no comparison after this long")
    add("--results", type=Path, default=BUILD / "peers" / "gates.jsonl", metavar="FILE")
    add("--table", action="store_true", help="print the results so far, and measure nothing")
    arguments = parser.parse_args(words)
    try:
        arguments.rows = [row for row in ROWS if re.search(arguments.rows, row.name)]
    except re.error as error:
        parser.error(f"--rows: {error}")
    if not arguments.rows:
        parser.error("--rows matches none of: " + " ".join(row.name for row in ROWS))
    return arguments


def measure(
    results: Results, cells: Sequence[tuple[Row, str]], count: int | None, minutes: float
) -> None:
    """Always adds to the cell that has least, so that all of them see the machine's whole day."""
    deadline = time.monotonic() + 60 * minutes
    with tempfile.TemporaryDirectory(prefix="ikbench-peers-") as folder:
        program = work.build(Path(folder))
        while time.monotonic() < deadline:
            short = [cell for cell in cells if len(results.of(*cell)) < (count or cell[0].count)]
            if not short:
                return
            row, tool = min(short, key=lambda cell: len(results.of(*cell)))
            number = len(results.of(row, tool)) + 1
            if results.calibration is None:
                results.set_calibration(work.calibrate(program))
                continue
            base, change = work.sides(program, row, results.calibration)
            with work.neighbour(program) if row.neighbour else contextlib.nullcontext():
                outcome = tools.TOOLS[tool](row, base, change)
            results.add(row, tool, outcome)
            print(
                f"{row.name} {number}/{count or row.count}: {outcome['verdicts']}", file=sys.stderr
            )


def main(words: Sequence[str], machine: str) -> int:
    arguments = parse_arguments(words)
    cells = [
        (row, tool)
        for row in arguments.rows
        for tool in arguments.tools
        if tools.can_compare(tool, row)
    ]
    try:
        results = Results(arguments.results, machine)
        if not arguments.table:
            with contextlib.suppress(KeyboardInterrupt):
                measure(results, cells, arguments.count, arguments.minutes)
    except (CannotCompare, OSError) as error:
        print(f"ci/peers: {error}", file=sys.stderr)
        return 2
    print(f"Machine: {machine}\n\n{table.rates(results, cells)}\n")
    judged = table.judge(results, arguments.rows)
    for verdict, description in judged:
        print(f"{verdict:9} {description}")
    verdicts = {verdict for verdict, _ in judged}
    if "FAIL" in verdicts:
        return 1
    return 0 if verdicts == {"PASS"} else 3
