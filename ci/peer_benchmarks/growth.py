"""What ten times the input costs, in CPU time and peak memory, for each kind of file."""

import json
import resource
import socket
import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .own_cost import BINARY, judge, write_suite
from .pairs import CannotCompare, output_of

ROUNDS = 6
# Sorting and cache misses take a linear reader past 10. A quadratic one is near 100.
MOST_TIME_GROWTH = 20
MOST_MEMORY_GROWTH = 12

Data = dict[str, object]
Arguments = list[str | Path]


@dataclass(frozen=True)
class Shape:
    name: str
    # Of the larger input.
    count: int
    # Fills a folder with so many, and gives the command that reads them.
    write: Callable[[Path, int], Arguments]
    # What the command must print, where it is not meant to exit with 0.
    ending: str | None = None


def benchmark(name: str = "a", **keys: object) -> Data:
    return {"name": name, "workload": "memory", **keys}


def grid(count: int, name: str = "a", **keys: object) -> Data:
    return benchmark(name, matrix={"size": {"from": 64, "to": 64 * count, "step": 64}}, **keys)


def listing(folder: Path, **suite: object) -> Arguments:
    """The suite is on one line, as programs write it."""
    (folder / "suite.yaml").write_text(json.dumps(suite))
    return ["list", folder / "suite.yaml"]


def running(folder: Path, workload: str, **parameters: object) -> Arguments:
    _, suite = listing(folder, benchmarks=[{"name": "a", "workload": workload, "with": parameters}])
    return ["run", suite, "--runs-dir", folder / "runs"]


def gated_benchmarks(folder: Path, count: int) -> Arguments:
    gates = [{"benchmark": f"b{n}", "check": "time < 2 * b0.time"} for n in range(count)]
    return listing(folder, benchmarks=[benchmark(f"b{n}") for n in range(count)], gates=gates)


def gated_cases(folder: Path, count: int) -> Arguments:
    gate = {"benchmark": "a", "check": "time < 2 * b.time"}
    gates = [gate | {"where": {"size": 64 * (n + 1)}} for n in range(count)]
    return listing(folder, benchmarks=[grid(count), grid(count, "b")], gates=gates)


def compared_cases(folder: Path, count: int) -> Arguments:
    gate = {"benchmark": "a", "regression": {"metric": "time", "tolerance": "3%"}}
    gates = [gate | {"where": {"size": 64 * (n + 1)}} for n in range(count)]
    return listing(folder, benchmarks=[grid(count, variants={"x": {}, "y": {}})], gates=gates)


def variants(folder: Path, count: int) -> Arguments:
    return listing(folder, benchmarks=[benchmark(variants={f"v{n}": {} for n in range(count)})])


def exclusions(folder: Path, count: int) -> Arguments:
    rows = [{"op": "copy", "size": 128 * (n + 1)} for n in range(count)]
    return listing(folder, benchmarks=[grid(2 * count, exclude=rows) | {"with": {"op": "copy"}}])


