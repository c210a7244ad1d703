"""What device_copy makes of simulated links whose rates are known."""

import pytest
from fake_machine import (
    Gpu,
    address_of,
    capacity,
    copies,
    cuda_and_hip,
    delivered,
    every_backend,
    install,
    record_text,
    sysfs_folder,
    values,
)
from pytest import approx

SIZE = 8 << 20
HEALTHY = "bandwidth >= 65% * link_limit"


def reads(rate, size=SIZE):
    return approx(delivered(rate, size), rel=1e-4)


@every_backend
def test_a_link_of_known_rate_reads_true(ikbench, backend):
    gpu = Gpu((5, 16), settings={"local_rate": 400e9})
    install(ikbench, gpu, backend=backend)
    run = ikbench.run(copies(matrix="direction: [h2d, d2h, bidirectional, d2d]"))
    h2d, d2h, both, d2d = map(values, run.cases.values())
    for one_way in (h2d, d2h):
        assert one_way["bandwidth"] == one_way["copy_rate"] == reads(gpu.rate)
        assert one_way["link_limit"] == approx(63.02e9, rel=1e-4)
        assert (one_way["link_gen"], one_way["link_width"]) == (5, 16)
    assert both["bandwidth"] / 2 == reads(gpu.rate)
    assert both["link_limit"] == 2 * h2d["link_limit"]
    assert d2d["bandwidth"] / 2 == d2d["copy_rate"] == reads(400e9)
    assert d2d["link_limit"] is None
    assert {run.data(case)["effective"]["backend"] for case in run.cases.values()} == {backend}


@cuda_and_hip
def test_small_copies_are_timed_in_batches(ikbench, backend):
    gpu = Gpu()
    install(ikbench, gpu, backend=backend)
    run = ikbench.run(copies(size="", matrix="size: [1, 4097]"))
    for size, case in zip([1, 4097], run.cases.values(), strict=True):
        assert values(case)["bandwidth"] == reads(gpu.rate, size)


@every_backend
def test_pageable_copies_include_the_staging_that_the_device_does_not_see(ikbench, backend):
    gpu = Gpu()
    install(ikbench, gpu, backend=backend)
    run = ikbench.run(copies("host_memory: pageable", "direction: [h2d, d2h, bidirectional]"))
    for case in run.cases.values():
        assert 0 < values(case)["bandwidth"] < gpu.rate / 2


@every_backend
def test_contending_devices_share_their_uplink_throughout(ikbench, backend):
    slow = Gpu(settings={"rate": 4e9})
    install(ikbench, Gpu(), Gpu(), slow, backend=backend, uplink_rate=30e9)
    run = ikbench.run(copies(matrix="contend: [none, all], device: [0, 2]"))
    alone, _, together, slow_together = map(values, run.cases.values())
    assert alone["bandwidth"] == alone["total_bandwidth"] == reads(Gpu().rate)
    assert together["bandwidth"] == reads(10e9)
    assert slow_together["bandwidth"] == reads(4e9)
    total = approx(2 * delivered(10e9, SIZE) + delivered(4e9, SIZE), rel=1e-4)
    assert together["total_bandwidth"] == total
    assert slow_together["total_bandwidth"] == total


@cuda_and_hip
def test_a_peer_copy_over_pcie_has_the_narrower_link_as_its_limit(ikbench, backend):
    narrow = Gpu((4, 8))
    install(ikbench, Gpu(), Gpu(), narrow, backend=backend)
    run = ikbench.run(copies("direction: peer, device: 1, peer: all"))
    assert list(run.cases) == ["c/peer:0", "c/peer:2"]
    to_wide, to_narrow = map(values, run.cases.values())
    assert to_wide["bandwidth"] == reads(Gpu().rate)
    assert to_narrow["bandwidth"] == reads(narrow.rate)
    assert (to_narrow["link_gen"], to_narrow["link_width"]) == (4, 8)
    assert to_narrow["link_limit"] == approx(capacity((4, 8)))


