"""The real readers of each format accept what the real binary writes, whatever the names hold."""

import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
import xml.etree.ElementTree as ET

import consumers
import pytest
from driver import one

HOSTILE = [
    "=1+1",
    "@SUM(A1), -2; +3",
    '<b a="1">&amp;</b> ]]> <!--',
    "a|b \\| c\\",
    "it's `code` *and* _more_ ~~gone~~ [link](x) ![image](y) www.a.test/b_c x://a.test/*b*",
    "two\nlines\r# 100%0A",
    "bell\x07 \x1b[31m \x85 \uffff é",
]


def shown(text, newline="\\n"):
    """As a report spells it: a control character is written out."""
    text = text.replace("\n", "\0")
    text = re.sub(r"[\x01-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", text)
    return text.replace("\0", newline)


def hostile_suite():
    """Each name is a failing gate's, a value in a case's id, and why a case ended in error."""
    return {
        "name": 'the "<suite>" | 1.2',
        "benchmarks": [
            {"name": "a", "workload": "loop", "matrix": {"text": HOSTILE}, "samples": 6},
            *(
                {"name": f"broken{n}", "workload": "facts", "with": {"result": {"error": text}}}
                for n, text in enumerate(HOSTILE)
            ),
        ],
        "gates": [
            {"name": text, "benchmark": "a", "where": {"text": text}, "check": "time < 1us"}
            for text in HOSTILE
        ],
    }


def report(driver, kind, suite, *args):
    run = driver.run(suite, "--report", f"{kind}=report.{kind}", *args)
    return run, (driver.folder / f"report.{kind}").read_bytes().decode()


def read_junit(text):
    junitparser = consumers.module("junitparser")
    (suite,) = junitparser.JUnitXml.fromstring(text.encode())
    stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
    assert len({(test.classname, test.name) for test in suite}) == suite.tests
    return suite


def is_red(suite):
    return suite.failures + suite.errors > 0


def test_junit_keeps_names_as_text(scripted):
    run, text = report(scripted, "junit", hostile_suite())
    tests = {test.name: test for test in read_junit(text)}
    assert [gate["name"] for gate in run.gates] == HOSTILE
    for gate in run.gates:
        test = tests[shown(f"{gate['name']}: {gate['case']}").replace("\uffff", "\ufffd")]
        assert test.classname == 'the "<suite>" | 1_2.gates'
        (failure,) = test.result
        assert gate["reason"] in failure.message
        assert gate["reason"] in failure.text
    for number, name in enumerate(HOSTILE):
        (error,) = tests[f"broken{number}"].result
        assert shown(name, "\n").replace("\uffff", "\ufffd") in error.text


UNPROVEN = one(samples=2, gates=["time < 1s"])
SKIPPED = {"fault": "skip"}
BLOCK_EXPORT = ["sh", "-c", "rm -r out && touch out"]


@pytest.mark.parametrize(
    ("suite", "args", "code"),
    [
        (one(samples=6), [], 0),
        (one(samples=6, gates=["time < 1s"]), [], 0),
        (one(samples=6, gates=[{"check": "limit > 1GB/s", "optional": True}]), [], 0),
        (UNPROVEN, ["--allow-unproven"], 0),
        (one(samples=6, gates=["time < 1us"]), [], 1),
        (one(samples=6, gates=[{"name": "x", "check": f"time {op} 1s"} for op in "<>"]), [], 1),
        (UNPROVEN, [], 3),
        (one(samples=6, gates=["limit > 1GB/s"]), [], 3),
        (one(with_=SKIPPED), [], 3),
        (one(with_={"fault": "crash"}), [], 4),
        (one(samples=6), ["--report", "csv=/dev/full"], 4),
        (one("command", with_={"run": BLOCK_EXPORT}, samples=6), ["--export", "out"], 4),
    ],
)
def test_junit_is_red_exactly_when_the_exit_code_is_not_zero(scripted, suite, args, code):
    run, text = report(scripted, "junit", suite, *args)
    assert run.code == run.report["exit_code"] == code
    assert is_red(read_junit(text)) == (code != 0)


