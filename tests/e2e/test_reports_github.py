"""Under GitHub Actions, a run adds to the step's summary and annotates its gates."""

import re
from urllib.parse import unquote

import pytest
from driver import one

SUITE = """
    benchmarks:
      - {name: a, workload: loop, samples: 6}
    gates:
      - {name: fine, benchmark: a, check: time < 1s}
      - {name: "50%0A, slow::\\nindeed", benchmark: a, check: time < 1us}
"""
MEBIBYTE = 1 << 20


@pytest.fixture
def runner(scripted):
    scripted.env |= {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(scripted.folder),
        "GITHUB_STEP_SUMMARY": str(scripted.folder / "summary.md"),
    }
    return scripted


def annotations(log):
    """The level, properties and message of each workflow command."""
    return [
        (
            level,
            {
                key: unquote(value)
                for key, value in (p.split("=", 1) for p in properties.split(","))
            },
            unquote(message),
        )
        for level, properties, message in re.findall(r"^::(\w+) (.*?)::(.*)$", log, re.MULTILINE)
    ]


def test_a_failure_is_annotated_and_summarised_beside_a_report_on_stdout(runner):
    summary = runner.write("summary.md", "| an earlier | table |")
    run = runner.run(SUITE, "--report", "markdown=report.md")
    properties = {"file": "suite.yaml", "line": "5", "title": "FAIL: 50%0A, slow::\\nindeed"}
    assert annotations(run.console) == [("error", properties, f"a: {run.gates[1]['reason']}")]
    report = (runner.folder / "report.md").read_text()
    assert report.startswith("## FAIL")
    assert summary.read_text() == "| an earlier | table |\n\n" + report


def test_nothing_is_added_outside_actions(runner):
    del runner.env["GITHUB_ACTIONS"]
    assert annotations(runner.run(SUITE).console) == []
    assert not (runner.folder / "summary.md").exists()


@pytest.mark.parametrize(
    ("workspace", "checkout", "expected"),
    [(".", ".", "code/a,b/speed.yaml"), (".", "code", "a,b/speed.yaml"), ("other", "code", None)],
)
@pytest.mark.parametrize("in_home", [False, True])
def test_the_path_starts_at_the_root_of_the_repository(
    runner, workspace, checkout, expected, in_home
):
    suite = runner.write("code/a,b/speed.yaml", SUITE)
    for folder in ("other", f"{checkout}/.git"):
        (runner.folder / folder).mkdir()
    runner.env["GITHUB_WORKSPACE"] = str(runner.folder / workspace)
    if in_home:
        runner.env["HOME"] = str(runner.folder)
    ((_, properties, message),) = annotations(runner.run(suite).console)
    assert properties.get("file") == expected
    assert ("speed.yaml:5" in message) == (expected is None)


@pytest.mark.parametrize(
    ("suite", "args", "levels"),
    [
        (one(samples=6, gates=["time < 1s"]), [], []),
        (one(samples=2, gates=["time < 1s"]), [], ["error"]),
        (one(samples=2, gates=["time < 1s"]), ["--allow-unproven"], ["warning"]),
        (one(with_={"fault": "crash"}), [], ["error"]),
        (one(with_={"fault": "skip"}), [], ["error"]),
    ],
)
def test_errors_follow_the_exit_code(runner, suite, args, levels):
    run = runner.run(suite, *args)
    assert [level for level, _, _ in annotations(run.console)] == levels
    assert ("error" in levels) == (run.code != 0)


def test_the_summary_fits_what_is_left_of_the_limit(runner):
    summary = runner.write("summary.md", "x" * (MEBIBYTE - 350))
    runner.run(SUITE)
    text = summary.read_text()
    assert len(text.encode()) <= MEBIBYTE
    assert text.lstrip("x\n").startswith("## FAIL")
    assert text.endswith("The rest did not fit.\n")


@pytest.mark.parametrize("path", ["full.md", "gone/summary.md"])
def test_a_summary_that_cannot_be_written_is_a_warning(runner, path):
    full = runner.write("full.md", "x" * MEBIBYTE)
    runner.env["GITHUB_STEP_SUMMARY"] = path
    run = runner.run(one(samples=6))
    assert run.code == 0
    assert "warning: cannot write the step's summary" in run.console
    assert full.stat().st_size == MEBIBYTE
