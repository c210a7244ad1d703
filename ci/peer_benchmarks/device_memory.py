"""The `device_memory` workload against clpeak's global bandwidth, both on PoCL.

clpeak reads one array with ten kernels of its own, and we take the best that it prints. It divides
all its bytes by all its time, so our side uses the mean too.
"""

import os
import re
from collections.abc import Iterator

from .pairs import (
    CannotCompare,
    Comparison,
    Figures,
    bandwidth_of_at_least,
    output_of,
    require_program,
    run_ikbench,
)

SIZE = 512 << 20


def ikbench_reads() -> Figures:
    settings = {"backend": "opencl", "op": "read", "size": SIZE}
    metrics = run_ikbench(
        {"workload": "device_memory", "with": settings, "warmup": 1, "samples": 10}
    )
    return {"bandwidth": SIZE / metrics["time.mean"]}


def clpeak_reads() -> Figures:
    output = output_of(["clpeak", "--platform", "0", "--device", "0", "--global-bandwidth"])
    found = re.findall(r"^\s*float\d*\s*: ([\d.]+)", output, re.MULTILINE)
    if not found:
        raise CannotCompare(f"clpeak printed no bandwidth; is pocl-opencl-icd installed?\n{output}")
    return {"bandwidth": max(map(float, found)) * 1e9}


def comparisons() -> Iterator[Comparison]:
    require_program("clpeak", package="clpeak")
    os.environ["OCL_ICD_VENDORS"] = "pocl.icd"  # Hides any GPU.
    yield Comparison(
        name=f"reading {SIZE >> 20} MiB on PoCL",
        peer="clpeak's best",
        targets=[bandwidth_of_at_least(0.95)],
        ours=ikbench_reads,
        theirs=clpeak_reads,
    )
