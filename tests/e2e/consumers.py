"""Finds the programs that read our reports. ci/packages.sh installs them."""

import importlib
import os
import shutil
from pathlib import Path

import pytest
from driver import ROOT


def lack(name):
    if os.environ.get("CI") == "true":
        pytest.fail(f"{name} is missing, and CI must have it; see ci/packages.sh")
    pytest.skip(f"{name} is missing; CI=true ci/test installs it")


def program(name):
    found = shutil.which(name) or shutil.which(name, path=ROOT / ".cache" / name / "bin")
    return found or lack(name)


def module(name):
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return lack(name)


def script(path):
    return path if Path(path).exists() else lack(path)
