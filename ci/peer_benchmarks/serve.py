"""The `serve` workload beside aiperf and guidellm, on a server that notes when it sent each token.

A peer's CPU time is counted only from the first request to the last token, which leaves out its
start and its reports. ikbench's is that of its whole run.

Exit status: 0 every target is met in every round; 1 one is missed in all; 2 a side cannot run;
3 the rounds disagree.
"""

import argparse
import itertools
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median, quantiles

from .pairs import CannotCompare
from .serve_study.clients import CLIENTS, ikbench_lags
from .serve_study.conversations import count_with_both
from .serve_study.trial import Load, build_pacer, run_trial

ALONE = Load(streams=1, requests=9, tokens=20)
SHARED = Load(streams=256, requests=512, tokens=200)
CROWD = Load(streams=1024, requests=2048, tokens=600)
# The server cannot note the making of a connection, so most of these requests must find one made.
SECURE = Load(streams=256, requests=1024, tokens=200, https=True)
THRONG = Load(streams=10_000, requests=40_000, tokens=30, tpot_milliseconds=200)
SOAK, LONG_SOAK = (Load(32, count, 2, 0, 0) for count in (200_000, 2_000_000))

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
            lags = ikbench_lags(trial)
            changes = sorted(
                change for each in trial.truths for change in ((each.read, 1), (each.last, -1))
            )
            seconds = changes[-1][0] - changes[0][0]
            figures |= {
                "lag, ms": 1e3 * median(lags),
                "lag's p99, ms": 1e3 * quantiles(lags, n=100)[-1],
                "most in flight": max(itertools.accumulate(step for _, step in changes)),
                "client's CPU, %": 100 * trial.load_cpu / seconds,
                "server's CPU, %": 100 * trial.server_cpu / seconds,
            }
    return figures


def judge(results: dict[tuple[str, Load], Figures]) -> dict[str, bool]:
    """Whether each target held in one round."""
    ours = {load: figures for (name, load), figures in results.items() if name == "ikbench"}
    peers = [figures for (name, _), figures in results.items() if name != "ikbench"]
    held = {}
    if SOAK in ours:
        short, long = (ours[load]["largest process, MB"] for load in (SOAK, LONG_SOAK))
        return {"ten times the requests take at most 20% more memory": long <= 1.2 * short}
    for load in (ALONE, SHARED, SECURE):
        for figure, truth in (("TTFT", load.ttft_milliseconds), ("TPOT", load.tpot_milliseconds)):
            target = f"{figure} is within 1 ms or 1% of the truth at concurrency {load.streams}"
            target += " over HTTPS" if load.https else ""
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
        crowd["true TPOT, ms"] <= 1.01 * CROWD.tpot_milliseconds
    )
    held["their median lag is under 1 ms"] = crowd["lag, ms"] < 1
    held["they take under 200 MB"] = crowd["largest process, MB"] < 200
    held["their lag's p99 is under 2 ms"] = crowd["lag's p99, ms"] < 2
    throng = ours[THRONG]
    held["10,000 streams are all in flight"] = throng["most in flight"] == THRONG.streams
    held["their TTFT is within 2 ms of the truth"] = throng["TTFT error, ms"] <= 2
    held["they take under 400 MB"] = throng["largest process, MB"] < 400
    return held


def compare_conversations() -> int:
    ours, theirs = count_with_both()
    for name, counts in (("ikbench", ours), ("aiperf", theirs)):
        prompts, replies = map(sum, zip(*counts, strict=True))
        print(f"{name:8} {len(counts)} turns, {prompts} tokens of prompts, {replies} of replies")
    print(f"{'PASS' if ours == theirs else 'FAIL':9} each turn has the same counts")
    return 0 if ours == theirs else 1


def main(words: Sequence[str], machine: str) -> int:
    parser = argparse.ArgumentParser(prog="ci/peers serve", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--peers", nargs="*", choices=list(CLIENTS)[1:], default=list(CLIENTS)[1:])
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--soak", action="store_true", help="the memory for 200,000 and 2,000,000 requests")
    instead("--turns", action="store_true", help="conversations' token counts, beside aiperf's")
    arguments = parser.parse_args(words)
    trials = [("ikbench", load) for load in (ALONE, SHARED, SECURE, CROWD, THRONG)]
    trials += [(peer, SHARED) for peer in arguments.peers]
    if arguments.soak:
        trials = [("ikbench", SOAK), ("ikbench", LONG_SOAK)]
    rounds = []
    try:
        if arguments.turns:
            return compare_conversations()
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
