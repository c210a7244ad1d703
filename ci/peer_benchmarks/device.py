"""The `device_copy` workload against clpeak's transfers, both on PoCL.

On a CPU device clpeak copies 512 MiB of ordinary memory 20 times and divides by the host's clock.
So our side uses pageable memory, which the host's clock times too, and the mean of as many copies.
Both queue non-blocking calls and then wait. clpeak also times blocking calls, which ikbench never
makes; taking the higher of its two noisy figures in each run would credit it with luck.
"""

import os
import re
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

SIZE = 512 << 20
COPIES = 20
TARGET = bandwidth_of_at_least(0.95)
CALLS = {"h2d": "enqueueWriteBuffer non-blocking", "d2h": "enqueueReadBuffer non-blocking"}


def ikbench_bandwidth(direction: str) -> Figures:
    metrics = run_ikbench(
        {
            "workload": "device_copy",
            "with": {
                "backend": "opencl",
                "direction": direction,
                "size": SIZE,
                "host_memory": "pageable",
            },
            "warmup": 1,
            "samples": COPIES,
        }
    )
    return {"bandwidth": SIZE / metrics["time.mean"]}


def clpeak_bandwidth(call: str) -> Figures:
    output = output_of(["clpeak", "--platform", "0", "--device", "0", "--transfer-bandwidth"])
    found = re.search(rf"^\s*{call}\s*: ([\d.]+)", output, re.MULTILINE)
    if found is None:
        raise CannotCompare(f"clpeak printed no {call}; is pocl-opencl-icd installed?\n{output}")
    return {"bandwidth": float(found[1]) * 1e9}


def comparisons() -> Iterator[Comparison]:
    require_program("clpeak", package="clpeak")
    # Hides any GPU, on which clpeak would choose another size.
    os.environ["OCL_ICD_VENDORS"] = "pocl.icd"
    for direction, call in CALLS.items():
        yield Comparison(
            name=f"{direction} copy of {SIZE >> 20} MiB on PoCL",
            peer=f"clpeak {call}",
            targets=[TARGET],
            ours=partial(ikbench_bandwidth, direction),
            theirs=partial(clpeak_bandwidth, call),
        )