def test_an_interrupted_run_is_red_and_its_prometheus_file_is_never_partial(scripted):
    hang = {"count": 2, "fault": "hang", "pid_file": "pids"}
    earlier = scripted.write("speed.prom", "ikbench_run_exit_code 0\n")
    process = scripted.start(
        one(extra=[{"count": 1}, hang], samples=6),
        *("--report", "junit=report.xml", "--report", "prometheus=speed.prom"),
    )
    with earlier.open() as reader:
        deadline = time.monotonic() + 60
        while not (scripted.folder / "pids").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        during = earlier.read_text()
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(timeout=60) == 130
        # A reader that had the file open still has all of the old one.
        assert during == reader.read() == "ikbench_run_exit_code 0\n"
    assert 'ikbench_run_exit_code{suite="suite"} 130\n' in earlier.read_text()
    assert [path.name for path in scripted.folder.glob("speed*")] == ["speed.prom"]
    assert is_red(read_junit((scripted.folder / "report.xml").read_text()))


def test_a_prometheus_path_is_tried_before_anything_runs(scripted):
    suite = one(samples=6)
    assert "cannot write a report" in scripted.refuse(suite, "--report", "prometheus=gone/x.prom")
    assert "cannot write a report" in scripted.refuse(suite, "--report", "prometheus=.")
    both = ["--report", "prometheus=x.prom", "--report", "json=./x.prom"]
    assert "would overwrite" in scripted.refuse(suite, *both)


def test_a_prometheus_report_goes_through_a_link_or_a_pipe(scripted):
    link, pipe = scripted.folder / "report.prometheus", scripted.folder / "pipe"
    link.symlink_to(scripted.write("collector/speed.prom", ""))
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        _, text = report(scripted, "prometheus", one(samples=6), "--report", "prometheus=pipe")
        assert reader.read() == text != ""
    assert link.is_symlink()
    assert pipe.is_fifo()


