"""What is compared, and the targets that ikbench must meet."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

BUDGET_SECONDS = 5
COUNT_NEEDED = 300


@dataclass(frozen=True)
class Work:
    kind: str  # An argument of work.c, or "dictionary" for dictionary.py.
    milliseconds: int = 0  # What a command is sized to take.
    working_sets: tuple[int, int] | None = None  # In KiB, the base's and the change's.

    @property
    def name(self) -> str:
        if self.working_sets:
            return "{}-{}to{}KiB".format(self.kind, *self.working_sets)
        return f"{self.kind}-{self.milliseconds}ms" if self.milliseconds else self.kind


@dataclass(frozen=True)
class Gate:
    metric: str
    pairing: str = "turns"
    tolerance_percent: int = 3

    @property
    def name(self) -> str:
        tolerance = "" if self.tolerance_percent == 3 else f"-within-{self.tolerance_percent}%"
        return (self.metric if self.pairing == "turns" else self.pairing) + tolerance


@dataclass(frozen=True)
class Target:
    verdict: str
    at_least: bool
    share: Fraction
    count: int = COUNT_NEEDED  # The comparisons that it takes to judge it.

    def is_met(self, hits: int, count: int) -> bool:
        return hits >= self.share * count if self.at_least else hits <= self.share * count


@dataclass(frozen=True)
class Row:
    work: Work
    gate: Gate
    neighbour: bool
    slowdown_percent: int
    targets: tuple[Target, ...]

    @property
    def name(self) -> str:
        name = f"{self.work.name}/{self.gate.name}/{'neighbour' if self.neighbour else 'quiet'}"
        return name if self.work.working_sets else f"{name}/{self.slowdown_percent}%"

    @property
    def count(self) -> int:
        return max((target.count for target in self.targets), default=COUNT_NEEDED)


def at_least(verdict: str, percent: int, count: int = COUNT_NEEDED) -> Target:
    return Target(verdict, True, Fraction(percent, 100), count)


def rows_of(work: Work, gate: Gate, targets: Mapping[int, tuple[Target, ...]]) -> list[Row]:
    return [
        Row(work, gate, neighbour, slowdown, targets[slowdown])
        for neighbour in (False, True)
        for slowdown in targets
    ]


TOGETHER = Gate("cpu_time", "together")
STRICT = Gate("cpu_time", "together", tolerance_percent=1)
SELDOM_FAILS = Target("FAIL", False, Fraction(1, 100))
# Targets by slowdown.
MAY_STAY_UNPROVEN = {0: (SELDOM_FAILS,), 5: (), 10: ()}
IN_TURNS = {
    0: (SELDOM_FAILS, at_least("PASS", 90)),
    5: (at_least("FAIL", 90),),
    10: (at_least("FAIL", 99),),
}
AT_ONCE = {
    0: (Target("FAIL", False, Fraction(1, 300)), at_least("PASS", 90)),
    5: (at_least("FAIL", 80, count=100),),
    10: (at_least("FAIL", 99, count=100),),
}
SMALL_CHANGE = {0: (Target("FAIL", False, Fraction(1, 100), 100),), 2: (at_least("FAIL", 90, 100),)}
# Each grows past a cache of a usual CPU. It must fail in turns to show anything.
GROWTHS = [(512, 2048), (900, 1400), (4096, 16384), (20480, 49152)]
GROWN = {
    Gate("cpu_time"): at_least("FAIL", 50, count=20),
    TOGETHER: Target("PASS", False, Fraction(0), count=20),
}
ROWS = [
    *rows_of(Work("cpu", 10), Gate("time"), IN_TURNS),
    *rows_of(Work("cpu", 50), Gate("cpu_time"), IN_TURNS),
    *rows_of(Work("cpu", 50), Gate("time"), MAY_STAY_UNPROVEN),
    *rows_of(Work("memory", 50), Gate("time"), MAY_STAY_UNPROVEN),
    *rows_of(Work("dictionary"), Gate("time"), MAY_STAY_UNPROVEN),
    *rows_of(Work("memory", 50), TOGETHER, AT_ONCE),
    *rows_of(Work("dictionary"), TOGETHER, AT_ONCE),
    *rows_of(Work("cpu", 50), STRICT, SMALL_CHANGE),
    *rows_of(Work("cpu", 10), STRICT, {0: SMALL_CHANGE[0], 2: ()}),
    *(
        Row(Work("chase", working_sets=sizes), gate, False, 0, (target,))
        for sizes in GROWTHS
        for gate, target in GROWN.items()
    ),
]
