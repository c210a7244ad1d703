"""What reports say of variants beside their change."""

import csv
import json
import re
import shutil

import pytest
import toy_model
from driver import one

GATE = {"regression": {"metric": "time", "tolerance": "5%"}}


def test_a_copy_of_the_baseline_is_named_in_every_report(ikbench):
    shutil.copy("/bin/true", ikbench.folder / "copy")
    variants = {
        "old": {"run": ["/bin/true", "a"]},
        "copy": {"run": ["./copy", "a"]},
        "arguments": {"run": ["/bin/true", "b"]},
        "env": {"run": ["/bin/true", "a"], "env": {"MODE": "new"}},
        "program": {"run": ["/bin/echo", "a"]},
    }
    formats = ["markdown", "junit", "html"]
    options = [word for name in formats for word in ("--report", f"{name}=report.{name}")]
    run = ikbench.run(one("command", variants=variants, samples=2, gates=[GATE]), *options)
    said = "compared with itself"
    assert [said in gate["reason"] for gate in run.gates] == [True, False, False, False]
    assert said in " ".join(run.console.split())
    for name in formats:
        assert said in (ikbench.folder / f"report.{name}").read_text()


FORMATS = ["markdown", "junit", "html", "csv", "gbench", "bencher", "prometheus"]


def reports_of(driver, suite):
    driver.env["GITHUB_ACTIONS"] = "true"
    run = driver.run(suite, *(f"--report={name}=report.{name}" for name in FORMATS))
    return run, {name: (driver.folder / f"report.{name}").read_text() for name in FORMATS}


def test_reports_for_programs_mark_only_the_case_concerned(scripted):
    variants = {"a": {"times": [1]}, "b": {"times": [1]}, "c": {"times": [2]}}
    run, texts = reports_of(scripted, one("fresh", variants=variants, samples=2))
    said, case = "compared with itself", "a/variant:b"
    rows = csv.DictReader(texts["csv"].splitlines())
    assert {row["case"] for row in rows if said in row["notes"]} == {case}
    rows = json.loads(texts["gbench"])["benchmarks"]
    assert [row["name"] for row in rows if said in row.get("label", "")] == [case]
    measures = json.loads(texts["bencher"]).items()
    assert {name: each[said] for name, each in measures if said in each} == {case: {"value": 1}}
    gauge = r'^ikbench_compared_with_itself\{.*case="(.*)"\} 1$'
    assert re.findall(gauge, texts["prometheus"], re.MULTILINE) == [case]
    assert re.findall(f"::notice .*{said}%0A(.*)", run.console) == [case]
    assert f"{case}: both variants" in texts["junit"]


@pytest.mark.parametrize(
    ("host", "path", "model", "is_same"),
    [
        ("127.0.0.1", "/", "tiny", True),
        ("localhost", "/v1", "tiny", True),
        ("127.0.0.1", "", "large", False),
        (None, "", "tiny", False),
    ],
)
def test_a_server_that_is_its_own_reference(ikbench, host, path, model, is_same):
    with toy_model.running() as server, toy_model.running() as other:
        server.models = ("tiny", "large")
        reference = f"http://{host}:{server.server_port}{path}" if host else other.url
        settings = {"url": server.url, "model": "tiny"}
        settings |= {"reference": reference, "reference_model": model}
        suite = one("serve_quality", ["agreement >= 50%", "requests == 24"], with_=settings)
        run, texts = reports_of(ikbench, suite)
    said = "compared with itself"
    assert run.code == 0, run.console
    assert [said in gate["reason"] for gate in run.gates] == [is_same, False]
    assert ("::notice" in run.console) == is_same
    assert {name: said in text for name, text in texts.items()} == dict.fromkeys(FORMATS, is_same)


def test_like_variants_are_named_without_a_gate(scripted):
    run = scripted.run(one(variants={"a": None, "b": None}, samples=2))
    assert run.code == 0
    assert "note: both variants have the same settings" in run.console
    assert "compared with itself" in run.report["comparisons"][0]["notes"][0]


@pytest.mark.parametrize(
    ("old", "new", "has_tail"),
    [([1], [1, 1, 1, 8], True), ([1, 8, 1, 1], [1, 1, 1, 8], False), ([1], [8], False)],
)
def test_a_new_tail_is_told(scripted, old, new, has_tail):
    variants = {"old": {"times": old}, "new": {"times": new}}
    run = scripted.run(one("fresh", variants=variants, samples=40, warmup=0, gates=[GATE]))
    told = "10 of 40 samples are around 8.00 s, against a usual 1.00 s"
    assert (told in run.gates[0]["reason"]) == has_tail
    assert ("tail" in run.gates[0]["reason"]) == has_tail


def test_the_two_figures_agree_with_the_change(scripted):
    # The sides' medians are 4 and 3, yet two blocks in three are half as slow again.
    variants = {"old": {"times": [2, 4, 6]}, "new": {"times": [3, 6, 1]}}
    run = scripted.run(one("fresh", variants=variants, samples=9, warmup=0, gates=[GATE]))
    assert re.search(r"time \+50.0% .*: 4.00 s → 6.00 s", run.gates[0]["reason"])
    assert re.search(r"bandwidth +250 kB/s +→ +167 kB/s +-33.3%", run.console)
