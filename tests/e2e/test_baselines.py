"""Stored runs as baselines, and the commands that read them."""

import json
import shutil

import pytest
from driver import one

# The suite's times come from a parameter that is under test, as a program's binary is.
HISTORY = [1.0, 1.002, 0.998, 1.001, 0.999]


def suite(noise=None, **keys):
    regression = {"metric": "time", "tolerance": "3%"} | ({"noise": noise} if noise else {})
    keys["with_"] = {"times": ["${time}"], **keys.get("with_", {})}
    return one(samples=6, gates=[{"regression": regression}], **keys) | {"vars": {"time": 1}}


def measure(driver, time, *args, **keys):
    return driver.run(suite(**keys), "--set", f"time={time}", *args)


def report_of(driver, *args):
    done = driver.call(*args, "--report", "json=-")
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


@pytest.fixture
def history(scripted):
    return [measure(scripted, time) for time in HISTORY]


def test_without_a_baseline_the_gate_is_not_run(scripted):
    for args in (["--baseline", "last:5"], []):
        run = measure(scripted, 1, *args)
        assert (run.verdicts, run.code) == (["NOT RUN"], 3)


def test_one_run_is_unproven_until_its_noise_is_declared(scripted):
    base = ["--baseline", measure(scripted, 1).report["run"][3:9]]
    run = measure(scripted, 2, *base)
    assert run.verdicts == ["UNPROVEN"]
    assert "ikbench noise" in run.gates[0]["reason"]
    for time, verdict in [(1.005, "PASS"), (1.04, "UNPROVEN"), (1.06, "FAIL")]:
        run = measure(scripted, time, *base, noise="2%")
        assert run.verdicts == [verdict]
        assert run.gates[0]["change"]["ci95"] == pytest.approx([time - 1.02, time - 0.98])


def test_last_n_takes_the_newest_results_that_did_not_fail(scripted, history):
    failed = measure(scripted, 1.05, "--baseline", "last:4")
    assert (failed.verdicts, failed.code) == (["FAIL"], 1)
    scripted.run(one("facts") | {"name": "another"})
    run = measure(scripted, 1.01, "--baseline", "last:4")
    assert (run.verdicts, run.code) == (["PASS"], 0)
    (comparison,) = run.report["comparisons"]
    sources = run.record(comparison["evidence_id"])["data"]["sources"]
    assert sources == [each.case["evidence_id"] for each in [*history[:0:-1], run]]
    assert comparison["differences"] == ['times was ["0.999"], is ["1.01"]']


def test_a_named_baseline_is_frozen(scripted, history):
    assert scripted.call("baseline", "set", "v1.0", "last:5").returncode == 0
    for _ in range(5):
        measure(scripted, 1.1)
    assert measure(scripted, 1.1, "--baseline", "last:5").verdicts == ["PASS"]
    assert measure(scripted, 1.1, "--baseline", "v1.0").verdicts == ["FAIL"]
    row = scripted.call("baseline", "list").stdout.splitlines()[1].split()
    assert row[:3] == ["v1.0", "5", history[-1].report["run"][:15]]


def test_an_export_carries_a_history_to_another_store(scripted):
    for time in HISTORY:
        measure(scripted, time, "--export", "kept")
    shutil.rmtree(scripted.folder / "runs")
    assert measure(scripted, 1.05, "--baseline", "kept").verdicts == ["FAIL"]
    assert scripted.call("baseline", "set", "main", "kept").returncode == 0
    shutil.rmtree(scripted.folder / "kept")
    assert measure(scripted, 1, "--baseline", "main").verdicts == ["PASS"]


@pytest.mark.parametrize("reference", ["latest", "last:3", "kept", "named"])
def test_an_edited_baseline_is_refused(scripted, reference):
    case = measure(scripted, 1, "--export", "kept").case["evidence_id"]
    scripted.call("baseline", "set", "named", "latest")
    for path in (f"runs/{case}/evidence.json", f"kept/evidence/{case}.json"):
        record = json.loads((scripted.folder / path).read_text())
        record["metrics"][0]["value"] = 9
        scripted.write(path, json.dumps(record))
    before = set(scripted.folder.glob("runs/ev_*"))
    done = scripted.call("run", "suite.yaml", "--baseline", reference)
    assert (done.returncode, set(scripted.folder.glob("runs/ev_*"))) == (2, before)
    assert "has been edited" in done.stderr


def test_a_baseline_that_does_not_apply_says_why_with_both_values(scripted):
    measure(scripted, 1, with_={"size": "4KiB"})
    run = measure(scripted, 9, "--baseline", "latest", noise="1%", with_={"size": "8KiB"})
    assert (run.verdicts, run.code) == (["NOT RUN"], 3)
    assert "size was 4KiB, is 8KiB" in run.gates[0]["reason"]


