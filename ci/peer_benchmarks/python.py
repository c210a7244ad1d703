"""The `python` workload against timeit, on a function that takes about a microsecond.

Both run in the same interpreter, for about as long, and give the median of their batches.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .pairs import Comparison, Figures, Target, output_of, run_ikbench

MODULE = """
def add_up(count):
    total = 0
    for number in range(count):
        total += number
    return total
"""
# Its batches are as long as ours.
TIMEIT = """
import sys, timeit
sys.path.insert(0, sys.argv[1])
timer = timeit.Timer(f"add_up({sys.argv[2]})", "from small import add_up")
print(*(seconds / 2000 for seconds in timer.repeat(repeat=100, number=2000)))
"""


def timeit_seconds(folder: str, count: int) -> float:
    output = output_of([sys.executable, "-c", TIMEIT, folder, str(count)])
    return statistics.median(map(float, output.split()))


def comparisons() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory(prefix="ikbench-peers-") as folder:
        (Path(folder) / "small.py").write_text(MODULE)
        count = round(50 * 1e-6 / timeit_seconds(folder, 50))

        def ours() -> Figures:
            call = {"call": "small:add_up", "args": [count], "cwd": folder}
            parameters = {**call, "python": [sys.executable]}
            return run_ikbench({"workload": "python", "with": parameters, "samples": 100})

        yield Comparison(
            name=f"adding {count} numbers in Python",
            peer="timeit",
            targets=[Target("time", "ns", 1e-9, least=0.95, most=1.05)],
            ours=ours,
            theirs=lambda: {"time": timeit_seconds(folder, count)},
        )
