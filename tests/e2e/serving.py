"""What the tests of the serving workloads share."""

import csv

from driver import one


def serve(url, gates=(), workload="serve", keys=None, **parameters):
    usual = {"url": url, "prompt_tokens": 64, "output_tokens": 8, "requests": 12}
    keys = keys or {}
    given = {
        key: value
        for key, value in (usual | parameters).items()
        if value is not None and key not in keys.get("matrix", {})
    }
    return one(workload, gates, with_=given, **keys)


def requests_of(run, case):
    with (run.runs / case["evidence_id"] / "requests.csv").open() as table:
        return list(csv.DictReader(table))


def notes_of(run, case):
    record = run.record(case["evidence_id"])
    return " ".join(record["limitations"] + record["data"]["findings"])


def everything_written(run):
    return run.console + "".join(
        path.read_text() for path in run.runs.rglob("*.*") if path.is_file()
    )