def test_another_gpu_does_not_apply_but_another_driver_is_listed(scripted):
    def on(name, driver, *args):
        result = {
            "metrics": {"rate": [5] * 6},
            "identity": {"gpu": {"name": name, "driver": driver}},
        }
        gate = {"regression": {"metric": "rate", "tolerance": "3%", "noise": "1%"}}
        return scripted.run(one("stream", with_={"result": result}, gates=[gate]), *args)

    base = ["--baseline", on("H100", "550").report["run"]]
    assert "recorded on H100, this is A100" in on("A100", "550", *base).gates[0]["reason"]
    run = on("H100", "570", *base)
    assert run.verdicts == ["PASS"]
    assert "the driver was 550, is 570" in run.console


def test_a_baseline_from_before_arm_cpus_had_names_still_applies(scripted):
    def on(cpuinfo, *args):
        scripted.write("root/proc/cpuinfo", cpuinfo)
        return measure(scripted, 1, *args, noise="1%")

    scripted.env["IKBENCH_SYSROOT"] = str(scripted.folder / "root")
    on("processor : 0")
    grace = on("CPU implementer : 0x41\nCPU part : 0xd4f", "--baseline=latest")
    assert grace.verdicts == ["PASS"], grace.console
    run = on("CPU implementer : 0x41\nCPU part : 0xd0c", "--baseline", grace.report["run"])
    assert "recorded on Neoverse-V2, this is Neoverse-N1" in run.gates[0]["reason"]


def test_a_default_that_is_spelled_out_is_the_same_case(scripted):
    measure(scripted, 1)
    run = measure(scripted, 1, "--baseline", "latest", noise="1%", matrix={"size": ["1000kB"]})
    assert (run.gates[0]["case"], run.verdicts) == ("a/size:1MB", ["PASS"])


def test_a_new_case_does_not_count_and_a_lost_one_is_not_run(scripted):
    def with_axis(values, *args):
        keys = {"with_": {"run": "x ${n}"}, "matrix": {"n": values}, "noise": "1%"}
        return measure(scripted, 1, *args, **keys)

    base = ["--baseline", with_axis([1, 2]).report["run"]]
    run = with_axis([1, 2, 3], *base)
    assert (run.verdicts, run.code, run.report["comparisons"][2]["kind"]) == (
        ["PASS"] * 2,
        0,
        "new",
    )
    run = with_axis([1], *base)
    assert (run.verdicts, run.gates[1]["case"], run.code) == (["PASS", "NOT RUN"], "a/n:2", 3)
    assert with_axis([1, 2], *base, "--filter", "n:1").code == 0


