"""Drivers that are absent, old, sick or short of memory."""

from pathlib import Path

import pytest
from fake_machine import (
    Gpu,
    copies,
    cuda_and_hip,
    every_backend,
    hide_real_gpus,
    install,
    record_text,
    values,
)

MIB = 1 << 20
STUB = Path("/usr/local/cuda/lib64/stubs/libcuda.so")


def faulty(fault):
    return Gpu(settings={"fault": fault, "fault_size": 8 * MIB})


def statuses(run):
    return [case["status"] for case in run.cases.values()]


def pinning(cap):
    return f"{{name: p, benchmarks: [{{name: p, workload: pinned_limit, with: {{cap: {cap}}}}}]}}"


@pytest.mark.parametrize(
    ("fault", "cause"), [("hang", "timed out"), ("crash", "SIGABRT"), ("ecc", "(214)")]
)
@cuda_and_hip
def test_a_failing_driver_costs_one_case(ikbench, backend, fault, cause):
    install(ikbench, faulty(fault), backend=backend)
    timeout = "3s" if fault == "hang" else "30s"
    run = ikbench.run(copies(size="", matrix="size: [1MiB, 8MiB, 2MiB]", timeout=timeout))
    assert (run.code, statuses(run)) == (4, ["ok", "error", "ok"]), run.console
    assert cause in run.cases["c/size:8MiB"]["reason"]


@cuda_and_hip
def test_a_failing_contender_does_not_leave_the_others_waiting(ikbench, backend):
    install(ikbench, Gpu(), Gpu(settings={"timer_scale": 0}), backend=backend)
    run = ikbench.run(copies("contend: all"))
    assert "the clock of device 1 gave its copies no duration" in run.case["reason"]


@pytest.mark.parametrize(("fault", "offset"), [("drop", ""), ("truncate", f"{8 * MIB - 1} of")])
@cuda_and_hip
def test_data_that_never_arrives_is_an_error(ikbench, backend, fault, offset):
    install(ikbench, faulty(fault), Gpu(), backend=backend)
    run = ikbench.run(copies(matrix="direction: [h2d, d2h, bidirectional, d2d, peer]"))
    assert (run.code, statuses(run)) == (4, ["error"] * 5)
    for case in run.cases.values():
        assert f"the first wrong byte is at offset {offset}" in case["reason"]


@cuda_and_hip
def test_a_source_that_was_never_written_is_an_error(ikbench, backend):
    # Device memory is filled in pieces of 4 MiB, so the timed copies themselves all arrive.
    install(ikbench, Gpu(settings={"fault": "drop", "fault_size": 4 * MIB}), backend=backend)
    assert "did not deliver its data" in ikbench.run(copies("direction: d2h")).case["reason"]


@cuda_and_hip
def test_a_contenders_bytes_are_verified_too(ikbench, backend):
    install(ikbench, Gpu(), faulty("drop"), backend=backend)
    assert "device 1 did not deliver" in ikbench.run(copies("contend: all")).case["reason"]


@every_backend
def test_a_size_beyond_32_bits_is_not_cut_down_to_one_that_fits(ikbench, backend):
    install(ikbench, Gpu(settings={"memory": 1e9}), backend=backend)
    run = ikbench.run(copies("direction: d2d", f"size: [{2**32 + MIB}, 1MiB]", size=""))
    assert statuses(run) == ["skipped", "ok"]
    assert "device 0 has no room for 4" in next(iter(run.cases.values()))["reason"]


@cuda_and_hip
def test_a_size_that_cannot_be_pinned_is_skipped(ikbench, backend):
    install(ikbench, Gpu(), pin_limit=MIB, backend=backend)
    run = ikbench.run(copies(matrix="host_memory: [pinned, pageable]"))
    assert statuses(run) == ["skipped", "ok"]
    assert "cannot pin 8 MiB" in run.cases["c/host_memory:pinned"]["reason"]


