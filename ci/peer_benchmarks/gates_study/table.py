"""The rates of each rule's verdicts, and whether ikbench's meet their targets."""

from collections.abc import Sequence
from statistics import median

from .formulas import rate_interval
from .results import Results
from .rows import Row
from .tools import Outcome

VERDICTS = ("FAIL", "PASS", "UNPROVEN")


def describe_rate(hits: int, count: int) -> str:
    if count == 0:
        return "not measured"
    low, high = rate_interval(hits, count)
    return f"{hits / count:.1%} ({hits}/{count}; {100 * low:.1f} to {100 * high:.1f})"


def hits_of(outcomes: Sequence[Outcome], rule: str, verdict: str) -> int:
    return sum(outcome["verdicts"][rule] == verdict for outcome in outcomes)


def rates(results: Results, cells: Sequence[tuple[Row, str]]) -> str:
    """A Markdown table. The change seen shows whether a row's slowdown is what it claims."""
    lines = [["Row", "Rule", *VERDICTS, "Median time", "Change seen"], ["---"] * 7]
    versions = set()
    for row, tool in cells:
        outcomes = results.of(row, tool)
        if not outcomes:
            continue
        versions |= {f"{tool} {outcome['version']}" for outcome in outcomes}
        seconds = median(outcome["seconds"] for outcome in outcomes)
        seen = median(median(each["candidate"]) / median(each["baseline"]) for each in outcomes)
        for rule in outcomes[0]["verdicts"]:
            shares = [describe_rate(hits_of(outcomes, rule, v), len(outcomes)) for v in VERDICTS]
            lines.append([row.name, rule, *shares, f"{seconds:.2f} s", f"{seen - 1:+.1%}"])
    if not versions:
        return "There are no results for these rows on this machine."
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    text = "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)
    return f"{text}\nWith counts and 95% intervals. Measured with {', '.join(sorted(versions))}."


def judge(results: Results, rows: Sequence[Row]) -> list[tuple[str, str]]:
    """A verdict and a description for each target, which is judged by the rate that was seen."""
    judged = []
    for row in rows:
        outcomes = results.of(row, "ikbench")
        for target in row.targets:
            hits = hits_of(outcomes, "ikbench", target.verdict)
            verdict = "PASS" if target.is_met(hits, len(outcomes)) else "FAIL"
            limit = (
                f"{'at least' if target.at_least else 'at most'} {float(100 * target.share):.2g}%"
            )
            judged.append(
                (
                    verdict if len(outcomes) >= target.count else "UNPROVEN",
                    f"{row.name}: {target.verdict} {limit}: {describe_rate(hits, len(outcomes))}",
                )
            )
    return judged
