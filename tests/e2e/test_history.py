"""`ikbench history`."""

import random

import pytest
from generated import Store


@pytest.fixture
def store(ikbench):
    return Store(ikbench)


def steps_in(store, *options):
    code, report, _ = store.ask("history", "generated", *options)
    assert code == 0
    return [[step["point"] for step in trend["steps"]] for trend in report["trends"]]


def test_a_step_is_placed_with_what_changed_and_a_spike_is_none(store):
    chance = random.Random(2)
    runs = []
    for night in range(200):
        level = (0.95 if night >= 120 else 1) * (0.7 if night == 60 else 1) * chance.gauss(1, 0.01)
        runs.append(store.add("n1", level, night=night, kernel="6.8" if night >= 120 else "6.1"))
    _, report, console = store.ask("history", "generated.yaml")
    (trend,) = report["trends"]
    (step,) = trend["steps"]
    assert abs(step["point"] - 120) <= 2
    assert (step["run"], step["direction"]) == (runs[step["point"]], "worse")
    assert step["after"] / step["before"] == pytest.approx(0.95, abs=0.005)
    assert step["changes"][0].startswith("the kernel was 6.1, is 6.8")
    assert [point["run"] for point in trend["points"] if point["spike"]] == [runs[60]]
    assert "1 step in 1 trend, over 200 runs from 2026-01-01 to 2026-07-19" in console
    assert steps_in(store, "--tolerance", "8%") == [[]]
    assert steps_in(store, "--last", "50") == [[]]
    assert steps_in(store, "--since", "2026-06-01") == [[]]


def test_each_node_has_its_own_trend(store):
    for night in range(12):
        store.add("fast", 1.5 if night >= 6 else 1, night=night)
        store.add("slow", 0.5, night=night)
    assert steps_in(store) == [[6], []]
    assert steps_in(store, "--node", "slow") == [[]]


def test_a_last_run_that_departs_is_shown_but_is_no_step_yet(store):
    for night in range(10):
        store.add("n1", 0.5 if night == 9 else 1, night=night)
    _, report, console = store.ask("history", "generated")
    (trend,) = report["trends"]
    assert (trend["steps"], trend["departure"]["point"]) == ([], 9)
    assert "Too recent to tell from a spike" in console


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["generatde"], "did you mean 'generated'"),
        (["generated", "--node", "n9"], "see --node"),
        (["generated", "--metric", "speed"], "no such case or metric"),
        (["generated", "--report", "junit=-"], "choose console, json or html"),
    ],
)
def test_mistakes_are_refused(store, ikbench, words, message):
    store.add("n1", 1)
    done = ikbench.call("history", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
