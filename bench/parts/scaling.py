"""How the time to open a model and to plan its first run grows with its nodes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench import large_graphs, tables
from bench.agreement import CheckError
from bench.engines import Engine, Lichen, OnnxRuntime
from bench.large_graphs import Graph
from bench.page import PAGE
from bench.parts.part import Part
from bench.results import Result, Settings, spread

NODE_COUNTS = (1_000, 10_000, 100_000)
MOST_ROUNDS = 3
# A peer that takes longer is spared further rounds, and the next size.
PATIENCE_SECONDS = 0.5
OPENING = "lichen, opening"


@dataclass(frozen=True)
class Family:
    name: str
    title: str
    build: Callable[[int], Graph]
    is_onnx: bool = True


FAMILIES = [
    Family("sums", "A chain of sums", large_graphs.chain_of_sums),
    Family("products", "A chain of products", large_graphs.chain_of_products),
    Family("fan", "A wide fan", large_graphs.wide_fan),
    Family("concat", "A long concatenation", large_graphs.long_concatenation),
    Family("ports", "An input and an output a node", large_graphs.many_inputs_and_outputs),
    Family("ifs", "An If in five nodes", large_graphs.many_branches),
    Family("tflite", "A chain in TensorFlow Lite", large_graphs.tflite_chain, is_onnx=False),
    Family("dl4j", "A chain in Deeplearning4j", large_graphs.dl4j_chain, is_onnx=False),
]


def opener(engine: type[Engine]) -> Callable[[bytes], Any]:
    """The engines' own classes read a model twice, or tune it, which is not to be timed."""
    import lichen
    import onnxruntime

    package: Any = lichen if engine is Lichen else onnxruntime
    options = package.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3  # errors only
    return lambda content: package.InferenceSession(content, options, ["CPUExecutionProvider"])


def time_first_result(engine: type[Engine], graph: Graph) -> tuple[float, float]:
    """The seconds until the model is open, and until its first run has ended."""
    open_session = opener(engine)
    start = time.perf_counter()
    session = open_session(graph.content)
    opened = time.perf_counter()
    outputs = session.run(None, graph.feeds)
    ended = time.perf_counter()
    if not np.array_equal(outputs[0], graph.expected):
        raise CheckError(f"{engine.title}: a large graph's output is wrong")
    return opened - start, ended - start


def measure_family(family: Family, races_peer: bool, rounds: int) -> Iterator[Result]:
    for count in NODE_COUNTS:
        graph = family.build(count)
        opening, whole = zip(
            *(time_first_result(Lichen, graph) for _ in range(rounds)), strict=True
        )
        figures = {OPENING: spread(opening), Lichen.title: spread(whole)}
        theirs: list[float] = []
        while races_peer and len(theirs) < rounds:
            theirs.append(time_first_result(OnnxRuntime, graph)[1])
            figures[OnnxRuntime.title] = spread(theirs)
            races_peer = min(theirs) < PATIENCE_SECONDS
        yield Result(f"{family.name}-{count}", family.title, 1, figures)


def cell(result: Result) -> str:
    opening, ours, theirs = (
        tables.milliseconds(result.figures.get(title))
        for title in (OPENING, Lichen.title, OnnxRuntime.title)
    )
    return f"{opening} / {ours} / {theirs}"


class Scaling(Part):
    page = PAGE.with_name("limits.md")

    def measure(self, settings: Settings) -> Iterator[Result]:
        for family in FAMILIES:
            if settings.cases.search(family.name):
                races_peer = family.is_onnx and OnnxRuntime in settings.peers
                yield from measure_family(family, races_peer, min(settings.rounds, MOST_ROUNDS))

    def conditions(self, results: list[Result], rounds: int) -> str:
        return super().conditions(results, min(rounds, MOST_ROUNDS))

    def markdown(self, results: list[Result]) -> str:
        rows: dict[str, list[str]] = {}
        for result in results:
            rows.setdefault(result.title, [result.title]).append(cell(result))
        header = ["Graph", *(f"{count:,} nodes" for count in NODE_COUNTS)]
        return tables.table(header, list(rows.values()))
