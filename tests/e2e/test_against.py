"""`run --against` on a real repository with a real build, and the commits that runs record."""

import json
import subprocess
import sys

import pytest
from driver import one
from repository import Repository

# The tolerance is far above any machine's noise, and the planted slowdown far above that.
SUITE = """
    build: [cc, -O1, work.c, -o, work]
    benchmarks:
      - {name: work, workload: command, with: {run: [./work]}, budget: 60s}
    gates:
      - {benchmark: work, regression: {metric: cpu_time, tolerance: 100%}}
"""
COUNT = {"metrics": {"work": {"unit": "count", "better": "lower", "regex": r"(\d+)"}}}
NO_MORE_WORK = {"regression": {"metric": "work", "tolerance": "3%"}}


def source(millions):
    return f"int main(void) {{ for (volatile int i = 0; i < {millions}000000;) i = i + 1; }}\n"


@pytest.fixture
def project(ikbench):
    return Repository(ikbench, "my project")


def against(project, revision="HEAD", *options):
    return project.driver.run(project.folder / "speed.yaml", "--against", revision, *options)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_change_passes_a_slowdown_fails_and_the_base_is_built_once(project):
    base = project.commit({"work.c": source(2), "speed.yaml": SUITE})
    same = against(project)
    assert (same.code, same.verdicts) == (0, ["PASS"]), same.console
    assert list(same.cases) == ["work/variant:base", "work/variant:change"]
    assert f"Building {base[:7]}" in same.console

    project.write({"work.c": source(60)})
    slower = against(project)
    assert (slower.code, slower.verdicts) == (1, ["FAIL"]), slower.console
    assert f"Reusing {base[:7]}" in slower.console
    assert [slower.report[key] for key in ("commit", "dirty", "against")] == [base, True, base]


def test_the_users_files_index_and_repository_stay_as_they_were(project):
    suite = json.dumps(one("command", [NO_MORE_WORK], with_={"run": "cat count", **COUNT}))
    project.commit({"count": "100", "speed.yaml": suite})
    project.write({"count": "150", "staged": "a"})
    project.git("add", ".")
    project.write({"count": "200", "untracked": "b"})
    before = files_in(project.folder)
    run = against(project)
    assert [case["metrics"]["work"]["value"] for case in run.cases.values()] == [100, 200]
    assert files_in(project.folder) == before


@pytest.mark.parametrize("broken", ["the commit", "the work tree"])
def test_a_tree_that_does_not_build_is_an_error_that_quotes_the_compiler(project, broken):
    sources = ["int main(void) { return missing; }\n", source(1)]
    committed, edited = sources if broken == "the commit" else reversed(sources)
    project.commit({"work.c": committed, "speed.yaml": SUITE})
    project.write({"work.c": edited})
    for _ in range(2):  # A failed build must not be reused.
        done = project.driver.call("run", project.folder / "speed.yaml", "--against", "HEAD")
        said = " ".join(done.stderr.split())
        assert done.returncode == 4, said
        assert broken in said and "does not build" in said
        assert "work.c:1:25: error:" in said and "missing" in said


def test_python_imports_each_trees_module_with_a_suite_that_is_newer_than_the_base(project):
    project.commit({"tok.py": "def encode(): pass"})
    gate = {"regression": {"metric": "time", "tolerance": "100%"}}
    suite = one("python", [gate, "time > 0s"], with_={"call": "tok:encode"}, budget="60s")
    project.write({"tok.py": "def encode(): sum(range(9999))", "speed.yaml": json.dumps(suite)})
    run = against(project)
    assert [(gate["case"], gate["verdict"]) for gate in run.gates] == [
        ("a/variant:change", "FAIL"),
        ("a/variant:change", "PASS"),
    ]


def test_a_program_that_the_base_lacks_is_not_taken_from_the_work_tree(project):
    project.commit({})
    suite = one("command", [NO_MORE_WORK], with_={"run": "./count", **COUNT})
    project.write({"count": "#!/bin/sh\necho 1", "speed.yaml": json.dumps(suite)})
    run = against(project)
    assert (run.code, run.cases["a/variant:base"]["status"]) == (4, "error")
    assert "only the other commit has errors" in run.console


