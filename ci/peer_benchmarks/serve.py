"""The `serve` workload beside aiperf and guidellm, on a server that notes when it sent each token.

A peer's CPU time is counted only from the first request to the last token, which leaves out its
start and its reports. ikbench's is that of its whole run.

Exit status: 0 every target is met in every round; 1 one is missed in all; 2 a side cannot run;
3 the rounds disagree.
"""

import argparse
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from .pairs import CannotCompare
from .serve_study.clients import CLIENTS, ikbench_lags
from .serve_study.trial import TPOT_MILLISECONDS, TTFT_MILLISECONDS, Load, build_pacer, run_trial

ALONE = Load(streams=1, requests=9, tokens=20)
SHARED = Load(streams=256, requests=512, tokens=200)
CROWD = Load(streams=1024, requests=2048, tokens=600)

# By name, in the unit that ends the name.
Figures = dict[str, float]


def measure(pacer: Path, name: str, load: Load) -> Figures:
    with run_trial(pacer, CLIENTS[name].command, load) as trial:
        ttft, tpot = CLIENTS[name].medians(trial.folder)
        true_ttft = median(truth.first - truth.read for truth in trial.truths)
        true_tpot = median(truth.last - truth.first for truth in trial.truths) / (load.tokens - 1)
        cpu = trial.whole_cpu if name == "ikbench" else trial.load_cpu
        figures = {
            "TTFT error, ms": 1e3 * abs(ttft - true_ttft),
            "TPOT error, ms": 1e3 * abs(tpot - true_tpot),
            "CPU per event, µs": 1e6 * cpu / (load.requests * load.tokens),
            "true TPOT, ms": 1e3 * true_tpot,
            "largest process, MB": trial.largest_process / 1e6,
        }
        if name == "ikbench":
            figures["lag, ms"] = 1e3 * median(ikbench_lags(trial))
    return figures


def judge(results: dict[tuple[str, Load], Figures]) -> dict[str, bool]:
    """Whether each target held in one round."""
    ours = {load: figures for (name, load), figures in results.items() if name == "ikbench"}
    peers = [figures for (name, _), figures in results.items() if name != "ikbench"]
    held = {}
    for load in (ALONE, SHARED):
        for figure, truth in (("TTFT", TTFT_MILLISECONDS), ("TPOT", TPOT_MILLISECONDS)):
            target = f"{figure} is within 1 ms or 1% of the truth at concurrency {load.streams}"
            held[target] = ours[load][f"{figure} error, ms"] <= max(1, truth / 100)
    if peers:
        for figure, share in (
            ("CPU per event, µs", 0.2),
            ("TTFT error, ms", 1),
            ("TPOT error, ms", 1),
        ):
            best = min(peer[figure] for peer in peers)
            held[f"{figure}: at most {share} of the better peer's"] = (
                ours[SHARED][figure] <= share * best
            )
    crowd = ours[CROWD]
    held["1,024 streams got 100 tokens a second"] = (
        crowd["true TPOT, ms"] <= 1.01 * TPOT_MILLISECONDS
    )
    held["their median lag is under 1 ms"] = crowd["lag, ms"] < 1
    held["they take under 200 MB"] = crowd["largest process, MB"] < 200
    return held


def main(words: Sequence[str], machine: str) -> int:
    parser = argparse.ArgumentParser(prog="ci/peers serve", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--peers", nargs="*", choices=list(CLIENTS)[1:], default=list(CLIENTS)[1:])
    arguments = parser.parse_args(words)
    trials = [("ikbench", load) for load in (ALONE, SHARED, CROWD)]
    trials += [(peer, SHARED) for peer in arguments.peers]
    rounds = []
    try:
        with tempfile.TemporaryDirectory(prefix="ikbench-peers-") as folder:
            pacer = build_pacer(Path(folder))
            for _ in range(arguments.rounds):
                order = random.sample(trials, len(trials))
                rounds.append({trial: measure(pacer, *trial) for trial in order})
    except CannotCompare as error:
        print(f"ci/peers: {error}", file=sys.stderr)
        return 2
    print(f"Machine: {machine}\nThe median of {len(rounds)} rounds [least, most]")
    for trial in trials:
        print(f"\n{trial[0]}, {trial[1]}")
        for figure in rounds[0][trial]:
            seen = [results[trial][figure] for results in rounds]
            print(f"  {figure:20} {median(seen):.4g} [{min(seen):.4g}, {max(seen):.4g}]")
    held = defaultdict(list)
    for results in rounds:
        for target, is_met in judge(results).items():
            held[target].append(is_met)
    print()
    for target, each in held.items():
        print(f"{'PASS' if all(each) else 'UNPROVEN' if any(each) else 'FAIL':9} {target}")
    if not all(map(any, held.values())):
        return 1
    return 0 if all(map(all, held.values())) else 3
