"""`burn` and suites/burn-in.yaml, on PoCL and on simulated GPUs."""

import os
import re
import signal
import subprocess

import pytest
from driver import ROOT, eventually, one, processes_of
from fake_machine import Gpu, every_kernel_backend, healthy, hide_real_gpus, install, values

SUITE = ROOT / "suites/burn-in.yaml"
SMALLER = ["--set=matrix_size=32", "--set=memtest_size=16KiB", "--set=passes=1"]


def burn_in(ikbench, *options, duration="500ms"):
    return ikbench.run(SUITE, *SMALLER, f"--set=duration={duration}", *options)


def burn(gates=(), **settings):
    return one("burn", gates, with_={"m": 64, "n": 64, "k": 16, "duration": "500ms"} | settings)


def failures(run):
    return {gate["name"]: gate["reason"] for gate in run.gates if gate["verdict"] == "FAIL"}


def test_pocl_burns_clean(ikbench):
    hide_real_gpus(ikbench)
    assert "there is a GPU" in failures(burn_in(ikbench, "--filter=^inventory"))
    run = burn_in(ikbench, "--set=droop=100%", "--set=needs_gpu=false")
    assert run.code == 0, run.console
    figures = values(run.cases["burn"])
    assert (figures["errors"], figures["power"], figures["xids"]) == (0, None, None)
    assert figures["products"] > 0


@every_kernel_backend
def test_healthy_devices_pass(ikbench, backend):
    install(ikbench, healthy(), healthy(), backend=backend)
    run = burn_in(ikbench)
    assert run.code == 0, run.console
    assert [child["name"] for child in run.data(run.cases["burn"])["children"]] == [
        "device:0",
        "device:1",
    ]
    assert values(run.cases["burn"])["droop"] < 0.05


def test_the_sensors_of_nine_devices_are_charted(ikbench):
    install(ikbench, *[healthy()] * 8, healthy(watts=650))
    run = ikbench.run(burn(), "--report", "html=page.html")
    assert (values(run.case)["power"], values(run.case)["temperature"]) == (650, 35)
    page = (ikbench.folder / "page.html").read_text()
    assert all(f"a: {title}" in page for title in ("rate", "clock", "power", "temperature"))
    assert "device 8" in page


def test_amdgpus_sensors_are_read(ikbench):
    sensors = {"power1_input": "612000000", "temp2_input": "71000", "freq1_input": "1900000000"}
    install(
        ikbench,
        Gpu(files={f"hwmon/hwmon3/{name}": each for name, each in sensors.items()}),
        backend="hip",
    )
    figures = values(ikbench.run(burn()).case)
    assert (figures["power"], figures["temperature"]) == pytest.approx((612, 71))


@pytest.mark.parametrize("library", ["vendor", "none"])
def test_one_wrong_sum_in_a_million_is_named_with_its_device_and_time(ikbench, library):
    install(ikbench, healthy(), healthy(wrong_sum_every=1e6, sum_error=0.5))
    for seconds in (1, 4, 16):  # Until a busy machine has made the million.
        run = ikbench.run(burn(library=library, duration=f"{seconds}s"))
        if run.gates:
            break
    assert (run.code, len(run.gates)) == (1, 1), run.console
    assert re.match(
        r"device 1 gave \d+ wrong sums? in .* after [\d.]+ m?s: row \d+, column",
        run.gates[0]["reason"],
    )


def test_a_clock_that_sags_is_named_with_its_device_and_time(ikbench):
    install(ikbench, healthy(), healthy(sag=0.6, fault_after=1.5), healthy())
    run = burn_in(ikbench, "--filter=^burn", duration="3s")
    assert values(run.cases["burn"])["droop"] == pytest.approx(0.4, abs=0.01)
    reason = failures(run)["speed holds"]
    assert re.search(r"device 1: its rate fell .* from about .* on, .* 1980 to 1188 MHz", reason)
    assert "device 0" not in reason


