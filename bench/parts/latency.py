"""The time of one run of each model in a list, beside some peers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import tables
from bench.engines import Engine, Lichen
from bench.parts.part import Part
from bench.race import race
from bench.results import Result, Settings
from bench.suite import Case

FASTEST = None


@dataclass(frozen=True)
class Latency(Part):
    cases: Sequence[Case]
    locate: Callable[[Case, Settings], Path]
    peers: Sequence[type[Engine]]

    def measure(self, settings: Settings) -> Iterator[Result]:
        engines = settings.chosen_engines(self.peers)
        models = [(case, self.locate(case, settings)) for case in settings.chosen_cases(self.cases)]
        for threads in settings.threads:
            for case, model in models:
                yield race(case, model, threads, engines, settings.rounds)

    def markdown(self, results: list[Result]) -> str:
        entered = results[0].figures.keys() | results[0].notes.keys()
        peers = [peer.title for peer in self.peers if peer.title in entered]
        blocks = []
        for threads, rows in tables.by_threads(results).items():
            blocks.append(table(tables.threads_title(threads), rows, peers))
            if notes := tables.notes(rows):
                blocks.append(notes)
        return "\n\n".join(blocks)


def table(corner: str, results: list[Result], peers: list[str]) -> str:
    engines = [Lichen.title, *peers]
    rivals: list[str | None] = [*peers[:1], FASTEST] if len(peers) > 1 else [*peers]
    header = [corner, *engines, *(f"Against {rival or 'the fastest'}" for rival in rivals)]
    rows = []
    for result in results:
        times = [tables.milliseconds(result.figures.get(engine)) for engine in engines]
        rows.append([result.title, *times, *(tables.speed([result], rival) for rival in rivals)])
    means = [f"**{tables.speed(results, rival)}**" for rival in rivals]
    return tables.table(header, [*rows, ["**Geometric mean**", *[""] * len(engines), *means]])
