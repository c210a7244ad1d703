"""The workload interface, part by part, through scripted workloads."""

import os

import pytest
from driver import one


def test_a_loop_is_calibrated_warmed_up_and_sampled(scripted):
    times = [1e-6, 3e-6, 2e-6, 5e-6, 4e-6, 7e-6, 6e-6]
    run = scripted.run(one(with_={"times": times}, warmup=3, samples=7))
    data = run.data(run.case)
    assert data["sampling"]["iterations"] > 10
    assert data["sampling"]["warmup_samples"] == 3
    assert data["metrics"][0]["samples"] == pytest.approx(times)
    time = run.case["metrics"]["time"]
    assert (time["value"], time["unit"], time["n"]) == (pytest.approx(4e-6), "s", 7)
    assert time["ci95"] == pytest.approx([1e-6, 7e-6])
    assert run.case["metrics"]["bandwidth"]["value"] == pytest.approx(1e6 / 4e-6)
    assert "time.p95" not in run.case["metrics"]


def test_a_single_iteration_loop_is_run_exactly_as_often_as_asked(scripted):
    run = scripted.run(one("single", with_={"times": [1e-9]}, warmup=2, samples=3))
    assert run.data(run.case)["sampling"]["iterations"] == 1
    assert run.effective[0]["calls_before"] == 2


def test_what_was_not_measured_is_null_with_a_reason(scripted):
    metrics = scripted.run(one("facts", with_={"result": {"metrics": {"rate": []}}})).case[
        "metrics"
    ]
    assert (metrics["rate"]["value"], metrics["rate"]["reason"]) == (None, "there were no samples")
    assert metrics["items"]["reason"] == "the workload did not report it"


@pytest.mark.parametrize("time", ["0", "-1", "nan", "inf"])
def test_an_impossible_time_is_an_error(scripted, time):
    run = scripted.run(one(with_={"times": [time]}))
    assert (run.case["status"], run.code) == ("error", 4)
    assert run.case["metrics"]["time"]["value"] is None


def test_leaving_the_loop_early_is_an_error(scripted):
    assert scripted.run(one(with_={"leave_early": True})).case["status"] == "error"


def test_a_figure_above_its_ceiling_is_an_error(scripted):
    run = scripted.run(one(matrix={"limit": ["999MB/s", "1001MB/s"]}, samples=6))
    over, under = run.report["cases"]
    assert "more than the scripted link can carry" in over["reason"]
    assert (over["metrics"]["bandwidth"]["value"], under["status"]) == (None, "ok")


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ({"metrics": {"other": 1}}, "is not declared"),
        ({"metrics": {"items": [1]}}, "declared exact"),
        ({"metrics": {"items": "nan"}}, "not a finite number"),
        ({"metrics": {"capacity": {"value": 1, "low": 2}}}, "outside its own interval"),
        ({"metrics": {"rate": [5, -1]}}, "cannot be -1.00/s"),
        ({"children": [{}]}, "has no name"),
        ({"artifacts": {"../out": "x"}}, "cannot be recorded"),
    ],
)
def test_a_result_that_breaks_its_declaration_is_an_error(scripted, result, words):
    run = scripted.run(one("facts", with_={"result": result}))
    assert run.code == 4
    assert words in run.case["reason"]


def test_google_benchmarks_variables_change_nothing_and_still_reach_workloads(scripted):
    scripted.env |= {
        "BENCHMARK_FILTER": "nothing",
        "BENCHMARK_LIST_TESTS": "true",
        "BENCHMARK_FORMAT": "nonsense",
        "BENCHMARK_REPETITIONS": "3",
        "BENCHMARK_OUT": "stolen.json",
    }
    assert scripted.run(one(samples=6)).case["metrics"]["time"]["n"] == 6
    assert not (scripted.folder / "stolen.json").exists()
    run = scripted.run(one("facts", with_={"variable": "BENCHMARK_FILTER"}))
    assert run.effective[0]["variable"] == "nothing"