@pytest.mark.parametrize("route", ["cwd", "PATH", "link"])
def test_no_route_leads_the_base_to_the_work_trees_program(project, ikbench, route):
    (ikbench.folder / "link").symlink_to(project.folder)
    ikbench.env["PATH"] += f":{project.folder}"
    parameters = {
        "cwd": {"run": ["../count"], "cwd": "scratch"},
        "PATH": {"run": ["sh", "-c", "count"]},
        "link": {"run": [str(ikbench.folder / "link/count")]},
    }[route]
    suite = one("command", [NO_MORE_WORK], with_=parameters | COUNT, setup="mkdir scratch")
    project.commit({"count": "#!/bin/sh\necho 1", "speed.yaml": json.dumps(suite)})
    project.write({"count": "#!/bin/sh\necho 2"})
    assert against(project).verdicts == ["FAIL"]


def test_a_build_that_writes_outside_its_tree_is_refused(project, ikbench):
    shared = str(ikbench.folder / "count")
    suite = one("command", [NO_MORE_WORK], with_={"run": [shared], **COUNT})
    suite["build"] = ["cp", "count", shared]
    project.commit({"count": "#!/bin/sh\necho 1", "speed.yaml": json.dumps(suite)})
    for _ in range(2):
        assert "both trees" in ikbench.refuse(project.folder / "speed.yaml", "--against", "HEAD")


@pytest.mark.parametrize(
    ("env", "verdict"), [({}, "NOT RUN"), ({"PYTHONPATH": "src"}, "FAIL")], ids=["bare", "mended"]
)
def test_an_editable_install_cannot_hide_a_change(project, env, verdict):
    parameters = {"run": [".venv/bin/python", "-B", "-c", "import tok"], "env": env, **COUNT}
    suite = one("command", [NO_MORE_WORK], with_=parameters)
    project.commit({"src/tok.py": "print(1)", "speed.yaml": json.dumps(suite)})
    project.write({"src/tok.py": "print(20)"})
    venv = project.folder / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "tok.pth").write_text(str(project.folder / "src"))
    run = against(project)
    assert run.verdicts == [verdict], run.console


def test_mistakes_are_refused_before_anything_is_built(project, ikbench):
    project.commit({"work.c": source(1), "speed.yaml": SUITE})
    suite = project.folder / "speed.yaml"
    assert "names no commit" in ikbench.refuse(suite, "--against", "mian")
    assert "in a git work tree" in ikbench.refuse(SUITE, "--against", "HEAD")
    project.write({"speed.yaml": SUITE.replace("budget: 60s", "variants: {a: {}, b: {}}")})
    assert "--against makes the variants" in ikbench.refuse(suite, "--against", "HEAD")
    assert not (project.folder / "work").exists()


def test_history_names_the_commits_around_a_step_and_fails_only_while_it_is_new(project, ikbench):
    suite = one("command", with_={"run": "cat count", **COUNT}, samples=6, warmup=0)
    commits, codes = [], []
    for count in [100] * 6 + [200] * 6:
        commits.append(project.commit({"count": str(count), "speed.yaml": json.dumps(suite)}))
        run = ikbench.run(project.folder / "speed.yaml")
        assert (run.report["commit"], run.report["dirty"]) == (commits[-1], False)
        done = ikbench.call("history", "speed", "--metric", "work", "--fail-on-step")
        codes.append(done.returncode)
    assert sorted(codes) == [0] * 11 + [1] and codes.index(1) > 6
    assert f"between the commits {commits[5][:7]}" in " ".join(done.stdout.split())
    report = ikbench.call("history", "speed", "--metric", "work", "--report", "json=-").stdout
    (step,) = json.loads(report)["trends"][0]["steps"]
    assert step["commits"] == {"before": commits[5], "after": commits[6]}
