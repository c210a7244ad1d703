"""The pairing and the statistics behind ci/peers."""

import os
import random
import sys

import pytest
from driver import ROOT

sys.path.insert(0, str(ROOT / "ci"))

from peer_benchmarks.pairs import (
    CannotCompare,
    Comparison,
    Outcome,
    Pair,
    Target,
    bandwidth_of_at_least,
    measure_pairs,
    median_interval,
    require_program,
)
from peer_benchmarks.serve_study.clients import CLIENTS, ikbench_lags
from peer_benchmarks.serve_study.trial import Load, build_pacer, run_trial


@pytest.mark.parametrize(
    ("count", "ranks"), [(5, None), (6, (1, 6)), (9, (2, 8)), (12, (3, 10)), (100, (40, 61))]
)
def test_the_interval_takes_the_sign_tests_ranks(count, ranks):
    assert median_interval(range(count, 0, -1)) == ranks


@pytest.mark.parametrize(
    ("bounds", "verdict"),
    [
        ({"least": 1}, "PASS"),
        ({"least": 3}, "UNPROVEN"),
        ({"least": 7}, "FAIL"),
        ({"most": 6}, "PASS"),
        ({"least": 1, "most": 5}, "UNPROVEN"),
        ({"most": 0.9}, "FAIL"),
    ],
)
def test_a_verdict_needs_the_whole_interval(bounds, verdict):
    target = Target("figure", "s", 1, **bounds)
    assert Outcome([Pair(2 * ratio, 2) for ratio in range(1, 7)], target).verdict == verdict


def test_each_side_goes_first_in_half_of_the_pairs():
    calls = []

    def side(figure):
        return lambda: calls.append(figure) or {"bandwidth": figure}

    comparison = Comparison("c", "peer", [bandwidth_of_at_least(1)], side(3), side(2))
    (outcome,) = measure_pairs(comparison, 12, random.Random(1))
    assert outcome.pairs == [Pair(3, 2)] * 12
    assert calls[::2].count(3) == 6


def test_a_figure_of_zero_is_refused():
    sides = (lambda: {"bandwidth": 1}, lambda: {"bandwidth": 0})
    with pytest.raises(CannotCompare):
        measure_pairs(
            Comparison("c", "peer", [bandwidth_of_at_least(1)], *sides), 1, random.Random(1)
        )


def test_a_missing_peer_names_its_package():
    with pytest.raises(CannotCompare, match="install its-package"):
        require_program("no-such-peer", package="its-package")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two CPUs")
def test_ikbench_accepts_the_paced_server_and_each_request_finds_its_truth(tmp_path):
    load = Load(streams=1, requests=3, tokens=4)
    with run_trial(build_pacer(tmp_path), CLIENTS["ikbench"].command, load) as trial:
        assert len(ikbench_lags(trial)) >= load.requests
