"""Pretrained DistilGPT-2 writes text greedily, from its key-value cache."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from bench import pretrained, tables
from bench.agreement import CheckError
from bench.engines import Lichen, OnnxRuntime
from bench.parts.part import Part
from bench.race import Contestant, wait_until_idle
from bench.results import Result, Settings, spread

ENGINES = (Lichen, OnnxRuntime)
# "The quick brown fox jumps over the lazy dog."
PROMPT = [464, 2068, 7586, 21831, 18045, 625, 262, 16931, 3290, 13]
NEW_TOKENS = 64

# This and the next two functions are in an engine's process.
session: pretrained.Session


def load(engine: type[Lichen | OnnxRuntime], model: Path, threads: int) -> None:
    global session
    session = engine(model, threads, example={}).session


def generate() -> tuple[list[int], float]:
    """Returns the tokens, and the seconds that each took."""
    start = time.perf_counter()
    steps = islice(pretrained.greedy_steps(session, PROMPT, pretrained.full_mask), NEW_TOKENS)
    tokens = [int(logits[0, -1].argmax()) for logits, *_ in steps]
    seconds = time.perf_counter() - start
    wait_until_idle()
    return tokens, seconds / NEW_TOKENS


def race(model: Path, threads: int, rounds: int) -> Result:
    with ExitStack() as stack:
        contestants = {engine: stack.enter_context(Contestant(engine)) for engine in ENGINES}
        texts = {}
        for engine in ENGINES:
            contestants[engine].call(load, engine, model, threads)
            texts[engine], _ = contestants[engine].call(generate)
        if texts[Lichen] != texts[OnnxRuntime]:
            raise CheckError(f"lichen wrote {texts[Lichen]}, and ONNX Runtime {texts[OnnxRuntime]}")

        seconds: dict[str, list[float]] = {engine.title: [] for engine in ENGINES}
        for _ in range(rounds):
            for engine in ENGINES:
                seconds[engine.title].append(contestants[engine].call(generate)[1])
    figures = {title: spread(samples) for title, samples in seconds.items()}
    return Result("distilgpt2", "DistilGPT-2", threads, figures)


class Generation(Part):
    def measure(self, settings: Settings) -> Iterator[Result]:
        model = pretrained.exported("distilgpt2")
        for threads in settings.threads:
            yield race(model, threads, settings.rounds)

    def markdown(self, results: list[Result]) -> str:
        rows = []
        for result in results:
            rates = [f"{1 / seconds['least']:.1f}" for seconds in result.figures.values()]
            speed = tables.speed([result], OnnxRuntime.title)
            rows.append([tables.threads_title(result.threads), *rates, speed])
        header = ["Tokens a second", *results[0].figures, f"Against {OnnxRuntime.title}"]
        return tables.table(header, rows)
