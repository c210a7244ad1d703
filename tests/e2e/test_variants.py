"""Variants run paired, and regression gates judge them."""

import pytest
from driver import one


def regression(metric="time", tolerance="3%", **keys):
    return {"regression": {"metric": metric, "tolerance": tolerance}, **keys}


def timed(*times):
    return {name: {"times": each} for name, each in zip("abc", times, strict=False)}


def comparison_data(run):
    return [run.record(each["evidence_id"])["data"] for each in run.report["comparisons"]]


def test_variants_are_the_last_axis_even_after_discovery(scripted):
    suite = one(
        with_={"unit": "all", "text": "${variant}"},
        matrix={"count": [1]},
        variants={"old": None, "new": {"size": "${count}kB"}},
        samples=1,
    )
    run = scripted.run(suite)
    assert list(run.cases) == [
        f"a/count:1/unit:{unit}/variant:{name}" for unit in (0, 1) for name in ("old", "new")
    ]
    given = [(each["parameters"]["text"], each["parameters"]["size"]) for each in run.effective]
    assert given == [("old", 10**6), ("new", 1000)] * 2


@pytest.mark.parametrize("workload", ["loop", "single", "fresh"])
@pytest.mark.parametrize(
    ("metric", "time", "change", "verdict", "code"),
    [
        ("time", 1.03, 0.03, "PASS", 0),
        ("time", 1.05, 0.05, "FAIL", 1),
        ("time", 0.5, -0.5, "PASS", 0),
        ("bandwidth", 1.25, -0.2, "FAIL", 1),
        ("bandwidth", 0.5, 1, "PASS", 0),
    ],
)
def test_a_clear_change_is_judged_in_its_own_direction_in_seven_blocks(
    scripted, workload, metric, time, change, verdict, code
):
    run = scripted.run(
        one(workload, variants=timed([1], [time]), warmup=0, gates=[regression(metric)])
    )
    (gate,) = run.gates
    assert (gate["case"], gate["verdict"], run.code) == ("a/variant:b", verdict, code)
    assert gate["change"]["ci95"] == pytest.approx([change, change])
    assert run.data(run.cases["a/variant:b"])["sampling"]["blocks"] == 7


def test_each_block_has_fresh_workers_equal_iterations_and_a_recorded_order(scripted):
    with_ = {"fault": "note", "at": "prepare", "pid_file": "pids"}
    run = scripted.run(one(with_=with_, variants=timed([1e-6], [4e-6]), warmup=0, samples=30))
    assert len(set((scripted.folder / "pids").read_text().split())) == 60
    assert [run.data(case)["sampling"]["iterations"] for case in run.cases.values()] == [250, 250]
    (data,) = comparison_data(run)
    assert len(data["method"]["order"]) == 30
    assert set(data["method"]["order"]) == {"A", "B"}
    assert data["sources"] == [case["evidence_id"] for case in run.cases.values()]
    assert data["series"][0]["candidate"] == pytest.approx([4e-6] * 30)


def test_commands_take_turns_in_the_recorded_order(ikbench):
    with_ = {"run": ["sh", "-c", "printf ${variant} >> turns"]}
    run = ikbench.run(
        one("command", with_=with_, variants={"A": {}, "B": {}}, warmup=0, samples=30)
    )
    (data,) = comparison_data(run)
    expected = "".join("AB" if first == "A" else "BA" for first in data["method"]["order"])
    assert (ikbench.folder / "turns").read_text() == expected


def test_a_tail_gate_sees_what_the_median_misses(scripted):
    variants = timed([1], [1] * 9 + [2])
    gates = [regression("time"), regression("time.p95")]
    run = scripted.run(one("fresh", variants=variants, warmup=0, gates=gates))
    assert run.verdicts == ["PASS", "FAIL"]
    assert run.gates[1]["change"]["value"] == 1


def test_many_comparisons_need_more_blocks_to_fail(scripted):
    suite = one(
        "fresh",
        matrix={"count": list(range(100))},
        variants=timed([1], [2]),
        warmup=0,
        gates=[regression()],
    )
    run = scripted.run(suite)
    assert run.verdicts == ["FAIL"] * 100
    assert {len(data["method"]["order"]) for data in comparison_data(run)} == {15}


def test_a_change_that_stays_in_doubt_is_unproven_when_the_budget_ends(scripted):
    suite = one("fresh", variants=timed([1], [1, 1.1]), warmup=0, budget="200ms")
    run = scripted.run(suite | {"gates": [{"benchmark": "a", **regression()}]})
    assert (run.verdicts, run.code) == (["UNPROVEN"], 3)
    assert "raise `budget`" in run.gates[0]["reason"]


def test_too_few_samples_or_too_small_a_budget_are_said_in_advance(scripted):
    run = scripted.run(one("fresh", variants=timed([1], [2]), samples=6, gates=[regression()]))
    assert "this gate can never fail: that takes 7 blocks" in run.console
    assert run.verdicts == ["UNPROVEN"]
    keys = {"variants": {"a": {}, "b": {}}, "gates": [regression("rate")], "budget": "1min"}
    scripted.suite_path(one("stream", with_={"duration": "10s"}, **keys))
    assert "raise it past 2.33 min" in scripted.call("list", "suite.yaml").stderr
    keys |= {"gates": [regression()], "budget": "500ms", "warmup": 0}
    run = scripted.run(one("command", with_={"run": "sleep 0.1"}, **keys))
    assert "cannot be enough" in run.console.partition("[1/2]")[0]
    assert run.verdicts == ["UNPROVEN"]


