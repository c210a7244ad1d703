"""What a gate may conclude from its limit's unit, from single samples and from open intervals."""

import json

import pytest
from driver import one


@pytest.mark.parametrize(
    "unit", ["kframes", "mimages", "gpixels", "tflops", "pflops", "megarows", "kqueries"]
)
def test_a_rates_prefix_is_never_dropped(scripted, unit):
    assert "a rate takes no prefix" in scripted.refuse(one(with_={"rate": f"3 {unit}/s"}))


def test_a_thing_may_start_with_a_prefixs_letter(scripted):
    things = ["keys", "kernels", "messages", "msgs", "matmuls", "graphs", "tasks", "pages", "edges"]
    rates = [f"{n + 1} {thing}/s" for n, thing in enumerate(things)]
    assert (
        scripted.list(one(matrix={"rate": rates}))[: len(rates)]
        == scripted.list(one(matrix={"rate": [f"{n + 1}/s" for n in range(len(things))]}))[
            : len(rates)
        ]
    )


def test_equality_with_a_count_holds_for_every_sample(ikbench):
    script = """
        echo >> count; n=$(wc -l < count)
        echo "{\\"lost\\": $((n == 4)), \\"late\\": $((n == 9)),"
        echo " \\"done\\": $((8 - (n == 2))), \\"ok\\": 5}"
    """
    ikbench.write("count.sh", script)
    metrics = {
        name: {"unit": "count", "better": "lower"} for name in ("lost", "late", "done", "ok")
    }
    checks = {
        "lost == 0": "FAIL",
        "8 == done": "FAIL",
        "lost + late == 0": "FAIL",
        "lost == late": "UNPROVEN",
        "ok == 5": "PASS",
        "lost.min == 0": "PASS",
        "lost <= 0": "PASS",
    }
    gates = [*checks, {"check": "late == 0", "confidence": "none"}]
    given = {"run": "sh count.sh", "metrics": metrics}
    run = ikbench.run(one("command", with_=given, samples=15, warmup=0, gates=gates))
    assert run.verdicts == [*checks.values(), "FAIL"]
    assert "every sample, and done is from 7 to 8" in run.gates[1]["reason"]


def test_an_estimate_proves_its_closed_end(scripted):
    checks = {
        "capacity >= 4/s": "PASS",
        "capacity >= 5/s": "UNPROVEN",
        "capacity <= 9/s": "UNPROVEN",
        "capacity < 4/s": "FAIL",
    }
    result = {"metrics": {"capacity": {"value": 4, "low": 4}}}
    run = scripted.run(one("stream", with_={"result": result}, gates=checks))
    assert run.verdicts == list(checks.values())


@pytest.mark.parametrize(("iterations", "verdict"), [(1, "PASS"), (50, "UNPROVEN")])
def test_batch_means_do_not_bound_the_worst_operation(scripted, iterations, verdict):
    gates = ["time.max <= 2ms", "bandwidth.min >= 1MB/s", "time.max <= 1us", "time.min <= 2ms"]
    run = scripted.run(one(iterations=iterations, samples=6, gates=gates))
    assert run.verdicts == [verdict, verdict, "FAIL", "PASS"]
    assert ("`iterations: 1`" in run.gates[0]["reason"]) == (iterations > 1)


@pytest.mark.parametrize("repetitions", [0, 3])
def test_older_google_benchmark_aggregates_are_no_cases(ikbench, repetitions):
    for file, spread in (("old.json", 2), ("new.json", 90)):
        times = [("BM_Copy/8", 700)] * repetitions
        times += [("BM_Copy/8_mean", 700), ("BM_Copy/8_stddev", spread), ("BM_Row_mean", 40)]
        rows = [{"name": n, "real_time": t, "cpu_time": t, "time_unit": "us"} for n, t in times]
        rows.append({"name": "BM_Copy_RMS", "rms": spread})
        ikbench.write(file, json.dumps({"benchmarks": rows}))
    done = ikbench.call("compare", "old.json", "new.json", "--noise", "1%", "--report", "json=-")
    assert done.returncode == 0, done.stderr
    cases = json.loads(done.stdout)["cases"]
    assert sorted(case["metrics"]["time"]["value"] for case in cases) == pytest.approx([4e-5, 7e-4])
