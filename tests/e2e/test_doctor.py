"""`ikbench doctor` on simulated machines, and on this one."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest
from fake_machine import Gpu, address_of, hide_real_gpus, install, sysfs_folder

H100 = {"memory": 80 << 30, "earlier_errors": 0}
MI300X = {
    "class": "0x120000",
    "device": "0x74a1",
    "product_name": "AMD Instinct MI300X OAM",
    "mem_info_vram_total": str(192 << 30),
    "ras/umc_err_count": "ue: 0\nce: 2",
}


def doctor(driver, *args):
    done, text = driver.call("doctor", "--json", *args), driver.call("doctor", *args)
    assert done.returncode == text.returncode, text.stderr
    report = json.loads(done.stdout)
    assert report["healthy"] == (done.returncode == 0)
    words = " ".join(text.stdout.split())
    for finding in report["findings"]:
        assert finding["level"] == "noise" or " ".join(finding["message"].split()) in words
    return report, words


def said(report, level):
    return [
        f"{each['message']}; {each['fix']}"
        for each in report["findings"]
        if each["level"] == level and "IKBENCH_SYSROOT" not in each["message"]
    ]


def states(report):
    return [device["state"] for device in report["devices"]]


def tool(driver, name, script):
    driver.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    driver.env["PATH"] = f"{driver.folder / 'bin'}:{driver.env['PATH']}"


def h100_host(driver, **host):
    gpus = [Gpu((5, 16), settings=dict(H100), files={"numa_node": str(n // 4)}) for n in range(8)]
    for index, settings in host.pop("changes", {}).items():
        gpus[index].settings |= settings
    install(driver, *gpus, **host)
    driver.write("root/dev/nvidia0", "")


def test_a_healthy_host_with_eight_h100s(ikbench):
    h100_host(ikbench, peers="fabric")
    report, text = doctor(ikbench)
    assert (report["healthy"], states(report)) == (True, ["usable"] * 8)
    assert not any("0000:" in each for each in said(report, "warning"))
    for index, device in enumerate(report["devices"]):
        expected = {
            "pci_address": address_of(index),
            "name": f"Fake GPU {index}",
            "numbers": {"cuda": index},
            "numa_node": index // 4,
            "memory": 80 << 30,
            "memory_reserved": 1 << 29,
            "compute_capability": "9.0",
            "link": "Gen5 x16",
            "link_now": "Gen1 x16",
            "clocks": "default",
            "power_limit": 700,
            "ecc_uncorrected": 0,
            "remap_pending": False,
            "max_clock": None,
        }
        assert {key: device[key] for key in expected} == expected
        assert "no nvmlDeviceGetMaxClockInfo" in device["unknown"]["max_clock"]
    assert [each["route"] for each in report["routes"]] == ["NVLink"] * 28
    assert (report["drivers"]["nvidia"], report["drivers"]["cuda"]) == ("0.0-fake", "13.0")
    for words in ("OK 8 of 8 GPUs usable", "NVLink every pair", "can run: on 8 GPUs through CUDA"):
        assert words in text
    assert "nsys" in text and "rocprofv3 not installed" not in text


def test_what_ails_a_device_is_told_of_that_device(ikbench):
    changes = {
        1: {"remap_pending": 1},
        2: {"processes": 2, "application_clock": 1200},
        3: {"width": 8},
        4: {"clock_events": 0x40},
        5: {"earlier_errors": 3},
        6: {"health": "unsupported"},
    }
    h100_host(ikbench, changes=changes, libraries=["cuda", "old_nvml"])
    report, _ = doctor(ikbench)
    ailments = [each for each in said(report, "warning") if each.startswith("0000:")]
    expected = {1: "when it is reset", 3: "8 of its 16 lanes", 4: "thermal", 5: "3 uncorrected"}
    for ailment, (index, words) in zip(ailments, expected.items(), strict=True):
        assert ailment.startswith(address_of(index)) and words in ailment
    assert said(report, "noise")[0].startswith(f"{address_of(2)}: other work")
    locked, unsupported = report["devices"][2], report["devices"][6]
    assert (locked["clocks"], locked["memory"], locked["memory_reserved"]) == (
        "locked",
        80 << 30,
        None,
    )
    assert unsupported["ecc_uncorrected"] is None
    assert "not supported" in unsupported["unknown"]["ecc_uncorrected"]
    routes = {each["route"] for each in report["routes"]}
    assert routes == {"a PCIe switch", "several host bridges", "the link between NUMA nodes"}


def test_a_host_with_eight_mi300xs(ikbench):
    install(ikbench, *[Gpu((5, 16), uplink=(5, 16), files=MI300X)] * 8, backend="hip")
    for index in range(16):  # Each is there twice, as a partitioned card is.
        card = ikbench.write(f"root/sys/class/drm/card{index}/dev", "").parent
        (card / "device").symlink_to(sysfs_folder(ikbench, index // 2))
    report, text = doctor(ikbench)
    assert (report["healthy"], states(report)) == (True, ["usable"] * 8)
    last = report["devices"][7]
    assert (last["name"], last["pci_id"]) == ("AMD Instinct MI300X OAM", "1002:74a1")
    assert (last["numbers"], last["memory"], last["ecc_corrected"]) == ({"hip": 7}, 192 << 30, 2)
    assert "rocprofv3" in text and "on 8 GPUs through HIP" in text


def wsl2(driver):
    driver.write("root/proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2")
    driver.write("root/dev/dxg", "")


def test_wsl2_with_a_gpu(ikbench):
    install(ikbench, Gpu(negotiated=(4, 4), settings={"health": "unsupported"}), sysfs=False)
    wsl2(ikbench)
    report, _ = doctor(ikbench)
    assert (report["platform"]["wsl2"], states(report)) == (True, ["usable"])
    assert "link figures are unreliable" in " ".join(said(report, "warning"))
    assert "lanes" not in " ".join(said(report, "warning"))


def test_wsl2_without_a_driver_is_unknown_and_not_cpu_only(ikbench):
    install(ikbench, sysfs=False)
    has_nodes = any(Path("/dev", name).exists() for name in ("nvidia0", "kfd", "dri", "dxg"))
    assert doctor(ikbench)[0]["gpus"] == ("unknown" if has_nodes else "none")
    wsl2(ikbench)
    report, text = doctor(ikbench)
    assert (report["gpus"], report["healthy"]) == ("unknown", True)
    assert "no GPU identified" in text


def test_without_sysfs_rocminfo_names_the_gpu_but_not_its_memory(ikbench):
    install(ikbench, Gpu(), backend="hip", sysfs=False)
    agent = "Agent {}\n  Name: {}\n  Marketing Name: {}\n  Vendor Name: AMD\n  Device Type: {}\n"
    agents = agent.format(1, "Ryzen", "Ryzen", "CPU") + agent.format(
        2, "gfx1100", "Radeon X", "GPU"
    )
    tool(ikbench, "rocminfo", f"echo '{agents}      Size: 25000000(0x17d7840) KB'")
    (device,) = doctor(ikbench)[0]["devices"]
    assert (device["name"], device["state"], device.get("memory")) == ("Radeon X", "usable", None)


def test_a_broken_driver(ikbench):
    h100_host(ikbench, init_status=803, nvml_init_status=18)
    tool(ikbench, "nvidia-smi", "echo 'Failed to initialize NVML: version mismatch'; exit 18")
    report, text = doctor(ikbench)
    assert (report["healthy"], states(report)) == (False, ["unusable"] * 8)
    (problem,) = said(report, "problem")
    assert "803" in problem and "reboot" in problem
    assert text.startswith("PROBLEM 0 of 8 GPUs usable")
    assert "device_copy CANNOT RUN" in text and "memory can run" in text


@pytest.mark.parametrize(
    ("variables", "changes", "expected"),
    [
        ({"CUDA_VISIBLE_DEVICES": "0,1,2,3,4,5,6"}, {}, ("withheld", True)),
        ({"CUDA_VISIBLE_DEVICES": "0,1,2,3,4,5,6"}, {7: {"lost": 1}}, ("withheld", False)),
        ({}, {7: {"compute_mode": 2}}, ("unusable", False)),
    ],
)
def test_a_hidden_gpu_is_no_fault_but_a_lost_one_is(ikbench, variables, changes, expected):
    h100_host(ikbench, changes=changes)
    ikbench.env |= variables
    report, _ = doctor(ikbench)
    assert (states(report)[7], report["healthy"]) == expected
    assert states(report)[:7] == ["usable"] * 7


def test_a_gpu_that_a_job_may_not_use_has_not_fallen_off_the_bus(ikbench):
    h100_host(ikbench, changes={7: {"forbidden": 1}})
    ikbench.env |= {"CUDA_VISIBLE_DEVICES": "0,1,2,3,4,5,6", "SLURM_JOB_ID": "1"}
    report, _ = doctor(ikbench)
    assert (states(report), report["healthy"]) == (["usable"] * 7 + ["withheld"], True)


def test_a_gpu_that_its_driver_does_not_show_is_a_fault_unless_a_job_was_not_given_it(ikbench):
    h100_host(ikbench)
    ikbench.env["FAKE_GPUS"] = ikbench.env["FAKE_GPUS"].rsplit(";", 1)[0]
    for minor in range(8):
        ikbench.write(f"root/dev/nvidia{minor}", "")
    # These hide the real machine's signs of a container.
    ikbench.write("root/proc/1/cgroup", "0::/")
    for mark in (".dockerenv", "run/.containerenv"):
        (ikbench.folder / "root" / mark).mkdir(parents=True)
    assert states(doctor(ikbench)[0])[7] == "unusable"
    ikbench.write("root/proc/1/cgroup", "0::/docker/1")
    assert states(doctor(ikbench)[0])[7] == "withheld"
    ikbench.write("root/proc/1/cgroup", "0::/")
    ikbench.env["SLURM_JOB_ID"] = "1"
    assert states(doctor(ikbench)[0])[7] == "withheld"
    (sysfs_folder(ikbench, 7) / "driver").unlink()
    assert "no kernel driver" in said(doctor(ikbench)[0], "problem")[0]


@pytest.mark.parametrize("visible", ["0,1", ""])
def test_a_variable_does_not_excuse_a_driver_that_is_not_loaded(ikbench, visible):
    install(ikbench, Gpu(), Gpu(), init_status=100, nvml_init_status=9)
    ikbench.env["CUDA_VISIBLE_DEVICES"] = visible
    assert states(doctor(ikbench)[0]) == ["unusable"] * 2


def test_an_intel_card_needs_opencl(ikbench):
    install(ikbench, Gpu(files={"vendor": "0x8086", "class": "0x030000"}), backend="opencl")
    (device,) = doctor(ikbench)[0]["devices"]
    assert (device["vendor"], device["numbers"]) == ("Intel", {"opencl": 0})
    assert device["level_zero"] in (True, False)
    del ikbench.env["LD_LIBRARY_PATH"]
    assert doctor(ikbench)[0]["healthy"] is False


OLD_SMI = f"""case "$1" in
  *=pci.bus_id) echo 0000{address_of(0).upper()};;
  *=name) echo 'Old, and proud';;
  *=memory.total) echo 16384;;
  *=power.limit) echo '[N/A]';;
  *=temperature.gpu) echo hot;;
  *) echo 'Field is not a valid field to query.'; exit 2;;
