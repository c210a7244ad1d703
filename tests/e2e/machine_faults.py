"""Faults to plant in a machine of the catalogue, on its first GPU."""

from collections.abc import Callable
from dataclasses import dataclass

from fake_machine import GIGATRANSFERS

BOTH = ("pcie", "qualify")


@dataclass
class Fault:
    applies: Callable  # To the machine and that GPU.
    plant: Callable
    says: str  # What the console must say of it.
    suites: tuple = BOTH
    # Whether the link gate is what must catch it, which some machines can only leave UNPROVEN.
    is_of_link: bool = False
    # A filter. By default, the cases of the host and of the first GPU's links.
    cases: str = "^(inventory|(health|pinned|pcie)/.*device:(0|all)$|peers/device:0/peer:1$)"


def has_nvml(machine, _):
    return machine["backend"] == "cuda" and "nvml" in machine.get("libraries", ["nvml"])


def on_pcie(machine, _):
    return machine.get("link", "").startswith("Gen") or "passes_with" in machine


def outer_end(gpu):
    """The card's end of its link: the GPU, or the upstream port of a switch inside the card."""
    inner = len(gpu["pci"]) > 2 and gpu["pci"][-2]["vendor"] == gpu["pci"][-1]["vendor"]
    return gpu["pci"][-3 if inner else -1] if gpu["pci"] else {}


def width_of(gpu):
    return int(outer_end(gpu).get("current_link_width", gpu["driver"].get("width", 16)))


def slow_down(gpu, share):
    for key in ("rate", "d2h_rate"):
        if key in gpu["driver"]:
            gpu["driver"][key] = float(gpu["driver"][key]) * share


def halve_lanes(_, gpu):
    gpu["driver"]["width"] = width_of(gpu) // 2
    if "current_link_width" in (end := outer_end(gpu)):
        end["current_link_width"] = gpu["driver"]["width"]
    slow_down(gpu, 0.5)


def lose_generation(_, gpu):
    gpu["driver"]["gen"] = gpu["driver"].get("gen", 4) - 1
    if "current_link_speed" in (end := outer_end(gpu)):
        generation = list(GIGATRANSFERS.values()).index(float(end["current_link_speed"].split()[0]))
        end["current_link_speed"] = f"{GIGATRANSFERS[generation]} GT/s PCIe"
    slow_down(gpu, 0.5)


def lose_c2c_link(_, gpu):
    gpu["driver"]["c2c_links_down"] = 1
    slow_down(gpu, 1 - 1 / gpu["driver"].get("c2c_links", 10))


def lose_nvlink(_, gpu):
    gpu["driver"]["nvlinks_down"] = gpu["driver"].get("nvlinks_down", 0) + 1


def fall_off_the_bus(machine, gpu):
    gpu["driver"] |= {"unlisted": 1} | ({"lost": 1} if has_nvml(machine, gpu) else {})
    if gpu["pci"]:
        gpu["pci"][-1] |= {"current_link_speed": "Unknown", "current_link_width": 63}


def driver_says(**settings):
    return lambda _, gpu: gpu["driver"].update(settings)


def sysfs_says(name, content):
    return lambda _, gpu: gpu["pci"][-1].update({name: content})


def nvml_and(condition):
    return lambda machine, gpu: has_nvml(machine, gpu) and condition(machine, gpu["driver"])


def has_file(name):
    return lambda _, gpu: gpu["pci"] and name in gpu["pci"][-1]


def has_siblings(machine, _):
    return machine.get("gpu_count", len(machine["gpus"])) > 1


def counts_replays(machine, driver):
    return on_pcie(machine, None) and driver.get("virtualisation") != 2


def uses_nvlink(machine, driver):
    return machine["host"].get("peers") == "fabric" and "mig" not in driver


def is_encrypted(machine):
    return "confidential" in machine["host"]


with_ecc = nvml_and(lambda _, driver: driver.get("ecc_mode", 1) == 1)
on_nvlink = nvml_and(uses_nvlink)
QUALIFY = ("qualify",)
MEMTEST = "^memtest/device:0"

