"""Sets up the fake drivers and a sysroot from a description in tests/machines."""

import copy
import os
import re

import yaml
from driver import ROOT
from fake_machine import GIGATRANSFERS, LIBRARIES, hide_real_gpus, library_path, words

FOLDER = ROOT / "tests/machines"
NAMES = sorted(path.stem for path in FOLDER.glob("*.yaml"))
KERNEL_DRIVERS = {"0x10de": "nvidia", "0x1002": "amdgpu", "0x8086": "i915"}


def link_files(which, link):
    """sysfs's two files for a link such as `gen4 x16`."""
    generation, width = map(int, re.fullmatch(r"gen(\d) x(\d+)", link).groups())
    speed = f"{GIGATRANSFERS[generation]} GT/s PCIe"
    return {f"{which}_link_speed": speed, f"{which}_link_width": str(width)}


def spell_out(device):
    """Replaces the short forms `id`, `max` and `current` with the files that they stand for."""
    if "id" in device:
        vendor, model = device.pop("id").split(":")
        device |= {"vendor": f"0x{vendor}", "device": f"0x{model}"}
    if "max" in device:
        most = device.pop("max")
        device |= link_files("max", most) | link_files("current", device.pop("current", most))
    return device


def read(text):
    """Gives a machine with one entry for each GPU, which shares nothing with another's."""
    machine = {"backend": "cuda", "files": {}, "host": {}, "env": {}} | yaml.safe_load(text)
    described, machine["gpus"] = machine["gpus"], []
    for entry in described:
        for _ in range(entry.get("count", 1)):
            gpu = {"pci": []} | copy.deepcopy(entry)
            gpu["pci"] = [spell_out(dict(device)) for device in gpu["pci"]]
            for depth, device in enumerate(gpu["pci"]):
                device.setdefault(
                    "address", f"0000:{16 * len(machine['gpus']) + depth + 16:02x}:00.0"
                )
            if gpu["pci"] and "driver" in gpu:
                gpu["driver"].setdefault("address", gpu["pci"][-1]["address"])
            machine["gpus"].append(gpu)
    return machine


def load(name):
    return read((FOLDER / f"{name}.yaml").read_text())


def add_to_sysfs(ikbench, path):
    folder = ikbench.folder / "root/sys/devices/pci0000:00"
    for device in path:
        folder /= device["address"]
        usual = {"class": "0x060400"}
        if device is path[-1]:
            usual = {
                "class": "0x030200",
                "numa_node": "-1",
                "driver": KERNEL_DRIVERS[device["vendor"]],
            }
        for name, content in (usual | device).items():
            if name == "driver" and content:
                (folder / name).symlink_to(f"drivers/{content}")
            elif name not in ("address", "driver"):
                ikbench.write(folder / name, str(content))
        listed = ikbench.folder / "root/sys/bus/pci/devices" / device["address"]
        if not listed.exists():
            listed.symlink_to(folder)


def install(ikbench, machine):
    """Makes the driver's later runs see this machine."""
    hide_real_gpus(ikbench)
    for name in ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"):
        del ikbench.env[name]
    for folder in ("sys/bus/pci/devices", "sys/class/drm", "dev", "proc/driver/nvidia/gpus"):
        (ikbench.folder / "root" / folder).mkdir(parents=True)
    for name, content in ({"/sys/class/dmi/id/product_name": ""} | machine["files"]).items():
        ikbench.write(f"root{name}", str(content))
    # A small cache keeps the arrays of `memory` small.
    for cpu in os.sched_getaffinity(0):
        for name, content in {"level": "3", "size": "1024K"}.items():
            ikbench.write(f"root/sys/devices/system/cpu/cpu{cpu}/cache/index0/{name}", content)
    for gpu in machine["gpus"]:
        add_to_sysfs(ikbench, gpu["pci"])
    libraries = machine.get("libraries", LIBRARIES[machine["backend"]])
    driven = [{"earlier_errors": 0} | gpu["driver"] for gpu in machine["gpus"] if "driver" in gpu]
    ikbench.env |= machine["env"] | {
        "LD_LIBRARY_PATH": library_path(ikbench, libraries),
        "IKBENCH_SYSROOT": str(ikbench.folder / "root"),
        "FAKE_GPUS": ";".join(map(words, driven)),
        "FAKE_HOST": words(machine["host"]),
    }