esac"""


@pytest.mark.parametrize(("fault", "words"), [("hang", "no answer in 6s"), ("crash", "SIGABRT")])
def test_when_nvml_fails_nvidia_smi_is_asked_field_by_field(ikbench, fault, words):
    install(ikbench, Gpu(), nvml_fault=fault, init_status=100)
    tool(ikbench, "nvidia-smi", OLD_SMI)
    # The same limit holds for the other probes, which can take seconds on a busy machine.
    report, _ = doctor(ikbench, "--timeout", "6s")
    assert any("`nvml` failed" in each and words in each for each in said(report, "warning"))
    (device,) = report["devices"]
    assert (device["name"], device["memory"]) == ("Old, and proud", 16 << 30)
    assert (device["power_limit"], device["temperature"], device["clock"]) == (None, None, None)


@pytest.mark.parametrize("script", ["cat /bin/sh", "printf '\\033[2J,,'", "true"])
def test_a_tool_that_prints_nonsense_is_a_line_in_the_report(ikbench, script):
    install(ikbench, Gpu(), nvml_init_status=9)
    for name in ("nvidia-smi", "rocminfo", "nvcc"):
        tool(ikbench, name, script)
    report, text = doctor(ikbench)
    assert (states(report), text.count("not understood")) == (["usable"], 3)
    assert "\x1b" not in text


def test_a_running_server_s_libraries_are_set_against_those_installed(ikbench):
    site = "env/lib/python3.11/site-packages"
    # Any that Python can load will do.
    library = Path(
        re.search(r"/\S+/libm\.so\S*", Path("/proc/self/maps").read_text())[0]
    ).read_bytes()
    loaded = [f"{site}/nvidia/cudnn/lib/libcudnn.so.9", "own/libcudnn_ops.so.9.3.0"]
    loaded += ["own/libnccl.so.2.20.5"]
    for name in [*loaded, "own/libcudnn_cnn.so.9.1.0", "conda/lib/libnccl.so.2.27.3"]:
        ikbench.write(name, library)
    ikbench.write("conda/conda-meta/nccl-2.27.3.1-h0_0.json", '["lib/libnccl.so.2.27.3"]')
    ikbench.write(
        f"{site}/nvidia_cudnn_cu12-9.5.1.17.dist-info/RECORD", "nvidia/cudnn/lib/libcudnn.so.9,,"
    )
    pin = 'Requires-Dist: nvidia-cudnn-cu12==9.1.0.70; platform_system == "Linux"'
    ikbench.write(f"{site}/torch-2.5.1.dist-info/METADATA", pin)
    variables = {"CONDA_PREFIX": str(ikbench.folder / "conda"), "NCCL_DEBUG": "INFO"}
    variables |= {"NCCL_AUTH": "s3cr3t-value", "CUDA_NOTE": "has s3cr3t-other"}
    variables["HF_TOKEN"] = "s3cr3t-other"
    load = "import ctypes, sys; [*map(ctypes.CDLL, sys.argv[1:])]; print(flush=True); input()"
    command = [sys.executable, "-c", load, *[ikbench.folder / name for name in loaded]]
    with subprocess.Popen(command, env=variables, stdin=PIPE, stdout=PIPE) as server:
        server.stdout.readline()
        report, text = doctor(ikbench, "--pid", str(server.pid))
        server.communicate(b"\n")
    warnings = " ".join(said(report, "warning"))
    for words in (
        "libcudnn is loaded from 2 folders",
        "libcudnn has mixed versions",
        "own, and also installed in",
        "torch 2.5.1 asks for nvidia-cudnn-cu12 9.1.0.70, but 9.5.1.17 is installed",
    ):
        assert words in warnings
    assert "nvidia-cudnn-cu12 9.5.1.17 (pip) LOADED" in text and "nccl 2.27.3.1 (conda)" in text
    assert sorted(report["variables"]) == ["CUDA_NOTE", "NCCL_AUTH", "NCCL_DEBUG"]
    assert "NCCL_DEBUG=INFO" in text and "s3cr3t" not in text + json.dumps(report)
    assert ikbench.call("doctor", "--pid", str(server.pid)).returncode == 2


def test_noise_and_this_machine_s_own_facts(ikbench):
    install(ikbench, sysfs=False)
    ikbench.write("root/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave")
    ikbench.write("root/sys/fs/cgroup/cpu.max", "50000 100000")
    ikbench.write("root/proc/1/cgroup", "0::/kubepods/pod1")
    report, _ = doctor(ikbench)
    noise = " ".join(said(report, "noise"))
    assert report["healthy"] and "powersave" in noise and "allows 0.5 of" in noise
    facts = report["platform"]
    assert (facts["kernel"], facts["container"]) == (os.uname().release, True)
    assert facts["cpu_count"] == len(os.sched_getaffinity(0))
    assert list(ikbench.folder.iterdir()) == [ikbench.folder / "root"]


def test_it_finds_every_copy_that_the_linker_knows(ikbench):
    hide_real_gpus(ikbench)
    cache = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=True)
    paths = re.findall(r"=> (\S*/lib(?:cudart|cublas|cudnn|nccl|amdhip64)\.so\S*)", cache.stdout)
    if not paths:
        pytest.skip("no CUDA or HIP library is installed")
    libraries = json.loads(ikbench.call("doctor", "--json").stdout)["libraries"]
    found = {Path(each["folder"], file) for each in libraries for file in each["files"]}
    assert {Path(path).resolve() for path in paths} <= found
