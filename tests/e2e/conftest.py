"""Fixtures for tests that drive the built binaries as a user would."""

import pytest
from driver import BUILD, Driver


@pytest.fixture
def ikbench(tmp_path):
    """The product."""
    return Driver(BUILD / "ikbench", tmp_path)


@pytest.fixture
def scripted(tmp_path):
    """The product with the scripted workloads of tests/scripted added."""
    return Driver(BUILD / "tests" / "ikbench-scripted", tmp_path)
