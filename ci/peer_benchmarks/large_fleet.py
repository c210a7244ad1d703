"""`fleet` and `history` on generated evidence with planted faults: their findings and cost."""

import json
import os
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from .generated_runs import SUITE, Generator
from .own_cost import BINARY, judge
from .pairs import CannotCompare

NODES = 1000
CASES = 100
NIGHTS = 200
SEEDS = 20
TIMED_SEEDS = 6
LEVEL = 25e9
NOISE = 0.02
FAULTS = 20
FAULT = 0.2
STEP = 0.05
MOST_SECONDS = 15
MOST_MEGABYTES = 500
# What "linear" is taken to mean, for ten times the nodes.
MOST_GROWTH = 12


def measure(folder: Path, *arguments: str | Path) -> tuple[dict[str, Any], float, float]:
    """The JSON report, the seconds and the megabytes, which GNU time tells as it is small."""
    report, cost = folder / "report.json", folder / "cost"
    command = ["/usr/bin/time", "-q", "-f", "%e %M", "-o", str(cost), str(BINARY)]
    command += [*map(str, arguments), "--report", f"json={report}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise CannotCompare(done.stdout + done.stderr)
    seconds, kibibytes = cost.read_text().split()
    return json.loads(report.read_text()), float(seconds), int(kibibytes) * 1024 / 1e6


def plant_fleet(generator: Generator, store: Path, nodes: int, seed: int) -> set[tuple[str, str]]:
    """Gives the faults, by node and case."""
    chance = random.Random(seed)
    faults = {divmod(place, CASES) for place in chance.sample(range(nodes * CASES), FAULTS)}
    for node in range(nodes):
        levels = [LEVEL * (1 - FAULT * ((node, case) in faults)) for case in range(CASES)]
        generator.add_run(store, f"n{node}", [chance.gauss(each, NOISE * each) for each in levels])
    os.sync()
    return {(f"n{node}", f"copy/size:{case + 1}KiB") for node, case in faults}


def judge_planted(
    folder: Path, generator: Generator, nodes: int, seed: int
) -> tuple[Counter[str], float, float]:
    """Its mistakes by kind, its seconds and its megabytes."""
    store = folder / "store"
    planted = plant_fleet(generator, store, nodes, seed)
    report, seconds, megabytes = measure(folder, "fleet", store)
    shutil.rmtree(store)
    failed = {(g["node"], g["case"]) for g in report["gates"] if g["verdict"] == "FAIL"}
    doubts = sum(gate["verdict"] == "UNPROVEN" for gate in report["gates"])
    mistakes = Counter(missed=len(planted - failed), alarms=len(failed - planted), doubts=doubts)
    return mistakes, seconds, megabytes


def measure_fleet(folder: Path, generator: Generator) -> set[str]:
    mistakes: Counter[str] = Counter()
    times, peaks, growths = [], [], []
    for seed in range(TIMED_SEEDS):
        _, shorter, _ = judge_planted(folder, generator, NODES // 10, seed)
        found, seconds, megabytes = judge_planted(folder, generator, NODES, seed)
        mistakes += found
        times.append(seconds)
        peaks.append(megabytes)
        growths.append(seconds / shorter)
    verdicts = {
        judge(f"seconds for {NODES:,} nodes of {CASES} cases", times, MOST_SECONDS),
        judge("megabytes for them", peaks, MOST_MEGABYTES),
        judge("time for ten times the nodes", growths, MOST_GROWTH),
    }
    print("The other seeds are not timed.", flush=True)
    for seed in range(TIMED_SEEDS, SEEDS):
        mistakes += judge_planted(folder, generator, NODES, seed)[0]
    missed, alarms = mistakes["missed"], mistakes["alarms"]
    verdict = "FAIL" if missed or alarms else "PASS"
    print(f"{verdict}  of {SEEDS * FAULTS} faults, {missed} missed; {alarms} false alarms")
    print(f"  {mistakes['doubts']} of {SEEDS * NODES * CASES:,} verdicts were UNPROVEN")
    return verdicts | {verdict}


def measure_history(folder: Path, generator: Generator, noise: float, is_target: bool) -> str:
    """Every other case steps once, and each has a spike."""
    chance = random.Random(0)
    store = folder / f"nights-{noise}"
    steps = {case: chance.randrange(10, NIGHTS - 10) for case in range(0, CASES, 2)}
    spikes = [chance.randrange(NIGHTS) for _ in range(CASES)]
    for night in range(NIGHTS):
        levels = [
            LEVEL * (1 - STEP * (night >= steps.get(case, NIGHTS))) * (1 - FAULT * (night == spike))
            for case, spike in enumerate(spikes)
        ]
        values = [chance.gauss(each, noise * each) for each in levels]
        generator.add_run(store, "n1", values, night=night)
    report, seconds, _ = measure(folder, "history", SUITE, "--runs-dir", store)
    found = {
        trend["case"]: [step["point"] for step in trend["steps"]] for trend in report["trends"]
    }
    placed = sum(
        any(abs(point - night) <= 2 for point in found[f"copy/size:{case + 1}KiB"])
        for case, night in steps.items()
    )
    others = sum(map(len, found.values())) - placed
    verdict = "PASS" if placed == len(steps) and others == 0 else "FAIL"
    verdict = verdict if is_target else "(no target)"
    print(
        f"{verdict}  at {noise:.0%} noise, {placed} of {len(steps)} steps placed within two nights"
    )
    print(f"  {others} steps reported elsewhere; {seconds:.1f} s", flush=True)
    return verdict


def measure_large_fleet(folder: Path) -> set[str]:
    generator = Generator(folder, CASES)
    verdicts = {measure_history(folder, generator, 0.01, is_target=True)}
    # Here three nights in a row now and then lie nearer the wrong level, which no method can tell.
    measure_history(folder, generator, NOISE, is_target=False)
    return verdicts | measure_fleet(folder, generator)