def test_a_cpu_devices_buffers_count_against_the_hosts_memory(ikbench):
    hide_real_gpus(ikbench)
    ikbench.write("root/proc/meminfo", "MemAvailable: 12288 kB")
    ikbench.env["IKBENCH_SYSROOT"] = str(ikbench.folder / "root")
    assert "needs 16 MiB" in ikbench.run(copies()).case["reason"]


def test_an_old_driver_runs_whatever_it_has_the_symbols_for(ikbench):
    throttled = Gpu(settings={"clock_events": 0x8})
    install(ikbench, throttled, Gpu(), libraries=["old_cuda", "old_nvml"])
    h2d, peer = ikbench.run(copies(matrix="direction: [h2d, peer]")).cases.values()
    assert values(h2d)["bandwidth"] == pytest.approx(throttled.rate, rel=0.01)
    assert values(h2d)["throttled"] == 1
    assert "the driver has no cuDeviceCanAccessPeer" in peer["reason"]


def test_an_old_hip_runtime_copies_between_peers_without_knowing_their_link(ikbench):
    install(ikbench, Gpu(), Gpu(), backend="hip", libraries=["old_hip"])
    run = ikbench.run(copies(matrix="direction: [h2d, peer]", check="bandwidth <= link_limit"))
    for case in run.cases.values():
        assert values(case)["bandwidth"] == pytest.approx(Gpu().rate, rel=0.01)
    assert run.verdicts == ["PASS", "NOT RUN"]
    assert "does not say whether PCIe joins the two devices" in run.gates[1]["reason"]


@pytest.mark.parametrize("real", [False, True])
def test_the_toolkits_stub_is_explained(ikbench, real):
    install(ikbench, init_status=34)
    if real:
        if not STUB.exists():
            pytest.skip("the CUDA toolkit is not installed")
        (ikbench.folder / "libcuda.so.1").symlink_to(STUB)
        ikbench.env["LD_LIBRARY_PATH"] = str(ikbench.folder)
    run = ikbench.run(copies(matrix="backend: [cuda, auto]"))
    assert statuses(run) == ["skipped", "ok"]
    assert "is the toolkit's stub, not a driver" in run.cases["c/backend:cuda"]["reason"]
    assert "stub, not a driver" in record_text(run, run.cases["c/backend:auto"])


@cuda_and_hip
def test_a_broken_driver_is_not_taken_for_no_gpu(ikbench, backend):
    install(ikbench, Gpu(), backend=backend, init_status=803)
    run = ikbench.run(copies("device: all"))
    assert (run.code, statuses(run)) == (4, ["error"])
    assert "Init failed" in run.case["reason"]


@pytest.mark.parametrize(("backend", "status"), [("cuda", 2), ("hip", 2), ("opencl", -6)])
def test_a_driver_with_no_memory_to_start_in_is_not_taken_for_no_gpu(ikbench, backend, status):
    install(ikbench, Gpu(), backend=backend, init_status=status)
    run = ikbench.run(copies())
    assert (run.code, statuses(run)) == (4, ["error"])
    assert f"MEMORY ({status})" in run.case["reason"].upper()


@cuda_and_hip
def test_a_named_backend_without_a_gpu_is_not_swapped(ikbench, backend):
    hide_real_gpus(ikbench)
    run = ikbench.run(copies(f"backend: {backend}, device: all"))
    assert (run.code, statuses(run)) == (3, ["skipped"])
    assert f"no device ({backend.upper()}: " in run.case["reason"]


def test_auto_prefers_cuda_then_hip_then_opencl(ikbench):
    install(ikbench, Gpu(), libraries=["cuda", "hip", "opencl"])
    assert "Fake GPU 0 (CUDA, chosen by auto)" in ikbench.run(copies()).console
    ikbench.env["CUDA_VISIBLE_DEVICES"] = ""
    assert "Fake GPU 0 (HIP, chosen by auto)" in ikbench.run(copies()).console


