"""The CI templates are valid."""

import subprocess

import consumers
from driver import ROOT

GITHUB = ROOT / "ci/templates/github-actions.yml"


def test_actionlint_accepts_the_workflow(tmp_path):
    def lint(text):
        command = [consumers.program("actionlint"), "-"]
        return subprocess.run(
            command, input=text, cwd=tmp_path, capture_output=True, text=True, check=False
        )

    done = lint(GITHUB.read_text())
    assert done.returncode == 0, done.stdout + done.stderr
    assert lint(GITHUB.read_text().replace("vars.", "varz.")).returncode == 1