@pytest.mark.parametrize("workload", ["stream", "facts"])
def test_workloads_that_run_once_are_paired_too(scripted, workload):
    def result(scale):
        capacity = {"value": 10 * scale, "low": 1, "high": 20}
        metrics = {"capacity": capacity, "rate": [scale, scale], "latency": {"ramp": 500}}
        return {"result": {"metrics": metrics}}

    gates = [regression("capacity"), regression("rate", "60%"), regression("latency.p99")]
    run = scripted.run(one(workload, variants={"a": result(1), "b": result(0.5)}, gates=gates))
    assert run.verdicts == ["FAIL", "PASS", "PASS"]
    blocks = run.data(run.cases["a/variant:b"])["sampling"]["blocks"]
    assert run.cases["a/variant:b"]["metrics"]["latency"]["n"] == 500 * blocks


def test_each_variant_keeps_its_fixture_through_the_blocks(scripted):
    variants = {"a": {"fixture": "x"}, "b": {"fixture": "y"}}
    run = scripted.run(one("facts", with_={"farewell": "bye"}, variants=variants, samples=3))
    assert [case["metrics"]["items"]["value"] for case in run.cases.values()] == [3, 3]
    assert (scripted.folder / "bye").read_text() == "bye\nbye\n"


@pytest.mark.parametrize("workload", ["loop", "fresh"])
@pytest.mark.parametrize("at", ["prepare", "work", "finish"])
def test_a_variant_that_crashes_costs_only_its_own_comparisons(scripted, workload, at):
    crash = {"fault": "crash", "at": at}
    keys = {"warmup": 0, "gates": [regression()]}
    run = scripted.run(one(workload, variants={"a": {}, "b": crash, "c": {}}, **keys))
    assert (run.verdicts, run.code) == (["NOT RUN", "PASS"], 4)
    run = scripted.run(one(workload, variants={"a": crash, "b": {}}, **keys))
    assert [case["status"] for case in run.cases.values()] == ["error", "ok"]
    assert (run.verdicts, run.code) == (["NOT RUN"], 4)
    assert "a/variant:a ended in error" in run.gates[0]["reason"]


def test_a_new_case_does_not_count_and_a_lost_one_is_not_run(scripted):
    def run_with(units):
        variants = {"a": {"units": [0, 1]}, "b": {"units": units}}
        return scripted.run(
            one("fresh", with_={"unit": "all"}, variants=variants, warmup=0, gates=[regression()])
        )

    run = run_with([0, 1, 2])
    assert (run.verdicts, run.code) == (["PASS", "PASS"], 0)
    assert [each["kind"] for each in run.report["comparisons"]] == ["paired", "paired", "new"]
    run = run_with([1])
    assert (run.verdicts, run.code) == (["PASS", "NOT RUN"], 3)
    assert run.gates[1]["case"] == "a/unit:0/variant:b"
    assert run_with([]).code == 3


def test_a_failed_discovery_is_the_gates_reason(scripted):
    variants = {"a": {"units": []}, "b": {}}
    run = scripted.run(one("fresh", with_={"unit": "all"}, variants=variants, gates=[regression()]))
    assert (run.verdicts, run.code) == (["NOT RUN"], 3)
    assert "there are no units" in run.gates[0]["reason"]


def test_where_and_filter_pick_candidates_and_keep_their_baseline(scripted):
    keys = {"variants": timed([1], [1], [2]), "warmup": 0}
    run = scripted.run(one("fresh", gates=[regression(where={"variant": "b"})], **keys))
    assert (run.verdicts, len(run.cases)) == (["PASS"], 3)
    run = scripted.run(one("fresh", gates=[regression()], **keys), "--filter", "variant:c")
    assert (run.verdicts, list(run.cases)) == (["FAIL"], ["a/variant:a", "a/variant:c"])


PAIR = {"a": {}, "b": {}}


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        (one(variants={"a": {}}), "at least one more"),
        (one(variants={"a": {}, "b": {"sise": 1}}), "did you mean 'size'?"),
        (one(variants={"a": {}, "b": {"with": {"size": 1}}}), "directly under"),
        (one(variants={"a": {}, "b": {"size": "1s"}}), "a size is needed"),
        (one(variants={"a": {}, "b": {"size": 1}}, matrix={"size": [2]}), "both an axis"),
        (one(variants=PAIR, matrix={"count": [1]}, exclude=[{"variant": "b"}]), "all its variants"),
        (one(variants=PAIR, gates=[regression(where={"variant": "a"})]), "only the baseline"),
        (one("fresh", variants=PAIR, gates=[regression("time.mean")]), "median block"),
        (one(gates=[regression("tme")]), "did you mean 'time'?"),
        (one(gates=[regression("bytes")]), "neither better nor worse"),
        (one(gates=[regression("time.p95")]), "mean of a batch"),
        (one(gates=[regression(tolerance=3)]), "write 3%"),
        (one(gates=[regression(tolerance="-1%")]), "tolerance"),
        (one(gates=[regression("bandwidth", "100%")]), "cannot fall"),
        (one(gates=[{"regression": {"metric": "time"}}]), "needs a `metric` and a `tolerance`"),
        (one(gates=[{"regression": "time"}]), "{metric: time, tolerance: 3%}"),
        (one(gates=[regression(check="time < 1s")]), "cannot go with"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refused(scripted, suite, words):
    assert words in scripted.refuse(suite)
