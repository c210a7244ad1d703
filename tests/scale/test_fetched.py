"""The example builds ikbench from a git URL."""

from driver import Driver
from test_install import EXAMPLE, fetch_example, output_of


def test_the_example_builds_with_a_fetched_ikbench_and_runs(tmp_path):
    fetch_example(tmp_path)
    output_of("ninja", "-C", tmp_path, "-j2")
    run = Driver(tmp_path / "sortbench", tmp_path).run(EXAMPLE / "suite.yaml")
    assert [case["status"] for case in run.cases.values()] == ["ok"] * 4
