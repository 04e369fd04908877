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
BEGIN = "<!-- benchmark:begin -->"
END = "<!-- benchmark:end -->"

Statistic = Callable[[list[float]], float]


def times(seconds: list[float]) -> str:
    return f"{1000 * min(seconds):.2f} ({1000 * median(seconds):.2f})"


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


def markdown(results: Sequence[Result], exporter: str, rounds: int) -> str:
    engines = list(results[0].seconds)
    versions = ", ".join(f"{engine.title} {version(engine.package)}" for engine in engines)
    parts = [
        f"{cpuinfo.get_cpu_info()['brand_raw']}; {versions}.\n"
        f"Batch 1, float32, PyTorch's {exporter} exporter, {rounds} rounds.\n"
        "Times are milliseconds, the minimum and then the median in brackets.\n"
        f"A ratio above 1 means that {engines[0].title} is faster."
    ]
    for threads in dict.fromkeys(result.threads for result in results):
        parts.append("### One thread" if threads == 1 else f"### {threads} threads")
        parts.append(table([result for result in results if result.threads == threads]))
    return "\n\n".join(parts)


def write_page(figures: str) -> None:
    """Replaces what stands between the markers; a page without them gets them at its end."""
    page = PAGE.read_text(encoding="utf-8") if PAGE.exists() else "# Performance\n"
    if BEGIN not in page:
        page += f"\n{BEGIN}\n{END}\n"
    before, _, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"{PAGE} was left as it is: it has no {END} after {BEGIN}")
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_text(f"{before}{BEGIN}\n\n{figures}\n\n{END}{after}", encoding="utf-8")
