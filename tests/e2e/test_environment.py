"""The `environment` workload."""

import os

from driver import one
from fake_machine import Gpu, hide_real_gpus, install, values


def devices(*gates):
    return one("environment", gates, with_={"device": "all"})


def test_no_gpu_is_a_measured_zero_and_a_cpu_device_is_none(ikbench):
    hide_real_gpus(ikbench)
    run = ikbench.run(one("environment", ["gpu_count == 8", "memory > 1MiB"]))
    assert (run.code, run.verdicts) == (1, ["FAIL", "PASS"])
    assert values(run.case)["cpu_count"] == len(os.sched_getaffinity(0))
    run = ikbench.run(devices("ecc_uncorrected == 0"))
    assert (run.code, run.case["status"], run.verdicts) == (3, "skipped", ["NOT RUN"])


def test_a_gpu_on_the_bus_that_the_driver_lacks_fails_the_count(ikbench):
    install(ikbench, Gpu(), Gpu())
    ikbench.env["CUDA_VISIBLE_DEVICES"] = "1"
    run = ikbench.run(one("environment", ["gpu_count == pci_gpu_count"]))
    assert run.verdicts == ["FAIL"] and "the PCI bus has 2 GPUs" in run.gates[0]["reason"]


def test_a_broken_driver_is_not_a_machine_without_gpus(ikbench):
    install(ikbench, Gpu(), init_status=803)
    run = ikbench.run(one("environment", ["gpu_count == 0"]))
    assert (run.code, run.verdicts) == (4, ["NOT RUN"])


def test_each_device_has_its_own_facts_and_unsupported_is_not_zero(ikbench):
    install(
        ikbench,
        Gpu(settings={"earlier_errors": 0, "memory": 8e9}),
        Gpu(negotiated=(4, 8), settings={"earlier_errors": 2, "remap_pending": 1}),
        Gpu(uplink=(3, 16), settings={"health": "unsupported"}),
    )
    run = ikbench.run(devices("ecc_uncorrected == 0", "remap_pending == 0", "link_width == 16"))
    assert run.verdicts == [*["PASS", "FAIL", "NOT RUN"] * 2, "PASS", "FAIL", "PASS"]
    assert "not supported" in run.gates[2]["reason"]
    assert "half of the 16 lanes" in run.gates[7]["reason"]
    first, _, third = map(values, run.report["cases"])
    # The card says Gen1 unless a copy is in flight.
    assert (first["memory"], first["link_gen"], first["gpu_count"]) == (8e9, 4, 3)
    assert (third["link_gen"], third["max_link_gen"], third["throttled"]) == (3, 3, None)


def test_a_change_of_clocks_is_not_throttling(ikbench):
    install(ikbench, Gpu(settings={"changing_clocks": 1}), Gpu(settings={"clock_events": 0x8}))
    assert ikbench.run(devices("throttled == 0")).verdicts == ["PASS", "FAIL"]


def test_a_crowd_of_processes_is_counted(ikbench):
    install(ikbench, Gpu(settings={"processes": 1000}))
    assert values(ikbench.run(devices()).case)["processes"] == 1000


def test_amd_s_health_comes_from_sysfs(ikbench):
    files = {
        "mem_info_vram_total": "1000",
        "ras/umc_err_count": "ue: 1\nce: 5",
        "ras/gpu_vram_bad_pages": "0x00000001 : 0x00001000 : R\n0x00000002 : 0x00001000 : P",
    }
    install(ikbench, Gpu(files=files), backend="hip")
    facts = values(ikbench.run(devices()).case)
    names = ("memory", "ecc_uncorrected", "ecc_corrected", "remapped_rows", "remap_pending")
    assert [facts[name] for name in (*names, "replays")] == [1000, 1, 5, 1, 1, None]


def test_a_device_s_metric_is_refused_for_the_host(ikbench):
    assert "ecc_uncorrected" in ikbench.refuse(one("environment", ["ecc_uncorrected == 0"]))
