"""The nightly templates' commands qualify a machine, and systemd accepts its units."""

import re
import shlex
import subprocess

import consumers
import pytest
import yaml
from driver import ROOT
from fake_machine import healthy, install

TEMPLATES = ROOT / "ci/templates"
SERVICE = (TEMPLATES / "ikbench-qualify.service").read_text()
JOB = yaml.safe_load((TEMPLATES / "kubernetes.yaml").read_text())
COMMANDS = {
    "systemd": shlex.split(re.search("^ExecStart=(.*)", SERVICE, re.MULTILINE)[1]),
    "kubernetes": JOB["spec"]["template"]["spec"]["containers"][0]["command"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_command_leaves_a_run_that_a_fleet_takes(ikbench, name):
    install(ikbench, *[healthy((5, 16), memory=80 << 30)] * 8)
    words = [re.sub("^/(shared/ikbench|runs)$", "runs", word) for word in COMMANDS[name][1:]]
    done = ikbench.call(*words, "--filter=^(inventory|health)")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "0 of 1 node passed, 1 is in doubt" in ikbench.call("fleet").stdout


def test_systemd_accepts_the_units(ikbench):
    def complaints(service):
        ikbench.write("ikbench-qualify.service", service.replace("/usr/bin/ikbench", "/bin/true"))
        timer = ikbench.write(
            "ikbench-qualify.timer", (TEMPLATES / "ikbench-qualify.timer").read_text()
        )
        command = [
            consumers.program("systemd-analyze"),
            "verify",
            timer,
            timer.with_suffix(".service"),
        ]
        errors = subprocess.run(command, capture_output=True, text=True, check=False).stderr
        return [line for line in errors.splitlines() if "ikbench" in line]

    assert complaints(SERVICE) == []
    assert complaints(SERVICE.replace("LimitMEMLOCK", "LimitMEMLOK"))
