"""No machine of tests/machines passes with a fault planted.

Every machine loses half its lanes. Each other fault is planted in two machines, or by
`ci/extended machines` in all that it applies to.
"""

from collections import Counter

import catalogue
import pytest
from machine_faults import FAULTS
from test_machines import IS_WHOLE, run_suite


def pairs():
    for name in catalogue.NAMES:
        machine = catalogue.load(name)
        yield from (
            (name, key)
            for key, fault in FAULTS.items()
            if fault.applies(machine, machine["gpus"][0])
        )


def chosen_pairs():
    planted = Counter()
    for name, key in pairs():
        planted[key] += 1
        if planted[key] <= 2 or key == "half the lanes" or IS_WHOLE:
            yield name, key


@pytest.mark.parametrize(("name", "key"), list(chosen_pairs()))
def test_a_planted_fault_does_not_pass(ikbench, name, key):
    machine, fault = catalogue.load(name), FAULTS[key]
    fault.plant(machine, machine["gpus"][0])
    catalogue.install(ikbench, machine)
    # So that the fault alone stands in the way.
    settings = {"link": machine["passes_with"]} if "passes_with" in machine else {}
    for suite in fault.suites:
        run = run_suite(ikbench, machine, suite, "--filter", fault.cases, **settings)
        assert fault.says in " ".join(run.console.split())
        if fault.is_of_link:
            verdicts = {gate["verdict"] for gate in run.gates if gate["name"] == "link is healthy"}
            assert run.code != 0 and verdicts in ({"FAIL"}, {"UNPROVEN"}), run.console
        else:
            assert run.code == (4 if key == "corrupt copies" else 1), run.console