def test_devices_of_other_models_are_not_held_to_each_other(ikbench):
    install(ikbench, Gpu(), Gpu(settings={"sag": 0.2}))
    run = burn_in(ikbench)
    assert (run.code, values(run.cases["burn"])["lag"]) == (0, None)


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ({"kernel_fault": "hang"}, "device 1 hung as it prepared"),
        ({"kernel_fault": "hang", "fault_after": 1}, "device 1 hung after"),
        ({"kernel_fault": "idle", "fault_after": 1}, "checks that it was given"),
        ({"vanishes": 1, "fault_after": 1}, "device 1 failed after"),
        ({"vanishes": 1, "fault_after": 1, "xid": 79}, "Xid 79 (the GPU has fallen off the bus)"),
    ],
)
def test_a_device_that_stops_is_named_and_the_others_go_on(ikbench, fault, says):
    install(ikbench, healthy(), healthy(**fault))
    run = ikbench.run(burn(["errors == 0"], duration="2s", stall_timeout="1.5s"))
    assert (run.code, run.verdicts[0]) == (1 if "xid" in fault else 4, "NOT RUN")
    assert says in run.case["reason"] and "device 0" not in run.case["reason"]
    children = [run.record(each["evidence_id"]) for each in run.data(run.case)["children"]]
    assert [child["data"]["status"] for child in children] == ["ok", "error"]


def test_a_device_without_room_skips_the_whole_burn_unless_it_is_left_out(ikbench):
    install(ikbench, healthy(), healthy(memory=1e6), healthy())
    case = ikbench.run(burn()).case
    assert (case["status"], "device 1 has no room" in case["reason"]) == ("skipped", True)
    assert ikbench.run(burn(devices=[0, 2])).effective[0]["devices"] == [0, 2]
    assert "no device 3" in ikbench.run(burn(devices=3)).case["reason"]


@pytest.mark.parametrize("devices", ["first", "-1", ""])
def test_devices_must_be_numbers(ikbench, devices):
    assert "must be `all`" in ikbench.refuse(burn(devices=devices))


@pytest.mark.parametrize("fault", [{"wrong_sum_every": 1e5}, {"xid": 48, "fault_after": 0.2}])
def test_a_burn_of_hours_can_stop_at_the_first_fault(ikbench, fault):
    install(ikbench, healthy(), healthy(**fault))
    run = ikbench.run(burn(["throttled == 0"], duration="8h", stop_on_error=True))
    assert (run.code, run.verdicts) == (1, ["UNPROVEN", "FAIL"])
    assert run.gates[1]["reason"].startswith("device 1")


@pytest.mark.parametrize(
    ("faults", "gate"),
    [
        ([{}, {"unlisted": 1}], "every GPU is there"),
        ([{}, {"remap_failed": 1}], "no remap has failed"),
        ([{}, {"sag": 0.7}, {"sag": 0.7}], "every GPU keeps up"),
    ],
)
def test_burn_in_fails(ikbench, faults, gate):
    install(ikbench, *(healthy(**each) for each in faults))
    assert set(failures(burn_in(ikbench))) == {gate}


def test_burn_in_takes_one_device(ikbench):
    install(ikbench, healthy(stuck_word=8), healthy())
    run = burn_in(ikbench, "--set=device=1")
    assert (run.code, run.data(run.cases["burn"])["effective"]["devices"]) == (0, [1])


def test_ctrl_c_ends_a_burn_of_hours(ikbench):
    install(ikbench, healthy(log_line="working"), healthy(kernel_fault="hang", fault_after=0.1))
    process = ikbench.start(burn(duration="8h"), stdout=subprocess.PIPE, text=True)
    eventually(lambda: "working" in (ikbench.folder / "root/dev/kmsg").read_text())
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=30)[0].startswith("INTERRUPTED")
    assert (process.returncode, processes_of(ikbench)) == (130, [])