FAULTS = {
    "half the lanes": Fault(
        lambda machine, gpu: on_pcie(machine, gpu) and width_of(gpu) > 1,
        halve_lanes,
        "",
        is_of_link=True,
    ),
    "a lost generation": Fault(on_pcie, lose_generation, "", is_of_link=True),
    "half the rate": Fault(
        lambda machine, gpu: on_pcie(machine, gpu) and not is_encrypted(machine),
        lambda _, gpu: slow_down(gpu, 0.5),
        "",
        is_of_link=True,
    ),
    "a C2C link down": Fault(
        lambda machine, _: machine.get("link") == "NVLink-C2C",
        lose_c2c_link,
        "links to the CPU are up",
    ),
    "corrupt copies": Fault(
        lambda *_: True,
        driver_says(fault="truncate", fault_size=8 << 20),
        "did not deliver its data",
    ),
    "a power brake": Fault(has_nvml, driver_says(clock_events=0x80), "power brake"),
    "45 replays a minute": Fault(
        nvml_and(counts_replays), driver_says(replay_rate=0.75), "PCIe replays"
    ),
    "ECC errors under load": Fault(with_ecc, driver_says(ecc_errors_per_copy=0.1), "ECC error"),
    "a GPU that needs a reset": Fault(has_nvml, driver_says(failing_status=16), "requires reset"),
    "a call for recovery": Fault(has_nvml, driver_says(recovery_action=1), "asks for a reset"),
    "a GPU off the bus": Fault(has_siblings, fall_off_the_bus, "no GPU is lost"),
    "a GPU that no runtime shows": Fault(
        lambda machine, gpu: (
            gpu["pci"] and machine["backend"] != "opencl" and "mig" not in gpu["driver"]
        ),
        driver_says(unlisted=1),
        "every GPU is there",
        QUALIFY,
    ),
    "a pending remap": Fault(with_ecc, driver_says(remap_pending=1), "when it is reset", QUALIFY),
    "63 retired pages": Fault(
        nvml_and(lambda _, driver: driver.get("architecture") == "pascal"),
        driver_says(retired_pages=63),
        "no spare left",
        QUALIFY,
    ),
    "an NVLink down": Fault(on_nvlink, lose_nvlink, "on another card of its model", QUALIFY),
    "NVLink errors": Fault(
        on_nvlink, driver_says(nvlink_error_rate=30), "NVLink or xGMI error", QUALIFY
    ),
    "NVLink CRC errors": Fault(
        nvml_and(
            lambda machine, driver: uses_nvlink(machine, driver) and "architecture" not in driver
        ),
        driver_says(nvlink_crc_rate=150),
        "CRC errors",
        QUALIFY,
    ),
    "a stuck bit": Fault(
        lambda *_: True, driver_says(stuck_word=65528), "offset 0xfff8", QUALIFY, cases=MEMTEST
    ),
    "an aliased address": Fault(
        lambda *_: True, driver_says(aliased_word=8192), "offset 0x0 held", QUALIFY, cases=MEMTEST
    ),
    "wrong sums": Fault(
        lambda *_: True, driver_says(wrong_sum_every=1000), "device 0 gave", QUALIFY, cases="^burn"
    ),
    "an Xid": Fault(
        nvml_and(lambda _, driver: driver.get("virtualisation") != 2), driver_says(xid=48), "Xid 48"
    ),
    "a deferred error": Fault(
        has_file("ras/aca_umc"),
        sysfs_says("ras/aca_umc", "ue: 0\nce: 0\nde: 1"),
        "1 uncorrected",
        QUALIFY,
    ),
    "an xGMI error": Fault(
        has_file("ras/aca_xgmi_wafl"),
        sysfs_says("ras/aca_xgmi_wafl", "ue: 2\nce: 0"),
        "2 failures",
        QUALIFY,
    ),
}
