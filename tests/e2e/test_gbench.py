"""The gbench workload, on the real binary of tests/workloads/gbench/specimen.cpp."""

import hashlib
import os
from pathlib import Path
from urllib.parse import unquote

import pytest
from driver import BUILD, one

# Another build of it, such as one against a newer Google Benchmark, can stand in.
SPECIMEN = Path(os.environ.get("IKBENCH_GBENCH_SPECIMEN", BUILD / "tests" / "gbench-specimen"))
FIXED = "good/fixed/manual_time"
COUNTED = "counted/manual_time"


def suite(gates=(), **settings):
    settings = {"run": [str(SPECIMEN)], "min_time": "1ms", **settings}
    return one("gbench", gates, with_=settings, warmup=0, samples=2)


def by_name(run):
    return {unquote(id_.removeprefix("a/name:")): case for id_, case in run.cases.items()}


def value(case, metric):
    return case["metrics"][metric]["value"]


def test_each_name_is_a_case_with_its_own_time(ikbench):
    run = ikbench.run(suite(filter="^good/"))
    assert run.code == 0, run.console
    cases = by_name(run)
    assert value(cases.pop("good/spin"), "cpu_time") > 0
    assert {name: value(case, "time") for name, case in cases.items()} == pytest.approx(
        {
            FIXED: 0.002,
            "good/fixed/manual_time/longer/manual_time": 0.003,
            "good/f<a[1], (b|c)*>+?{2}^$\\./manual_time": 0.004,
            "good/twin/manual_time": 0.005,
            "good/twin/manual_time#2": 0.006,
            "good/aggregated/repeats:3/manual_time": 0.007,
            "good/sized/1/manual_time": 0.008,
            "good/sized/16/manual_time": 0.008,
            "good/latin\ufffd/manual_time": 0.009,
            "good/repeated/iterations:1/repeats:3/manual_time": 100,
        }
    )
    digest = hashlib.sha256(SPECIMEN.read_bytes()).hexdigest()
    assert run.effective[0] == {"program": SPECIMEN.name, "sha256": digest}


def test_each_sample_is_a_process_that_runs_one_name(ikbench):
    run = ikbench.run(suite(name=FIXED, env={"SPECIMEN_LOG": "log"}))
    assert run.case["metrics"]["time"]["n"] == 2
    calls = {tuple(line.split()) for line in (ikbench.folder / "log").read_text().splitlines()}
    assert [name for _, name in calls] == ["good/fixed"] * 2


def test_a_filter_can_leave_names_out(ikbench):
    assert ikbench.list(suite(filter="-good|bad|skipped|versions")) == [
        "a/name:counted%2Fmanual_time"
    ]


def test_declared_counters_are_metrics(ikbench):
    metrics = {
        "rate": {"unit": "B/s", "better": "higher", "path": "bytes_per_second"},
        "threads": {"unit": "count", "better": "neither"},
        "loops": {"unit": "count", "better": "neither"},
    }
    run = ikbench.run(suite(name=COUNTED, metrics=metrics, min_time="500ms"))
    assert value(run.case, "rate") == pytest.approx(1e6)
    assert value(run.case, "threads") == 7
    assert 500 <= value(run.case, "loops") < 1000


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"name": "bad/error"}, "the benchmark failed: no model"),
        ({"name": "bad/crash"}, "exited with status 9"),
        ({"filter": "bad/zero"}, "a time of zero"),
        ({"name": "good/fixed"}, "ran no benchmark called 'good/fixed'"),
        ({"filter": "absent"}, "no benchmark that matches the filter 'absent'"),
        ({"filter": "("}, "Could not compile"),
        ({"run": "echo"}, "'echo' is no Google Benchmark binary"),
        ({"run": "true", "name": "x"}, "'true' is no Google Benchmark binary"),
        ({"run": "./absent"}, "no such file"),
        (
            {"name": COUNTED, "metrics": {"thread": {"unit": "count", "better": "lower"}}},
            "did you mean 'threads'?",
        ),
        (
            {"name": COUNTED, "metrics": {"undefined": {"unit": "count", "better": "lower"}}},
            "needs a number",
        ),
    ],
)
def test_what_was_not_measured_is_an_error(ikbench, settings, reason):
    run = ikbench.run(suite(**settings))
    assert (run.code, run.case["status"]) == (4, "error")
    assert reason in run.case["reason"]


def test_a_benchmark_that_skips_itself_is_skipped(ikbench):
    if "a/name:skipped" not in ikbench.list(suite()):
        pytest.skip("SkipWithMessage needs Google Benchmark 1.8")
    case = ikbench.run(suite(name="skipped")).case
    assert (case["status"], case["reason"]) == ("skipped", "no such device")


def test_only_the_suites_own_benchmark_variables_reach_the_binary(ikbench):
    ikbench.env |= {"BENCHMARK_LIST_TESTS": "true", "BENCHMARK_TIME_UNIT": "years"}
    wrapper = ["sh", "-c", 'env | grep ^BENCHMARK_ > seen; exec "$$@" 2>&1', "sh", str(SPECIMEN)]
    run = ikbench.run(suite(run=wrapper, filter=f"^{FIXED}$$", env={"BENCHMARK_TIME_UNIT": "us"}))
    assert value(run.case, "time") == pytest.approx(0.002)
    assert (ikbench.folder / "seen").read_text() == "BENCHMARK_TIME_UNIT=us\n"


@pytest.mark.parametrize(
    ("settings", "hint"),
    [
        ({"run": "./bench --benchmark_filter=x"}, "use the parameter `filter`"),
        ({"env": {"BENCHMARK_MIN_TIME": "1"}}, "use the parameter `min_time`"),
        ({"run": "THREADS=1 ./bench"}, "move it to `env: {THREADS: …}`"),
        ({"gates": ["time.p95 < 1s"]}, "mean"),
    ],
)
def test_mistakes_are_refused_on_loading(ikbench, settings, hint):
    assert hint in ikbench.refuse(suite(**settings))
