"""The pages of the manual that hold figures, which stand between markers."""

from importlib.metadata import version
from pathlib import Path

import cpuinfo

from bench.engines import ENGINES
from bench.results import Result
from bench.suite import ROOT

PAGE = ROOT / "docs" / "performance.md"
CHART = PAGE.with_suffix(".svg")


def conditions(results: list[Result], rounds: int) -> str:
    """The hardware, and the versions of the engines that took part."""
    titles = {title for result in results for title in (*result.figures, *result.notes)}
    engines = [engine for engine in ENGINES.values() if engine.title in titles]
    versions = ", ".join(f"{engine.title} {version(engine.package)}" for engine in engines)
    processor = cpuinfo.get_cpu_info()["brand_raw"]
    return f"{processor}; {versions}; {rounds} rounds."


def write_section(page: Path, section: str, figures: str) -> None:
    begin, end = f"<!-- {section}:begin -->", f"<!-- {section}:end -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise SystemExit(f"{page} was left as it is: it has no {begin} followed by {end}")
    page.write_text(f"{before}{begin}\n\n{figures}\n\n{end}{after}", encoding="utf-8")
