"""The memory workload and the suites that are built on it."""

import os

import pytest
from driver import ROOT

CPUS = sorted(os.sched_getaffinity(0))


def suite(settings, matrix=""):
    return f"""
        name: memory
        benchmarks:
          - name: m
            workload: memory
            with: {{{settings}}}
            warmup: 1
            samples: 3
            {matrix and f"matrix: {{{matrix}}}"}
        """


def simulate(ikbench, files):
    """Puts files in front of the machine's own under /sys and /proc."""
    for name, content in files.items():
        ikbench.write(f"root/{name}", content)
    ikbench.env["IKBENCH_SYSROOT"] = str(ikbench.folder / "root")


def test_bandwidth_is_the_traffic_over_the_time(ikbench):
    arrays = {"copy": 2, "memcpy": 2, "read": 1, "write": 1, "triad": 3}
    run = ikbench.run(suite("size: 100008, threads: all", f"op: [{', '.join(arrays)}]"))
    assert run.code == 0, run.console
    for op, count in arrays.items():
        metrics = {name: m["value"] for name, m in run.cases[f"m/op:{op}"]["metrics"].items()}
        assert metrics["bandwidth"] * metrics["time"] == pytest.approx(count * 100008)
        copy_rate = pytest.approx(metrics["bandwidth"] / 2) if count == 2 else None
        assert metrics["copy_rate"] == copy_rate


def test_the_default_size_follows_the_caches(ikbench):
    cache = {"level": "3", "type": "Unified", "size": "512K", "shared_cpu_list": "0-8191"}
    simulate(
        ikbench,
        {
            f"sys/devices/system/cpu/cpu{cpu}/cache/index0/{name}": content
            for cpu in CPUS
            for name, content in cache.items()
        },
    )
    run = ikbench.run(suite("", "size: [auto, 4KiB]"))
    beyond, within = (run.data(case) for case in run.cases.values())
    assert beyond["effective"]["size"] == 2 << 20
    trial = beyond["effective"]["trial"]
    assert trial[beyond["effective"]["kernel"]] == max(trial.values())
    assert "trial" not in within["effective"]
    notes = [str(run.record(case["evidence_id"])) for case in run.cases.values()]
    assert ["last-level cache" in text for text in notes] == [False, True]


def test_sizes_that_the_machine_cannot_hold_are_skipped(ikbench):
    simulate(ikbench, {"proc/meminfo": "MemTotal: 1048576 kB\nMemAvailable: 1048576 kB\n"})
    run = ikbench.run(suite("op: memcpy", f"size: [1MiB, 512MiB, {2**32 + 64}, 1PiB]"))
    small, *large = run.cases.values()
    assert small["status"] == "ok"
    assert [case["status"] for case in large] == ["skipped"] * 3
    assert all("available" in case["reason"] for case in large)


def test_numa_nodes_may_have_gaps_and_lack_memory_or_cpus(ikbench):
    nodes = "sys/devices/system/node"
    files = {f"{nodes}/online": "0,700,900"}
    for node, cpus, size in [(0, "0-8191", 1 << 20), (700, "", 0), (900, "", 1 << 20)]:
        files[f"{nodes}/node{node}/cpulist"] = cpus
        files[f"{nodes}/node{node}/meminfo"] = (
            f"Node {node} MemTotal: {size} kB\nNode {node} MemFree: {size} kB\n"
        )
    simulate(ikbench, files)

    run = ikbench.run(suite("size: 64KiB, numa: all"))
    assert list(run.cases) == ["m/numa:0", "m/numa:900"]
    assert run.cases["m/numa:0"]["status"] == "ok"
    # The real kernel has no node 900, and memory from elsewhere must not stand in for it.
    assert "refused to bind" in run.cases["m/numa:900"]["reason"]

    run = ikbench.run(suite("size: 64KiB", "numa: [700, 5]"))
    assert [case["status"] for case in run.cases.values()] == ["skipped"] * 2


def test_a_triad_of_half_a_double_is_refused(ikbench):
    message = ikbench.refuse(suite("op: triad, size: 1004"))
    assert "suite.yaml:5:" in message
    assert "write 1000" in message


@pytest.mark.parametrize(
    ("floor", "limit", "code", "verdict"), [("1B/s", "1h", 0, "PASS"), ("1PB/s", "1ns", 1, "FAIL")]
)
def test_every_gate_of_the_quick_suite_can_pass_and_fail(ikbench, floor, limit, code, verdict):
    settings = [f"floor={floor}", f"disk_floor={floor}", f"start_limit={limit}"]
    run = ikbench.run(ROOT / "suites/quick.yaml", *(f"--set={each}" for each in settings))
    assert (run.code, set(run.verdicts)) == (code, {verdict}), run.console


def test_the_memory_suite_sweeps_memcpy_from_a_line_to_a_gibibyte(ikbench):
    cases = ikbench.list(ROOT / "suites/memory.yaml")
    assert {"memcpy/size:64B", "memcpy/size:1GiB", "all_threads/op:triad"} <= set(cases)
