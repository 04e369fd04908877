"""One OpenCL device: a matrix product and two networks beside peers, and the cost of compiling."""

import math
import os
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np

from bench import synthetic, tables
from bench.agreement import require_agreement
from bench.engines import Lichen, OnnxRuntime
from bench.opencl_engines import ClBlast, OpenClLichen, OpenCv, required_device
from bench.parts import startup
from bench.parts.gemm import SIDE
from bench.parts.part import Part
from bench.published import Drawn
from bench.race import race
from bench.results import Result, Settings, spread
from bench.suite import CASES, ROOT, Case, exported_model

NETWORKS = [case for case in CASES if case.name in ("resnet50", "mobilenet_v2")]
GEMM = Case(
    "gemm",
    f"{SIDE}-cubed GEMM",
    "gemm",
    Drawn(lambda random: {"input": random.standard_normal((SIDE, SIDE), np.float32)}),
)
STARTS = ("First start", "Second start")
ROUNDS_PER_START = 5
# Where lichen, PoCL, Mesa and NVIDIA's driver keep what they compile.
CACHE_VARIABLES = (
    "LICHEN_OPENCL_CACHE",
    "POCL_CACHE_DIR",
    "MESA_SHADER_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "XDG_CACHE_HOME",
)


def time_starts(case: Case, model: Path, threads: int, count: int) -> Result:
    """Each pair of processes begins with empty caches."""
    seconds: dict[str, list[float]] = {title: [] for title in STARTS}
    with startup.folder_with_inputs(case) as folder:
        arguments = (str(threads), str(model), str(folder))
        startup.start(OnnxRuntime.package, *arguments)
        expected = np.load(folder / "output.npy")

        for _ in range(count):
            caches = {name: tempfile.mkdtemp(dir=folder) for name in CACHE_VARIABLES}
            for title in STARTS:
                cost = startup.start(
                    Lichen.package, *arguments, "opencl", environment=os.environ | caches
                )
                require_agreement(f"{case.name}, {title}", np.load(folder / "output.npy"), expected)
                seconds[title].append(cost["milliseconds"] / 1000)
    figures = {title: spread(samples) for title, samples in seconds.items()}
    return Result(case.name, case.title, threads, figures, quantity="seconds to start")


def race_table(results: list[Result]) -> str:
    rows = []
    for result in results:
        peer = ClBlast.title if result.name == GEMM.name else OpenCv.title
        times = [tables.milliseconds(result.figures.get(title)) for title in (peer, Lichen.title)]
        rows.append([result.title, peer, *times, tables.speed([result], peer)])
    return tables.table(["Case", "Peer", "Peer, ms", "lichen, ms", "Speed"], rows, labels=2)


def start_table(results: list[Result]) -> str:
    rows = []
    for result in results:
        first, second = (result.figures[title]["least"] for title in STARTS)
        rows.append([result.title, f"{first:.2f}", f"{second:.2f}", f"{second / first:.2f}x"])
    return tables.table(["Case", *(f"{title}, s" for title in STARTS), "Ratio"], rows)


class OpenCl(Part):
    page = ROOT / "docs" / "opencl.md"

    def measure(self, settings: Settings) -> Iterator[Result]:
        threads = max(settings.threads)
        if settings.chosen_cases([GEMM]):
            model = synthetic.products("gemm", SIDE, [synthetic.normal(SIDE, SIDE, seed=1)])
            yield race(GEMM, model, threads, [OpenClLichen, ClBlast], settings.rounds)
        for case in settings.chosen_cases(NETWORKS):
            model = exported_model(case, settings.exporter)
            yield race(case, model, threads, [OpenClLichen, OpenCv], settings.rounds)
            yield time_starts(case, model, threads, math.ceil(settings.rounds / ROUNDS_PER_START))

    def conditions(self, results: list[Result], rounds: int) -> str:
        device = required_device()
        engines = ", ".join(f"{each.title} {version(each.package)}" for each in (Lichen, OpenCv))
        return f"{device.product}, {device.driver}; {engines}; {rounds} rounds."

    def markdown(self, results: list[Result]) -> str:
        races = [result for result in results if Lichen.title in result.figures]
        starts = [result for result in results if Lichen.title not in result.figures]
        blocks = [race_table(races), tables.notes(races), start_table(starts) if starts else ""]
        return "\n\n".join(filter(None, blocks))
