"""Usage: tidy.py BUILD_FOLDER FILE...

Runs clang-tidy in parallel, from the repository's root. A unit that passed before is skipped while
it, every header it reads, its flags and the checks are all unchanged.
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
SCAN = "clang-scan-deps-22"
ROOT = Path.cwd()
# Outside the clone, so that a fresh one starts warm.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ikbench" / "tidy"
JOBS = len(os.sched_getaffinity(0))


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


@functools.cache
def describe(path: str | Path) -> str:
    return f"{path} {hashlib.sha256(Path(path).read_bytes()).hexdigest()}"


def read_inputs(database: Path) -> dict[Path, set[str]]:
    """The files that each source reads. A source that cannot be scanned is left out."""
    scan = run(
        SCAN, f"-compilation-database={database}", "-format=experimental-full", "-j", str(JOBS)
    )
    inputs: dict[Path, set[str]] = defaultdict(set)
    for unit in json.loads(scan.stdout or "{}").get("translation-units", []):
        for command in unit["commands"]:
            inputs[Path(command["input-file"]).resolve()].update(command["file-deps"])
    return inputs


def read_commands(database: Path) -> dict[Path, list[str]]:
    commands = defaultdict(list)
    for entry in json.loads(database.read_text()):
        commands[Path(entry["file"]).resolve()].append(entry["command"])
    return commands


def stamp_for(source: Path, facts: list[str]) -> Path:
    """The file whose presence says that `source` passed."""
    configs = [folder / ".clang-tidy" for folder in source.parents]
    facts = facts + [describe(config) for config in configs if config.exists()]
    text = "\n".join(sorted(fact.replace(str(ROOT), "") for fact in facts))
    return CACHE / hashlib.sha256(text.encode()).hexdigest()


def passes(build: Path, source: Path, stamp: Path | None) -> bool:
    done = run(TIDY, "--quiet", f"-p={build}", source)
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
    elif stamp:
        stamp.touch()
    return done.returncode == 0


def main() -> int:
    started = time.monotonic()
    build = Path(sys.argv[1])
    database = build / "compile_commands.json"
    commands, inputs = read_commands(database), read_inputs(database)
    version = run(TIDY, "--version").stdout
    CACHE.mkdir(parents=True, exist_ok=True)

    # A unit of a unity build includes several sources.
    wanted = {Path(name).resolve() for name in sys.argv[2:] if name.endswith(".cpp")}
    unbuilt = set(wanted)
    stamps: dict[Path, Path | None] = {}
    for unit in sorted(commands, key=lambda unit: -len(inputs[unit])):
        sources = {unit} | {Path(name).resolve() for name in inputs[unit] if name.endswith(".cpp")}
        if sources & wanted or not inputs[unit]:
            facts = [version, *commands[unit], *map(describe, inputs[unit])]
            stamps[unit] = stamp_for(unit, facts) if inputs[unit] else None
            unbuilt -= sources
    for source in sorted(unbuilt):
        print(f"{source.relative_to(ROOT)}: not built on this machine, so not checked")

    stale = [source for source, stamp in stamps.items() if not (stamp and stamp.exists())]
    with ThreadPoolExecutor(JOBS) as pool:
        results = list(pool.map(lambda source: passes(build, source, stamps[source]), stale))
    print(
        f"{len(stale)} units checked in {time.monotonic() - started:.0f} s, "
        f"{len(stamps) - len(stale)} unchanged, {results.count(False)} with findings"
    )
    return 0 if stamps and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
