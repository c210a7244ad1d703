"""Which GPUs `qualify` expects, and what it waives on a machine with one."""

import json

import catalogue
import pytest
from fake_machine import values
from test_machines import run_suite


def hgx(ikbench, change=lambda machine: None):
    machine = catalogue.load("hgx-h100")
    change(machine)
    catalogue.install(ikbench, machine)
    return machine


def drop_last(machine, nodes=(), minor=None):
    """Neither CUDA nor NVML lists the last GPU. `nodes` are the minors that /dev has."""
    last = machine["gpus"][-1]
    address = last.pop("driver")["address"]
    machine["files"] |= {f"/dev/nvidia{each}": "" for each in nodes}
    if minor is not None:
        about = f"Model: H100\nDevice Minor: \t {minor}\nGPU Excluded: No"
        machine["files"][f"/proc/driver/nvidia/gpus/{address}/information"] = about


def for_a_virtual_machine(machine):
    drop_last(machine)
    machine["gpus"][-1]["pci"][-1]["driver"] = "vfio-pci"


def last_says(**settings):
    return lambda machine: machine["gpus"][-1]["driver"].update(settings)


def with_visible(value, change=lambda machine: None):
    return lambda machine: (change(machine), machine["env"].update(CUDA_VISIBLE_DEVICES=value))


WITHHELD = {
    "a variable": with_visible("0,1,2"),
    "vfio": for_a_virtual_machine,
    "a cgroup": last_says(forbidden=1),
    "NVML's error 17": last_says(unlisted=1, handle_status=17),
    "a container": lambda machine: drop_last(machine, nodes=[0, 1, 2]),
    "a minor that is not its index": lambda machine: drop_last(machine, [1, 2, 3, 4], minor=0),
}
MISSING = {
    "its node is there": lambda machine: drop_last(machine, nodes=[0, 1, 2, 3]),
    "its minor is there": lambda machine: drop_last(machine, [0, 1, 3], minor=3),
    "a variable lists it": with_visible("0,1,2,3", last_says(unlisted=1)),
    "an unknown error": last_says(unlisted=1, handle_status=999),
}


@pytest.mark.parametrize("how", WITHHELD)
def test_a_gpu_that_is_withheld_is_not_missing_unless_the_count_is_stated(ikbench, how):
    machine = hgx(ikbench, WITHHELD[how])
    run = run_suite(ikbench, machine, "qualify", "--filter", "^inventory")
    counts = values(run.case)
    assert (run.code, counts["expected_gpu_count"], counts["pci_gpu_count"]) == (0, 3, 4)
    assert "is not expected" in run.console
    assert run_suite(ikbench, machine, "qualify", "--filter", "^inventory", gpus=4).code == 1
    report = json.loads(ikbench.call("doctor", "--json").stdout)
    assert (report["healthy"], report["devices"][3]["state"]) == (True, "withheld")


@pytest.mark.parametrize("how", MISSING)
def test_any_other_gpu_that_is_not_shown_is_missing(ikbench, how):
    machine = hgx(ikbench, MISSING[how])
    run = run_suite(ikbench, machine, "qualify", "--filter", "^inventory")
    assert (run.code, run.gates[0]["verdict"]) == (1, "FAIL")
    assert machine["gpus"][3]["pci"][-1]["address"] in run.gates[0]["reason"]


def test_a_lost_gpu_fails_even_where_it_stops_the_driver(ikbench):
    def lose(machine):
        last_says(lost=1)(machine)
        machine["host"]["init_status"] = 999

    run = run_suite(ikbench, hgx(ikbench, lose), "qualify", "--filter", "^inventory")
    assert run.code == 1 and "gpu is lost" in " ".join(run.console.split())


def test_integrated_graphics_do_not_stand_in_for_a_card_that_no_runtime_shows(ikbench):
    machine = catalogue.load("ryzen-7900xtx")
    del machine["gpus"][0]["driver"]
    catalogue.install(ikbench, machine)
    assert run_suite(ikbench, machine, "pcie", "--filter", "^pinned").code == 3
    assert run_suite(ikbench, machine, "qualify", "--filter", "^inventory").code == 1


