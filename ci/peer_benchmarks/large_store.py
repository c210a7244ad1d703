"""Listing, looking up, starting a run and verifying, in a store of 100,000 real records."""

import os
import statistics
import subprocess
from pathlib import Path

from .own_cost import BINARY, judge, seconds_to, write_suite
from .pairs import CannotCompare

RECORDS = 100_000
RUNS = 20
ROUNDS = 11
LONGEST_LOOK = 0.3
# What "as fast", "linear" and "flat" are taken to mean, for ten times the records.
MOST_SLOWER_START = 1.1
MOST_VERIFYING_GROWTH = 12
MOST_MEMORY_GROWTH = 1.1


def peak_bytes_to_verify(store: Path) -> int:
    """GNU time is small, where a child of ours would seem at least as large as we are."""
    command = ["/usr/bin/time", "-f", "%M", str(BINARY), "evidence", "verify", str(store)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise CannotCompare(done.stdout + done.stderr)
    return int(done.stderr) * 1024


def measure_store(folder: Path) -> set[str]:
    small, large = folder / "small", folder / "large"
    # A run adds four records to those of its cases.
    suite = write_suite(folder, RECORDS // RUNS - 4)
    for store, runs in ((small, RUNS // 10), (large, RUNS)):
        for _ in range(runs):
            seconds_to("run", suite, "--runs-dir", store)
    os.sync()
    prefix = next(large.glob("ev_*")).name[3:15]
    print(f"making the index: {seconds_to('evidence', 'list', large):.1f} s")
    verdicts = set()
    for words in (["list"], ["list", "--case", "n:1234"], ["show", prefix], ["show", "latest"]):
        times = [seconds_to("evidence", *words, "--runs-dir", large) for _ in range(ROUNDS)]
        verdicts.add(judge(f"seconds for `evidence {' '.join(words)}`", times, LONGEST_LOOK))
    times = [seconds_to("evidence", "list", large, "--json") for _ in range(ROUNDS)]
    print(f"  listing every one as JSON: median {statistics.median(times):.2f} s")

    pairs = [
        [seconds_to("evidence", "verify", store) for store in (small, large)] for _ in range(6)
    ]
    growth = [longer / shorter for shorter, longer in pairs]
    verdicts.add(judge("time to verify ten times as many", growth, MOST_VERIFYING_GROWTH))
    print(f"  the larger takes {statistics.median(longer for _, longer in pairs):.1f} s")
    peaks = [[peak_bytes_to_verify(store) for store in (small, large)] for _ in range(6)]
    growth = [larger / smaller for smaller, larger in peaks]
    verdicts.add(judge("memory to verify ten times as many", growth, MOST_MEMORY_GROWTH))
    print(f"  the larger takes {max(larger for _, larger in peaks) / 1e6:.0f} MB")

    one_case = write_suite(folder, 1)
    starts = [
        seconds_to("run", one_case, "--runs-dir", large)
        / seconds_to("run", one_case, "--runs-dir", folder / f"empty-{index}")
        for index in range(100)
    ]
    verdicts.add(
        judge("a run of one case there, over one in a new store", starts, MOST_SLOWER_START)
    )
    return verdicts