def variables(folder: Path, count: int) -> Arguments:
    """Half are used, as tags."""
    values = {f"{use}{n}": f"t{n}" for n in range(count // 2) for use in ("used", "spare-value")}
    tags = [f"${{used{n}}}" for n in range(count // 2)]
    return listing(folder, vars=values, benchmarks=[benchmark(tags=tags)])


def misspelt_variables(folder: Path, count: int) -> Arguments:
    benchmarks = [benchmark(f"${{nmae{n}}}") for n in range(count)]
    return listing(folder, vars={f"name{n}": n for n in range(count)}, benchmarks=benchmarks)


def aliases(folder: Path, count: int) -> Arguments:
    lines = ["benchmarks:", "- &b0 {name: b0, workload: memory, with: {size: 64}}"]
    lines += [f"- &b{n} {{<<: *b{n - 1}, name: b{n}}}" for n in range(1, count)]
    (folder / "suite.yaml").write_text("\n".join(lines))
    return ["list", folder / "suite.yaml"]


def includes(folder: Path, count: int) -> Arguments:
    """Each adds variables and defaults, and includes a shared file."""
    (folder / "shared.yaml").write_text("vars: {}")
    for n in range(count):
        part = {"include": "${shared}", "vars": {f"v{n}": n}, "defaults": {"samples": 6}}
        (folder / f"{n}.yaml").write_text(json.dumps(part))
    names = [f"{n}.yaml" for n in range(count)]
    return listing(folder, include=names, vars={"shared": "shared.yaml"}, benchmarks=[benchmark()])


def record(folder: Path, count: int) -> Arguments:
    """A real record with more data. That it was edited shows only once all of it is hashed."""
    output_of([BINARY, "run", write_suite(folder, 1), "--runs-dir", folder / "runs"])
    file = next(folder.glob("runs/ev_*/evidence.json"))
    content = json.loads(file.read_text())
    content["data"]["more"] = {f"key{n}": [n, "text"] for n in range(count)}
    file.write_text(json.dumps(content))
    return ["evidence", "verify", folder / "runs"]


def requests(key: str, row: Data, folder: Path, count: int) -> Arguments:
    """The last row is refused, so the file is read and nothing is sent."""
    (folder / "rows.jsonl").write_text((json.dumps(row) + "\n") * count + "end")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
    more = {"trace_unit": "ms", "trace_block": 512} if key == "trace" else {}
    return running(folder, "serve", url=url, requests=count + 1, **{key: "rows.jsonl"}, **more)


def gbench_results(folder: Path, count: int) -> Arguments:
    """They are repetitions of ten benchmarks, since each benchmark compared writes a record."""
    row = {"iterations": 9, "real_time": 1.5, "cpu_time": 1.5, "time_unit": "ns"}
    rows = [row | {"name": f"b{n % 10}"} for n in range(count)]
    (folder / "base").write_text(json.dumps({"benchmarks": rows}))
    (folder / "new").write_text(json.dumps({"benchmarks": rows[:10]}))
    return ["compare", folder / "base", folder / "new", "--runs-dir", folder / "runs"]


def safetensors(folder: Path, count: int) -> Arguments:
    entries = {
        f"model.layers.{n}.weight": {"dtype": "U8", "shape": [1], "data_offsets": [n, n + 1]}
        for n in range(count)
    }
    header = json.dumps(entries).encode()
    (folder / "m.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bytes(count))
    return running(folder, "model", path="m.safetensors")


def gguf(folder: Path, count: int) -> Arguments:
    tensors = (struct.pack("<Q8sIQIQ", 8, b"%08d" % n, 1, 1, 0, 4 * n) for n in range(count))
    header = b"GGUF" + struct.pack("<IQQ", 3, count, 0) + b"".join(tensors)
    (folder / "m.gguf").write_bytes(header + bytes(32 + 4 * count))
    return running(folder, "model", path="m.gguf")


def config(folder: Path, count: int) -> Arguments:
    settings = {f"key{n}": n for n in range(count)} | {"num_hidden_layers": count // 20}
    (folder / "config.json").write_text(json.dumps(settings))
    return safetensors(folder, 1)


PROMPT: Data = {"prompt": "some words " * 20}
TRACE_ROW: Data = {"timestamp": 0, "input_length": 1024, "output_length": 8, "hash_ids": [1, 2]}
SHAPES = (
    Shape("cases", 50_000, lambda folder, count: listing(folder, benchmarks=[grid(count)])),
    Shape("benchmarks, each with a gate", 10_000, gated_benchmarks),
    Shape("cases, each with a gate", 10_000, gated_cases),
    Shape("pairs of variants, each with a gate", 10_000, compared_cases),
    Shape("variants", 30_000, variants),
    Shape("rows of `exclude`", 10_000, exclusions),
    Shape("variables", 50_000, variables),
    Shape("misspelt variables", 10_000, misspelt_variables, "there is no variable"),
    Shape("aliases", 10_000, aliases),
    Shape("includes", 5_000, includes),
    Shape("members of a record", 300_000, record, "edited"),
    Shape("prompts", 150_000, partial(requests, "prompts", PROMPT), "not a JSON object"),
    Shape("rows of a trace", 150_000, partial(requests, "trace", TRACE_ROW), "not a JSON object"),
    Shape("Google Benchmark results", 100_000, gbench_results, "UNPROVEN"),
    Shape("tensors in a safetensors header", 150_000, safetensors),
    Shape("tensors in a GGUF header", 300_000, gguf),
    Shape("settings and layers in a config.json", 200_000, config),
)


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(arguments: Arguments, ending: str | None) -> tuple[float, int]:
    """CPU seconds and bytes. A child of ours would seem as large as we are; GNU time is small."""
    command: Arguments = ["/usr/bin/time", "-f", "%M", BINARY, *arguments]
    before = cpu_seconds_of_children()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = cpu_seconds_of_children() - before
    printed = done.stdout + done.stderr
    if not (ending in printed if ending else done.returncode == 0):
        raise CannotCompare(printed[-2000:])
    return seconds, int(done.stderr.split()[-1]) * 1024


def measure_shape(shape: Shape, folder: Path) -> set[str]:
    commands = []
    for count in (shape.count // 10, shape.count):
        (folder / str(count)).mkdir(parents=True)
        commands.append(shape.write(folder / str(count), count))
    pairs = [[cost_of(each, shape.ending) for each in commands] for _ in range(ROUNDS)]
    verdicts = set()
    for part, name, most in ((0, "CPU time", MOST_TIME_GROWTH), (1, "memory", MOST_MEMORY_GROWTH)):
        growth = [more[part] / fewer[part] for fewer, more in pairs]
        verdicts.add(judge(f"{name} for ten times as many {shape.name}", growth, most))
    seconds, peak = min(more for _, more in pairs)
    print(f"  {shape.count:,} take {seconds:.2f} s and {peak / 1e6:.0f} MB")
    return verdicts


def measure_growth(folder: Path) -> set[str]:
    verdicts: set[str] = set()
    for number, shape in enumerate(SHAPES):
        verdicts |= measure_shape(shape, folder / f"growth-{number}")
    return verdicts
