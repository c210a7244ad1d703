"""Makes up runs of many nodes and nights: copies of one real run's records, with other figures."""

import datetime
import decimal
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .own_cost import BINARY
from .pairs import output_of

SUITE = "generated"
FIRST_NIGHT = datetime.datetime(2026, 1, 1, 2)
HOLE = re.compile(r'"@(\w+)@"')


def canonical(value: Any) -> str:
    """RFC 8785, for ASCII keys and numbers below 1e21."""
    if isinstance(value, dict):
        members = (f'"{key}":{canonical(value[key])}' for key in sorted(value))
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, float):
        digits = decimal.Decimal(repr(value)).normalize()
        return format(digits, "e" if 0 < abs(value) < 1e-6 else "f")
    return json.dumps(value, ensure_ascii=False)


class Template:
    """A record in which each "@name@" is to be filled in."""

    def __init__(self, record: dict[str, Any]) -> None:
        record["provenance"] |= {"started": "@time@", "ended": "@time@"}
        record["evidence_id"] = "@id@"
        self.stored = HOLE.split(json.dumps(record, indent=2))
        del record["evidence_id"]
        self.hashed = HOLE.split(canonical(record))

    def write(self, store: Path, values: dict[str, str]) -> str:
        """Takes values, and gives the record's id, as JSON."""

        def fill(parts: list[str]) -> bytes:
            return "".join(values[part] if i % 2 else part for i, part in enumerate(parts)).encode()

        name = "ev_" + hashlib.sha256(fill(self.hashed)).hexdigest()
        values = values | {"id": f'"{name}"'}
        (store / name).mkdir(parents=True, exist_ok=True)
        (store / name / "evidence.json").write_bytes(fill(self.stored))
        return values["id"]


def run_a_model(folder: Path, cases: int) -> list[dict[str, Any]]:
    """Each case has a gate of its own, and one across nodes."""
    sizes = {"from": "1KiB", "to": f"{cases}KiB", "step": "1KiB"}
    benchmark = {"name": "copy", "workload": "memory", "with": {"op": "memcpy"}}
    sampling = {"matrix": {"size": sizes}, "warmup": 0, "iterations": 1, "samples": 11}
    outlier = {"metric": "bandwidth", "across": "node", "tolerance": "10%"}
    gates = [
        {"name": "it copies", "benchmark": "copy", "check": "bandwidth > 1kB/s"},
        {"name": "it keeps up with other nodes", "benchmark": "copy", "outlier": outlier},
    ]
    suite = folder / f"{SUITE}.yaml"
    suite.write_text(json.dumps({"benchmarks": [benchmark | sampling], "gates": gates}))
    store = folder / f"model-{cases}"
    output_of([BINARY, "run", suite, "--runs-dir", store])
    return [json.loads(file.read_text()) for file in store.glob("ev_*/evidence.json")]


class Generator:
    """Only a case's median bandwidth is made up. Its other figures stay the real run's."""

    def __init__(self, folder: Path, cases: int) -> None:
        self.cases: dict[int, Template] = {}
        self.others: dict[str, Template] = {}
        for record in run_a_model(folder, cases):
            data = record["data"]
            data |= {key: f"@{key}@" for key in ("environment", "plan", "labels") if key in data}
            if data["role"] == "case":
                record["metrics"][0] |= {"value": "@value@", "ci95": ["@low@", "@high@"]}
                self.cases[data["index"]] = Template(record)
                continue
            if data["role"] == "environment":
                data |= {"kernel": "@kernel@", "cpu": "@cpu@"}
                record["summary"] = "A made-up machine"
            elif data["role"] == "gates":
                for index, verdict in enumerate(data["verdicts"]):
                    verdict["evidence_id"] = f"@case{index}@"
            elif data["role"] == "run":
                data |= {
                    "cases": [f"@case{index}@" for index in range(cases)],
                    "gates": ["@gates@"],
                }
                record["limitations"] = ["These figures were generated, and not measured."]
            self.others[data["role"]] = Template(record)

    def add_run(
        self,
        store: Path,
        node: str,
        bandwidths: Sequence[float],
        *,
        night: int = 0,
        kernel: str = "6.1",
        cpu: str = "Some CPU",
    ) -> str:
        """Gives the run's id."""
        time = FIRST_NIGHT + datetime.timedelta(days=night)
        given = {"time": time.isoformat() + ".000Z", "labels": {"node": node}}
        given |= {"kernel": kernel, "cpu": cpu}
        values = {name: canonical(value) for name, value in given.items()}
        for role in ("environment", "plan"):
            values[role] = self.others[role].write(store, values)
        ids = {}
        for index, value in enumerate(bandwidths):
            figure = {"value": value, "low": 0.99 * value, "high": 1.01 * value}
            spelt = {name: str(round(number)) for name, number in figure.items()}
            ids[f"case{index}"] = self.cases[index].write(store, values | spelt)
        values |= ids
        values["gates"] = self.others["gates"].write(store, values)
        return self.others["run"].write(store, values).strip('"')