def test_another_suites_run_is_no_baseline(scripted):
    scripted.run({"benchmarks": [{"name": "other", "workload": "facts"}]})
    run = measure(scripted, 1, "--baseline", "latest")
    assert (run.verdicts, run.code) == (["NOT RUN"], 3)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("run suite.yaml --baseline gone", "is no path, and no record"),
        ("run suite.yaml --baseline last:x", "last:10"),
        ("run suite.yaml --baseline .", "holds no run"),
        ("run suite.yaml --baseline suite.yaml", "no evidence record"),
        ("run suite.yaml --export suite.yaml", "cannot export"),
        ("report last:3", "only be a baseline"),
        ("report latest", "holds no run"),
        ("baseline set ../x latest", "cannot be called"),
        ("baseline set x latest", "no such run"),
        ("baseline", "subcommand"),
    ],
)
def test_a_bad_reference_is_exit_2(scripted, args, words):
    scripted.suite_path(suite())
    done = scripted.call(*args.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_report_gives_what_run_gave(scripted, history):
    both = suite()
    both["benchmarks"].append({"name": "b", "workload": "fresh", "variants": {"x": {}, "y": {}}})
    run = scripted.run(both, "--set", "time=2", "--baseline", "last:5", "--export", "kept")
    for reference in ("latest", run.report["run"], f"runs/{run.report['run']}", "kept"):
        assert report_of(scripted, "report", reference) == (1, run.report)
    assert run.console.endswith(scripted.call("report").stdout)
    assert scripted.call("report", run.cases["a"]["evidence_id"]).returncode == 2


def test_compare_judges_stored_runs_by_their_gates_or_by_options(scripted, history):
    measure(scripted, 1.05)
    code, report = report_of(scripted, "compare", "last:5", "latest")
    assert (code, report["gates"][0]["check"]) == (1, "time rises by at most 3%")
    assert report_of(scripted, "compare", "last:5", "latest", "--tolerance", "8%")[0] == 0
    first = history[0].report["run"]
    assert report_of(scripted, "compare", first, "latest")[0] == 3
    options = ["--metric", "bandwidth", "--noise", "1%"]
    code, report = report_of(scripted, "compare", first, "latest", *options)
    assert (code, report["gates"][0]["check"]) == (1, "bandwidth falls by at most 3%")
    assert scripted.call("compare", first, "latest", "--metric", "tme").returncode == 2


def test_compare_reads_two_files_of_google_benchmark(ikbench):
    def write(name, cpus=2, **times):
        rows = [
            {"name": key, "iterations": 9, "real_time": time, "cpu_time": time, "time_unit": "us"}
            for key, time in times.items()
        ]
        ikbench.write(name, json.dumps({"context": {"num_cpus": cpus}, "benchmarks": rows}))
        return name

    files = [
        write("old.json", same=10, slow=10, lost=1),
        write("new.json", same=10, slow=12, new=1),
    ]
    code, report = report_of(ikbench, "compare", *files, "--noise", "2%")
    assert code == 1
    assert [(gate["case"], gate["verdict"]) for gate in report["gates"]] == [
        ("gbench/name:same", "PASS"),
        ("gbench/name:slow", "FAIL"),
        ("gbench/name:lost", "NOT RUN"),
    ]
    assert report_of(ikbench, "compare", *files)[0] == 3
    code, report = report_of(ikbench, "compare", write("big.json", 64, same=10), files[1])
    assert "the number of CPUs was 64, is 2" in report["gates"][0]["reason"]


def test_noise_says_what_can_be_gated_and_leaves_the_history_alone(scripted):
    latest = measure(scripted, 1).report["run"]
    noisy = one("fresh", with_={"times": [1]}, variants={"x": {}, "y": {}}, samples=20)
    noisy["benchmarks"].append(
        {
            "name": "b",
            "workload": "command",
            "with": {"run": "true"},
            "variants": {"x": {}, "y": {}},
            "samples": 40,
        }
    )
    done = scripted.call("noise", scripted.suite_path(noisy), "--rounds", "3", "--json")
    assert done.returncode == 0, done.stderr
    steady, real = json.loads(done.stdout)["cases"]
    assert (steady["id"], steady["noise"], set(steady["tolerance"].values())) == ("a", 0, {0})
    assert (real["id"], real["metric"], real["blocks"]) == ("b", "time", 40)
    assert 0 < real["noise"] < real["tolerance"]["one_run"]
    assert real["tolerance"]["paired"] > 0
    assert report_of(scripted, "report")[1]["run"] == latest


def test_a_gate_with_nothing_to_compare_does_not_pass(scripted):
    both = suite(noise="1%")
    both["benchmarks"].append({"name": "other", "workload": "facts"})
    partial = scripted.run(both, "--filter", "other").report["run"]
    run = scripted.run(both, "--baseline", partial)
    assert (run.code, run.verdicts) == (3, ["NOT RUN"])
    assert "did not measure it" in run.gates[0]["reason"]
    both["benchmarks"][0]["name"] = both["gates"][0]["benchmark"] = "renamed"
    run = scripted.run(both, "--baseline", "latest")
    assert (run.code, run.verdicts) == (3, ["NOT RUN"])


def test_a_declared_noise_widens_with_the_number_of_comparisons(scripted):
    for cases, verdict in [(1, "FAIL"), (20, "UNPROVEN")]:
        keys = {"noise": "10%", "matrix": {"count": list(range(cases))}}
        measure(scripted, 1, **keys)
        assert measure(scripted, 1.15, "--baseline", "latest", **keys).verdicts == [verdict] * cases


def test_too_few_samples_decide_nothing_against_a_history(scripted, history):
    few = suite()
    few["benchmarks"][0]["samples"] = 5
    run = scripted.run(few, "--baseline", "last:5")
    assert run.verdicts == ["UNPROVEN"]
    assert "this gate can never pass" in run.console


def test_a_failure_does_not_hide_in_an_export_but_can_be_accepted_by_name(scripted):
    for time in HISTORY:
        measure(scripted, time, "--export", "kept")
    slow = [measure(scripted, 2, "--baseline", "kept", "--export", "kept") for _ in range(3)]
    assert [run.code for run in slow] == [1, 1, 1]
    scripted.call("baseline", "set", "accepted", *(run.report["run"] for run in slow))
    assert measure(scripted, 2, "--baseline", "accepted").code == 0
    assert scripted.call("compare", "latest", "latest").returncode == 2
