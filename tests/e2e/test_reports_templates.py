"""The CI templates are valid, and their scripts gate a change in a real repository."""

import json
import re
import subprocess
import xml.etree.ElementTree as ET

import consumers
import pytest
import yaml
from driver import ROOT
from repository import Repository

GITHUB = ROOT / "ci/templates/github-actions.yml"
GITLAB = ROOT / "ci/templates/gitlab-ci.yml"


def test_actionlint_accepts_the_workflow(tmp_path):
    def lint(text):
        command = [consumers.program("actionlint"), "-"]
        return subprocess.run(
            command, input=text, cwd=tmp_path, capture_output=True, text=True, check=False
        )

    done = lint(GITHUB.read_text())
    assert done.returncode == 0, done.stdout + done.stderr
    assert lint(GITHUB.read_text().replace("vars.", "varz.")).returncode == 1


def suite_of(template):
    """The one in its instructions, gating a count that the program prints in place of its time."""
    suite = yaml.safe_load("\n".join(re.findall(r"^# {6}(.*)", template.read_text(), re.MULTILINE)))
    suite["benchmarks"][0]["with"] |= {"metrics": {"work": {"unit": "count", "better": "lower"}}}
    suite["gates"][0]["regression"]["metric"] = "work"
    return json.dumps(suite)


def github_script():
    """Every step but the first, which installs packages."""
    script = ["mkdir job && cd job"]
    for step in yaml.safe_load(GITHUB.read_text())["jobs"]["speed"]["steps"][1:]:
        if step.get("uses", "").startswith("actions/checkout"):
            depth, path = step["with"]["fetch-depth"], step["with"]["path"]
            script.append(f'git clone --depth {depth} "$PROJECT" {path}')
        script.append(step.get("run", ""))
    return script


def gitlab_script():
    script = yaml.safe_load(GITLAB.read_text())["speed"]["script"]
    return ['git clone --depth 1 "$PROJECT" job', "cd job", *script]


@pytest.mark.parametrize(("work", "code"), [(100, 0), (110, 1)])
@pytest.mark.parametrize(
    ("template", "script"),
    [(GITHUB, github_script), (GITLAB, gitlab_script)],
    ids=["github", "gitlab"],
)
def test_the_script_gates_the_change_against_its_base(ikbench, template, script, work, code):
    def bench(count):
        return f"#!/bin/sh\necho '{json.dumps({'work': count})}'\n"

    link = f"mkdir build && ln -s '{ikbench.binary.resolve()}' build/"
    build = f'#!/bin/sh\ncd "$(dirname "$0")/.." && {link}\n'
    source = Repository(ikbench, "source").commit({"ci/build": build})
    project = Repository(ikbench)
    makefile = "bench: script\n\tcp script bench\n"
    base = project.commit({"Makefile": makefile, "script": bench(100)})
    project.commit({"script": bench(work), "speed.yaml": suite_of(template)})
    variables = {
        "SUITE": "speed.yaml",
        "IKBENCH_SOURCE": (ikbench.folder / "source").as_uri(),
        "IKBENCH_REF": source,
        "PROJECT": (ikbench.folder / "project").as_uri(),
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
        "TMPDIR": str(ikbench.folder),
    }
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", "\n".join(script())],
        cwd=ikbench.folder,
        env=ikbench.env | variables,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == code, done.stdout + done.stderr
    gate = ET.parse(ikbench.folder / "job/report.xml").find(
        ".//*[@name='no slower: bench/variant:change']"
    )
    assert gate[0].tag == ("failure" if code else "system-out")
    assert list((ikbench.folder / "job/evidence").rglob("ev_*"))
