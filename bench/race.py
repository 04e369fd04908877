"""Times one case: every engine in a process of its own, taking turns round by round."""

import multiprocessing
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from bench import agreement
from bench.engines import Engine, oracle_for
from bench.suite import Case, Feeds, Tensor

# Short turns let every engine meet the same quiet and busy spells of a shared machine.
TURN_SECONDS = 0.1
LEAST_RUNS_PER_TURN = 1
IDLE_PROBE_SECONDS = 0.02
MOST_IDLE_PROBES = 100

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Result:
    case: Case
    threads: int
    seconds: dict[type[Engine], list[float]]


# What follows, up to Contestant, runs in an engine's process.
loaded: Engine


def load(engine: type[Engine], model: Path, threads: int, example: Feeds) -> None:
    global loaded
    loaded = engine(model, threads, example)


def compute(inputs: Sequence[Feeds]) -> list[Tensor]:
    outputs = [loaded.run(feeds).copy() for feeds in inputs]
    wait_until_idle()
    return outputs


def take_turn(feeds: Feeds) -> list[float]:
    seconds: list[float] = []
    deadline = time.perf_counter() + TURN_SECONDS
    while len(seconds) < LEAST_RUNS_PER_TURN or time.perf_counter() < deadline:
        start = time.perf_counter()
        loaded.run(feeds)
        seconds.append(time.perf_counter() - start)
    wait_until_idle()
    return seconds


def wait_until_idle() -> None:
    """Workers spin for a while after a run, and would take a core from the next engine."""
    for _ in range(MOST_IDLE_PROBES):
        before = time.process_time()
        time.sleep(IDLE_PROBE_SECONDS)
        if time.process_time() - before < IDLE_PROBE_SECONDS / 10:
            return
    raise agreement.CheckError(f"{loaded.title}: its workers keep spinning between runs")


class Contestant(ProcessPoolExecutor):
    """The process of one engine."""

    def __init__(self, label: str) -> None:
        super().__init__(max_workers=1, mp_context=multiprocessing.get_context("spawn"))
        self.label = label

    def call(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        try:
            return self.submit(function, *arguments).result()
        except BrokenProcessPool as error:
            raise agreement.CheckError(f"{self.label}: the process died") from error


def race(
    case: Case, model: Path, threads: int, engines: Sequence[type[Engine]], rounds: int
) -> Result:
    inputs = [case.inputs.feeds(seed) for seed in (0, 1)]
    oracle = oracle_for(model)
    with ExitStack() as stack:
        contestants = {}
        for engine in dict.fromkeys([oracle, *engines]):
            label = f"{engine.title} on {case.name}, threads={threads}"
            contestants[engine] = stack.enter_context(Contestant(label))

        # On more threads the oracle adds up a forest's votes in another order, which flips ties.
        contestants[oracle].call(load, oracle, model, 1, inputs[0])
        expected = contestants[oracle].call(compute, inputs)
        agreement.require_sensitive(contestants[oracle].label, expected[0], expected[1])
        # These runs also warm each engine up.
        for engine in engines:
            contestants[engine].call(load, engine, model, threads, inputs[0])
            outputs = contestants[engine].call(compute, inputs)
            for actual, wanted in zip(outputs, expected, strict=True):
                if engine is not oracle:
                    agreement.require_agreement(contestants[engine].label, actual, wanted)

        seconds: dict[type[Engine], list[float]] = {engine: [] for engine in engines}
        for _ in range(rounds):
            for engine in engines:
                seconds[engine] += contestants[engine].call(take_turn, inputs[0])
    return Result(case, threads, seconds)
