"""Figures as the cells of Markdown tables."""

from collections.abc import Sequence
from statistics import geometric_mean

from tabulate import tabulate

from bench.results import Result, Spread, Statistic

ABSENT = "-"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns are text, and the others figures."""
    alignment = ["left"] * labels + ["right"] * (len(header) - labels)
    return tabulate(rows, header, tablefmt="pipe", colalign=alignment, disable_numparse=True)


def by_threads(results: Sequence[Result]) -> dict[int, list[Result]]:
    groups: dict[int, list[Result]] = {}
    for result in results:
        groups.setdefault(result.threads, []).append(result)
    return groups


def threads_title(threads: int) -> str:
    return {1: "One thread", 2: "Two threads"}.get(threads, f"{threads} threads")


def milliseconds(seconds: Spread | None) -> str:
    if seconds is None:
        return ABSENT
    least = 1000 * seconds["least"]
    return f"{least:.0f}" if least >= 99.5 else f"{least:#.3g}"


def mean_advantage(
    results: Sequence[Result], peer: str | None, statistic: Statistic = "least"
) -> float:
    return geometric_mean(result.advantage(peer, statistic) for result in results)


def speed(results: Sequence[Result], peer: str | None) -> str:
    """How many times faster lichen is than `peer`, or than the fastest peer if that is None."""
    if any(len(result.figures) == 1 or peer not in (None, *result.figures) for result in results):
        return ABSENT
    return f"{mean_advantage(results, peer):.2f}x ({mean_advantage(results, peer, 'median'):.2f}x)"


def notes(results: Sequence[Result]) -> str:
    """A list of why peers have no figure, or a slower one."""
    return "\n".join(f"- {row.title}, {note}." for row in results for note in row.notes.values())