@cuda_and_hip
def test_a_peer_copy_over_a_fabric_has_no_pcie_limit(ikbench, backend):
    install(ikbench, Gpu(), Gpu(), backend=backend, peers="fabric", fabric_rate=250e9)
    run = ikbench.run(copies("direction: peer, device: all, contend: all", check=HEALTHY))
    assert [values(case)["bandwidth"] for case in run.cases.values()] == [reads(250e9)] * 2
    assert run.verdicts == ["NOT RUN"] * 2
    assert "not a PCIe link" in run.gates[0]["reason"]


@cuda_and_hip
def test_peers_without_access_go_through_the_host(ikbench, backend):
    install(ikbench, Gpu(), Gpu(), peers="none", backend=backend)
    run = ikbench.run(copies("direction: peer", check=HEALTHY))
    assert run.code == 1
    assert "no peer access" in run.gates[0]["reason"]


@cuda_and_hip
def test_peer_access_may_go_only_one_way(ikbench, backend):
    install(ikbench, Gpu(), Gpu(), peers="one_way", backend=backend)
    there, back = ikbench.run(copies("direction: peer, device: all")).cases.values()
    assert values(there)["bandwidth"] == reads(Gpu().rate)
    assert values(back)["bandwidth"] == reads(Gpu().rate / 2)


def test_a_device_is_measured_with_more_peers_than_it_can_have_at_once(ikbench):
    install(ikbench, *[Gpu()] * 10)
    run = ikbench.run(copies("direction: peer, peer: all"))
    assert [values(case)["bandwidth"] for case in run.cases.values()] == [reads(Gpu().rate)] * 9


def test_amd_s_opencl_gives_an_address_without_its_domain(ikbench):
    amd = {"address_extension": "amd"}
    install(ikbench, *[Gpu((5, 8), settings=amd)] * 6, backend="opencl")
    for name, content in {"vendor": "0x1002", "class": "0x120000"}.items():
        ikbench.write(f"root/sys/bus/pci/devices/0001{address_of(0)[4:]}/{name}", content)
    twinned, alone = map(values, ikbench.run(copies(matrix="device: [0, 5]")).cases.values())
    assert (twinned["link_limit"], alone["link_limit"]) == (None, approx(capacity((5, 8))))


def test_without_nvml_a_fast_peer_copy_is_not_held_to_pcie(ikbench):
    install(ikbench, Gpu(), Gpu(), peers="fabric", nvml_init_status=18)
    assert values(ikbench.run(copies("direction: peer")).case)["link_limit"] is None


@pytest.mark.parametrize(
    ("backend", "attachment"),
    [("cuda", "integrated"), ("hip", "integrated"), ("opencl", "integrated")],
)
def test_a_gpu_that_is_not_behind_pcie_may_be_faster_than_pcie(ikbench, backend, attachment):
    install(ikbench, Gpu(settings={"attachment": attachment, "rate": 346e9}), backend=backend)
    run = ikbench.run(copies(check=HEALTHY))
    assert values(run.case)["bandwidth"] == reads(346e9)
    assert run.code == 3
    assert "not a PCIe link" in run.gates[0]["reason"]


@pytest.mark.parametrize(
    ("libraries", "files", "limit", "source"),
    [
        (["cuda", "nvml"], {}, 447.12e9, "driver"),
        (["cuda"], {"device": "0x2342"}, 450e9, "published"),
        (["cuda"], {}, None, None),
    ],
)
def test_a_coherent_gpu_is_held_to_its_own_link(ikbench, libraries, files, limit, source):
    gpu = Gpu(settings={"attachment": "coherent", "rate": 346e9}, files=files)
    install(ikbench, gpu, libraries=libraries)
    run = ikbench.run(copies("link: gen5 x16", check="bandwidth >= healthy_share * link_limit"))
    assert values(run.case)["link_limit"] == approx(limit)
    assert (run.code, run.effective[0].get("link_source")) == (0 if limit else 3, source)


def test_a_stated_link_is_no_ceiling_for_a_route_that_nothing_names(ikbench):
    install(ikbench, Gpu(), Gpu(), backend="hip", libraries=["old_hip"], peers="fabric")
    facts = values(ikbench.run(copies("direction: peer, link: gen4 x16")).case)
    assert (facts["bandwidth"], facts["link_limit"]) == (reads(300e9), None)


