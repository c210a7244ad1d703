"""The formulas, the results file and the targets behind `ci/peers gates`."""

import random
import sys
from pathlib import Path

import pytest
from driver import ROOT
from scipy import stats

sys.path.insert(0, str(ROOT / "ci"))

from peer_benchmarks import gates
from peer_benchmarks.gates_study import formulas, tools, work
from peer_benchmarks.gates_study.results import Results
from peer_benchmarks.gates_study.rows import ROWS

ROW = {row.name: row for row in ROWS}
IDENTICAL = ROW["cpu-10ms/time/quiet/0%"]


def outcome(verdict):
    sides = {"baseline": [1], "candidate": [1]}
    return {"verdicts": {"ikbench": verdict}, "seconds": 1, "version": "1", **sides}


@pytest.mark.parametrize("shift", [0, 1, 5])
def test_the_u_test_is_scipys(shift):
    chance = random.Random(shift)
    first = [chance.randrange(20) for _ in range(50)]
    second = [chance.randrange(20) + shift for _ in range(40)]
    assert formulas.u_test(first, second) == pytest.approx(stats.mannwhitneyu(first, second).pvalue)


@pytest.mark.parametrize(("hits", "count"), [(0, 300), (3, 300), (5, 5), (900, 2000)])
def test_the_interval_of_a_rate_is_scipys(hits, count):
    exact = tuple(stats.binomtest(hits, count).proportion_ci())
    assert formulas.rate_interval(hits, count) == pytest.approx(exact, abs=1e-6)


@pytest.mark.parametrize(
    ("factor", "u_test", "means"),
    [(0.9, "PASS", "PASS"), (1, "PASS", "PASS"), (1.02, "FAIL", "PASS"), (1.04, "FAIL", "FAIL")],
)
def test_the_peers_fail_only_slowdowns(factor, u_test, means):
    base = [1 + step / 1000 for step in range(20)]
    verdicts = tools.peer_verdicts(base, [factor * value for value in base], 3)
    assert verdicts == {"U test": u_test, "means": means}


def test_a_slowdown_is_a_share_of_the_whole_process():
    row = ROW["cpu-10ms/time/quiet/5%"]
    base, change = work.sides(Path("work"), row, {"cpu": (1e-3, 1e-6)})
    assert (base["run"][-1], change["run"][-1]) == ("9000", "9500")


def test_results_outlive_a_line_that_was_cut_short_and_keep_machines_apart(tmp_path):
    path = tmp_path / "results"
    Results(path, "a").add(IDENTICAL, "ikbench", outcome("PASS"))
    Results(path, "b").set_calibration({"cpu": (1, 2)})
    path.write_text(path.read_text() + '{"machine": "a", "ro')
    Results(path, "a").add(IDENTICAL, "ikbench", outcome("FAIL"))
    ours, theirs = Results(path, "a"), Results(path, "b")
    assert [each["verdicts"]["ikbench"] for each in ours.of(IDENTICAL, "ikbench")] == [
        "PASS",
        "FAIL",
    ]
    assert (ours.calibration, theirs.calibration) == (None, {"cpu": [1, 2]})
    assert not theirs.of(IDENTICAL, "ikbench")


@pytest.mark.parametrize(
    ("counts", "status"),
    [
        ({"PASS": 299}, 3),
        ({"PASS": 270, "FAIL": 3, "UNPROVEN": 27}, 0),
        ({"PASS": 296, "FAIL": 4}, 1),
        ({"PASS": 269, "UNPROVEN": 31}, 1),
    ],
)
def test_targets_need_300_comparisons_and_their_rates(tmp_path, monkeypatch, counts, status):
    monkeypatch.setattr("os.fsync", lambda _: None)
    path = tmp_path / "results"
    results = Results(path, "a")
    for verdict, count in counts.items():
        for _ in range(count):
            results.add(IDENTICAL, "ikbench", outcome(verdict))
    assert gates.main(["--table", "--rows", IDENTICAL.name, "--results", str(path)], "a") == status


def test_a_second_call_measures_only_what_is_missing(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(work, "calibrate", lambda _: calls.append("sized") or {"cpu": (0, 1e-6)})
    monkeypatch.setitem(tools.TOOLS, "ikbench", lambda *_: calls.append("ran") or outcome("PASS"))
    rows = ["--rows", "10ms/time/neighbour/0", "--tools", "ikbench"]
    for count in ("2", "3"):
        gates.main([*rows, "--count", count, "--results", str(tmp_path / "results")], "a")
    assert calls == ["sized", "ran", "ran", "ran"]
