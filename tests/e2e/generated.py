"""Runs of many nodes and nights, from the generator of ci/overhead."""

import hashlib
import json
import sys

from driver import ROOT

sys.path.insert(0, str(ROOT / "ci"))

from peer_benchmarks.generated_runs import Generator, canonical

LEVEL = 25e9


class Store:
    """The driver's own."""

    def __init__(self, driver, cases=1):
        self.driver = driver
        self.folder = driver.folder / "runs"
        self.generator = Generator(driver.folder, cases)

    def add(self, node, *shares, **more):
        """Each case reaches that share of the usual level."""
        return self.generator.add_run(self.folder, node, [LEVEL * each for each in shares], **more)

    def add_fleet(self, *shares):
        return [self.add(f"n{number}", share) for number, share in enumerate(shares, start=1)]

    def ask(self, *words):
        done = self.driver.call(*words, "--report", "json=-")
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout), " ".join(done.stderr.split())


def reseal(record):
    """One of ikbench's own records, with the id that its changed content has."""
    content = {key: value for key, value in record.items() if key != "evidence_id"}
    return record | {"evidence_id": "ev_" + hashlib.sha256(canonical(content).encode()).hexdigest()}


def verdicts_of(report):
    return {node["name"]: node["verdict"] for node in report["nodes"]}