@every_backend
def test_the_narrowest_hop_counts_and_not_the_endpoint(ikbench, backend):
    install(ikbench, Gpu((5, 16), uplink=(4, 8)), backend=backend)
    run = ikbench.run(copies(matrix="link: [auto, gen5 x16]", check=HEALTHY))
    by_default, named = run.cases.values()
    assert (values(by_default)["link_gen"], values(by_default)["link_width"]) == (4, 8)
    assert values(by_default)["link_limit"] == approx(capacity((4, 8)))
    assert "the card supports Gen5 x16" in record_text(run, by_default)
    assert values(named)["link_limit"] == approx(capacity((5, 16)))
    assert run.verdicts == ["PASS", "FAIL"]
    assert f"above {address_of(0, 1)} supports no more than Gen4 x8" in run.gates[1]["reason"]


@every_backend
def test_an_idle_cards_gen1_is_not_reported(ikbench, backend):
    speed_file = sysfs_folder(ikbench, 0) / "current_link_speed"
    idle = Gpu(files={speed_file.name: "2.5 GT/s PCIe"}, settings={"speed_file": speed_file})
    install(ikbench, idle, backend=backend)
    run = ikbench.run(copies(size="4KiB"))
    assert values(run.case)["link_gen"] == 4
    assert "Gen1" not in record_text(run, run.case)
    assert speed_file.read_text().startswith("2.5 GT/s")


def test_facts_are_those_of_the_device_measured_whatever_the_order(ikbench):
    install(ikbench, Gpu((3, 8), settings={"clock_events": 0x80}), Gpu((5, 16)), sysfs=False)
    ikbench.env["CUDA_VISIBLE_DEVICES"] = "1,0"
    run = ikbench.run(copies("device: all"))
    facts = [values(case) for case in run.cases.values()]
    assert [(f["link_gen"], f["link_width"], f["throttled"]) for f in facts] == [
        (5, 16, 0),
        (3, 8, 1),
    ]
    gpu = run.record(run.cases["c/device:0"]["evidence_id"])["identity"]["gpu"]
    expected = {"name": "Fake GPU 1", "count": 2, "driver": "0.0-fake", "cuda": "13.0"}
    assert expected.items() <= gpu.items()


def test_hip_devices_are_found_in_sysfs_by_address_whatever_the_order(ikbench):
    swapped = [Gpu((3, 8)), Gpu((5, 16))]
    for gpu, index in zip(swapped, (1, 0), strict=True):
        gpu.settings = {"address": address_of(index), "rate": 5e9}
    install(ikbench, *swapped, backend="hip")
    facts = map(values, ikbench.run(copies("device: all")).cases.values())
    assert [(f["link_gen"], f["link_width"]) for f in facts] == [(5, 16), (3, 8)]


def test_a_link_that_nothing_describes_has_a_limit_only_if_the_suite_names_one(ikbench):
    install(ikbench, Gpu(), backend="hip", sysfs=False)
    run = ikbench.run(copies(matrix="link: [auto, gen4 x16]", check=HEALTHY))
    assert run.verdicts == ["NOT RUN", "PASS"]
    assert "set `link`" in run.gates[0]["reason"]
    assert [values(case)["link_gen"] for case in run.cases.values()] == [None, None]


def test_beating_a_modest_expectation_is_no_error(ikbench):
    install(ikbench, Gpu((5, 16)))
    run = ikbench.run(copies("link: gen3 x16", check="bandwidth > link_limit"))
    assert run.code == 0, run.console


@cuda_and_hip
def test_beating_the_hardware_is_an_error(ikbench, backend):
    install(ikbench, Gpu(settings={"timer_scale": 1e-3}), backend=backend)
    run = ikbench.run(copies(check=HEALTHY))
    assert (run.code, run.verdicts) == (4, ["NOT RUN"])
    assert "Gen4 x16 can carry" in run.case["reason"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [("link: gen9 x16", "such as 'gen5 x16'"), ("direction: peer, peer: 0", "not its own peer")],
)
def test_mistakes_are_refused_before_anything_runs(ikbench, settings, words):
    message = ikbench.refuse(copies(settings))
    assert "suite.yaml:5:" in message
    assert words in message
