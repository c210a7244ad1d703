"""The results file: a line of JSON for each calibration or comparison, only ever appended to."""

import json
import os
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..pairs import CannotCompare
from .rows import Row
from .tools import Outcome
from .work import Calibration


class Results:
    """One machine's share of the file."""

    def __init__(self, path: Path, machine: str) -> None:
        self.calibration: Calibration | None = None
        self._path = path
        self._machine = machine
        self._outcomes: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
        lines = path.read_bytes().split(b"\n") if path.exists() else [b""]
        self._unfinished = len(lines.pop())  # What a power cut left of the last line.
        for number, line in enumerate(lines, start=1):
            try:
                self._take(json.loads(line))
            except (ValueError, KeyError, TypeError) as error:
                raise CannotCompare(f"{path}:{number}: this is no result: {error}") from error

    def of(self, row: Row, tool: str) -> list[Outcome]:
        return self._outcomes[row.name, tool]

    def add(self, row: Row, tool: str, outcome: Outcome) -> None:
        self._append({"row": row.name, "tool": tool, **outcome})

    def set_calibration(self, calibration: Calibration) -> None:
        self._append({"calibration": calibration})

    def _take(self, entry: dict[str, Any]) -> None:
        if entry["machine"] != self._machine:
            return
        if "calibration" in entry:
            self.calibration = entry["calibration"]
        else:
            self._outcomes[entry["row"], entry["tool"]].append(entry)

    def _append(self, fields: dict[str, Any]) -> None:
        ended = datetime.now(UTC).isoformat(timespec="seconds")
        entry = {"machine": self._machine, "ended": ended, **fields}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as file:
            if self._unfinished:
                file.truncate(file.tell() - self._unfinished)
                self._unfinished = 0
            file.write(json.dumps(entry).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._take(entry)