def promtool_check(text):
    command = [consumers.program("promtool"), "check", "metrics"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def test_promtool_accepts_prometheus(scripted):
    suite = hostile_suite()
    suite["gates"].append(suite["gates"][0])
    own = {"ttft_ms": "ms", "hitCount": "count", "hits_total": "%", "rate": "/s", "heap": "MiB"}
    printed = json.dumps(dict.fromkeys(own, 5))
    metrics = {name: {"unit": unit, "better": "lower"} for name, unit in own.items()}
    suite["benchmarks"].append(
        {
            "name": "own",
            "workload": "command",
            "with": {"run": ["echo", printed], "metrics": metrics},
            "samples": 6,
        }
    )
    run, text = report(scripted, "prometheus", suite)
    done = promtool_check(text)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    assert promtool_check(text.replace('\\"', '"')).returncode != 0

    samples = [line.rsplit(" ", 1) for line in text.split("\n")[:-1] if not line.startswith("#")]
    values = {series: float(value) for series, value in samples}
    assert len(values) == len(samples)

    def select(name, *labels):
        wanted = [f"{name}{{", *labels]
        return [value for series, value in values.items() if all(w in series for w in wanted)]

    assert select("ikbench_value_seconds", 'metric="ttft_ms"', "median") == [0.005]
    assert select("ikbench_run_exit_code") == [run.code]
    for name in HOSTILE:
        label = "gate=" + json.dumps(shown(name), ensure_ascii=False)
        assert select("ikbench_gate_verdict", label, "FAIL") == [2 if name == HOSTILE[0] else 1]
    assert 'metric="limit"' not in text


def test_a_csv_reader_gets_the_values_and_no_formula(scripted):
    suite = hostile_suite()
    suite["benchmarks"].append({"name": "=b", "workload": "loop", "samples": 6})
    run, text = report(scripted, "csv", suite)
    rows = list(csv.DictReader(io.StringIO(text, newline=""), strict=True))
    for row in rows:
        assert None not in row
        assert not any(field.startswith(tuple("=+-@\t\r")) for field in row.values())
    cells = {(row["case"].lstrip("'"), row["metric"], row["statistic"]): row for row in rows}
    for case in run.report["cases"]:
        name = shown(case["id"])
        if case["status"] == "ok":
            row, metric = cells[name, "time", "median"], case["metrics"]["time"]
            figures = [float(row[key]) for key in ("value", "ci95_low", "ci95_high")]
            assert figures == [metric["value"], *metric["ci95"]]
            missing = cells[name, "limit", ""]
            assert (missing["value"], missing["reason"]) == ("", "no limit was given")
        else:
            row = next(row for row in rows if row["case"] == name)
            assert (row["status"], row["value"]) == ("error", "")
            assert row["reason"].lstrip("'") == shown(case["reason"], "\n")


def test_markdown_renders_names_as_text(scripted):
    run, text = report(scripted, "markdown", hostile_suite())
    extensions = ["-e", "table", "-e", "strikethrough", "-e", "autolink", "--unsafe"]
    html = subprocess.check_output(
        [consumers.program("cmark-gfm"), *extensions], input=text, text=True
    )
    html = html.replace("<br>", "\n").replace("\uffff", "\ufffd")
    page = ET.fromstring(f"<page>{html}</page>")
    assert page[0].text == 'FAIL: the "<suite>" | 1.2'
    ours = {
        "page",
        "h2",
        "h3",
        "p",
        "ul",
        "li",
        "strong",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert {element.tag for element in page.iter()} <= ours
    failures = [[cell.text for cell in row] for row in page.find("table/tbody")]
    for gate, row in zip(run.gates, failures, strict=True):
        title = f"{gate['name']} (suite.yaml:{gate['source']['line']})\n{gate['check']}"
        expected = ["FAIL", title, gate["case"], gate["reason"]]
        assert row == [shown(cell, "\n").replace("\uffff", "\ufffd") for cell in expected]


def test_compare_py_reads_gbench(scripted):
    compare = consumers.script("/usr/share/benchmark/compare.py")
    for name, seconds in [("old", 0.002), ("new", 0.003)]:
        suite = hostile_suite()
        suite["benchmarks"][0]["with"] = {"times": [seconds]}
        run = scripted.run(suite, "--report", f"gbench={name}.json")
    subprocess.run(
        [
            sys.executable,
            compare,
            "--dump_to_json",
            "diff.json",
            "benchmarks",
            "old.json",
            "new.json",
        ],
        cwd=scripted.folder,
        check=True,
    )
    rows = json.loads((scripted.folder / "diff.json").read_text())
    measured = [case["id"] for case in run.report["cases"] if case["status"] == "ok"]
    assert [row["name"] for row in rows] == [*measured, "OVERALL_GEOMEAN"]
    assert [row["measurements"][0]["time"] for row in rows] == pytest.approx([0.5] * len(rows))
    assert rows[0]["measurements"][0]["real_time"] == pytest.approx(2e6)


def test_bencher_holds_only_what_was_measured(scripted):
    run, text = report(scripted, "bencher", hostile_suite())
    benchmarks = json.loads(text)
    assert list(benchmarks) == [name for name, case in run.cases.items() if case["status"] == "ok"]
    for measures in benchmarks.values():
        assert list(measures) == ["latency", "bandwidth (B/s)", "bytes (B)"]
        assert measures["latency"] == pytest.approx(
            dict.fromkeys(["value", "lower_value", "upper_value"], 1e6)
        )
        assert measures["bytes (B)"] == {"value": 1e6}


def test_the_help_names_every_format(ikbench):
    formats = re.search(r"choose from: (.*) \(", ikbench.refuse(one(), "--report", "x=-"))[1]
    help_ = ikbench.call("run", "--help").stdout
    assert "prometheus" in formats
    assert all(name in help_ for name in formats.split(", "))


def test_a_real_comparison_reaches_every_report(scripted):
    variants = {"old": {"times": [0.001]}, "new": {"times": [0.0011]}}
    gate = {"regression": {"metric": "time", "tolerance": "3%"}}
    kinds = ["junit", "markdown", "csv", "prometheus"]
    requests = [word for kind in kinds for word in ("--report", f"{kind}=report.{kind}")]
    run = scripted.run(one(variants=variants, gates=[gate]), *requests)
    texts = {kind: (scripted.folder / f"report.{kind}").read_text() for kind in kinds}

    (comparison,) = run.report["comparisons"]
    assert (comparison["case"], comparison["kind"]) == ("a/variant:new", "paired")
    series = comparison["metrics"]["time"]
    figures = [series[key] for key in ("baseline", "candidate", "change")]
    assert figures == pytest.approx([0.001, 0.0011, 0.1])
    assert run.gates[0]["change"]["value"] == pytest.approx(0.1)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", run.report["ended"])
    assert re.search(r"bandwidth +1.00 GB/s +→ +909 MB/s +-9.1% .* worse", run.console)
    assert re.search(r"\| bandwidth \| 1.00 GB/s \| 909 MB/s \| -9.1% .* worse", texts["markdown"])
    assert any(
        "+10.0%" in result.text for test in read_junit(texts["junit"]) for result in test.result
    )
    rows = csv.DictReader(io.StringIO(texts["csv"]))
    changes = {row["metric"]: float(row["change"]) for row in rows if row["change"]}
    assert changes["time"] == series["change"]
    assert "ikbench_change_ratio{" in texts["prometheus"]
    assert promtool_check(texts["prometheus"]).returncode == 0