def health(case):
    return [values(case)[name] for name in ("throttled", "replays", "ecc_errors")]


def test_health_is_what_changed_and_unsupported_is_not_zero(ikbench):
    idle_and_power_capped = Gpu(settings={"clock_events": 0x5})
    sick = Gpu(settings={"clock_events": 0x20, "replays_per_copy": 3, "ecc_errors_per_copy": 1})
    install(ikbench, idle_and_power_capped, sick, Gpu(settings={"health": "unsupported"}))
    run = ikbench.run(copies("device: all"))
    well, ill, silent = run.cases.values()
    assert health(well) == [0, 0, 0]
    throttled, replays, errors = health(ill)
    assert (throttled, replays) == (1, 3 * errors)
    assert errors >= 6
    assert "software thermal slowdown" in record_text(run, ill)
    assert health(silent) == [None] * 3
    assert "not supported" in record_text(run, silent)


def test_copies_are_measured_when_nvml_does_not_start(ikbench):
    install(ikbench, Gpu(), nvml_init_status=18)
    run = ikbench.run(copies(check="bandwidth >= 65% * link_limit"))
    assert run.code == 0, run.console
    assert health(run.case) == [None] * 3
    assert "version mismatch" in record_text(run, run.case)


def test_amd_counters_come_from_sysfs(ikbench):
    counters = {"pcie_replay_count": "7", "ras/umc_err_count": "ue: 1\nce: 2\nde: 0"}
    install(ikbench, Gpu(files=counters), Gpu(), backend="hip")
    cases = ikbench.run(copies("device: all")).cases.values()
    assert [health(case) for case in cases] == [[None, 0, 0], [None] * 3]


@cuda_and_hip
def test_devices_on_numa_nodes_without_cpus_or_memory_are_measured(ikbench, backend):
    nodes = {0: ("0-8191", 1 << 24), 4: ("", 1 << 24), 9: ("0-8191", 0)}
    install(ikbench, *(Gpu(files={"numa_node": str(node)}) for node in nodes), backend=backend)
    folder = "root/sys/devices/system/node"
    ikbench.write(f"{folder}/online", "0,4,9")
    for node, (cpus, size) in nodes.items():
        ikbench.write(f"{folder}/node{node}/cpulist", cpus)
        ikbench.write(f"{folder}/node{node}/meminfo", f"Node {node} MemTotal: {size} kB")
    run = ikbench.run(copies("device: all, contend: all"))
    assert statuses(run) == ["ok"] * 3
    local, no_cpus, no_memory = run.cases.values()
    assert run.data(local)["effective"]["numa_node"] == 0
    assert "node 4 has no CPU" in record_text(run, no_cpus)
    assert "node 9 has no memory" in record_text(run, no_memory)


def limit_in(case):
    return values(case)["pinnable"], values(case)["capped"]


@every_backend
def test_the_pinning_limit_is_found(ikbench, backend):
    install(ikbench, Gpu(), backend=backend, pin_limit=170 * MIB)
    assert limit_in(ikbench.run(pinning("1GiB")).case) == (160 * MIB, 0)


@pytest.mark.parametrize(("status", "outcome"), [(1, "ok"), (304, "ok"), (214, "error")])
def test_cuda_has_other_ways_to_refuse_to_pin(ikbench, status, outcome):
    install(ikbench, Gpu(), pin_limit=40 * MIB, pin_status=status)
    case = ikbench.run(pinning("1GiB")).case
    assert case["status"] == outcome
    assert outcome == "error" or limit_in(case) == (32 * MIB, 0)


def test_the_pinning_search_stops_short_of_the_available_memory(ikbench):
    install(ikbench, Gpu())
    ikbench.write("root/proc/meminfo", "MemAvailable: 65536 kB")
    run = ikbench.run(pinning("1GiB"))
    assert limit_in(run.case) == (48 * MIB, 1)
    assert "lower bound" in record_text(run, run.case)