def test_without_nvml_a_config_judges_the_peers_and_cannot_pass(ikbench):
    machine = hgx(ikbench, lambda machine: machine.update(libraries=["cuda"]))
    options = ["--config", "h100", "--filter", "^(health|peers)/device:0"]
    run = run_suite(ikbench, machine, "qualify", *options)
    peers = {gate["verdict"] for gate in run.gates if gate["name"] == "peers reach their floor"}
    assert (run.code, peers) == (3, {"PASS"})


@pytest.mark.parametrize("fault", [{"remap_failed": 1}, {"width": 8}])
def test_a_card_that_mig_hides_is_still_examined(ikbench, fault):
    machine = catalogue.load("h100-mig")
    last_says(**fault)(machine)
    catalogue.install(ikbench, machine)
    run = run_suite(ikbench, machine, "qualify", "--filter", "^inventory")
    assert [gate["name"] for gate in run.gates if gate["verdict"] == "FAIL"] == [
        "no GPU is lost or sick unseen"
    ]


def test_another_jobs_dead_gpu_is_not_ours(ikbench):
    def lose(machine):
        last_says(forbidden=1)(machine)
        machine["gpus"][-1]["pci"][-1]["current_link_width"] = 63

    assert run_suite(ikbench, hgx(ikbench, lose), "qualify", "--filter", "^inventory").code == 0


@pytest.mark.parametrize(
    ("downs", "code"),
    [((6, 6), 0), ((18, 18), 0), ((6, 7), 1), ((0, 1), 1), ((1, 1), 3), ((0, 18), 3)],
)
def test_nvlinks_are_judged_beside_those_of_like_cards(ikbench, downs, code):
    def unplug(machine):
        del machine["gpus"][2:]
        for gpu, down in zip(machine["gpus"], downs, strict=True):
            gpu["driver"]["nvlinks_down"] = down

    machine = hgx(ikbench, unplug)
    assert run_suite(ikbench, machine, "qualify", "--filter", "^health").code == code
    assert run_suite(ikbench, machine, "qualify", "--filter", "^health", spare_nvlinks=0).code == 1
    assert run_suite(ikbench, machine, "qualify", "--filter", "^health", spare_nvlinks=18).code == 0


@pytest.mark.parametrize(("count", "down"), [(1, 18), (2, 0)])
def test_a_config_passes_with_fewer_gpus(ikbench, count, down):
    def shrink(machine):
        del machine["gpus"][count:]
        last_says(nvlinks_down=down)(machine)

    options = ["--config", "h100", "--filter", "^(inventory|health|p[ce])"]
    run = run_suite(ikbench, hgx(ikbench, shrink), "qualify", *options, gpus=count)
    assert run.code == 0, run.console
    assert ("waived: CUDA shows no other GPU" in json.dumps(run.gates)) == (count == 1)


def test_only_a_config_requires_ecc(ikbench):
    machine = hgx(ikbench, last_says(ecc_mode=0))
    assert run_suite(ikbench, machine, "qualify", "--filter", "^health").code == 0
    run = run_suite(ikbench, machine, "qualify", "--filter", "^health", "--config", "h100")
    assert [each["name"] for each in run.gates if each["verdict"] == "FAIL"] == [
        "ECC is as required"
    ]


def test_only_a_gate_that_asks_for_it_is_waived(ikbench):
    catalogue.install(ikbench, catalogue.load("azure-h100"))
    suite = """
        benchmarks:
          - {name: host, workload: environment}
          - {name: peer, workload: device_copy, with: {direction: peer, size: 1MiB}}
          - {name: huge, workload: device_copy, with: {direction: d2d, size: 1TiB}}
        gates: [{benchmark: %s, check: bandwidth > 1GB/s, if_applicable: %s}]
        """
    codes = [
        ikbench.run(suite % each).code
        for each in [("peer", "true"), ("peer", "false"), ("huge", "true")]
    ]
    assert codes == [0, 3, 3]
