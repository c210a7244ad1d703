"""Checks each #include in the given files, named from the repository's root, against the layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

BELOW_WORKLOADS = {"core", "stats", "platform", "serving", "formats"}
MAY_USE: dict[str, set[str]] = {
    "core": {"stats"},
    "stats": set(),
    "platform": {"core"},
    "serving": {"core"},
    "formats": {"core"},
    "workloads": BELOW_WORKLOADS,
    "gates": {"core", "stats"},
    "suite": {"core", "gates"},
    "evidence": {"core"},
    "runner": {"core", "stats", "evidence"},
    "analysis": {"core", "stats", "gates", "evidence"},
    "reporters": {"core"},
    "doctor": {"core", "platform", "runner", "reporters"},
    "extension": {"core"},
    "slurm": {"core", "platform"},
}
MAY_USE["cli"] = set(MAY_USE)

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def layer_of(path: Path) -> str | None:
    """None outside the product."""
    match path.parts:
        case ("harness", layer, *_):
            return layer
        case ("reporters", *_):
            return "reporters"
    return None


def workload_of(path: Path) -> str | None:
    match path.parts:
        case ("harness", "workloads", name, _, *_):
            return name
    return None


def objection(source: Path, layer: str, included: Path, quoted: bool) -> str | None:
    used = layer_of(included)
    if included.parts[0] == "tests":
        return "the product may not use the tests"
    if ".." in included.parts or (quoted and used is None):
        return "name a header from the repository's root, or a library's in <>"
    if used is not None and used != layer and used not in MAY_USE[layer]:
        allowed = ", ".join(sorted(MAY_USE[layer])) or "no other layer"
        return f"{layer} may not use {used}; it may use {allowed}"
    ours, theirs = workload_of(source), workload_of(included)
    if ours and theirs and ours != theirs:
        return f"the workload {ours} may not use {theirs}; move what they share to a lower layer"
    return None


def problems_in(source: Path) -> Iterator[str]:
    layer = layer_of(source)
    if layer is None:
        return
    if layer not in MAY_USE:
        yield f"{source}: error: '{layer}' is not in the table of layers"
        return
    for number, line in enumerate(source.read_text().splitlines(), start=1):
        found = INCLUDE.match(line)
        if found and (problem := objection(source, layer, Path(found[2]), found[1] == '"')):
            yield f"{source}:{number}: error: {problem}"


def main() -> int:
    problems = [problem for name in sys.argv[1:] for problem in problems_in(Path(name))]
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
