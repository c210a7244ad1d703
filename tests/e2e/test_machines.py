"""`pcie`, `qualify` and `doctor` on each published machine of tests/machines, as it is."""

import json
import os

import catalogue
import pytest
from fake_machine import SMALL_KERNELS, values

CODES = {"PASS": 0, "FAIL": 1, "UNPROVEN": 3}
SMALLER_COPIES = {"size": "8MiB", "pinnable": "8MiB"}
SMALLER = SMALLER_COPIES | {"file_size": "16MiB", "duration": "200ms"}
SMALLER |= {"disk_floor": "1MB/s", "peer_watch": "100ms"} | SMALL_KERNELS

# `ci/extended machines` sets this. Otherwise only a machine's first three devices are measured,
# and only the first in the benchmarks that no gate on a single machine judges.
IS_WHOLE = bool(os.environ.get("IKBENCH_WHOLE_CATALOGUE"))
UNGATED = "sweep|pageable|contended|other_routes|all_at_once"
FEWER = () if IS_WHOLE else ("--filter", f"^(?!.*(device|peer):[3-9]|({UNGATED})/.*device:[12])")

every_machine = pytest.mark.parametrize("name", catalogue.NAMES)


def run_suite(ikbench, machine, suite, *options, **settings):
    settings |= SMALLER | machine.get("set", {}) if suite == "qualify" else SMALLER_COPIES
    options += tuple(f"--set={key}={value}" for key, value in settings.items())
    return ikbench.run(catalogue.ROOT / f"suites/{suite}.yaml", *options)


@every_machine
@pytest.mark.parametrize("suite", ["pcie", "qualify"])
def test_a_machine_gets_its_verdict(ikbench, name, suite):
    machine = catalogue.load(name)
    catalogue.install(ikbench, machine)
    run = run_suite(ikbench, machine, suite, *FEWER)
    assert (run.report["verdict"], run.code) == (machine["verdict"], CODES[machine["verdict"]]), (
        run.console
    )
    assert "error" not in {case["status"] for case in run.cases.values()}
    assert machine.get("says", "") in " ".join(run.console.split())
    failed = [gate["case"] for gate in run.gates if gate["verdict"] == "FAIL"]
    assert all(machine.get("fails", "") in case for case in failed)
    links = [case for case in run.cases.values() if case["benchmark"] in ("pinned", "pcie")]
    if "link" in machine:
        assert {run.data(case)["effective"]["link"] for case in links} == {machine["link"]}
    if suite == "qualify":
        counts = values(run.cases["inventory"])
        expected = machine.get("gpu_count", len(machine["gpus"]))
        assert counts["gpu_count"] == counts["expected_gpu_count"] == expected


@pytest.mark.parametrize("name", [n for n in catalogue.NAMES if "passes_with" in catalogue.load(n)])
def test_a_stated_link_settles_it(ikbench, name):
    machine = catalogue.load(name)
    catalogue.install(ikbench, machine)
    for suite, cases in {"pcie": "^pinned", "qualify": "^(inventory|health|pcie)"}.items():
        run = run_suite(ikbench, machine, suite, "--filter", cases, link=machine["passes_with"])
        assert run.code == 0, run.console


@pytest.mark.parametrize("name", [n for n in catalogue.NAMES if "config" in catalogue.load(n)])
def test_a_machine_passes_its_config_and_not_for_one_gpu_more(ikbench, name):
    machine = catalogue.load(name)
    catalogue.install(ikbench, machine)
    options = ["--config", machine["config"], "--filter", "^(inventory|health|p[ce])"]
    run = run_suite(ikbench, machine, "qualify", *options, gpus=len(machine["gpus"]))
    assert run.code == 0, run.console
    assert run_suite(ikbench, machine, "qualify", *options, gpus=len(machine["gpus"]) + 1).code == 1


@every_machine
def test_the_doctor_finds_no_problem(ikbench, name):
    machine = catalogue.load(name)
    catalogue.install(ikbench, machine)
    done = ikbench.call("doctor", "--json")
    report = json.loads(done.stdout)
    assert done.returncode == 0, report["findings"]
    assert len(report["devices"]) == len(machine["gpus"])
    if machine.get("link", "").startswith("Gen"):
        assert report["devices"][0]["link"] == machine["link"]
        assert not [each for each in report["findings"] if "lanes" in each["message"]]
