"""`device_memory` and `device_memtest`, on PoCL and on simulated GPUs."""

import pytest
from driver import one
from fake_machine import address_of, every_kernel_backend, healthy, hide_real_gpus, install, values

OPS = {"op": ["read", "write", "copy", "triad"]}


def bandwidth(gates=(), matrix=OPS, **settings):
    settings = {"size": "260KiB"} | settings
    return one("device_memory", gates, with_=settings, matrix=matrix, warmup=1, samples=6)


def memtest(gates=(), **settings):
    return one("device_memtest", gates, with_={"size": "64KiB", "device": "all"} | settings)


def test_pocl_runs_every_operation_and_has_no_limit(ikbench):
    hide_real_gpus(ikbench)
    gate = {"check": "bandwidth >= memory_limit", "if_applicable": True}
    run = ikbench.run(bandwidth([gate, "bandwidth > 1MB/s"], size="4100KiB"))
    assert (run.code, run.verdicts) == (0, ["NOT RUN"] * 4 + ["PASS"] * 4), run.console


def test_pocl_passes_the_memory_test(ikbench):
    hide_real_gpus(ikbench)
    run = ikbench.run(memtest(["errors == 0"], size="10MB"))
    assert (run.code, values(run.case)["tested"]) == (0, 10e6), run.console


@every_kernel_backend
def test_bytes_are_counted_as_the_kernels_move_them(ikbench, backend):
    install(ikbench, healthy(memory_rate=1e11), backend=backend)
    # Each thread goes round its loop once or twice.
    run = ikbench.run(bandwidth(size="1284KiB"))
    rates = [values(case)["bandwidth"] for case in run.cases.values()]
    # A read also stores 8 bytes for each of the fake's 16,384 threads.
    assert rates == pytest.approx([1e11 * 1284 / (1284 + 128), 1e11, 1e11, 1e11], rel=1e-3)


@pytest.mark.parametrize(("backend", "limit"), [("cuda", 3352.32e9), ("hip", 5324.8e9)])
def test_the_limit_is_the_datasheets(ikbench, backend, limit):
    install(ikbench, healthy(), backend=backend)
    assert values(ikbench.run(bandwidth(matrix={})).case)["memory_limit"] == limit


@pytest.mark.parametrize(
    "settings", [{"mig": 2}, {"virtualisation": 2}, {"attachment": "integrated"}]
)
def test_a_part_of_a_card_has_no_limit(ikbench, settings):
    install(ikbench, healthy(**settings))
    assert values(ikbench.run(bandwidth(matrix={})).case)["memory_limit"] is None


def test_a_rate_beyond_the_limit_is_an_error_unless_the_cache_can_give_it(ikbench):
    install(ikbench, healthy(timer_scale=0.25))
    assert "cache, which may serve them" in str(ikbench.run(bandwidth(matrix={})).case)
    ikbench.env["FAKE_GPUS"] += " cache=4096"
    assert "so the measurement is wrong" in ikbench.run(bandwidth(matrix={})).case["reason"]


def test_an_automatic_size_that_shrank_into_the_cache_cannot_pass(ikbench):
    install(ikbench, healthy(memory=1 << 20))
    run = ikbench.run(bandwidth(["bandwidth > 1GB/s"], size="auto"))
    assert {each["size"] for each in run.effective} == {252 << 10}
    assert run.verdicts == ["UNPROVEN"] * 4


@pytest.mark.parametrize("fault", [{"kernel_fault": "idle"}, {"aliased_word": 4096}])
def test_kernels_that_do_not_deliver_give_an_error_and_no_speed(ikbench, fault):
    install(ikbench, healthy(**fault))
    run = ikbench.run(bandwidth())
    assert [case["status"] for case in run.cases.values()] == ["error"] * 4
    assert all(case["reason"].startswith("device 0: ") for case in run.cases.values())


def test_a_memory_test_that_does_not_run_is_an_error(ikbench):
    install(ikbench, healthy(kernel_fault="idle"))
    assert "ran only 0 of the 1 checks" in ikbench.run(memtest()).case["reason"]


@every_kernel_backend
@pytest.mark.parametrize("offset", [0, 4104, 65528])
def test_a_stuck_bit_is_located_on_its_device_and_fails_without_a_gate(ikbench, backend, offset):
    install(ikbench, healthy(), healthy(stuck_word=offset), backend=backend)
    run = ikbench.run(memtest())
    (gate,) = run.gates
    assert (run.code, gate["case"]) == (1, "a/device:1")
    assert "device 1 gave 8 wrong reads" in gate["reason"] and address_of(1) in gate["reason"]
    assert f"offset {offset:#x} " in gate["reason"] and "(bit 5," in gate["reason"]
    assert [word["offset"] for word in run.effective[1]["bad_words"]] == [offset]


def test_two_addresses_that_share_a_cell_are_found(ikbench):
    install(ikbench, healthy(aliased_word=0x8000))
    run = ikbench.run(memtest())
    assert (
        "offset 0x0 held 0x0000000000008000 instead of 0x0000000000000000" in run.gates[0]["reason"]
    )


def test_offsets_count_across_the_buffers_that_opencl_allows(ikbench):
    install(ikbench, healthy(memory=1 << 20, stuck_word=8), backend="opencl")
    run = ikbench.run(memtest(size="auto", passes=1))
    assert [word["offset"] for word in run.effective[0]["bad_words"]] == [
        8 + (n << 18) for n in range(4)
    ]


def test_a_share_is_of_what_is_free_and_a_busy_device_cannot_pass(ikbench):
    install(ikbench, healthy(memory=1e6, memory_in_use=2e5), healthy(memory=1e6, memory_in_use=9e5))
    run = ikbench.run(memtest(["errors == 0"], size="50%", passes=1))
    shares = [values(case)["tested_share"] for case in run.cases.values()]
    assert shares == pytest.approx([0.4, 0.05], abs=0.001)
    assert run.verdicts == ["PASS", "UNPROVEN"]


@pytest.mark.parametrize("suite", [memtest(size="2MiB"), bandwidth(matrix={}, size="2MiB")])
def test_a_size_that_does_not_fit_is_skipped(ikbench, suite):
    install(ikbench, healthy(memory=1 << 20))
    case = ikbench.run(suite).case
    assert (case["status"], "no room for 2" in case["reason"]) == ("skipped", True)


@pytest.mark.parametrize(
    ("setup", "says"),
    [
        ({"jit_status": 221}, "libnvidia-ptxjitcompiler"),
        ({"jit_status": 222}, "need CUDA 9"),
        ({"backend": "hip", "libraries": ["hip"]}, "libhiprtc.so.7 is not installed"),
        ({"backend": "level_zero"}, "use `backend: opencl`"),
    ],
)
def test_a_missing_compiler_is_no_fault_of_the_hardware(ikbench, setup, says):
    install(ikbench, healthy(), **setup)
    run = ikbench.run(memtest(["errors == 0"]))
    assert (run.code, run.case["status"]) == (3, "skipped")
    assert says in run.case["reason"]


@pytest.mark.parametrize(
    ("suite", "says"),
    [
        (bandwidth(size="1GB"), "multiple of 4 KiB"),
        (memtest(size="120%"), "at most 100%"),
        (memtest(size="0.9"), "at most 100%"),
        (memtest(size="most"), "at most 100%"),
        (memtest(hardware_xids=["79", "x"]), "from 1 to 999"),
    ],
)
def test_mistakes_are_refused(ikbench, suite, says):
    assert says in ikbench.refuse(suite)
