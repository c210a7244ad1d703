"""`gemm`, on PoCL and on simulated GPUs."""

import pytest
from driver import one
from fake_machine import (
    cuda_and_hip,
    every_kernel_backend,
    healthy,
    hide_real_gpus,
    install,
    values,
)

DTYPES = {"dtype": ["fp32", "tf32", "fp16", "bf16", "fp8"]}


def gemm(gates=(), matrix=None, **settings):
    settings = {"m": 48, "n": 32, "k": 64} | settings
    return one("gemm", gates, with_=settings, matrix=matrix or {}, warmup=1, samples=6)


def test_pocl_multiplies_with_our_kernel_and_says_so(ikbench):
    hide_real_gpus(ikbench)
    run = ikbench.run(gemm(["errors == 0", "flops > 1PFLOP/s"], m=272, n=80, k=4096))
    assert run.verdicts == ["PASS", "FAIL"], run.console
    assert 0 < values(run.case)["max_error"] < 2e-5
    assert "fp32 by our own kernel" in " ".join(run.console.split())


@cuda_and_hip
def test_the_library_multiplies_every_type(ikbench, backend):
    install(ikbench, healthy(blas_flops=5e11), backend=backend)
    run = ikbench.run(gemm(matrix=DTYPES))
    figures = [values(case) for case in run.cases.values()]
    assert [each["flops"] for each in figures] == pytest.approx([5e11] * 5, rel=1e-3)
    assert {(each["errors"], each["vendor_library"]) for each in figures} == {(0, 1)}
    # What rounding the product leaves.
    for each, most in zip(figures, [1e-5, 1e-5, 2**-10, 2**-7, 2**-7], strict=True):
        assert most / 1000 < each["max_error"] < most


@every_kernel_backend
def test_our_kernel_does_2mnk_operations(ikbench, backend):
    install(ikbench, healthy(kernel_flops=1e10), backend=backend)
    figures = values(ikbench.run(gemm(library="none")).case)
    assert (figures["flops"], figures["errors"]) == (pytest.approx(1e10, rel=1e-3), 0)


@pytest.mark.parametrize(
    ("architecture", "chosen", "lacking"),
    [
        ("hopper", "bf16", []),
        ("ampere", "bf16", ["fp8"]),
        ("pascal", "fp16", ["tf32", "bf16", "fp8"]),
    ],
)
def test_a_type_that_the_device_lacks_is_skipped(ikbench, architecture, chosen, lacking):
    install(ikbench, healthy(architecture=architecture))
    assert ikbench.run(gemm()).effective[0]["dtype"] == chosen
    cases = ikbench.run(gemm(matrix=DTYPES)).cases.values()
    reasons = [case["reason"] for case in cases if case["status"] == "skipped"]
    assert reasons == [f"device 0 has no {dtype}" for dtype in lacking]


def test_without_the_library_our_kernel_fails_no_floor_unless_it_was_asked_for(ikbench):
    install(ikbench, healthy(), backend="hip", libraries=["hip", "hiprtc"])
    floor = ["flops >= 600TFLOP/s"]
    run = ikbench.run(gemm(floor))
    assert run.verdicts == ["UNPROVEN"]
    assert "libhipblaslt is not installed, so our own kernel ran" in run.gates[0]["reason"]
    assert ikbench.run(gemm(floor, library="none")).verdicts == ["FAIL"]
    for settings in ({"library": "vendor"}, {"dtype": "bf16"}):
        assert ikbench.run(gemm(floor, **settings)).verdicts == ["NOT RUN"]


def test_a_baseline_by_the_library_does_not_judge_our_kernel(ikbench):
    install(ikbench, healthy())
    gate = {"regression": {"metric": "time", "tolerance": "5%", "noise": "1%"}}
    ikbench.run(gemm(dtype="fp32"))
    assert ikbench.run(gemm([gate], dtype="fp32"), "--baseline", "latest").verdicts == ["PASS"]
    ikbench.env["FAKE_HOST"] += " blas_status=1"
    assert ikbench.run(gemm([gate], dtype="fp32"), "--baseline", "latest").verdicts == ["NOT RUN"]


@pytest.mark.parametrize("error", ["nan", 16])
@pytest.mark.parametrize("dtype", DTYPES["dtype"])
def test_the_same_wrong_entry_every_time_is_found(ikbench, dtype, error):
    install(ikbench, healthy(wrong_entry=48 * 30 + 41, sum_error=error))
    run = ikbench.run(gemm(["flops > 1FLOP/s"], dtype=dtype))
    assert (run.code, run.verdicts) == (1, ["UNPROVEN", "FAIL"])
    assert "device 0 gave 1 wrong sum: row 41, column 30 is" in run.gates[1]["reason"]


def test_an_error_in_a_later_product_is_found(ikbench):
    # The first product is the host's, and a sample has nine.
    install(ikbench, healthy(wrong_sum_every=48 * 32 * 19))
    assert "row 47, column 31 is" in ikbench.run(gemm()).gates[0]["reason"]


def test_a_hang_ends_the_case_of_its_device_and_no_other(ikbench):
    install(ikbench, healthy(kernel_fault="hang"), healthy())
    suite = gemm(device="all")
    suite["benchmarks"][0]["timeout"] = "3s"
    cases = ikbench.run(suite).cases
    assert "timed out" in cases["a/device:0"]["reason"]
    assert cases["a/device:1"]["status"] == "ok"


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"k": 1000}, "992 or 1008"),
        ({"m": 65536}, "32768"),
        ({"library": "none", "dtype": "fp8"}, "only fp32"),
    ],
)
def test_mistakes_are_refused(ikbench, settings, says):
    assert says in ikbench.refuse(gemm(**settings))
