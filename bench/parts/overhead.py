"""What lichen costs beside the arithmetic: a call, its workers between calls, and its file."""

import time
from collections.abc import Iterator
from pathlib import Path
from timeit import repeat

from bench import probe, synthetic, tables
from bench.agreement import require_agreement
from bench.engines import Engine, Lichen, OnnxRuntime
from bench.parts.part import Part
from bench.race import Contestant
from bench.results import Result, Settings, Spread, spread
from bench.suite import Feeds

CALLS_PER_ROUND = 100_000
# About a millisecond of work for two cores.
LAYERS, ROWS, WIDTH = 10, 128, 256
WATCH_SECONDS = 3
CALL_INTERVAL = 0.1

TITLES = {
    "call": "One call on a one-node model, from C",
    "warm": "The 1 ms model, called without pause",
    "paced": "CPU use of that model, called ten times a second",
    "idle": "CPU use of its idle session",
    "size": "The shared library",
}
FORMATS = {
    "microseconds": "{:.3g} µs",
    "milliseconds": "{:.3g} ms",
    "cores": "{:.3%} of a core",
    "megabytes": "{:.2f} MB",
}


def microseconds_per_call(rounds: int) -> Spread:
    tensor = synthetic.normal(1, 16, seed=0)
    with probe.SerialSession(synthetic.relu(tensor.shape)) as session:
        require_agreement("Relu", session.call(tensor), tensor.clip(min=0))
        seconds = repeat(lambda: session.call(tensor, CALLS_PER_ROUND), repeat=rounds, number=1)
    return spread([1e6 * each / CALLS_PER_ROUND for each in seconds])


def watch(engine: type[Engine], model: Path, feeds: Feeds) -> dict[str, Spread]:
    """Runs in the engine's own process, all of whose threads count."""
    session = engine(model, 2, feeds)
    warm = repeat(lambda: session.run(feeds), repeat=200, number=1)

    start, used = time.perf_counter(), time.process_time()
    for _ in range(round(WATCH_SECONDS / CALL_INTERVAL)):
        session.run(feeds)
        time.sleep(CALL_INTERVAL)
    paced = (time.process_time() - used) / (time.perf_counter() - start)

    used = time.process_time()
    time.sleep(WATCH_SECONDS)
    idle = (time.process_time() - used) / WATCH_SECONDS
    milliseconds = [1000 * seconds for seconds in warm]
    return {"warm": spread(milliseconds), "paced": spread([paced]), "idle": spread([idle])}


def cell(result: Result, engine: str = Lichen.title) -> str:
    if engine not in result.figures:
        return ""
    return FORMATS[result.quantity].format(result.figures[engine]["median"])


class Overhead(Part):
    def measure(self, settings: Settings) -> Iterator[Result]:
        call = microseconds_per_call(settings.rounds)
        yield Result("call", TITLES["call"], 1, {Lichen.title: call}, "microseconds")

        matrices = [synthetic.normal(WIDTH, WIDTH, seed) for seed in range(LAYERS)]
        model = synthetic.products("layers", ROWS, matrices)
        feeds = {"input": synthetic.normal(ROWS, WIDTH, seed=LAYERS)}
        watched = {}
        for engine in settings.chosen_engines([OnnxRuntime]):
            with Contestant(engine) as contestant:
                watched[engine.title] = contestant.call(watch, engine, model, feeds)
        for name, quantity in [("warm", "milliseconds"), ("paced", "cores"), ("idle", "cores")]:
            figures = {title: each[name] for title, each in watched.items()}
            yield Result(name, TITLES[name], 2, figures, quantity)

        size = spread([probe.LIBRARY.stat().st_size / 1e6])
        yield Result("size", TITLES["size"], 1, {Lichen.title: size}, "megabytes")

    def markdown(self, results: list[Result]) -> str:
        engines = [Lichen.title, OnnxRuntime.title]
        rows = [[result.title, *(cell(result, engine) for engine in engines)] for result in results]
        return tables.table(["Measure", *engines], rows)
