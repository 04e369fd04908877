"""Turns results into Markdown, and puts it between the markers of the performance page."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from statistics import geometric_mean, median

import cpuinfo
from tabulate import tabulate

from bench.engines import Engine
from bench.race import Result
from bench.suite import ROOT

PAGE = ROOT / "docs" / "performance.md"

Statistic = Callable[[list[float]], float]


def times(seconds: list[float]) -> str:
    digits = 2 if min(seconds) >= 0.001 else 4
    return f"{1000 * min(seconds):.{digits}f} ({1000 * median(seconds):.{digits}f})"


def speed(results: Sequence[Result], subject: type[Engine], peer: type[Engine]) -> str:
    """How many times faster `subject` is than `peer`, as the geometric mean over `results`."""

    def ratio(statistic: Statistic) -> float:
        return geometric_mean(
            statistic(result.seconds[peer]) / statistic(result.seconds[subject])
            for result in results
        )

    return f"{ratio(min):.2f}x ({ratio(median):.2f}x)"


def table(results: Sequence[Result]) -> str:
    engines = list(results[0].seconds)
    subject, *peers = engines
    header = ["Model", *(engine.title for engine in engines)]
    header += [f"Against {peer.title}" for peer in peers]
    rows = []
    for result in results:
        ratios = [speed([result], subject, peer) for peer in peers]
        rows.append([result.case.title, *map(times, result.seconds.values()), *ratios])
    if peers:
        means = [f"**{speed(results, subject, peer)}**" for peer in peers]
        rows.append(["**Geometric mean**", *[""] * len(engines), *means])
    alignment = ["left"] + ["right"] * (len(header) - 1)
    return tabulate(rows, header, tablefmt="pipe", colalign=alignment)


def markdown(results: Sequence[Result], source: str, rounds: int) -> str:
    engines = list(results[0].seconds)
    versions = ", ".join(f"{engine.title} {version(engine.package)}" for engine in engines)
    parts = [
        f"{cpuinfo.get_cpu_info()['brand_raw']}; {versions}.\n"
        f"Float32, {source}, {rounds} rounds.\n"
        "Times are milliseconds, the minimum and then the median in brackets.\n"
        f"A ratio above 1 means that {engines[0].title} is faster."
    ]
    for threads in dict.fromkeys(result.threads for result in results):
        parts.append("### One thread" if threads == 1 else f"### {threads} threads")
        parts.append(table([result for result in results if result.threads == threads]))
    return "\n\n".join(parts)


def write_page(section: str, figures: str) -> None:
    """Replaces what stands between a section's markers."""
    begin, end = f"<!-- {section}:begin -->", f"<!-- {section}:end -->"
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise SystemExit(f"{PAGE} was left as it is: it has no {begin} followed by {end}")
    PAGE.write_text(f"{before}{begin}\n\n{figures}\n\n{end}{after}", encoding="utf-8")
