"""The time from the start of a process to its first result, and its peak memory by then."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from bench import tables
from bench.agreement import require_agreement
from bench.engines import Lichen, OnnxRuntime
from bench.parts.part import Part
from bench.results import Result, Settings, spread
from bench.suite import CASES, ROOT, Case, exported_model

ENGINES = (Lichen, OnnxRuntime)
ROUNDS_PER_START = 3
BARE = "bare"
UNITS = {"milliseconds": "ms", "mebibytes": "MiB"}

Start = dict[str, float]


def start(*arguments: str, environment: Mapping[str, str] | None = None) -> Start:
    command = [sys.executable, "-m", "bench.first_result", *arguments]
    began = time.monotonic()
    printed = subprocess.check_output(command, cwd=ROOT, env=environment)
    finished, kibibytes = map(float, printed.split())
    return {"milliseconds": 1000 * (finished - began), "mebibytes": kibibytes / 1024}


@contextmanager
def folder_with_inputs(case: Case) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "inputs").mkdir()
        for name, tensor in case.inputs.feeds(seed=0).items():
            np.save(Path(folder, "inputs", name), tensor)
        yield Path(folder)


def start_in_turns(case: Case, model: Path, threads: int, count: int) -> dict[str, list[Start]]:
    with folder_with_inputs(case) as folder:
        arguments = (str(threads), str(model), str(folder))

        # These runs also fill the page cache.
        outputs = {}
        for engine in ENGINES:
            start(engine.package, *arguments)
            outputs[engine] = np.load(folder / "output.npy")
        require_agreement(f"{case.name}, first result", outputs[Lichen], outputs[OnnxRuntime])

        starts: dict[str, list[Start]] = {engine.title: [] for engine in ENGINES}
        for _ in range(count):
            for engine in ENGINES:
                starts[engine.title].append(start(engine.package, *arguments))
    return starts


def results_of(
    name: str, title: str, threads: int, starts: Mapping[str, list[Start]]
) -> Iterator[Result]:
    for quantity in UNITS:
        figures = {key: spread([each[quantity] for each in runs]) for key, runs in starts.items()}
        yield Result(name, title, threads, figures, quantity)


def mean_share(results: list[Result], quantity: str) -> str:
    """lichen's cost as a fraction of ONNX Runtime's."""
    models = [result for result in results if result.quantity == quantity and result.name != BARE]
    return f"{1 / tables.mean_advantage(models, OnnxRuntime.title):.2f}x"


def net_share(results: list[Result], quantity: str) -> str:
    """The same, after taking away the cost of Python and NumPy, which both engines pay."""
    bare, *models = [result for result in results if result.quantity == quantity]

    def net(result: Result, engine: str) -> float:
        return result.figures[engine]["least"] - bare.figures[engine]["least"]

    costs = [(net(result, Lichen.title), net(result, OnnxRuntime.title)) for result in models]
    if min(map(min, costs)) <= 0:  # lost in the noise of a busy machine
        return tables.ABSENT
    return f"{geometric_mean(ours / theirs for ours, theirs in costs):.2f}x"


def table(corner: str, results: list[Result]) -> str:
    header, means, net_means = [corner], ["**Geometric mean**"], ["Without Python and NumPy"]
    for quantity, unit in UNITS.items():
        header += [*(f"{engine.title}, {unit}" for engine in ENGINES), "Ratio"]
        means += ["", "", f"**{mean_share(results, quantity)}**"]
        net_means += ["", "", net_share(results, quantity)]
    rows: dict[str, list[str]] = {}
    for result in results:
        row = rows.setdefault(result.name, [result.title])
        row += [f"{figure['least']:.0f}" for figure in result.figures.values()]
        row.append("" if result.name == BARE else mean_share([result], result.quantity))
    return tables.table(header, [*rows.values(), means, net_means])


class Startup(Part):
    def measure(self, settings: Settings) -> Iterator[Result]:
        cases = settings.chosen_cases(CASES)
        if not cases:
            return
        models = [exported_model(case, settings.exporter) for case in cases]
        count = math.ceil(settings.rounds / ROUNDS_PER_START)
        for threads in settings.threads:
            bare_starts = [start() for _ in range(count)]
            bare = {engine.title: bare_starts for engine in ENGINES}
            yield from results_of(BARE, "Python and NumPy alone", threads, bare)
            for case, model in zip(cases, models, strict=True):
                starts = start_in_turns(case, model, threads, count)
                yield from results_of(case.name, case.title, threads, starts)

    def markdown(self, results: list[Result]) -> str:
        groups = tables.by_threads(results).items()
        return "\n\n".join(table(tables.threads_title(threads), rows) for threads, rows in groups)
