"""The `memory` workload's copy against the best of likwid-bench's copy kernels.

Both sides copy between two arrays of the same size and count bytes read plus bytes written.
likwid-bench divides all its bytes by all its time, so our figure comes from the mean time of as
many passes, not from the median.
"""

import os
import re
import statistics
import sys
from collections.abc import Iterator
from functools import partial

from .pairs import (
    CannotCompare,
    Comparison,
    Figures,
    bandwidth_of_at_least,
    output_of,
    require_program,
    run_ikbench,
)

ARRAY_BYTES = 10**9
PASSES = 24  # About a second, so that one interruption weighs little in the mean.
TARGETS = {1: 1.05, 2: 0.98}  # By thread count.
KERNELS = [
    f"{stores}{width}"
    for stores in ("copy", "copy_mem")
    for width in ("", "_sse", "_avx", "_avx512")
]


def ikbench_bandwidth(threads: int) -> Figures:
    metrics = run_ikbench(
        {
            "workload": "memory",
            "with": {"op": "copy", "size": ARRAY_BYTES, "threads": threads},
            "warmup": 1,
            "samples": PASSES,
        }
    )
    return {"bandwidth": 2 * ARRAY_BYTES / metrics["time.mean"]}


def likwid_bandwidth(kernel: str, threads: int) -> Figures:
    group = f"N:{2 * ARRAY_BYTES // 10**6}MB:{threads}"  # The size is that of both arrays.
    output = output_of(["likwid-bench", "-t", kernel, "-w", group, "-i", str(PASSES)])
    found = re.search(r"^MByte/s:\s*([\d.]+)", output, re.MULTILINE)
    if found is None:
        raise CannotCompare(f"likwid-bench printed no MByte/s for {kernel}:\n{output[-2000:]}")
    return {"bandwidth": float(found[1]) * 1e6}


def best_kernel(threads: int) -> str:
    """Tries every kernel, and the three fastest twice more, so that one slow run cannot decide."""
    rates: dict[str, list[float]] = {}
    for kernel in KERNELS:
        try:
            rates[kernel] = [likwid_bandwidth(kernel, threads)["bandwidth"]]
        except CannotCompare as error:  # Such as AVX-512 on a CPU without it.
            print(f"leaving out {kernel}: {error}", file=sys.stderr)
    if not rates:
        raise CannotCompare("none of likwid-bench's copy kernels runs on this machine")
    finalists = sorted(rates, key=lambda kernel: rates[kernel])[-3:]
    for kernel in finalists * 2:
        rates[kernel].append(likwid_bandwidth(kernel, threads)["bandwidth"])
    return max(finalists, key=lambda kernel: statistics.median(rates[kernel]))


def comparisons() -> Iterator[Comparison]:
    require_program("likwid-bench", package="likwid")
    for threads, target in TARGETS.items():
        if threads > len(os.sched_getaffinity(0)):
            raise CannotCompare(f"the comparison on {threads} threads needs {threads} CPUs")
        kernel = best_kernel(threads)
        yield Comparison(
            name=f"copy of {ARRAY_BYTES / 1e9:g} GB arrays, threads: {threads}",
            peer=f"likwid-bench {kernel}",
            targets=[bandwidth_of_at_least(target)],
            ours=partial(ikbench_bandwidth, threads),
            theirs=partial(likwid_bandwidth, kernel, threads),
        )
