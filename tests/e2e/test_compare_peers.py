"""`ikbench compare` on files that hyperfine and pytest-benchmark have written."""

import json
import subprocess
import sys

import consumers


def compare(driver, *words):
    done = driver.call("compare", *words, "--noise", "5%", "--report", "json=-")
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def hyperfine(driver, name, *words):
    command = [consumers.program("hyperfine"), "-N", "--runs=7", "--export-json", name, *words]
    subprocess.run(command, cwd=driver.folder, capture_output=True, check=True)
    return json.loads((driver.folder / name).read_text())["results"]


def test_hyperfine(ikbench):
    hyperfine(ikbench, "old.json", "true")
    (new,) = hyperfine(ikbench, "new.json", "sleep 0.1")
    code, report = compare(ikbench, "old.json", "new.json")
    assert (code, report["cases"][0]["metrics"]["time"]["value"]) == (1, new["median"])
    hyperfine(ikbench, "failed.json", "--ignore-failure", "false")
    failed = ikbench.call("compare", "new.json", "failed.json")
    assert failed.returncode == 2 and "the command failed" in failed.stderr


def test_pytest_benchmark(ikbench):
    consumers.module("pytest_benchmark")
    for name, count in (("old", 10), ("new", 100_000)):
        ikbench.write("test_sum.py", f"def test_sum(benchmark): benchmark(sum, range({count}))")
        options = [f"--benchmark-json={name}.json", "--benchmark-max-time=0.01"]
        command = [sys.executable, "-B", "-m", "pytest", *options]
        subprocess.run(command, cwd=ikbench.folder, capture_output=True, check=True)
    code, report = compare(ikbench, "old.json", "new.json")
    (new,) = json.loads((ikbench.folder / "new.json").read_text())["benchmarks"]
    assert (code, report["cases"][0]["metrics"]["time"]["value"]) == (1, new["stats"]["median"])

    hyperfine(ikbench, "other.json", "true")
    mixed = ikbench.call("compare", "old.json", "other.json")
    assert mixed.returncode == 2 and "two files of one tool" in mixed.stderr