def test_a_self_timed_workload_gets_its_warm_up_budget_and_a_recorded_seed(scripted):
    suite = one("stream", matrix={"n": [1, 2]}, warmup="2s", budget="1min")
    first, second = scripted.run(suite), scripted.run(suite)
    assert (first.effective[0]["warmup_time"], first.effective[0]["budget"]) == (2, 60)
    seeds = [each["seed"] for each in first.effective + second.effective]
    assert len(set(seeds)) == 4
    assert [first.data(case)["seed"] for case in first.report["cases"]] == seeds[:2]
    assert scripted.run(one("stream", warmup=5)).effective[0]["warmup_count"] == 5


def test_a_worker_serves_one_benchmark(scripted):
    run = scripted.run("""
        defaults: {workload: facts, matrix: {n: [1, 2]}}
        benchmarks: [{name: a}, {name: b}]
    """)
    a1, a2, b1, b2 = (each["pid"] for each in run.effective)
    assert a1 == a2 != b1 == b2


def test_children_get_records_of_their_own(scripted):
    children = [{"name": f"level {n}", "metrics": {"items": n}} for n in (1, 2)]
    run = scripted.run(one("stream", with_={"result": {"children": children}}))
    cited = run.data(run.case)["children"]
    assert [child["name"] for child in cited] == ["level 1", "level 2"]
    assert [run.record(child["evidence_id"])["metrics"][0]["value"] for child in cited] == [1, 2]


def test_discovery_adds_an_axis(scripted):
    suite = one(with_={"unit": "all", "units": [4, 5, 6]}, exclude=[{"unit": 5}], samples=1)
    run = scripted.run(suite)
    assert list(run.cases) == ["a/unit:4", "a/unit:6"] == scripted.list(suite)
    assert [each["parameters"]["unit"] for each in run.effective] == [4, 6]


def test_an_empty_axis_gives_one_skipped_case(scripted):
    run = scripted.run(one(with_={"unit": "all", "units": []}, gates=["time < 1s"]))
    assert (run.case["status"], run.case["reason"]) == ("skipped", "there are no units")
    assert (run.verdicts, run.code) == (["NOT RUN"], 3)


def test_a_gate_on_a_value_that_this_machine_lacks_is_not_run(scripted):
    gate = {"check": "time < 1s", "where": {"unit": [1, 7]}}
    run = scripted.run(one(with_={"unit": "all"}, samples=6, gates=[gate]))
    assert (run.verdicts, run.code) == (["PASS", "NOT RUN"], 3)
    assert "unit:7" in run.gates[1]["reason"]


def test_a_fixture_outlives_a_crash_and_is_dropped_when_its_key_changes(scripted):
    suite = one(
        "facts",
        with_={"farewell": "farewell"},
        extra=[
            {"fixture": "x", "n": 1},
            {"fixture": "x", "n": 2, "fault": "crash"},
            {"fixture": "x", "n": 3},
            {"fixture": "y", "n": 4},
        ],
    )
    run = scripted.run(suite)
    assert [case["metrics"]["items"]["value"] for case in run.cases.values()] == [1, None, 2, 1]
    first, _, third, _ = run.effective
    assert first["pid"] != third["pid"]
    assert first["fixture"] == third["fixture"]
    assert (scripted.folder / "farewell").read_text() == "bye\nbye\n"


def test_a_fixture_that_cannot_be_made_is_tried_once(scripted):
    with_ = {"fixture": "x", "fault": "skip", "at": "fixture", "pid_file": "pids"}
    run = scripted.run(one("facts", with_=with_, matrix={"n": [1, 2]}))
    assert [case["status"] for case in run.cases.values()] == ["skipped", "skipped"]
    assert len((scripted.folder / "pids").read_text().split()) == 1


def test_a_run_outlives_the_replacement_of_its_binary(scripted):
    copy = scripted.write("ikbench", scripted.binary.read_bytes())
    copy.chmod(0o755)
    scripted.binary = copy
    run = scripted.run("""
        defaults: {samples: 1, warmup: 0}
        benchmarks:
          - {name: a, workload: command, with: {run: rm -f ikbench}}
          - {name: b, workload: loop}
    """)
    assert not os.path.exists(copy)
    assert run.code == 0
