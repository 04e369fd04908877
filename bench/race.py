"""Times one case: every engine in a process of its own, taking turns round by round."""

import multiprocessing
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from bench import agreement
from bench.agreement import CheckError
from bench.engines import SECOND_TRIES, Engine, Lichen, LiteralOnnxRuntime, oracle_for
from bench.results import Result, spread
from bench.suite import Arithmetic, Case, Feeds, Tensor

# Short turns let every engine meet the same quiet and busy spells of a shared machine.
TURN_SECONDS = 0.1
LEAST_RUNS_PER_TURN = 1
IDLE_PROBE_SECONDS = 0.02
MOST_IDLE_PROBES = 100
FLOAT_CHECKS = 2
QUANTISED_CHECKS = 8

Answer = TypeVar("Answer")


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
    raise CheckError(f"{loaded.title}: its workers keep spinning between runs")


class Contestant(ProcessPoolExecutor):
    """The process of one engine."""

    def __init__(self, engine: type[Engine]) -> None:
        super().__init__(max_workers=1, mp_context=multiprocessing.get_context("spawn"))
        self.engine = engine

    def call(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        try:
            return self.submit(function, *arguments).result()
        except BrokenProcessPool as error:
            raise CheckError(f"{self.engine.title}: the process died") from error

    def outputs(self, case: Case, model: Path, threads: int, inputs: list[Feeds]) -> list[Tensor]:
        """Loads the model afresh, and leaves the engine warm."""
        self.call(load, self.engine, self.engine.convert(case, model), threads, inputs[0])
        return self.call(compute, inputs)


class Judge:
    """Holds a case's inputs, and what the oracle makes of them."""

    def __init__(self, case: Case, model: Path, oracle: Contestant) -> None:
        self.is_float = case.arithmetic in (Arithmetic.FLOAT, Arithmetic.DELICATE_FLOAT)
        count = FLOAT_CHECKS if self.is_float else QUANTISED_CHECKS
        self.inputs = [case.inputs.feeds(seed) for seed in range(count)]
        # On more threads the oracle adds up a forest's votes in another order, which flips ties.
        self.expected = oracle.outputs(case, model, 1, self.inputs)
        self.allowed_drift = agreement.QUANTISED_TOLERANCE
        if case.arithmetic is Arithmetic.DELICATE_FLOAT:
            self.expected = self.literal_outputs(case, model)
        if self.is_float:
            agreement.require_sensitive(case.name, self.expected[0], self.expected[1])
        elif case.arithmetic is Arithmetic.DEEP_QUANTISED:
            second_opinion = self.literal_outputs(case, model)
            self.allowed_drift = agreement.allowed_drift(self.expected, second_opinion)

    def literal_outputs(self, case: Case, model: Path) -> list[Tensor]:
        with Contestant(LiteralOnnxRuntime) as literal:
            return literal.outputs(case, model, 1, self.inputs)

    def require_right(self, subject: str, outputs: list[Tensor]) -> None:
        if self.is_float:
            for output, wanted in zip(outputs, self.expected, strict=True):
                agreement.require_agreement(subject, output, wanted)
        else:
            agreement.require_quantised_agreement(
                subject, outputs, self.expected, self.allowed_drift
            )


def qualify(
    contestant: Contestant, judge: Judge, case: Case, model: Path, threads: int
) -> str | None:
    """Loads the model and checks the outputs. Returns the fault, if there is one."""
    try:
        outputs = contestant.outputs(case, model, threads, judge.inputs)
        if contestant.engine is not oracle_for(model):
            judge.require_right(contestant.engine.title, outputs)
    except CheckError as error:
        return str(error)
    return None


def race(
    case: Case, model: Path, threads: int, engines: Sequence[type[Engine]], rounds: int
) -> Result:
    """A peer that fails is left out, with its cause. lichen and the oracle must not fail."""
    oracle = oracle_for(model)
    with ExitStack() as stack:
        contestants = {each: stack.enter_context(Contestant(each)) for each in {oracle, *engines}}
        judge = Judge(case, model, contestants[oracle])

        seconds: dict[Contestant, list[float]] = {}
        notes = {}
        for engine in engines:
            contestant = contestants[engine]
            fault = qualify(contestant, judge, case, model, threads)
            if fault and (issubclass(engine, Lichen) or engine is oracle):
                raise CheckError(f"{case.name}, threads={threads}, {fault}")
            if fault and engine in SECOND_TRIES:
                notes[engine.title] = f"{fault}; it is timed at more exact settings"
                contestant = stack.enter_context(Contestant(SECOND_TRIES[engine]))
                fault = qualify(contestant, judge, case, model, threads)
            if fault:
                notes[engine.title] = fault
            else:
                seconds[contestant] = []

        for _ in range(rounds):
            for contestant, samples in seconds.items():
                samples += contestant.call(take_turn, judge.inputs[0])
    figures = {each.engine.title: spread(samples) for each, samples in seconds.items()}
    return Result(case.name, case.title, threads, figures, notes=notes)
