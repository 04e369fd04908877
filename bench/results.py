"""What every part of the benchmark is told and what it gives, which is kept as JSON."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median
from typing import Literal

from bench.engines import Engine, Lichen
from bench.suite import ROOT, Case

FOLDER = ROOT / "build" / "bench"

Statistic = Literal["least", "median"]
Spread = dict[Statistic, float]


@dataclass(frozen=True)
class Settings:
    cases: re.Pattern[str]
    threads: Sequence[int]
    peers: Sequence[type[Engine]]
    rounds: int
    exporter: str

    def chosen_cases(self, cases: Iterable[Case]) -> list[Case]:
        return [case for case in cases if self.cases.search(case.name)]

    def chosen_engines(self, peers: Iterable[type[Engine]]) -> list[type[Engine]]:
        return [Lichen, *(peer for peer in peers if peer in self.peers)]


@dataclass(frozen=True)
class Result:
    """One quantity, of which less is better, for each engine by its title."""

    name: str
    title: str
    threads: int
    figures: dict[str, Spread]
    quantity: str = "seconds"
    notes: dict[str, str] = field(
        default_factory=dict
    )  # Why a peer has no figure, or a slower one.

    def advantage(self, peer: str | None, statistic: Statistic = "least") -> float:
        """How many times better lichen is than `peer`, or than the best peer if that is None."""
        peers = [peer] if peer else self.figures.keys() - {Lichen.title}
        theirs = min(self.figures[each][statistic] for each in peers)
        return theirs / self.figures[Lichen.title][statistic]


@dataclass(frozen=True)
class Record:
    """One run of a part."""

    conditions: str
    results: list[Result]


def spread(samples: Sequence[float]) -> Spread:
    return {"least": min(samples), "median": median(samples)}


def path_of(part: str) -> Path:
    return FOLDER / f"{part}.json"


def save(part: str, record: Record) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    path_of(part).write_text(json.dumps(asdict(record), indent=1), encoding="utf-8")


def load(part: str) -> Record:
    saved = json.loads(path_of(part).read_bytes())
    return Record(saved["conditions"], [Result(**result) for result in saved["results"]])
