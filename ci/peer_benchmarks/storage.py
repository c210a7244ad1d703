"""The `storage` workload against fio, both on io_uring with direct I/O.

Each run of either tool writes a new file in the same folder and then reads it, so neither keeps a
lucky place on the disk. The folder is IKBENCH_PEERS_FOLDER, or else the build folder. fio gets
what ikbench uses: registered files, and registered buffers on huge pages. Its default is
one request a call, and batches cost it less CPU time, so it is measured both ways.
"""

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from .pairs import BUILD, Comparison, Figures, Target, output_of, require_program, run_ikbench

FILE_SIZE = 256 << 20
MILLISECONDS = 600
WARMUP_MILLISECONDS = 100

THROUGHPUT = Target("bandwidth", "MB/s", 1e6, least=0.97)
CPU = Target("CPU per I/O", "µs", 1e-6, most=1.0)
LATENCY = Target("median latency", "µs", 1e-6, least=0.9, most=1.1)


@dataclass(frozen=True)
class Pattern:
    name: str
    block_size: int
    depth: int

    def __str__(self) -> str:
        return f"{self.name} of {self.block_size >> 10} KiB at depth {self.depth}"


PATTERNS = [
    Pattern("read", 256 << 10, 64),
    Pattern("randread", 4096, 1),
    Pattern("randread", 4096, 32),
]


def ikbench_figures(pattern: Pattern, folder: str) -> Figures:
    metrics = run_ikbench(
        {
            "workload": "storage",
            "with": {
                "path": folder,
                "engine": "io_uring",
                "pattern": pattern.name,
                "block_size": pattern.block_size,
                "queue_depth": pattern.depth,
                "file_size": FILE_SIZE,
                "duration": f"{MILLISECONDS}ms",
            },
            "warmup": f"{WARMUP_MILLISECONDS}ms",
        }
    )
    return {
        THROUGHPUT.figure: metrics["bandwidth.mean"],
        CPU.figure: metrics["cpu_per_io.mean"],
        LATENCY.figure: metrics["latency"],
    }


def fio_figures(pattern: Pattern, folder: str, options: Sequence[str]) -> Figures:
    common = ["fio", "--name=peer", f"--directory={folder}", f"--size={FILE_SIZE}", "--direct=1"]
    output_of([*common, "--rw=write", "--bs=8m", "--refill_buffers", "--end_fsync=1"])
    output = output_of(
        [
            *("env", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1", *common),
            *("--ioengine=io_uring", "--fixedbufs", "--registerfiles", *options),
            *(f"--rw={pattern.name}", f"--bs={pattern.block_size}", f"--iodepth={pattern.depth}"),
            *("--time_based", f"--runtime={MILLISECONDS}ms"),
            f"--ramp_time={WARMUP_MILLISECONDS}ms",
            *("--lat_percentiles=1", "--clat_percentiles=0", "--percentile_list=50"),
            *("--unlink=1", "--output-format=json"),
        ]
    )
    (job,) = json.loads(output)["jobs"]
    cpu_seconds = (job["usr_cpu"] + job["sys_cpu"]) / 100 * job["job_runtime"] / 1000
    return {
        THROUGHPUT.figure: job["read"]["bw_bytes"],
        CPU.figure: cpu_seconds / job["read"]["total_ios"],
        LATENCY.figure: job["read"]["lat_ns"]["percentile"]["50.000000"] / 1e9,
    }


def ways_to_submit(depth: int) -> Iterator[tuple[str, list[str]]]:
    yield "one request a call", []
    if depth > 1:
        yield (
            "in batches",
            [f"--iodepth_batch_submit={depth}", f"--iodepth_batch_complete_max={depth}"],
        )


def comparisons() -> Iterator[Comparison]:
    require_program("fio", package="fio")
    parent = os.environ.get("IKBENCH_PEERS_FOLDER", str(BUILD))
    with tempfile.TemporaryDirectory(prefix="ikbench-peers-", dir=parent) as name:
        folder = os.path.abspath(name)
        for pattern in PATTERNS:
            for way, options in ways_to_submit(pattern.depth):
                yield Comparison(
                    name=str(pattern),
                    peer=f"fio ({way})",
                    targets=[THROUGHPUT, CPU, *([LATENCY] if pattern.depth == 1 else [])],
                    ours=partial(ikbench_figures, pattern, folder),
                    theirs=partial(fio_figures, pattern, folder, options),
                )
