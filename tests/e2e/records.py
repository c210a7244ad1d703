"""Reads, edits and forges records, independently of the product."""

import hashlib
import json

from driver import one

RICH = {
    "metrics": {"items": 3, "rate": [1.5, 2.5, 3.5]},
    "artifacts": {"log.txt": "three\nshort lines\n"},
    "children": [{"name": "step", "artifacts": {"step.csv": "a,b\n"}}],
}


def rich_suite(count=2):
    """Its cases have children and artifacts."""
    cases = {"n": list(range(count))}
    return one("facts", with_={"result": RICH}, matrix=cases, gates=["items > 0"])


def seal(record):
    """Python's JSON is canonical for the ASCII keys and plain numbers that the tests use."""
    content = {key: value for key, value in record.items() if key != "evidence_id"}
    text = json.dumps(content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return {"evidence_id": "ev_" + hashlib.sha256(text.encode()).hexdigest()} | content


def foreign(**changes):
    """As another tool writes one."""
    provenance = {
        "tool": "inferencekit",
        "tool_version": "0.3.0",
        "argv_digest": "sha256:" + "0" * 64,
        "started": "2020-01-01T00:00:00Z",
        "ended": "2020-01-01T00:00:01Z",
    }
    usual = {
        "schema": "inferencekit.evidence.v2",
        "kind": "benchmark",
        "claim_class": "observed",
        "summary": "décodé",
        "identity": {
            "gpu": {"name": "Some GPU"},
            "engine": {},
            "model": {"id": "org/model"},
            "workload": {"seed": 2**63 - 25},
        },
        "provenance": provenance,
        "metrics": [{"name": "decode", "value": 12.5, "unit": "tok/s", "stat": "median"}],
        "artifacts": [],
        "coverage": {"complete": True, "missing": []},
        "limitations": [],
        "data": {},
    }
    return seal(usual | changes)


def artifact(path, content, **more):
    digest = hashlib.sha256(content).hexdigest()
    return {"path": path, "sha256": digest, "bytes": len(content), **more}


def put(driver, record):
    name = f"runs/{record['evidence_id']}/evidence.json"
    return driver.write(name, json.dumps(record, indent=1).encode())


def stored(driver, store="runs"):
    files = (driver.folder / store).glob("ev_*/evidence.json")
    return [json.loads(file.read_text()) for file in files]


def evidence(driver, *args):
    """The exit code and the JSON of an `evidence` command."""
    done = driver.call("evidence", *args, "--json")
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def listed(driver, *args):
    return [each["evidence_id"] for each in evidence(driver, "list", *args)[1]["records"]]


def faults(driver, *args):
    code, report = evidence(driver, "verify", *args)
    assert code == (1 if report["faults"] else 0)
    return [f"{each['file']}: {each['message']}" for each in report["faults"]]
