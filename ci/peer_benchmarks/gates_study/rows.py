"""What is compared, and the targets that ikbench must meet."""

from dataclasses import dataclass

TOLERANCE_PERCENT = 3
BUDGET_SECONDS = 5
COUNT_NEEDED = 300


@dataclass(frozen=True)
class Command:
    kind: str  # An argument of work.c.
    milliseconds: int
    metric: str


@dataclass(frozen=True)
class Target:
    verdict: str
    at_least: bool
    percent: int

    def is_met(self, hits: int, count: int) -> bool:
        limit = self.percent * count
        return 100 * hits >= limit if self.at_least else 100 * hits <= limit


@dataclass(frozen=True)
class Row:
    command: Command
    neighbour: bool
    slowdown_percent: int

    @property
    def name(self) -> str:
        command = f"{self.command.kind}-{self.command.milliseconds}ms/{self.command.metric}"
        return f"{command}/{'neighbour' if self.neighbour else 'quiet'}/{self.slowdown_percent}%"

    @property
    def targets(self) -> list[Target]:
        targets = [Target("FAIL", at_least=False, percent=1)] if self.slowdown_percent == 0 else []
        if self.command in MUST_BE_DECIDED:
            targets.append(POWER[self.slowdown_percent])
        return targets


MUST_BE_DECIDED = [Command("cpu", 10, "time"), Command("cpu", 50, "cpu_time")]
COMMANDS = [*MUST_BE_DECIDED, Command("cpu", 50, "time"), Command("memory", 50, "time")]
POWER = {
    0: Target("PASS", at_least=True, percent=90),
    5: Target("FAIL", at_least=True, percent=90),
    10: Target("FAIL", at_least=True, percent=99),
}
ROWS = [
    Row(command, neighbour, slowdown)
    for command in COMMANDS
    for neighbour in (False, True)
    for slowdown in POWER
]
