"""What reports say of variants beside their change."""

import re
import shutil

import pytest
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
